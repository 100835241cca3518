package ascend

import (
	"cmp"
	"slices"
	"sort"

	"stepscope/parser/profile"
	"stepscope/parser/vocabulary"
)

// markRepeats finds the tasks on streams that only carry out a collective which
// is listed too: its AivKernel or AicpuKernel, and in old exports its copies.
func markRepeats(rank *profile.Rank) {
	s := &rank.Slices
	listed := listedWork{rank: rank, operations: map[profile.StringID]string{}}
	repeats := map[profile.SymbolID]profile.SymbolID{}
	for _, lane := range lanesOf(rank, profile.LaneStream) {
		for id := lane.First; id < lane.End; id++ {
			symbol := rank.SymbolOf(id)
			carries := symbol.Kind == profile.KindCollective && listed.hasCollective(lane.Device, id)
			if !carries && (symbol.Kind != profile.KindCopy || !listed.hasPiece(lane.Device, s.Start[id])) {
				continue
			}
			repeat, known := repeats[s.Symbol[id]]
			if !known {
				repeated := *symbol
				repeated.Kind, repeated.Carrier = profile.KindRepeat, carries
				repeat = rank.AddSymbol(repeated)
				repeats[s.Symbol[id]] = repeat
			}
			s.Symbol[id] = repeat
		}
	}
}

// listedWork indexes the Communication lanes when it is first asked about them.
type listedWork struct {
	rank       *profile.Rank
	operations map[profile.StringID]string
	// collectives has those of every operation under the empty one as well.
	collectives map[deviceOperation]cover
	pieces      map[int][]profile.Time
}

type deviceOperation struct {
	device    int
	operation string
}

func (l *listedWork) operationOf(id profile.SliceID) string {
	symbol := l.rank.SymbolOf(id)
	name := cmp.Or(symbol.Type, symbol.Name)
	operation, known := l.operations[name]
	if !known {
		operation = vocabulary.Operation(l.rank.Text(name))
		l.operations[name] = operation
	}
	return operation
}

// hasCollective reports whether a collective of the task's operation runs at its time.
func (l *listedWork) hasCollective(device int, id profile.SliceID) bool {
	s := &l.rank.Slices
	if l.collectives == nil {
		l.collectives = map[deviceOperation]cover{}
		for _, lane := range lanesOf(l.rank, profile.LaneCollectives) {
			for listed := lane.First; listed < lane.End; listed++ {
				for _, operation := range [...]string{"", l.operationOf(listed)} {
					key := deviceOperation{lane.Device, operation}
					l.collectives[key] = append(l.collectives[key], interval{s.Start[listed], s.End(listed)})
				}
			}
		}
		for _, cover := range l.collectives {
			cover.order()
		}
	}
	return l.collectives[deviceOperation{device, l.operationOf(id)}].touches(s.Start[id], s.End(id))
}

// hasPiece reports whether a piece of a collective starts at that very time.
func (l *listedWork) hasPiece(device int, start profile.Time) bool {
	if l.pieces == nil {
		l.pieces = map[int][]profile.Time{}
		for _, lane := range lanesOf(l.rank, profile.LaneDeviceOther) {
			if lane.Group == communicationGroup {
				l.pieces[lane.Device] = append(l.pieces[lane.Device], l.rank.Slices.Start[lane.First:lane.End]...)
			}
		}
		for _, starts := range l.pieces {
			slices.Sort(starts)
		}
	}
	_, found := slices.BinarySearch(l.pieces[device], start)
	return found
}

type interval struct{ start, end profile.Time }

// cover is intervals by start, each with the latest end so far.
type cover []interval

func (c cover) order() {
	slices.SortFunc(c, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(c); i++ {
		c[i].end = max(c[i].end, c[i-1].end)
	}
}

// touches reports whether an interval shares more than a rounding error with the cover.
func (c cover) touches(start, end profile.Time) bool {
	margin := min(sameStart, (end-start)/2)
	before := sort.Search(len(c), func(i int) bool { return c[i].start > end-margin })
	return before > 0 && c[before-1].end >= start+margin
}
