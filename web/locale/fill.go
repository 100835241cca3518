package locale

import (
	"reflect"
	"sync"

	"stepscope/parser/profile"
)

// Fill returns value with the Text of every profile.Message in it worded, ready
// for JSON. Only the parts that can hold a message are copied, and value is left
// as it was, so it may be shared between requests.
func Fill[T any](l *Locale, value T) T {
	l.fill(reflect.ValueOf(&value).Elem())
	return value
}

// fill words the messages under v, which is addressable and the caller's own.
func (l *Locale) fill(v reflect.Value) {
	// An embedded struct of an unexported type cannot be set, but its fields can.
	if !v.CanSet() && v.Kind() != reflect.Struct || !mayHoldMessage(v.Type()) || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		if v.CanSet() && v.Type() == messageType {
			m := v.Addr().Interface().(*profile.Message)
			m.Text = l.Say(*m)
			return
		}
		for _, field := range v.Fields() {
			l.fill(field)
		}
	case reflect.Pointer:
		v.Set(l.filledCopy(v.Elem()).Addr())
	case reflect.Interface:
		v.Set(l.filledCopy(v.Elem()))
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			l.fill(v.Index(i))
		}
	case reflect.Map:
		filled := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, element := range v.Seq2() {
			filled.SetMapIndex(key, l.filledCopy(element))
		}
		v.Set(filled)
	default:
	}
}

func (l *Locale) filledCopy(v reflect.Value) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	l.fill(own)
	return own
}

var (
	messageType = reflect.TypeFor[profile.Message]()
	holders     sync.Map // reflect.Type to bool
)

func mayHoldMessage(t reflect.Type) bool {
	holds, known := holders.Load(t)
	if !known {
		holds = reachesMessage(t, map[reflect.Type]bool{})
		holders.Store(t, holds)
	}
	return holds.(bool)
}

func reachesMessage(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return reachesMessage(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if (field.IsExported() || field.Anonymous) && reachesMessage(field.Type, seen) {
				return true
			}
		}
		return t == messageType
	default:
		return t.Kind() == reflect.Interface
	}
}
