package replay

import (
	"cmp"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

const (
	// shortestStall keeps routine allocator calls and young collections out of the graph.
	shortestStall = 50 * profile.Microsecond
	// blockedLaunch is the length from which a launch is taken to have waited for a full queue.
	blockedLaunch = 200 * profile.Microsecond
	// blockedReplay is the same for a graph launch, which takes milliseconds by itself.
	blockedReplay = 20 * profile.Millisecond
	never         = profile.MaxTime
)

// hold is a stretch in which the host was not launching.
type hold struct {
	start, end profile.Time
	// resume is the end of the read-back around a sync, or else end.
	resume profile.Time
	role   profile.Role
	// A sync learns from its mark when the awaited work was done, and whether that was all there was.
	done          profile.Time
	marked, drain bool
}

func (h *hold) mayWaitForDevice() bool { return stallCause(h.role) == breakdown.CauseUnknown }

func stallCause(role profile.Role) breakdown.Cause {
	switch role {
	case profile.RoleGC:
		return breakdown.CauseGC
	case profile.RoleCompile:
		return breakdown.CauseCompile
	case profile.RoleAllocator:
		return breakdown.CauseAllocator
	case profile.RolePeerWait:
		return breakdown.CausePeerWait
	case profile.RoleNoLoad:
		return breakdown.CauseNoLoad
	case profile.RoleBetweenSteps:
		return breakdown.CauseBetweenSteps
	default:
		return breakdown.CauseUnknown
	}
}

// shortestHold is the length from which a call of this symbol is a hold.
func shortestHold(symbol *profile.Symbol) profile.Time {
	isCall := symbol.Kind == profile.KindRuntime
	switch role := symbol.Role; {
	case isCall && (role == profile.RoleSync || role == profile.RoleCopyCall):
		return 0
	case isCall && role == profile.RoleLaunch:
		return blockedLaunch
	case isCall && role == profile.RoleGraphLaunch:
		return blockedReplay
	case role != profile.RoleBetweenSteps && stallCause(role) != breakdown.CauseUnknown:
		return shortestStall
	}
	return never
}

// findHolds lists the syncs and stalls of all threads by their end.
func findHolds(rank *profile.Rank, all []steps.Step) []hold {
	shortest := make([]profile.Time, len(rank.Symbols))
	for i := range shortest {
		shortest[i] = shortestHold(&rank.Symbols[i])
	}
	var holds []hold
	s := &rank.Slices
	for _, lane := range rank.Lanes {
		for id := lane.First; id < lane.End && lane.Kind.OnHost(); id++ {
			if s.Dur[id] < shortest[s.Symbol[id]] {
				continue
			}
			h := hold{start: s.Start[id], end: s.End(id), resume: s.End(id), role: rank.SymbolOf(id).Role}
			for caller := range rank.Callers(id) {
				if rank.SymbolOf(caller).Role == profile.RoleReadBack {
					h.resume = max(h.resume, s.End(caller))
				}
			}
			holds = append(holds, h)
		}
	}
	for i := 1; i < len(all); i++ {
		if h := schedulerWait(rank, all[i].FirstWork); h.end-h.start >= shortestStall {
			holds = append(holds, h)
		}
	}
	slices.SortStableFunc(holds, func(a, b hold) int { return cmp.Compare(a.end, b.end) })
	return holds
}

// schedulerWait is the longest silence of the launching thread before a step's
// first work. The scheduler runs in another process, so that is all a capture shows of it.
func schedulerWait(rank *profile.Rank, firstWork int) hold {
	longest := hold{role: profile.RoleBetweenSteps}
	if firstWork == 0 || firstWork >= len(rank.Work) {
		return longest
	}
	previous, next := steps.Origin(rank, rank.Work[firstWork-1]), steps.Origin(rank, rank.Work[firstWork])
	if previous == profile.NoSlice || next == profile.NoSlice {
		return longest
	}
	s, thread := &rank.Slices, rank.LaneOf(next)
	from, to := s.End(previous), s.Start[next]
	var at, end [2]profile.SliceID
	for i, kind := range [...]profile.LaneKind{profile.LaneOperators, profile.LaneRuntime} {
		if lane := rank.Sibling(thread, kind); lane != nil {
			at[i], end[i] = rank.FirstFrom(lane, from), rank.FirstFrom(lane, to+1)
		}
	}
	for at[0] < end[0] || at[1] < end[1] {
		lane := 0
		if at[0] >= end[0] || at[1] < end[1] && s.Start[at[1]] < s.Start[at[0]] {
			lane = 1
		}
		id := at[lane]
		at[lane]++
		if rank.SymbolOf(id).Kind == profile.KindAnnotation {
			continue
		}
		if s.Start[id]-from > longest.end-longest.start {
			longest.start, longest.end, longest.resume = from, s.Start[id], s.Start[id]
		}
		from = max(from, s.End(id))
	}
	return longest
}
