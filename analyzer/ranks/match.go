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

// series is one member's calls in one group, as positions in its Collectives.
type series struct {
	member  int
	traffic *Traffic
	calls   []int32
}

func (s *series) call(i int) *Collective { return &s.traffic.Collectives[s.calls[i]] }

// team is the captured ranks of one group.
type team struct {
	// The first series is the one that the others were paired with.
	series []series
	// paired[s][i] is the position in series s of the first series' call i, or unpaired.
	paired [][]int32
	// complete is whether the whole group was captured.
	complete bool
	// pointToPoint teams send and receive, so their ranks are of different stages.
	pointToPoint bool
}

const unpaired = -1

// channel is what a series' calls have in common: their group or, failing that, their operation and stage.
type channel struct {
	group, operation string
	stage            int
	pointToPoint     bool
}

func formTeams(members []Member, wholeJob bool) (teams []*team) {
	byChannel := map[channel][]*team{}
	for m, member := range members {
		channels, lists := seriesOf(m, member)
		for i, own := range lists {
			on := channels[i]
			joined := slices.ContainsFunc(byChannel[on], func(t *team) bool { return t.admit(own, on.group != "" && !on.pointToPoint) })
			if !joined {
				founded := &team{series: []series{own}, paired: [][]int32{inOrder(len(own.calls))}, pointToPoint: on.pointToPoint}
				byChannel[on], teams = append(byChannel[on], founded), append(teams, founded)
			}
		}
	}
	for on, list := range byChannel {
		for _, t := range list {
			t.complete = t.isComplete(members, on.group, wholeJob)
		}
	}
	return teams
}

func seriesOf(m int, member Member) (channels []channel, lists []series) {
	numbers, listOf := map[channel]int{}, make([]int, len(member.Traffic.Kinds))
	for i, kind := range member.Traffic.Kinds {
		on := channel{group: kind.Group, pointToPoint: kind.PointToPoint}
		if kind.Group == "" && !kind.PointToPoint {
			on.operation, on.stage = kind.Operation, member.Facts.Parallel["pp"]
		}
		if _, known := numbers[on]; !known {
			numbers[on] = len(lists)
			channels, lists = append(channels, on), append(lists, series{member: m, traffic: member.Traffic})
		}
		listOf[i] = numbers[on]
	}
	for i, call := range member.Traffic.Collectives {
		list := &lists[listOf[call.Kind]]
		list.calls = append(list.calls, int32(i))
	}
	kept := 0
	for i := range lists {
		if len(lists[i].calls) > 0 {
			channels[kept], lists[kept] = channels[i], lists[i]
			kept++
		}
	}
	return channels[:kept], lists[:kept]
}

func inOrder(count int) []int32 {
	positions := make([]int32, count)
	for i := range positions {
		positions[i] = int32(i)
	}
	return positions
}

func (t *team) ranks(members []Member) []int {
	ranks := make([]int, len(t.series))
	for i, s := range t.series {
		ranks[i] = members[s.member].Rank
	}
	return ranks
}

func (t *team) isComplete(members []Member, group string, wholeJob bool) bool {
	ranks, groups := t.ranks(members), members[t.series[0].member].Facts.Groups
	if t.pointToPoint {
		return len(ranks) > 1
	}
	if listed, known := groups[group]; known {
		return len(ranks) > 1 && len(ranks) >= len(listed)
	}
	for _, listed := range groups {
		if len(ranks) > 1 && slices.Equal(slices.Sorted(slices.Values(listed)), ranks) {
			return true
		}
	}
	return len(ranks) > 1 && wholeJob
}

// admit adds a series to the team if its calls can be paired with the team's.
func (t *team) admit(own series, sameGroup bool) bool {
	first := &t.series[0]
	sameCount := len(first.calls) == len(own.calls)
	shift, found := findShift(first, &own)
	var paired []int32
	switch {
	// Broadcasts and the like need not end together, but a group's calls still come in one order.
	case sameGroup && sameCount && (!found || shift == 0):
		paired = inOrder(len(own.calls))
	case found:
		paired = pairByEnds(first, &own, shift)
	default:
		return false
	}
	t.series, t.paired = append(t.series, own), append(t.paired, paired)
	return true
}

const (
	probes = 32
	// farthestShift is how many collectives apart two ranks can begin recording.
	farthestShift = 4096
	// The ends of one collective differ by at most endSpread plus a quarter of its length.
	endSpread = 10 * profile.Microsecond
	// Two clocks drift apart by less than one part in this many.
	driftParts = 10_000
)

