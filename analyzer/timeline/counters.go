package timeline

import (
	"math"
	"sort"

	"stepscope/parser/profile"
)

// samplesPerBound keeps a counter's bounds to one level: even a hundred million
// samples leave few enough to scan.
const samplesPerBound = 256

// Bounds are the least and greatest of some values.
type Bounds struct{ Min, Max float64 }

var noBounds = Bounds{Min: math.Inf(1), Max: math.Inf(-1)}

func (b Bounds) with(other Bounds) Bounds {
	return Bounds{Min: min(b.Min, other.Min), Max: max(b.Max, other.Max)}
}

// column reads samples by position.
type column struct {
	count  int
	at     func(int) profile.Time
	value  func(int) float64
	bounds []Bounds
}

// columnsOf returns the capture's own samples and the two sides of its allocator.
func (x *Index) columnsOf(rank *profile.Rank) (samples, allocated, reserved column) {
	memoryAt := func(i int) profile.Time { return rank.Memory[i].At }
	samples = column{
		len(rank.Samples.At), func(i int) profile.Time { return rank.Samples.At[i] },
		func(i int) float64 { return rank.Samples.Value[i] }, x.SampleBounds,
	}
	allocated = column{len(rank.Memory), memoryAt, func(i int) float64 { return float64(rank.Memory[i].Allocated) }, x.AllocatedBounds}
	reserved = column{len(rank.Memory), memoryAt, func(i int) float64 { return float64(rank.Memory[i].Reserved) }, x.ReservedBounds}
	return samples, allocated, reserved
}

// summarise computes the bounds of a column that has none yet.
func (c column) summarise() []Bounds {
	bounds := make([]Bounds, c.count/samplesPerBound)
	for i := range bounds {
		bounds[i] = c.between(i*samplesPerBound, (i+1)*samplesPerBound)
	}
	return bounds
}

func (c column) between(from, to int) Bounds {
	bounds := noBounds
	for from < to {
		if block := from / samplesPerBound; from%samplesPerBound == 0 && from+samplesPerBound <= to && block < len(c.bounds) {
			bounds = bounds.with(c.bounds[block])
			from += samplesPerBound
			continue
		}
		value := c.value(from)
		bounds = bounds.with(Bounds{value, value})
		from++
	}
	return bounds
}

// Series is one counter track.
type Series struct {
	profile.Counter
	// Allocator is "allocated" or "reserved" for the framework's memory, which
	// is in bytes and has no name in the capture.
	Allocator string

	column column
}

// Series lists the counter tracks, the allocator's first.
func (v *View) Series() []Series {
	samples, allocated, reserved := v.Index.columnsOf(v.Rank)
	var all []Series
	if len(v.Rank.Memory) > 0 {
		memory := profile.Counter{Role: profile.CounterMemory, End: len(v.Rank.Memory)}
		all = append(all, Series{memory, "allocated", allocated}, Series{memory, "reserved", reserved})
	}
	for _, counter := range v.Rank.Counters {
		all = append(all, Series{Counter: counter, column: samples})
	}
	return all
}

// Bounds returns the bounds of the whole series.
func (s *Series) Bounds() Bounds { return s.column.between(s.First, s.End) }

// Point stands for the samples in one column. Last holds from At, the time of
// the first of them, until the next point.
type Point struct {
	At profile.Time
	Bounds
	Last float64
}

// Tile returns a point for each column that has samples, after one for the value
// that holds at the start of the window.
func (s *Series) Tile(window Window) []Point {
	firstFrom := func(from int, t profile.Time) int {
		return from + sort.Search(s.End-from, func(i int) bool { return s.column.at(from+i) >= t })
	}
	var points []Point
	add := func(from, to int) {
		points = append(points, Point{At: s.column.at(from), Bounds: s.column.between(from, to), Last: s.column.value(to - 1)})
	}
	position := firstFrom(s.First, window.Start)
	if position > s.First {
		add(position-1, position)
	}
	for position < s.End && s.column.at(position) < window.end() {
		next := firstFrom(position, window.columnEnd(s.column.at(position)))
		add(position, next)
		position = next
	}
	return points
}
