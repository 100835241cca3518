package agreement

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// eachTask visits, by start, the tasks that the vendor counts as computing or
// as communication.
func eachTask(rank *profile.Rank, fromDatabase bool, visit func(task interval, collective bool)) {
	s := &rank.Slices
	listed := make([]bool, len(rank.Symbols))
	var carriers []profile.SliceID
	for _, lane := range rank.Lanes {
		for id := lane.First; id < lane.End && lane.Kind == profile.LaneCollectives; id++ {
			listed[s.Symbol[id]] = true
		}
		for id := lane.First; id < lane.End && lane.Kind == profile.LaneStream && fromDatabase; id++ {
			if symbol := rank.SymbolOf(id); symbol.Kind == profile.KindRepeat && symbol.Carrier && computesForVendor(symbol, true) {
				carriers = append(carriers, id)
			}
		}
	}
	computes := make([]bool, len(rank.Symbols))
	for i := range computes {
		symbol := &rank.Symbols[i]
		computes[i] = computesForVendor(symbol, fromDatabase)
		// Some tables give a collective a stream.
		listed[i] = listed[i] || symbol.Kind == profile.KindCollective && symbol.Group != 0 && !symbol.Carrier
	}
	slices.SortFunc(carriers, func(a, b profile.SliceID) int { return cmp.Compare(s.Start[a], s.Start[b]) })
	for _, id := range rank.Work {
		for ; len(carriers) > 0 && s.Start[carriers[0]] <= s.Start[id]; carriers = carriers[1:] {
			visit(interval{s.Start[carriers[0]], s.End(carriers[0])}, false)
		}
		if symbol := s.Symbol[id]; listed[symbol] || computes[symbol] {
			visit(interval{s.Start[id], s.End(id)}, listed[symbol])
		}
	}
	for _, id := range carriers {
		visit(interval{s.Start[id], s.End(id)}, false)
	}
}

// computesForVendor is true of whatever runs on a core, except the kernels that
// only carry a collective. The database counts even those on vector cores.
func computesForVendor(symbol *profile.Symbol, fromDatabase bool) bool {
	switch {
	case symbol.Carrier:
		return fromDatabase && symbol.Core == profile.CoreVector
	case symbol.Kind == profile.KindCopy:
		return symbol.Core != profile.CoreUnknown && symbol.Core != profile.CoreCPU
	}
	return true
}
