package ranks

import (
	"slices"

	"stepscope/parser/profile"
)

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
			admits := func(t *team) bool {
				return mayShare(&members[t.series[0].member], &member, on.group) && t.admit(own, on.group != "" && !on.pointToPoint)
			}
			if !slices.ContainsFunc(byChannel[on], admits) {
				founded := &team{series: []series{own}, paired: [][]int32{inOrder(len(own.calls))}, pointToPoint: on.pointToPoint}
				// Neighbouring ranks mostly share a group, so the newest team is tried first.
				byChannel[on], teams = slices.Insert(byChannel[on], 0, founded), append(teams, founded)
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

// mayShare is false for two groups that only go by one name. Ascend's names are
// three digits, which a job of some forty groups is as likely as not to use twice.
func mayShare(a, b *Member, group string) bool {
	first, second := a.Facts.GroupIDs[group], b.Facts.GroupIDs[group]
	if first != "" && second != "" {
		return first == second
	}
	listed := a.Facts.Groups[group]
	return listed == nil || b.Facts.Groups[group] == nil || slices.Equal(listed, b.Facts.Groups[group])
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
	var paired []int32
	best, found := align(first, &own)
	if found {
		paired = pairByEnds(first, &own, best.offset)
	}
	// Broadcasts and the like need not end together, but a group's calls still come in one order.
	if sameGroup && len(first.calls) == len(own.calls) && (paired == nil || best.shift == 0) {
		paired = inOrder(len(own.calls))
	}
	if paired == nil {
		return false
	}
	t.series, t.paired = append(t.series, own), append(t.paired, paired)
	return true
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