// misfit pairs a's call i with b's call i+shift at evenly spread probes, and returns
// how much the offset between their ends varies, if that is little enough.
func misfit(a, b *series, shift int) (total profile.Time, fits bool) {
	first, end := max(0, -shift), min(len(a.calls), len(b.calls)-shift)
	if 2*(end-first) < min(len(a.calls), len(b.calls)) || end-first < 2 {
		return 0, false
	}
	count, failures := min(probes, end-first-1), 0
	for probe := range count {
		i, j := first+probe*(end-first-1)/count, first+(probe+1)*(end-first-1)/count
		elapsed := a.call(j).End() - a.call(i).End()
		change := elapsed - (b.call(j+shift).End() - b.call(i+shift).End())
		length := max(min(a.call(i).Dur, b.call(i+shift).Dur), min(a.call(j).Dur, b.call(j+shift).Dur))
		allowed := endSpread + length/4 + elapsed/driftParts
		if change = max(change, -change); change > allowed {
			if failures++; 4*failures > count {
				return 0, false
			}
		}
		total += min(change, allowed)
	}
	return total / profile.Time(count), true
}

// findShift returns the shift that fits best, and the smallest of equally good ones.
func findShift(a, b *series) (best int, found bool) {
	var least profile.Time
	try := func(shift int) {
		if total, fits := misfit(a, b, shift); fits && (!found || 2*total < least) {
			best, least, found = shift, total, true
		}
	}
	try(0)
	try(len(b.calls) - len(a.calls))
	// Even a regular run fits a wrong shift worse than this.
	const exact = endSpread / 5
	for distance := 1; distance <= min(farthestShift, max(len(a.calls), len(b.calls))) && (!found || least > exact); distance++ {
		try(distance)
		try(-distance)
	}
	if !found && len(a.calls) != len(b.calls) {
		// Calls lost along the way spoil any one shift, but not the one of the first few.
		headA, headB := *a, *b
		head := min(probes, len(a.calls), len(b.calls))
		headA.calls, headB.calls = a.calls[:head], b.calls[:head]
		_, found = misfit(&headA, &headB, 0)
		found = found && head == probes
	}
	return best, found
}

// pairByEnds walks both series, following the clocks' drift and passing over calls that one side lost.
func pairByEnds(a, b *series, shift int) []int32 {
	paired := slices.Repeat([]int32{unpaired}, len(a.calls))
	i, j := max(0, -shift), max(0, shift)
	var offsets []profile.Time
	for k := 0; k < probes && i+k < len(a.calls) && j+k < len(b.calls); k++ {
		offsets = append(offsets, b.call(j+k).End()-a.call(i+k).End())
	}
	offset := middle(offsets)
	apart := func(i, j int) profile.Time {
		if i == len(a.calls) || j == len(b.calls) {
			return profile.MaxTime
		}
		difference := b.call(j).End() - offset - a.call(i).End()
		return max(difference, -difference)
	}
	for i < len(a.calls) && j < len(b.calls) {
		switch here := apart(i, j); {
		case apart(i+1, j) < here:
			i++
		case apart(i, j+1) < here:
			j++
		default:
			const smoothing = 8
			offset += (b.call(j).End() - a.call(i).End() - offset) / smoothing
			paired[i] = int32(j)
			i, j = i+1, j+1
		}
	}
	return paired
}

// meeting is one collective on every rank of a team, in the order of its series.
type meeting struct {
	calls []*Collective
	// last came last, and so has the shortest call.
	last int
	// transit is the vendor's shortest time on the wire, or noTransit.
	transit profile.Time
}

func (m *meeting) shortest() profile.Time { return m.calls[m.last].Dur }

// meetings yields the collectives that all the team's ranks recorded, reusing the value.
func (t *team) meetings(yield func(*meeting) bool) {
	if len(t.series) < 2 {
		return
	}
	m := meeting{calls: make([]*Collective, len(t.series))}
next:
	for i := range t.series[0].calls {
		m.last, m.transit = 0, noTransit
		for s := range t.series {
			own, at := &t.series[s], t.paired[s][i]
			if at == unpaired {
				continue next
			}
			if m.calls[s] = own.call(int(at)); m.calls[s].Dur < m.shortest() {
				m.last = s
			}
			if transit := own.traffic.transit(own.calls[at]); transit != noTransit && (m.transit == noTransit || transit < m.transit) {
				m.transit = transit
			}
		}
		if !yield(&m) {
			return
		}
	}
}
