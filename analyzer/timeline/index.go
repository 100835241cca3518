// Package timeline answers what a swimlane view asks: tiles whose cost follows
// pixels, the detail of a slice or gap, the summary of a range, and searches.
//
// The Index splits every lane into rows whose slices never overlap, so a window
// of time is a range of positions and at most one slice enters it from the left.
// Over each row lie a running sum of durations and a pyramid of longest slices,
// which make a pixel cost O(log n) however many slices it holds. That takes 0.76
// bytes a slice, and 4 more where a row is not simply a whole lane.
package timeline

import (
	"slices"

	"stepscope/parser/profile"
)

// IndexVersion changes whenever a stored Index must be built again.
const IndexVersion = 2

// Index is the part of a rank's timeline that is worth storing. Every field is a
// slice of pointer-free values, and none refers to the rank's memory.
type Index struct {
	// Lanes runs parallel to the rank's Lanes.
	Lanes []Band
	// Operators regroups device work by operator type, most time first.
	Operators []Operator
	Rows      []Row

	// Order, Blocks, Peaks and Mixes hold the data of all rows end to end.
	Order  []profile.SliceID
	Blocks []Block
	Peaks  []Peak
	Mixes  []Mix

	// Each of these bounds samplesPerBound consecutive values.
	SampleBounds, AllocatedBounds, ReservedBounds []Bounds
}

// Band is the rows of one swimlane, from the top.
type Band struct {
	FirstRow, Rows int32
	// Lead and Lag bound how long before its caller's start, and after its
	// caller's end, a slice of the lane begins.
	Lead, Lag profile.Time
}

// Operator is the swimlane of one operator type.
type Operator struct {
	Band
	Total profile.Time
	// Symbol is one of the type's symbols.
	Symbol profile.SymbolID
	// Types is above 1 in the last lane when it gathers all the smaller types.
	Types int32
}

// Row is a sequence of slices by start, none overlapping the next by more than
// the exporters' rounding.
type Row struct {
	// First is a position in Order or, if Direct, the first of consecutive ids.
	First                           int64
	FirstBlock, FirstPeak, FirstMix int64
	Count                           int32
	Direct                          bool
	// Mixed marks the rows of streams, which have Mixes.
	Mixed bool
}

// Block describes fanout consecutive slices of a row.
type Block struct {
	Start profile.Time
	// BusyThrough sums the durations up to the end of the block.
	BusyThrough profile.Time
}

// Peak is the longest slice below a node of the pyramid. Its duration is only
// compared, and is kept here so that climbing touches no column.
type Peak struct {
	Slice profile.SliceID
	Dur   float32
}

// Build indexes a sealed rank on all cores.
func Build(rank *profile.Rank) *Index {
	index := &Index{Lanes: make([]Band, len(rank.Lanes))}
	var members [][]profile.SliceID
	index.Operators, members = groupByOperator(rank)

	lanes := len(rank.Lanes)
	layouts := make([]layout, lanes+len(members))
	profile.Each(len(layouts), func(i int) {
		if i < lanes {
			layouts[i] = layOutLane(rank, &rank.Lanes[i], &index.Lanes[i])
		} else {
			layouts[i] = layOutList(rank, members[i-lanes])
		}
	})
	bands := make([]*Band, len(layouts))
	for i := range bands {
		if i < lanes {
			bands[i] = &index.Lanes[i]
		} else {
			bands[i] = &index.Operators[i-lanes].Band
		}
	}
	index.reserve(layouts, bands)
	profile.Each(len(layouts), func(i int) { layouts[i].scatter(index.Order, index.rowsOf(*bands[i])) })
	profile.Each(len(index.Rows), func(i int) { index.track(rank, i).summarise() })

	samples, allocated, reserved := index.columnsOf(rank)
	index.SampleBounds, index.AllocatedBounds, index.ReservedBounds = samples.summarise(), allocated.summarise(), reserved.summarise()
	return index
}

// reserve gives every row its place in the shared arrays.
func (x *Index) reserve(layouts []layout, bands []*Band) {
	var order, blocks, peaks, mixes int64
	for i := range layouts {
		one := &layouts[i]
		bands[i].FirstRow, bands[i].Rows = int32(len(x.Rows)), int32(len(one.counts))
		x.Rows = slices.Grow(x.Rows, len(one.counts))
		for _, count := range one.counts {
			row := Row{First: order, FirstBlock: blocks, FirstPeak: peaks, FirstMix: mixes, Count: count, Direct: one.isDirect(), Mixed: one.mixed}
			if row.Direct {
				row.First = int64(one.first)
			} else {
				order += int64(count)
			}
			if row.Mixed {
				mixes += int64(count / slicesPerMix)
			}
			blocks += int64(count / fanout)
			peaks += int64(peaksOver(int(count)))
			x.Rows = append(x.Rows, row)
		}
	}
	x.Order, x.Blocks, x.Peaks = make([]profile.SliceID, order), make([]Block, blocks), make([]Peak, peaks)
	x.Mixes = make([]Mix, mixes)
}

func (x *Index) rowsOf(band Band) []Row { return x.Rows[band.FirstRow:][:band.Rows] }
