package locale

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"stepscope/parser/profile"
)

// Figures are spelled alike in both languages. A duration is profile.Time's String.

// Absent stands where the input cannot give a figure.
const Absent = "–"

// Count spells a whole number with thousands separators.
func Count[T ~int | ~int32 | ~int64 | ~uint32 | ~uint64](n T) string { return humanize.Comma(int64(n)) }

// Number spells a figure with three significant digits, or all of its whole part.
func Number(value float64) string {
	if size := math.Abs(value); size >= 99.95 || value == math.Trunc(value) {
		return humanize.Commaf(math.Round(value))
	}
	decimals := 2 - int(math.Floor(math.Log10(math.Abs(value)*1.0005)))
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

// Percent spells a share from 0 to 100. A small share never reads as none.
func Percent(share float64) string {
	if share > 0 && share < 0.05 {
		return "<0.1%"
	}
	return strconv.FormatFloat(share, 'f', 1, 64) + "%"
}

// Signed marks a spelled figure as a change: "+1.5%", "−2.00 ms".
func Signed(figure string) string {
	size, negative := strings.CutPrefix(figure, "-")
	switch {
	case !strings.ContainsAny(size, "123456789"):
		return size
	case negative:
		return "−" + size
	}
	return "+" + size
}

// Bytes spells a size in binary units.
func Bytes(size int64) string {
	if size < 0 {
		return "-" + humanize.IBytesN(-uint64(size), 3)
	}
	return humanize.IBytesN(uint64(size), 3)
}

// Maybe spells a figure that may be unknown.
func Maybe[T any](figure profile.Optional[T], spell func(T) string) string {
	if !figure.Known {
		return Absent
	}
	return spell(figure.Value)
}
