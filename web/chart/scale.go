package chart

import (
	"math"
	"strconv"

	"stepscope/parser/profile"
	"stepscope/web/locale"
)

// Axis maps values onto one side of a plot.
type Axis struct {
	Min, Max float64
	Log      bool
	Ticks    []Tick
	Title    string
}

// Tick is a labelled value on an Axis.
type Tick struct {
	Value float64
	Label string
}

const wantedTicks = 4

// Linear returns an axis that covers low to high and ends on round values.
func Linear(low, high float64, spell func(float64) string) Axis {
	if high <= low {
		high = low + 1
	}
	step := roundStep((high - low) / wantedTicks)
	first, last := math.Floor(low/step), math.Ceil(high/step)
	axis := Axis{Min: first * step, Max: last * step}
	for n := range int(last-first) + 1 {
		value := (first + float64(n)) * step
		axis.Ticks = append(axis.Ticks, Tick{value, spell(value)})
	}
	return axis
}

// Numbers is a Linear axis of plain figures.
func Numbers(low, high float64) Axis { return Linear(low, high, plain) }

// Durations is a Linear axis of nanoseconds, labelled in the one unit that suits it.
func Durations(low, high profile.Time) Axis {
	return scaled(float64(low), float64(high), 1000, "ns", "µs", "ms", "s")
}

// Sizes is a Linear axis of bytes, labelled in the one unit that suits it.
func Sizes(low, high int64) Axis {
	return scaled(float64(low), float64(high), 1024, "B", "KiB", "MiB", "GiB")
}

func scaled(low, high, factor float64, units ...string) Axis {
	unit := 1.0
	for len(units) > 1 && max(-low, high) >= unit*factor {
		unit, units = unit*factor, units[1:]
	}
	axis := Linear(low/unit, high/unit, func(value float64) string { return plain(value) + " " + units[0] })
	axis.Min, axis.Max = axis.Min*unit, axis.Max*unit
	for i := range axis.Ticks {
		axis.Ticks[i].Value *= unit
	}
	return axis
}

func plain(value float64) string {
	if value = math.Round(value*1e6) / 1e6; value == math.Trunc(value) {
		return locale.Number(value)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func roundStep(rough float64) float64 {
	magnitude := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, multiple := range []float64{1, 2, 5} {
		if rough <= multiple*magnitude*1.3 {
			return multiple * magnitude
		}
	}
	return 10 * magnitude
}

// X is a value's distance from the left, from 0 to 100.
func (a Axis) X(value float64) float64 {
	switch {
	case a.Max == a.Min:
		return 0
	case a.Log:
		return 100 * math.Log(max(value, a.Min)/a.Min) / math.Log(a.Max/a.Min)
	}
	return 100 * (value - a.Min) / (a.Max - a.Min)
}

// Y is a value's distance from the top, from 0 to 100.
func (a Axis) Y(value float64) float64 { return 100 - a.X(value) }

// Num spells a coordinate.
func Num(value float64) string { return strconv.FormatFloat(math.Round(value*1000)/1000, 'f', -1, 64) }

// Pct spells a position or length as a percentage of the plot.
func Pct(value float64) string { return Num(value) + "%" }
