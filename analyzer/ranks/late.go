package ranks

import (
	"cmp"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// latePercent is the share of the wall that a late rank costs its peers, at least.
const latePercent = 3

// conduct is how one rank of a team behaved in its collectives.
type conduct struct {
	// waited is its time beyond the shortest call, and cost the waiting it caused, summed over its peers.
	waited, cost profile.Time
	last         int
	worst        profile.Time
	evidence     profile.Span
}

// findLate names the ranks that wait far less than the rest of their group.
func findLate(members []Member, teams []*team) (late []Late) {
	// The channels of one group of ranks are judged together.
	type verdict struct {
		team     *team
		conducts []conduct
		meetings int
	}
	byRanks := map[string]*verdict{}
	var verdicts []*verdict
	for _, t := range teams {
		if len(t.series) < 2 {
			continue
		}
		key := profile.Ranges(t.ranks(members))
		if byRanks[key] == nil {
			byRanks[key] = &verdict{team: t, conducts: make([]conduct, len(t.series))}
			verdicts = append(verdicts, byRanks[key])
		}
		byRanks[key].meetings += t.observe(members, byRanks[key].conducts)
	}
	for _, v := range verdicts {
		for s := range v.conducts {
			if found, isLate := v.team.judge(members, v.conducts, s); isLate {
				found.LastPercent = 100 * float64(v.conducts[s].last) / float64(v.meetings)
				late = append(late, found)
			}
		}
	}
	slices.SortStableFunc(late, func(a, b Late) int { return cmp.Compare(b.Cost, a.Cost) })
	named := map[int]bool{}
	return slices.DeleteFunc(late, func(one Late) bool {
		repeated := named[one.Rank]
		named[one.Rank] = true
		return repeated
	})
}

// observe adds the team's collectives to each rank's conduct, and counts them.
func (t *team) observe(members []Member, conducts []conduct) (count int) {
	floors, settled := t.floors(), t.settledFrom(members)
	byLength, previousEnd := make([]int, len(t.series)), make([]profile.Time, len(t.series))
	for s := range byLength {
		byLength[s] = s
	}
	for m := range t.meetings {
		count++
		conducts[m.last].last++
		if m.calls[0].Start >= settled && !waitedItself(m, floors) {
			slices.SortFunc(byLength, func(a, b int) int { return cmp.Compare(m.calls[b].Dur, m.calls[a].Dur) })
			var longer profile.Time
			for earlier, s := range byLength {
				call, own := m.calls[s], &conducts[s]
				cost := longer - profile.Time(earlier)*call.Dur
				own.waited, own.cost, longer = own.waited+call.Dur-m.shortest(), own.cost+cost, longer+call.Dur
				if cost > own.worst && call.Slice != profile.NoSlice {
					delay := m.calls[byLength[0]].Dur - call.Dur
					from := min(cmp.Or(previousEnd[s], call.Start), call.Start-delay)
					own.worst, own.evidence = cost, profile.Span{Rank: members[t.series[s].member].Rank, Start: from, End: call.End()}
				}
			}
		}
		for s, call := range m.calls {
			previousEnd[s] = call.End()
		}
	}
	return count
}

// settledFrom passes over warm-up, in which ranks wait for each other's profiler to start.
func (t *team) settledFrom(members []Member) profile.Time {
	warming := 0
	for _, s := range t.series {
		for i, step := range members[s.member].Steps {
			if !step.Warmup && (!step.Partial || i > 0) {
				warming = max(warming, i)
				break
			}
		}
	}
	first := &members[t.series[0].member]
	if warming == 0 || warming >= len(first.Steps) || len(first.Cover.Edges) == 0 {
		return -profile.MaxTime
	}
	return first.Steps[warming].Start
}

// floors estimates each kind's transfer time from its quickest collectives. It is nil for a complete team.
func (t *team) floors() map[int32]profile.Time {
	if t.complete {
		return nil
	}
	lengths := map[int32][]profile.Time{}
	for m := range t.meetings {
		lengths[m.calls[0].Kind] = append(lengths[m.calls[0].Kind], m.shortest())
	}
	floors, quickest := map[int32]profile.Time{}, t.quickestBySize()
	for kind, list := range lengths {
		floors[kind] = min(profile.Percentile(list, 10), quickest.above(t.series[0].traffic.Kinds[kind].sizeClass()))
	}
	return floors
}

// waitedItself reports whether even the last captured rank waited, for one that is missing.
func waitedItself(m *meeting, floors map[int32]profile.Time) bool {
	if floors == nil {
		return false
	}
	// The vendor's transit time leaves out the time to set a collective up.
	const setUp = 25 * profile.Microsecond
	floor := floors[m.calls[0].Kind]
	if m.transit != noTransit {
		floor = min(floor, m.transit+setUp)
	}
	return m.shortest() > 2*floor
}

func (t *team) judge(members []Member, conducts []conduct, s int) (Late, bool) {
	member, own := &members[t.series[s].member], conducts[s]
	late := Late{Rank: member.Rank, Cost: own.cost / profile.Time(len(conducts)-1), Evidence: own.evidence}
	late.CostPercent = late.Cost.Percent(member.wall())
	var (
		waits []profile.Time
		peers []*Member
	)
	for other := range conducts {
		if other != s {
			peer := &members[t.series[other].member]
			waits, peers, late.Peers = append(waits, conducts[other].waited), append(peers, peer), append(late.Peers, peer.Rank)
		}
	}
	usual := profile.Percentile(waits, 50)
	if 2*own.waited > usual || (usual-own.waited).Percent(member.wall()) < latePercent {
		return late, false
	}
	return late, late.explain(member, peers, usual-own.waited)
}

// spendingOf is where the members' walls went. The causes come from the gaps,
// since the steps get theirs only after the ranks are compared.
func spendingOf(members ...*Member) (sum steps.Sum) {
	for _, member := range members {
		for i := range member.Steps {
			sum.Time, sum.Classes = sum.Time.Plus(member.Steps[i].Time), sum.Classes.Plus(member.Steps[i].Classes)
		}
		for i := range member.Gaps.List {
			sum.Causes[member.Gaps.List[i].Cause] += member.Gaps.List[i].Length()
		}
	}
	return sum
}

// explain finds what the rank did while its peers waited. It reports false if
// the rank was itself waiting for another, on the host or in another group, or only began later.
func (l *Late) explain(member *Member, peers []*Member, gained profile.Time) bool {
	own, others := spendingOf(member), spendingOf(peers...)
	excess := func(own, others profile.Time) profile.Time { return own - others/profile.Time(len(peers)) }
	largest := func(own, others []profile.Time) (at int) {
		for i := range own {
			if excess(own[i], others[i]) > excess(own[at], others[at]) {
				at = i
			}
		}
		return at
	}
	for _, bucket := range [...]breakdown.Bucket{breakdown.Compute, breakdown.Copy, breakdown.Idle} {
		if more := excess(own.Time.In(bucket), others.Time.In(bucket)); more > l.Excess {
			l.Bucket, l.Excess = bucket, more
		}
	}
	switch {
	case 4*l.Excess < gained:
		return false
	case l.Bucket == breakdown.Copy:
		l.Why = profile.Say("late.copies", "excess", l.Excess)
	case l.Bucket == breakdown.Compute:
		l.Class = profile.Class(largest(own.Classes[:], others.Classes[:]))
		if l.Why = profile.Say("late.compute", "excess", l.Excess); l.Class != profile.ClassOther {
			l.Why = profile.Say("late.kernels", "excess", l.Excess, "class", profile.Term("class."+l.Class.String()))
		}
	default:
		l.Cause = breakdown.Cause(largest(own.Causes[:], others.Causes[:]))
		if l.Why = profile.Say("late.idle", "excess", l.Excess); l.Cause != breakdown.CauseUnknown {
			l.Why = profile.Say("late.cause", "excess", l.Excess, "cause", profile.Term("cause."+l.Cause.String()))
		}
	}
	return l.Cause != breakdown.CausePeerWait
}
