package columns

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe"
)

// sectionBytes is the size from which a flat slice gets a section of its own.
const sectionBytes = 4096

// sliceHeader is the layout of every slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func memory(at unsafe.Pointer, size int) []byte { return unsafe.Slice((*byte)(at), size) }

// encoder packs a value. Slices, maps and pointers start with their length plus
// one, or zero for nil.
type encoder struct {
	packed   []byte
	sections [][]byte
	plans    map[reflect.Type]*encodeFunc
	err      error
}

type encodeFunc func(from unsafe.Pointer)

func (e *encoder) number(n int) { e.packed = binary.AppendUvarint(e.packed, uint64(n)) }

func (e *encoder) length(isNil bool, n int) {
	if isNil {
		n = -1
	}
	e.number(n + 1)
}

// plan returns a pointer, which lets a type contain itself.
func (e *encoder) plan(t reflect.Type) *encodeFunc {
	if e.plans[t] == nil {
		planned := new(encodeFunc)
		e.plans[t] = planned
		*planned = e.compile(t)
	}
	return e.plans[t]
}

func (e *encoder) compile(t reflect.Type) encodeFunc {
	if isFlat(t) {
		size := int(t.Size())
		return func(from unsafe.Pointer) { e.packed = append(e.packed, memory(from, size)...) }
	}
	switch t.Kind() {
	case reflect.String:
		return func(from unsafe.Pointer) {
			e.number(len(*(*string)(from)))
			e.packed = append(e.packed, *(*string)(from)...)
		}
	case reflect.Struct:
		offsets, plans := make([]uintptr, t.NumField()), make([]*encodeFunc, t.NumField())
		for i := range plans {
			offsets[i], plans[i] = t.Field(i).Offset, e.plan(t.Field(i).Type)
		}
		return func(from unsafe.Pointer) {
			for i, plan := range plans {
				(*plan)(unsafe.Add(from, offsets[i]))
			}
		}
	case reflect.Array:
		elements := e.elements(t.Elem())
		return func(from unsafe.Pointer) { elements(from, t.Len()) }
	case reflect.Slice:
		elements := e.elements(t.Elem())
		return func(from unsafe.Pointer) {
			slice := (*sliceHeader)(from)
			e.length(slice.data == nil, slice.len)
			elements(slice.data, slice.len)
		}
	case reflect.Pointer:
		target := e.plan(t.Elem())
		return func(from unsafe.Pointer) {
			to := *(*unsafe.Pointer)(from)
			if e.length(to == nil, 1); to != nil {
				(*target)(to)
			}
		}
	case reflect.Map:
		return e.compileMap(t)
	default:
		return func(from unsafe.Pointer) {
			if !reflect.NewAt(t, from).Elem().IsZero() {
				e.err = fmt.Errorf("a value of type %v cannot be stored", t)
			}
		}
	}
}

func (e *encoder) elements(t reflect.Type) func(from unsafe.Pointer, count int) {
	size, flat, plan := int(t.Size()), isFlat(t), e.plan(t)
	return func(from unsafe.Pointer, count int) {
		switch {
		case flat && count*size >= sectionBytes:
			e.sections = append(e.sections, memory(from, count*size))
		case flat:
			e.packed = append(e.packed, memory(from, count*size)...)
		default:
			for i := range count {
				(*plan)(unsafe.Add(from, i*size))
			}
		}
	}
}

func (e *encoder) compileMap(t reflect.Type) encodeFunc {
	keyPlan, valuePlan := e.plan(t.Key()), e.plan(t.Elem())
	return func(from unsafe.Pointer) {
		entries := reflect.NewAt(t, from).Elem()
		if e.length(entries.IsNil(), entries.Len()); entries.Len() == 0 {
			return
		}
		key, value := reflect.New(t.Key()), reflect.New(t.Elem())
		for entry := entries.MapRange(); entry.Next(); {
			key.Elem().SetIterKey(entry)
			value.Elem().SetIterValue(entry)
			(*keyPlan)(key.UnsafePointer())
			(*valuePlan)(value.UnsafePointer())
		}
	}
}
