package breakdown

import "stepscope/parser/profile"

// SplitCompute splits the compute bucket by class within each of the stretches
// that begin at starts, which are ordered. Where kernels overlap, the one that
// began first has the time, so each split adds up to its compute bucket exactly.
func SplitCompute(rank *profile.Rank, starts []profile.Time) []ClassTimes {
	splits := make([]ClassTimes, len(starts))
	if len(starts) == 0 {
		return splits
	}
	stretch, coveredTo := 0, starts[0]
	for _, id := range rank.Work {
		symbol := rank.SymbolOf(id)
		if symbol.Kind != profile.KindKernel {
			continue
		}
		from, to := max(rank.Slices.Start[id], coveredTo), rank.Slices.End(id)
		for from < to {
			for stretch+1 < len(starts) && starts[stretch+1] <= from {
				stretch++
			}
			coveredTo = to
			if stretch+1 < len(starts) {
				coveredTo = min(to, starts[stretch+1])
			}
			splits[stretch][symbol.Class] += coveredTo - from
			from = coveredTo
		}
	}
	return splits
}
