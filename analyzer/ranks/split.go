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
