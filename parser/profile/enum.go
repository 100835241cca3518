package profile

import (
	"fmt"
	"slices"
)

// EnumName spells value with the given names, for String and MarshalText.
func EnumName[T ~uint8](names []string, value T) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprint(uint8(value))
}

// ParseEnum is the reverse of EnumName, for UnmarshalText.
func ParseEnum[T ~uint8](names []string, text []byte, into *T) error {
	at := slices.Index(names, string(text))
	if at < 0 {
		return fmt.Errorf("%q is not one of %v", text, names)
	}
	*into = T(at)
	return nil
}
