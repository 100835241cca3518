package idle

import (
	"cmp"
	"slices"
	"sort"

	"stepscope/parser/profile"
)

// interval is a stretch of host time, and the slice that fills it.
type interval struct {
	start, end profile.Time
	slice      profile.SliceID
}

func (i interval) length() profile.Time { return i.end - i.start }

func (i interval) within(window interval) profile.Time {
	return min(i.end, window.end) - max(i.start, window.start)
}

// intervals are ordered and apart.
type intervals []interval

// settle orders the intervals, and keeps the outer of two that nest.
func (list intervals) settle() intervals {
	slices.SortFunc(list, func(a, b interval) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	kept := list[:0]
	for _, next := range list {
		if len(kept) > 0 {
			next.start = max(next.start, kept[len(kept)-1].end)
		}
		if next.length() > 0 {
			kept = append(kept, next)
		}
	}
	return kept
}

// touching returns the intervals that overlap a window.
func (list intervals) touching(window interval) intervals {
	list = list[sort.Search(len(list), func(i int) bool { return list[i].end > window.start }):]
	end := 0
	for end < len(list) && list[end].start < window.end {
		end++
	}
	return list[:end]
}

// overlap returns how much of a window is covered, and the slice that covers most.
func (list intervals) overlap(window interval) (covered profile.Time, longest profile.SliceID) {
	longest = profile.NoSlice
	var most profile.Time
	for _, one := range list.touching(window) {
		length := one.within(window)
		if covered += length; length > most {
			most, longest = length, one.slice
		}
	}
	return covered, longest
}
