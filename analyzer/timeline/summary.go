package timeline

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// Member is one of several ranks on a shared axis.
type Member struct {
	*View
	// ID is the rank's number in its dataset.
	ID int
	// Zero is the time on the rank's clock at which the axis starts.
	Zero profile.Time
}

// Summary describes a range of the axis.
type Summary struct {
	// States runs parallel to the members.
	States []StateTimes
	// Kernels is summed over the members, most time first. Total is over all of
	// them, listed or not.
	Kernels []Kernel
	Total   profile.Time
}

// Kernel is the work of one operator type inside a range.
type Kernel struct {
	Type, Short string
	Class       profile.Class
	Count       int
	Time        profile.Time
}

// typesPerRank is how many of a rank's types compete for a place in a Summary.
const typesPerRank = operatorLanes

// Summarise describes the axis from start to end and lists its top kernels. Work
// that crosses an edge counts with the part inside.
func Summarise(members []Member, start, end profile.Time, top int) Summary {
	summary := Summary{States: make([]StateTimes, len(members))}
	totals := make([][]tally, len(members))
	profile.Each(len(members), func(i int) {
		member := members[i]
		summary.States[i] = member.States(member.Zero+start, member.Zero+end)
		totals[i] = member.workBetween(member.Zero+start, member.Zero+end)
	})
	positions := map[string]int{}
	for i, member := range members {
		for place, total := range totals[i] {
			summary.Total += total.time
			if place >= typesPerRank {
				continue
			}
			symbol := &member.Rank.Symbols[total.symbol]
			name := member.Rank.Text(typeOf(symbol))
			position, known := positions[name]
			if !known {
				position = len(summary.Kernels)
				positions[name] = position
				summary.Kernels = append(summary.Kernels, Kernel{Type: name, Short: member.TypeLabel(total.symbol), Class: symbol.Class})
			}
			summary.Kernels[position].Count += total.count
			summary.Kernels[position].Time += total.time
		}
	}
	slices.SortStableFunc(summary.Kernels, func(a, b Kernel) int { return cmp.Compare(b.Time, a.Time) })
	summary.Kernels = summary.Kernels[:min(top, len(summary.Kernels))]
	return summary
}

// workBetween reads the running sums of the operator rows, and scans only the
// lane that gathers many types.
func (v *View) workBetween(start, end profile.Time) []tally {
	s := &v.Rank.Slices
	tallies := make([]tally, len(v.Rank.Symbols))
	for _, operator := range v.Index.Operators {
		for row := range int(operator.Rows) {
			t := v.Index.track(v.Rank, int(operator.FirstRow)+row)
			addClipped := func(position int) {
				id := t.at(position)
				tallies[s.Symbol[id]].add(min(s.End(id), end)-max(s.Start[id], start), 1)
			}
			from := t.firstFrom(0, start)
			to := t.firstFrom(from, end)
			if from > 0 && s.End(t.at(from-1)) > start {
				addClipped(from - 1)
			}
			if operator.Types == 1 && to > from {
				busy, _ := t.sum(from, to-1)
				tallies[operator.Symbol].add(busy, to-1-from)
				from = to - 1
			}
			for ; from < to; from++ {
				addClipped(from)
			}
		}
	}
	return totalsByType(v.Rank, tallies)
}
