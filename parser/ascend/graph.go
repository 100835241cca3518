package ascend

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// graphLaunchers lists the symbols of the task that starts a replay on the device.
func graphLaunchers(rank *profile.Rank) []profile.SymbolID {
	var launchers []profile.SymbolID
	for id := range rank.Symbols {
		if symbol := &rank.Symbols[id]; symbol.Kind == profile.KindControl && string(rank.Strings.Bytes(symbol.Name)) == "MODEL_EXECUTE" {
			launchers = append(launchers, profile.SymbolID(id))
		}
	}
	return launchers
}

// linkGraphKernels gives replayed work the call that launched its graph. Its own
// ids date from when the graph was captured, so it is attributed by time: to the
// last replay that started before it.
func linkGraphKernels(rank *profile.Rank, launchers []profile.SymbolID) {
	if len(launchers) == 0 {
		return
	}
	s := &rank.Slices
	lanes := lanesOf(rank, profile.LaneStream, profile.LaneCollectives)
	replays := map[int][]profile.SliceID{}
	for _, lane := range lanes {
		for id := lane.First; id < lane.End; id++ {
			if _, launches := slices.BinarySearch(launchers, s.Symbol[id]); launches && s.Caller[id] != profile.NoSlice {
				replays[lane.Device] = append(replays[lane.Device], id)
			}
		}
	}
	for _, ids := range replays {
		slices.SortFunc(ids, func(a, b profile.SliceID) int { return cmp.Compare(s.Start[a], s.Start[b]) })
	}
	for _, lane := range lanes {
		// A Triton kernel inside a graph says that it is in none, so the lane decides.
		// Nor need a collective say so: having no launch of its own tells.
		replayed := lane.Kind == profile.LaneCollectives ||
			slices.ContainsFunc(s.Symbol[lane.First:lane.End], func(id profile.SymbolID) bool { return rank.Symbols[id].InGraph })
		ids, next := replays[lane.Device], 0
		for id := lane.First; id < lane.End && replayed; id++ {
			for next < len(ids) && s.Start[ids[next]] <= s.Start[id] {
				next++
			}
			if symbol := rank.SymbolOf(id); next > 0 && symbol.Kind.IsWork() && (symbol.InGraph || s.Caller[id] == profile.NoSlice) {
				s.Caller[id] = s.Caller[ids[next-1]]
			}
		}
	}
}
