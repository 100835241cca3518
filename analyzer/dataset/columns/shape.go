// Package columns stores a Go value so that its bulk can be mapped from disk.
//
// Large slices of pointer-free values become sections: their memory, as it is.
// Everything else is packed into one more section. A file describes the layout
// of its own types, and fields are matched by name when it is read, so it stays
// readable when structs gain, lose or reorder fields. Only then is a section
// converted instead of mapped. Struct tags play no part.
//
// encoding/gob was rejected: it cannot map, and it forgets whether a slice was
// empty or nil, which the public JSON shows.
package columns

import (
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
)

// shape describes one type. Shapes refer to each other by position, and the
// first is that of the whole value.
type shape struct {
	Kind string `json:"kind"`
	Size int    `json:"size"`
	// Flat is set when the type holds no pointer.
	Flat   bool    `json:"flat,omitempty"`
	Len    int     `json:"len,omitempty"`
	Key    int     `json:"key,omitempty"`
	Elem   int     `json:"elem,omitempty"`
	Fields []field `json:"fields,omitempty"`
}

type field struct {
	Name   string `json:"name"`
	Offset int    `json:"offset"`
	Shape  int    `json:"shape"`
}

func describe(root reflect.Type) []shape {
	var (
		shapes []shape
		known  = map[reflect.Type]int{}
		visit  func(reflect.Type) int
	)
	visit = func(t reflect.Type) int {
		if at, seen := known[t]; seen {
			return at
		}
		at := len(shapes)
		known[t], shapes = at, append(shapes, shape{})
		s := shape{Kind: t.Kind().String(), Size: int(t.Size()), Flat: isFlat(t)}
		switch t.Kind() {
		case reflect.Map:
			s.Key, s.Elem = visit(t.Key()), visit(t.Elem())
		case reflect.Array:
			s.Len, s.Elem = t.Len(), visit(t.Elem())
		case reflect.Slice, reflect.Pointer:
			s.Elem = visit(t.Elem())
		case reflect.Struct:
			for f := range t.Fields() {
				s.Fields = append(s.Fields, field{f.Name, int(f.Offset), visit(f.Type)})
			}
		default:
		}
		shapes[at] = s
		return at
	}
	visit(root)
	return shapes
}

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return !isFlat(f.Type) })
	default:
		return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Complex128
	}
}

// Fingerprint changes whenever the layout of T, or of a type within it, does.
func Fingerprint[T any]() uint32 {
	return crc32.Checksum(fmt.Append(nil, describe(reflect.TypeFor[T]())), castagnoli)
}

// ownField finds a field of t itself, leaving out those of embedded structs.
func ownField(t reflect.Type, name string) (f reflect.StructField, found bool) {
	if t == nil {
		return f, false
	}
	for f := range t.Fields() {
		if f.Name == name {
			return f, true
		}
	}
	return f, false
}
