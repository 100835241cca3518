package steps

import (
	"slices"
	"sort"

	"stepscope/parser/profile"
)

// cutAround places a cut near each mark, between the last layer of one pass and
// the first of the next. A capture usually begins or ends with a whole step,
// which tells how far from the mark that is. Otherwise the longest pause does.
func (s *sequence) cutAround(marks []int32) []cut {
	size := len(s.rank.Work)
	first, last := int(marks[0]), int(marks[len(marks)-1])
	picks := s.symbol(first).Role == profile.RoleTokenPick
	offset, known := size-last, s.depth[last] == s.depth[size]
	// Any other anchor may be a kernel of the first or last few layers.
	var reach int32
	if !picks {
		if reach = s.passDepth(s.distances(marks)) / shallowShare; s.depth[first] <= reach {
			offset, known = -first, true
		}
	}
	cuts := []cut{{marker: profile.NoSlice}}
	for _, mark := range marks {
		level := s.depth[mark]
		if level <= reach || level >= s.depth[size]-reach {
			continue
		}
		from := sort.Search(size, func(i int) bool { return s.depth[i] >= level-reach })
		to := sort.Search(size, func(i int) bool { return s.depth[i+1] > level+reach })
		if picks {
			from = int(mark) + 1
		}
		at, pause := s.longestPause(from, to)
		previous := cuts[len(cuts)-1].work
		// A pause that dominates the step is its boundary, whatever kernels come before it.
		dominant := 4*pause > s.start(at)-s.start(previous)
		if usual := int(mark) + offset; known && !dominant && usual >= from && usual <= to {
			at = usual
		}
		if at > previous {
			cuts = append(cuts, cut{work: at, marker: profile.NoSlice})
		}
	}
	s.markPartial(cuts)
	return cuts
}

func (s *sequence) start(at int) profile.Time { return s.rank.Slices.Start[s.rank.Work[at]] }

func (s *sequence) pauseBefore(at int) profile.Time {
	return s.start(at) - s.rank.Slices.End(s.rank.Work[at-1])
}

// longestPause looks before each position from first to last, both included.
func (s *sequence) longestPause(first, last int) (at int, pause profile.Time) {
	at = first
	for i := first; i <= last; i++ {
		if before := s.pauseBefore(i); before > pause {
			at, pause = i, before
		}
	}
	return at, pause
}

// markPartial flags a first or last step that is clearly shallower than every step between them.
func (s *sequence) markPartial(cuts []cut) {
	depths := make([]int32, len(cuts))
	end := len(s.rank.Work)
	for i, at := range slices.Backward(cuts) {
		depths[i], end = s.depth[end]-s.depth[at.work], at.work
	}
	whole := slices.Max(depths)
	if len(cuts) > 2 {
		whole = slices.Min(depths[1 : len(cuts)-1])
	}
	for _, i := range [...]int{0, len(cuts) - 1} {
		// A prefill has fewer attention kernels than a decode that splits and merges them.
		cuts[i].partial = depths[i] < whole && (2*depths[i] < whole || 10*s.workIn(cuts, i) < 9*s.workIn(cuts, len(cuts)/2))
	}
}

func (s *sequence) workIn(cuts []cut, i int) int {
	if i+1 == len(cuts) {
		return len(s.rank.Work) - cuts[i].work
	}
	return cuts[i+1].work - cuts[i].work
}

// shortestPeriod keeps a benchmark of one kernel from becoming a step per call.
const shortestPeriod = 3

// cutEvenly serves programs that are no language model. Their steps must run the same kernels.
func (s *sequence) cutEvenly(types [][]int32) []cut {
	size := len(s.rank.Work)
	repeats := size
	for _, positions := range types {
		for count := len(positions); count > 0; {
			repeats, count = count, repeats%count
		}
	}
	if period := size / repeats; repeats > 1 && period >= shortestPeriod && s.repeatsEvery(period, 0, size) {
		return evenCuts(0, period, size)
	}
	// Set-up or a cut-off step spoils the counts, but leaves the rarest regular kernel.
	var anchor []int32
	for _, positions := range types {
		if len(positions) < 3 || anchor != nil && len(positions) >= len(anchor) {
			continue
		}
		period := int(positions[2] - positions[1])
		evenlySpaced := int(positions[len(positions)-1]-positions[1]) == period*(len(positions)-2)
		if evenlySpaced && period >= shortestPeriod && 5*period*len(positions) >= 4*size {
			anchor = positions
		}
	}
	if anchor == nil {
		return nil
	}
	first, period, end := int(anchor[1]), int(anchor[2]-anchor[1]), int(anchor[len(anchor)-1])
	if !s.repeatsEvery(period, first, end) {
		return nil
	}
	pauses := make([]profile.Time, period)
	for at := first; at < end; at++ {
		pauses[at%period] += s.pauseBefore(at)
	}
	return evenCuts(slices.Index(pauses, slices.Max(pauses)), period, size)
}

// repeatsEvery compares the periods from first to end by their kernels, in any order, since streams interleave.
func (s *sequence) repeatsEvery(period, first, end int) bool {
	var expected uint64
	for from := first; from+period <= end; from += period {
		var sum uint64
		for at := from; at < from+period; at++ {
			mixed := uint64(s.symbol(at).Type) * 0x9e3779b97f4a7c15
			sum += mixed ^ mixed>>29
		}
		if from > first && sum != expected {
			return false
		}
		expected = sum
	}
	return true
}

func evenCuts(first, period, size int) (cuts []cut) {
	if first > 0 {
		cuts = append(cuts, cut{marker: profile.NoSlice, partial: true})
	}
	for at := first; at < size; at += period {
		cuts = append(cuts, cut{work: at, marker: profile.NoSlice, partial: at+period > size})
	}
	return cuts
}
