package ranks

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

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

func (s *Split) add(call *Collective) {
	s.Count++
	s.Total += call.Dur
	if call.Separated {
		s.Waiting, s.Transfer = s.Waiting+call.Wait, s.Transfer+call.Dur-call.Wait
	} else {
		s.Unsplit += call.Dur
	}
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
