package profile

import (
	"fmt"
	"math"
	"strconv"
)

// Time is an instant or a duration in nanoseconds. In JSON it is microseconds
// with up to three decimals, so fields of this type are named *_us.
type Time int64

// Units of Time.
const (
	Nanosecond  Time = 1
	Microsecond Time = 1000
	Millisecond Time = 1000 * Microsecond
	Second      Time = 1000 * Millisecond
)

// Micros returns t in microseconds. Use it for durations only: an epoch
// instant does not fit a float64.
func (t Time) Micros() float64 { return float64(t) / float64(Microsecond) }

// Millis returns t in milliseconds.
func (t Time) Millis() float64 { return float64(t) / float64(Millisecond) }

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// Abs returns t without its sign.
func (t Time) Abs() Time { return max(t, -t) }

// Percent returns t as a share of whole from 0 to 100, or 0 for an empty whole.
func (t Time) Percent(whole Time) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * float64(t) / float64(whole)
}

// String spells a duration with three significant digits and its unit.
func (t Time) String() string {
	value, unit := float64(t), "ns"
	for _, larger := range [...]string{"µs", "ms", "s"} {
		if math.Abs(value) < 999.5 {
			break
		}
		value, unit = value/1000, larger
	}
	decimals := 2
	switch size := math.Abs(value); {
	case unit == "ns" || size >= 99.95:
		decimals = 0
	case size >= 9.995:
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + " " + unit
}

// AppendMicros appends t as exact decimal microseconds.
func (t Time) AppendMicros(out []byte) []byte {
	size := uint64(t)
	if t < 0 {
		out, size = append(out, '-'), -size
	}
	out = strconv.AppendUint(out, size/1000, 10)
	if rest := size % 1000; rest != 0 {
		out = append(out, '.', byte('0'+rest/100), byte('0'+rest/10%10), byte('0'+rest%10))
	}
	return out
}

// MarshalJSON writes exact decimal microseconds.
func (t Time) MarshalJSON() ([]byte, error) { return t.AppendMicros(nil), nil }

// UnmarshalJSON reads decimal microseconds.
func (t *Time) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	value, ok := ParseTime(text, Microsecond)
	if !ok {
		return fmt.Errorf("%q is not a time in microseconds", text)
	}
	*t = value
	return nil
}

// MaxTime bounds every parsed time, so that a start plus a duration cannot
// overflow. It lies in the year 2116.
const MaxTime Time = math.MaxInt64 / 2

// ParseTime reads a decimal number of the given unit, a power of ten, from its
// digits and rounds to the nearest nanosecond. A float64 would move epoch
// microseconds in steps of 250 ns. Exponents are accepted, spaces are not.
func ParseTime[T ~string | ~[]byte](text T, unit Time) (Time, bool) {
	at, negative := 0, false
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		at, negative = 1, text[0] == '-'
	}
	first, digits, point := at, 0, -1
	for ; at < len(text); at++ {
		if text[at]-'0' <= 9 {
			digits++
			continue
		}
		if text[at] != '.' || point >= 0 {
			break
		}
		point = digits
	}
	if digits == 0 {
		return 0, false
	}
	if point < 0 {
		point = digits
	}
	if at < len(text) {
		exponent, err := strconv.ParseInt(string(text[at+1:]), 10, 10)
		if text[at]|0x20 != 'e' || err != nil {
			return 0, false
		}
		point += int(exponent)
	}
	for ; unit > 1; unit /= 10 {
		point++
	}

	// point now counts the digits that make whole nanoseconds.
	var value Time
	for i := first; point >= 0; i++ {
		var digit Time
		if i < at {
			if text[i] == '.' {
				continue
			}
			digit = Time(text[i] - '0')
		}
		switch {
		case point == 0:
			value += digit / 5
		case value >= MaxTime/10:
			return 0, false
		default:
			value = value*10 + digit
		}
		point--
	}
	if negative {
		value = -value
	}
	return value, true
}
