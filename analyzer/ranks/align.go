package ranks

import (
	"slices"

	"stepscope/parser/profile"
)

// Ranks enter a collective at different times but leave it together. So on two
// ranks of one group the ends of the collectives form the same pattern, shifted by
// the offset between the clocks. Finding that shift pairs the calls even if the
// captures began at different moments, and tells groups apart where a replayed
// graph hides their names.

const (
	probes = 32
	// farthestShift is how many collectives apart two ranks can begin recording.
	farthestShift = 4096
	// The ends of one collective differ by at most endSpread plus a quarter of its length.
	endSpread = 10 * profile.Microsecond
	// Even a regular run fits a wrong shift worse than this.
	exactFit = endSpread / 10
	// Two clocks drift apart by less than one part in this many.
	driftParts = 10_000
)

func spreadOf(a, b *Collective) profile.Time { return endSpread + min(a.Dur, b.Dur)/4 }

// alignment pairs one series' call i with another's call i+shift.
type alignment struct {
	shift int
	// offset is how far the second clock is ahead, and misfit how much that varies.
	offset, misfit profile.Time
}

// tryShift probes the offset at evenly spread calls. A third of the probes must
// agree, since calls that one side lost change the shift for the rest.
func tryShift(a, b *series, shift int) (alignment, bool) {
	first, end := max(0, -shift), min(len(a.calls), len(b.calls)-shift)
	if 2*(end-first) < min(len(a.calls), len(b.calls)) || end-first < 2 {
		return alignment{}, false
	}
	var room [probes]alignment
	count, agreeing := min(probes, end-first-1), room[:0]
	for probe := range count {
		i, j := first+probe*(end-first-1)/count, first+(probe+1)*(end-first-1)/count
		offset := b.call(i+shift).End() - a.call(i).End()
		change := (b.call(j+shift).End() - a.call(j).End() - offset).Abs()
		drift := (a.call(j).End() - a.call(i).End()) / driftParts
		if change <= drift+max(spreadOf(a.call(i), b.call(i+shift)), spreadOf(a.call(j), b.call(j+shift))) {
			agreeing = append(agreeing, alignment{shift, offset, change})
		}
	}
	if len(agreeing) <= count/3 {
		return alignment{}, false
	}
	var changes [probes]profile.Time
	for i, probe := range agreeing {
		changes[i] = probe.misfit
	}
	slices.Sort(changes[:len(agreeing)])
	misfit := changes[count/3]
	earliest := agreeing[slices.IndexFunc(agreeing, func(probe alignment) bool { return probe.misfit <= misfit })]
	return alignment{shift, earliest.offset, misfit}, true
}

// align returns the shift that fits best, and the smallest of about equally good ones.
func align(a, b *series) (best alignment, found bool) {
	try := func(shift int) {
		if fit, fits := tryShift(a, b, shift); fits && (!found || 2*fit.misfit < best.misfit) {
			best, found = fit, true
		}
	}
	try(0)
	try(len(b.calls) - len(a.calls))
	sameStart := found && best.shift == 0 && len(a.calls) == len(b.calls)
	for shift := 1; shift <= min(farthestShift, max(len(a.calls), len(b.calls))); shift++ {
		if found && (best.misfit == 0 || sameStart && best.misfit <= exactFit) {
			break
		}
		try(shift)
		try(-shift)
	}
	return best, found
}

// pairByEnds walks both series, following the clocks' drift and passing over
// calls that one side lost. It returns nil if too few calls end together.
func pairByEnds(a, b *series, offset profile.Time) []int32 {
	paired := slices.Repeat([]int32{unpaired}, len(a.calls))
	apart := func(i, j int) profile.Time {
		if i == len(a.calls) || j == len(b.calls) {
			return profile.MaxTime
		}
		return (b.call(j).End() - a.call(i).End() - offset).Abs()
	}
	pairs, together := 0, 0
	for i, j := 0, 0; i < len(a.calls) && j < len(b.calls); {
		switch here := apart(i, j); {
		case apart(i+1, j) < here:
			i++
		case apart(i, j+1) < here:
			j++
		default:
			if pairs++; here <= spreadOf(a.call(i), b.call(j)) {
				const smoothing = 8
				offset += (b.call(j).End() - a.call(i).End() - offset) / smoothing
				together++
			}
			// The calls of one collective at least overlap.
			if here <= endSpread+max(a.call(i).Dur, b.call(j).Dur) {
				paired[i] = int32(j)
			}
			i, j = i+1, j+1
		}
	}
	if 4*together < 3*pairs || 2*together < min(len(a.calls), len(b.calls)) {
		return nil
	}
	return paired
}
