package ranks

import (
	"cmp"
	"math/bits"
	"slices"

	"stepscope/parser/profile"
)

// splitting is what the split found, summed over the members.
type splitting struct {
	shares []Share
	// forMissing is the waiting that no captured rank explains.
	forMissing profile.Time
	// These sum the calls by how they were split.
	byWholeGroup, byPartOfGroup, byTransit profile.Time
}

// splitCollectives takes a collective's shortest call as its transfer. Where
// ranks are missing that one may have waited too, so the vendor's transit time is used if there is one.
func splitCollectives(members []Member, teams []*team) splitting {
	found := splitting{shares: make([]Share, len(members))}
	for _, member := range members {
		for i := range member.Traffic.Collectives {
			call := &member.Traffic.Collectives[i]
			call.Match, call.Wait, call.Separated = -1, 0, false
		}
	}
	match := int32(0)
	for _, t := range teams {
		quickest := t.quickestBySize()
		for m := range t.meetings {
			transfer, basis := m.shortest(), &found.byWholeGroup
			if !t.complete {
				if basis = &found.byPartOfGroup; m.transit != noTransit {
					transfer, basis = min(transfer, m.transit), &found.byTransit
				} else if larger := quickest.above(t.classOf(m)); transfer/2 > larger {
					transfer = larger
				}
			}
			for s, call := range m.calls {
				call.Match, call.Wait, call.Separated = match, call.Dur-transfer, true
				*basis += call.Dur
				found.forMissing += m.shortest() - transfer
				found.shares[t.series[s].member].Matched++
			}
			found.shares[t.series[m.last].member].CameLast++
			match++
		}
	}
	present := map[int]bool{}
	for _, member := range members {
		present[member.Rank] = true
	}
	for _, member := range members {
		for i, transit := range member.Traffic.Transits {
			call := &member.Traffic.Collectives[i]
			if call.Separated || transit == noTransit {
				continue
			}
			call.Wait, call.Separated = call.Dur-transit, true
			found.byTransit += call.Dur
			group := member.Facts.Groups[member.Traffic.Kinds[call.Kind].Group]
			if len(members) == 1 || slices.ContainsFunc(group, func(rank int) bool { return !present[rank] }) {
				found.forMissing += call.Wait
			}
		}
	}
	return found
}

func (s *Split) add(call *Collective) {
	s.Count++
	s.Total += call.Dur
	if call.Separated {
		s.Waiting, s.Transfer = s.Waiting+call.Wait, s.Transfer+call.Dur-call.Wait
	} else {
		s.Unsplit += call.Dur
	}
}

// sizeClass gathers the sizes between two powers of two.
type sizeClass struct {
	operation string
	size      int
}

func (k *Kind) sizeClass() sizeClass { return sizeClass{k.Operation, bits.Len64(uint64(k.Bytes))} }

func (t *team) classOf(m *meeting) sizeClass {
	return t.series[0].traffic.Kinds[m.calls[0].Kind].sizeClass()
}

// quickest holds the shortest call of each size class.
type quickest map[sizeClass]profile.Time

// quickestBySize is nil for a complete team, which needs no such bound.
func (t *team) quickestBySize() quickest {
	if t.complete {
		return nil
	}
	found := quickest{}
	for m := range t.meetings {
		class := t.classOf(m)
		found[class] = min(cmp.Or(found[class], profile.MaxTime), m.shortest())
	}
	return found
}

// above bounds a transfer: it cannot need longer than a larger message took.
func (q quickest) above(class sizeClass) profile.Time {
	bound := profile.MaxTime
	for other, length := range q {
		if class.size > 0 && other.size > class.size && other.operation == class.operation {
			bound = min(bound, length)
		}
	}
	return bound
}

// kindSum is a KindTotal in the making.
type kindSum struct {
	KindTotal
	separatedBytes int64
}

func (r *Result) summarise(members []Member, found splitting) {
	byClass := map[sizeClass]*kindSum{}
	var (
		sums    []*kindSum
		whole   Split
		talking profile.Time
	)
	for m, member := range members {
		share, traffic := &found.shares[m], member.Traffic
		share.Rank = member.Rank
		sumOf := make([]*kindSum, len(traffic.Kinds))
		for i := range traffic.Collectives {
			call := &traffic.Collectives[i]
			kind := &traffic.Kinds[call.Kind]
			if sumOf[call.Kind] == nil {
				class := kind.sizeClass()
				if byClass[class] == nil {
					byClass[class] = &kindSum{KindTotal: KindTotal{Operation: kind.Operation, Fused: kind.Fused, MinBytes: kind.Bytes}}
					sums = append(sums, byClass[class])
				}
				sumOf[call.Kind] = byClass[class]
			}
			sumOf[call.Kind].note(member.Rank, call, kind.Bytes)
			share.add(call)
			whole.add(call)
		}
		if share.Count > 0 {
			talking++
		}
		member.fillStepWaiting()
	}
	if talking == 0 {
		return
	}
	r.Shares, r.Unsplit, r.Basis = found.shares, whole.Unsplit/talking, found.basis(whole.Unsplit)
	if whole.Unsplit < whole.Total {
		r.Waiting, r.Transfer = profile.Some(whole.Waiting/talking), profile.Some(whole.Transfer/talking)
		r.WaitingForMissing = found.forMissing / talking
	}
	for _, sum := range sums {
		if sum.separatedBytes > 0 && sum.Transfer > 0 {
			sum.Bandwidth = profile.Some(float64(sum.separatedBytes) / float64(sum.Transfer))
		}
		r.Collectives = append(r.Collectives, sum.KindTotal)
	}
	slices.SortStableFunc(r.Collectives, func(a, b KindTotal) int { return cmp.Compare(b.Total, a.Total) })
}

func (k *kindSum) note(rank int, call *Collective, bytes int64) {
	k.add(call)
	k.MinBytes, k.MaxBytes = min(k.MinBytes, bytes), max(k.MaxBytes, bytes)
	if call.Separated {
		k.separatedBytes += bytes
	}
	if call.Slice != profile.NoSlice && call.Dur > k.Longest.Length() {
		k.Longest = profile.Span{Rank: rank, Start: call.Start, End: call.End()}
	}
}

func (s splitting) basis(unsplit profile.Time) profile.Message {
	switch max(s.byWholeGroup, s.byPartOfGroup, s.byTransit, unsplit) {
	case s.byWholeGroup:
		return profile.Say("split.whole_group")
	case s.byTransit:
		return profile.Say("split.transit")
	case s.byPartOfGroup:
		return profile.Say("split.part_of_group")
	}
	return profile.Say("split.none")
}

func (m *Member) fillStepWaiting() {
	calls := m.Traffic.Collectives
	for i := range m.Steps {
		step := &m.Steps[i]
		step.Waiting = 0
		// Steps from the vendor's table have no place in time, so only a lone one gets its calls.
		for ; len(calls) > 0 && (len(m.Steps) == 1 || calls[0].Slice != profile.NoSlice && calls[0].Start < step.End); calls = calls[1:] {
			step.Waiting += calls[0].Wait
		}
	}
}
