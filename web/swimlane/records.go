package swimlane

import (
	"encoding/binary"
	"math"

	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
)

const (
	// finestShare is the part of a mark below which a class could not fill a pixel of its row.
	finestShare = 40
	// bytesPerMark is typical, and only spares growing the buffer.
	bytesPerMark = 20
)

// packer writes Tile.Marks.
type packer struct {
	marks []byte
	start profile.Time
	slice int
}

func (p *packer) put(values ...int64) {
	for _, value := range values {
		p.marks = binary.AppendVarint(p.marks, value)
	}
}

func (p *packer) mark(start, end, busy profile.Time, count, slice, label, classes int) {
	p.put(int64(start-p.start), int64(end-start), int64(end-start-busy), int64(count), int64(slice-p.slice), int64(label), int64(classes))
	p.start, p.slice = start, slice
}

func sliceRecords(rank *profile.Rank, marks []timeline.Mark, window timeline.Window) (records []byte, symbols []profile.SymbolID) {
	p := packer{marks: make([]byte, 0, bytesPerMark*len(marks)), start: window.Start}
	labels := map[profile.SymbolID]int{}
	var mix []int64
	for _, mark := range marks {
		symbol := rank.Slices.Symbol[mark.Slice]
		label, known := labels[symbol]
		if !known {
			label, labels[symbol], symbols = len(symbols), len(symbols), append(symbols, symbol)
		}
		if mark.Dimmed {
			mark.Count = -mark.Count
		}
		mix = mix[:0]
		for class := 0; mark.Mix != nil && class < len(mark.Mix); class++ {
			if time := mark.Mix[class]; time > mark.Busy/finestShare {
				mix = append(mix, int64(class), int64(time))
			}
		}
		p.mark(mark.Start, mark.End, mark.Busy, mark.Count, int(mark.Slice), label, len(mix)/2)
		p.put(mix...)
	}
	return p.marks, symbols
}

func stateRecords(marks []timeline.StateMark, window timeline.Window) []byte {
	p := packer{marks: make([]byte, 0, bytesPerMark*len(marks)), start: window.Start}
	for _, mark := range marks {
		whole := 0
		if mark.Whole {
			whole = 1
		}
		p.mark(mark.Start, mark.End, mark.Time, whole, int(mark.State), int(mark.State), 0)
	}
	return p.marks
}

func counterRecords(points []timeline.Point, window timeline.Window) []float64 {
	records := make([]float64, 0, 4*len(points))
	for _, point := range points {
		records = append(records, float64(point.At-window.Start), finite(point.Min), finite(point.Max), finite(point.Last))
	}
	return records
}

// finite keeps one wild sample from costing the whole answer, since JSON cannot spell it.
func finite(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return max(-math.MaxFloat32, min(value, math.MaxFloat32))
}
