package steps

import (
	"slices"
	"sort"

	"stepscope/parser/profile"
)

// manyGraphs is more launches than a full graph and its draft passes need in a step.
const manyGraphs = 8

// countCalls fills in what each step launched and how.
func countCalls(rank *profile.Rank, all []Step) {
	seen := rank.Slices.NewSet()
	// attention counts the replayed attention kernels less the eager ones.
	attention := make([]int, len(all))
	graphs := false
	for i := range all {
		step := &all[i]
		latest, replay := profile.NoSlice, false
		for _, work := range rank.Work[step.FirstWork:step.EndWork] {
			if call := rank.Slices.Caller[work]; call != latest {
				latest, replay = call, call != profile.NoSlice && rank.SymbolOf(call).Role == profile.RoleGraphLaunch
				if call != profile.NoSlice && !seen.Has(call) {
					seen.Add(call)
					if step.Launches++; step.HostStart == 0 {
						step.HostStart = rank.Slices.Start[Origin(rank, work)]
					}
				}
			}
			symbol := rank.SymbolOf(work)
			if symbol.Kind == profile.KindCopy {
				continue
			}
			step.Kernels++
			vote := -1
			if replay || symbol.InGraph {
				step.GraphKernels++
				vote, graphs = 1, true
			}
			// A helper on the AI CPU says nothing about where attention runs.
			if symbol.Class == profile.ClassAttention && symbol.Core != profile.CoreCPU {
				attention[i] += vote
			}
		}
	}
	orderHostStarts(all)
	countHostCalls(rank, all)
	for i := range all {
		switch step := &all[i]; {
		case step.GraphKernels == 0 && step.GraphLaunches == 0:
			if step.Launches > 0 || graphs && step.HostStart == step.Start {
				step.Execution = Eager
			}
		// Without links no kernel is known to be replayed, and only the number of launches tells.
		case attention[i] < 0 && step.GraphKernels > 0 || attention[i] <= 0 && step.GraphLaunches >= manyGraphs:
			step.Execution = Piecewise
		default:
			step.Execution = FullGraph
		}
	}
}

// orderHostStarts gives a host time to the steps without a launch, and keeps all in order.
func orderHostStarts(all []Step) {
	for i := range slices.Backward(all) {
		step := &all[i]
		if step.HostStart == 0 {
			step.HostStart = step.Start
		}
		if i+1 < len(all) {
			step.HostStart = min(step.HostStart, all[i+1].HostStart)
		}
	}
}

// countHostCalls goes by host time, since a sync starts no work and a graph's kernels may be missing.
func countHostCalls(rank *profile.Rank, all []Step) {
	syncs := NewSyncFinder(rank)
	counted := make([]bool, len(rank.Symbols))
	for i := range counted {
		role := rank.Symbols[i].Role
		counted[i] = role == profile.RoleGraphLaunch || role == profile.RoleSync || role == profile.RoleReadBack
	}
	for _, lane := range rank.Lanes {
		if lane.Kind != profile.LaneOperators && lane.Kind != profile.LaneRuntime {
			continue
		}
		for id := lane.First; id < lane.End; id++ {
			if !counted[rank.Slices.Symbol[id]] {
				continue
			}
			at := sort.Search(len(all), func(i int) bool { return all[i].HostStart > rank.Slices.Start[id] })
			step := &all[max(at-1, 0)]
			if rank.SymbolOf(id).Role != profile.RoleGraphLaunch {
				if syncs.Blocks(id) {
					step.Syncs++
				}
			} else if caller := rank.Slices.Caller[id]; caller == profile.NoSlice || rank.SymbolOf(caller).Role != profile.RoleGraphLaunch {
				step.GraphLaunches++
			}
		}
	}
}

// SyncFinder tells which host slices really wait for the device.
type SyncFinder struct {
	rank *profile.Rank
	// hasCalls is whether the capture records the runtime's own sync calls.
	hasCalls bool
}

// NewSyncFinder looks at what a rank records.
func NewSyncFinder(rank *profile.Rank) SyncFinder {
	finder := SyncFinder{rank: rank}
	for i := range rank.Symbols {
		symbol := &rank.Symbols[i]
		finder.hasCalls = finder.hasCalls || symbol.Role == profile.RoleSync || symbol.Role == profile.RoleCopyCall
	}
	return finder
}

// shortestReadBack is longer than item() takes on a tensor that is on the host already.
const shortestReadBack = 15 * profile.Microsecond

// Blocks is true once per sync: for the outermost sync call or, where those are
// not recorded, for a read-back operator that took long enough to have made one.
func (f SyncFinder) Blocks(id profile.SliceID) bool {
	role := f.rank.SymbolOf(id).Role
	if role != profile.RoleSync && (role != profile.RoleReadBack || f.hasCalls || f.rank.Slices.Dur[id] < shortestReadBack) {
		return false
	}
	caller := f.rank.Slices.Caller[id]
	return caller == profile.NoSlice || f.rank.SymbolOf(caller).Role != role
}
