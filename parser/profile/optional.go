package profile

import "github.com/goccy/go-json"

// Optional is a figure that some inputs cannot give. Tagged omitzero, an
// unknown figure is absent from JSON and a known zero is written. It holds no
// pointer, so it survives in columns and caches.
type Optional[T any] struct {
	Value T
	Known bool
}

// Some returns a known figure.
func Some[T any](value T) Optional[T] { return Optional[T]{Value: value, Known: true} }

// Or returns the figure, or fallback when it is unknown.
func (o Optional[T]) Or(fallback T) T {
	if o.Known {
		return o.Value
	}
	return fallback
}

// IsZero reports whether the figure is unknown.
func (o Optional[T]) IsZero() bool { return !o.Known }

// MarshalJSON writes the figure, or null.
func (o Optional[T]) MarshalJSON() ([]byte, error) {
	if !o.Known {
		return []byte("null"), nil
	}
	return json.Marshal(o.Value)
}

// UnmarshalJSON reads a figure, or null.
func (o *Optional[T]) UnmarshalJSON(text []byte) error {
	*o = Optional[T]{Known: string(text) != "null"}
	if !o.Known {
		return nil
	}
	return json.Unmarshal(text, &o.Value)
}
