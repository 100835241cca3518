package columns

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe"
)

// decoder reverses encoder. It panics when the content does not fit its shapes
// or its target; File.decode turns that into an error.
type decoder struct {
	shapes []shape
	// packed is one allocation that all decoded strings share.
	packed   string
	sections [][]byte
	// inPlace lets slices point into the sections.
	inPlace bool
	plans   map[pairing]*decodeFunc
}

// pairing is a stored shape and today's type for it, or nil if its field is gone.
type pairing struct {
	stored int
	target reflect.Type
}

// decodeFunc fills into, which is nil for a field that is gone.
type decodeFunc func(into unsafe.Pointer)

func (d *decoder) take(size int) string {
	taken := d.packed[:size]
	d.packed = d.packed[size:]
	return taken
}

func view(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

func (d *decoder) number() int {
	n, size := binary.Uvarint(view(d.packed))
	if size <= 0 || n > 1<<40 {
		panic("a length is cut off or too large")
	}
	d.take(size)
	return int(n)
}

// length is -1 for nil. Whatever is not flat takes at least a byte per element,
// which keeps a wrong length from exhausting memory.
func (d *decoder) length(flat bool) int {
	count := d.number() - 1
	if !flat && count > len(d.packed) {
		panic("a length exceeds the content")
	}
	return count
}

func offsetBy(at unsafe.Pointer, offset int) unsafe.Pointer {
	if at == nil {
		return nil
	}
	return unsafe.Add(at, offset)
}

func (d *decoder) plan(stored int, target reflect.Type) *decodeFunc {
	pair := pairing{stored, target}
	if d.plans[pair] == nil {
		planned := new(decodeFunc)
		d.plans[pair] = planned
		*planned = d.compile(stored, target)
	}
	return d.plans[pair]
}

func (d *decoder) shapeFor(stored int, target reflect.Type) *shape {
	s := &d.shapes[stored]
	if target != nil && target.Kind().String() != s.Kind {
		panic(fmt.Sprintf("a stored %s cannot become %v", s.Kind, target))
	}
	return s
}

func elemOf(t reflect.Type) (elem reflect.Type, size int) {
	if t == nil {
		return nil, 0
	}
	return t.Elem(), int(t.Elem().Size())
}

func (d *decoder) compile(stored int, target reflect.Type) decodeFunc {
	s := d.shapeFor(stored, target)
	if s.Flat {
		moves := d.movesFor(stored, target)
		return func(into unsafe.Pointer) { moves.apply(into, view(d.take(s.Size))) }
	}
	switch s.Kind {
	case "string":
		return func(into unsafe.Pointer) {
			if text := d.take(d.number()); into != nil {
				*(*string)(into) = text
			}
		}
	case "struct":
		return d.compileStruct(s, target)
	case "array":
		return d.compileArray(s, target)
	case "slice":
		return d.compileSlice(s, target)
	case "map":
		return d.compileMap(s, target)
	case "ptr":
		elem, _ := elemOf(target)
		plan := d.plan(s.Elem, elem)
		return func(into unsafe.Pointer) {
			switch {
			case d.number() == 0:
			case into == nil:
				(*plan)(nil)
			default:
				*(*unsafe.Pointer)(into) = reflect.New(elem).UnsafePointer()
				(*plan)(*(*unsafe.Pointer)(into))
			}
		}
	}
	return func(unsafe.Pointer) {} // only nil functions and interfaces are stored
}

func (d *decoder) compileStruct(s *shape, target reflect.Type) decodeFunc {
	offsets, plans := make([]int, len(s.Fields)), make([]*decodeFunc, len(s.Fields))
	for i, stored := range s.Fields {
		offsets[i] = -1
		f, kept := ownField(target, stored.Name)
		if kept {
			offsets[i] = int(f.Offset)
		}
		plans[i] = d.plan(stored.Shape, f.Type)
	}
	return func(into unsafe.Pointer) {
		for i, plan := range plans {
			if offsets[i] < 0 {
				(*plan)(nil)
			} else {
				(*plan)(offsetBy(into, offsets[i]))
			}
		}
	}
}

func (d *decoder) compileArray(s *shape, target reflect.Type) decodeFunc {
	elem, size := elemOf(target)
	plan := d.plan(s.Elem, elem)
	return func(into unsafe.Pointer) {
		for i := range s.Len {
			if into != nil && i < target.Len() {
				(*plan)(unsafe.Add(into, i*size))
			} else {
				(*plan)(nil)
			}
		}
	}
}

func (d *decoder) compileSlice(s *shape, target reflect.Type) decodeFunc {
	elem, size := elemOf(target)
	allocate := func(into unsafe.Pointer, count int) unsafe.Pointer {
		if into == nil {
			return nil
		}
		made := reflect.MakeSlice(target, count, count).UnsafePointer()
		*(*sliceHeader)(into) = sliceHeader{made, count, count}
		return made
	}
	stored := &d.shapes[s.Elem]
	if !stored.Flat {
		plan := d.plan(s.Elem, elem)
		return func(into unsafe.Pointer) {
			if count := d.length(false); count >= 0 {
				made := allocate(into, count)
				for i := range count {
					(*plan)(offsetBy(made, i*size))
				}
			}
		}
	}
	same, moves := d.sameLayout(s.Elem, elem), d.movesFor(s.Elem, elem)
	return func(into unsafe.Pointer) {
		count := d.length(true)
		if count < 0 {
			return
		}
		content := d.flatContent(count * stored.Size)
		switch {
		case into == nil:
		case same && d.inPlace && len(content) >= sectionBytes:
			*(*sliceHeader)(into) = sliceHeader{unsafe.Pointer(&content[0]), count, count}
		case same:
			copy(memory(allocate(into, count), len(content)), content)
		default:
			made := allocate(into, count)
			for i := range count {
				moves.apply(unsafe.Add(made, i*size), content[i*stored.Size:])
			}
		}
	}
}

func (d *decoder) flatContent(size int) []byte {
	if size < sectionBytes {
		return view(d.take(size))
	}
	content := d.sections[0]
	if d.sections = d.sections[1:]; len(content) != size {
		panic("a section has the wrong length")
	}
	return content
}

func (d *decoder) compileMap(s *shape, target reflect.Type) decodeFunc {
	var keyType reflect.Type
	valueType, _ := elemOf(target)
	if target != nil {
		keyType = target.Key()
	}
	keyPlan, valuePlan := d.plan(s.Key, keyType), d.plan(s.Elem, valueType)
	return func(into unsafe.Pointer) {
		count := d.length(false)
		if count < 0 || into == nil {
			for range count {
				(*keyPlan)(nil)
				(*valuePlan)(nil)
			}
			return
		}
		entries := reflect.MakeMapWithSize(target, count)
		for range count {
			key, value := reflect.New(keyType), reflect.New(valueType)
			(*keyPlan)(key.UnsafePointer())
			(*valuePlan)(value.UnsafePointer())
			entries.SetMapIndex(key.Elem(), value.Elem())
		}
		reflect.NewAt(target, into).Elem().Set(entries)
	}
}
