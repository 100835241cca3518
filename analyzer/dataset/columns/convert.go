package columns

import (
	"reflect"
	"unsafe"
)

// moves turn a stored flat value into today's layout.
type moves []struct{ from, to, size int }

func (m moves) apply(into unsafe.Pointer, stored []byte) {
	if into == nil {
		return
	}
	for _, move := range m {
		copy(memory(unsafe.Add(into, move.to), move.size), stored[move.from:][:move.size])
	}
}

// sameLayout reports whether a stored flat value can be used as it is.
func (d *decoder) sameLayout(stored int, target reflect.Type) bool {
	s := d.shapeFor(stored, target)
	if target == nil || s.Size != int(target.Size()) || !isFlat(target) {
		return false
	}
	switch target.Kind() {
	case reflect.Array:
		return s.Len == target.Len() && d.sameLayout(s.Elem, target.Elem())
	case reflect.Struct:
		same := len(s.Fields) == target.NumField()
		for i := 0; same && i < len(s.Fields); i++ {
			was, is := s.Fields[i], target.Field(i)
			same = was.Name == is.Name && was.Offset == int(is.Offset) && d.sameLayout(was.Shape, is.Type)
		}
		return same
	default:
		return true
	}
}

func (d *decoder) movesFor(stored int, target reflect.Type) moves {
	var (
		all   moves
		visit func(stored int, target reflect.Type, from, to int)
	)
	visit = func(stored int, target reflect.Type, from, to int) {
		switch s := d.shapeFor(stored, target); {
		case target == nil:
		case d.sameLayout(stored, target):
			all = append(all, moves{{from, to, s.Size}}...)
		case target.Kind() == reflect.Array:
			for i := range min(s.Len, target.Len()) {
				visit(s.Elem, target.Elem(), from+i*d.shapes[s.Elem].Size, to+i*int(target.Elem().Size()))
			}
		case target.Kind() == reflect.Struct:
			for _, was := range s.Fields {
				is, _ := ownField(target, was.Name)
				visit(was.Shape, is.Type, from+was.Offset, to+int(is.Offset))
			}
		default:
			panic("a stored " + s.Kind + " has another size")
		}
	}
	visit(stored, target, 0, 0)
	return all
}
