package ascend

import (
	"cmp"
	"slices"
	"sort"

	"stepscope/parser/profile"
)

// markRepeats finds the tasks on streams that only carry out a collective which
// is listed too: its AivKernel or AicpuKernel, and in old exports its copies.
func markRepeats(rank *profile.Rank) {
	s := &rank.Slices
	collectives, pieces := map[int]cover{}, map[int][]profile.Time{}
	for _, lane := range rank.Lanes {
		if lane.Kind == profile.LaneCollectives {
			collectives[lane.Device] = collectives[lane.Device].with(s, lane)
		} else if lane.Kind == profile.LaneDeviceOther && lane.Group == communicationGroup {
			pieces[lane.Device] = append(pieces[lane.Device], s.Start[lane.First:lane.End]...)
		}
	}
	for device, cover := range collectives {
		cover.order()
		slices.Sort(pieces[device])
	}
	repeats := map[profile.SymbolID]profile.SymbolID{}
	for _, lane := range lanesOf(rank, profile.LaneStream) {
		cover, pieces := collectives[lane.Device], pieces[lane.Device]
		for id := lane.First; id < lane.End && len(cover) > 0; id++ {
			repeated := false
			switch rank.SymbolOf(id).Kind {
			case profile.KindCollective:
				repeated = cover.touches(s.Start[id], s.End(id))
			case profile.KindCopy:
				_, repeated = slices.BinarySearch(pieces, s.Start[id])
			default:
			}
			if !repeated {
				continue
			}
			repeat, known := repeats[s.Symbol[id]]
			if !known {
				symbol := *rank.SymbolOf(id)
				symbol.Kind = profile.KindRepeat
				repeat = rank.AddSymbol(symbol)
				repeats[s.Symbol[id]] = repeat
			}
			s.Symbol[id] = repeat
		}
	}
}

// cover is intervals by start, each with the latest end so far.
type cover []struct{ start, end profile.Time }

func (c cover) with(s *profile.Slices, lane profile.Lane) cover {
	for id := lane.First; id < lane.End; id++ {
		c = append(c, struct{ start, end profile.Time }{s.Start[id], s.End(id)})
	}
	return c
}

func (c cover) order() {
	slices.SortFunc(c, func(a, b struct{ start, end profile.Time }) int { return cmp.Compare(a.start, b.start) })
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
