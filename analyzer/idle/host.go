package idle

import (
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// thread is one host thread, and when it was in each activity that can idle a device.
type thread struct {
	lanes []*profile.Lane
	roles [profile.RoleTraining]intervals
	// calls counts its operators and runtime calls.
	calls int
}

// host indexes a rank's host side.
type host struct {
	rank   *profile.Rank
	byLane []*thread
	// main is the busiest thread, or nil without a host side.
	main *thread
	// collections stop every thread, whichever lane shows them.
	collections intervals
	// updates are the calls for which a running graph stops, and exchanges the
	// waits for peers that helper threads do, as Gloo's collectives are.
	updates, exchanges intervals
	extent             interval
	// firstLinked is when the first work with a recorded launch began. What ran
	// before it was launched before the capture started.
	firstLinked profile.Time
	firstGraph  profile.Time
}

const (
	// A compile call that returns sooner only looked up a cached operator.
	shortestCompile = 300 * profile.Microsecond
	// An asynchronous copy that takes this long has waited for the device.
	shortestBlockingCopy = 200 * profile.Microsecond
)

func watchHost(rank *profile.Rank) *host {
	h := &host{rank: rank, extent: interval{start: profile.MaxTime, end: -profile.MaxTime}, firstLinked: -profile.MaxTime, firstGraph: profile.MaxTime}
	if at := slices.IndexFunc(rank.Work, func(id profile.SliceID) bool { return rank.Slices.Caller[id] != profile.NoSlice }); at >= 0 {
		h.firstLinked = rank.Slices.Start[rank.Work[at]] - 1
	}
	roles := make([]profile.Role, len(rank.Symbols))
	for i := range roles {
		if role := rank.Symbols[i].Role; role >= profile.RoleGraphLaunch && role < profile.RoleTraining || role == profile.RoleGraphUpdate {
			roles[i] = role
		}
	}
	syncs := steps.NewSyncFinder(rank)
	var threads []*thread
	for i := range rank.Lanes {
		lane := &rank.Lanes[i]
		if !lane.Kind.OnHost() {
			break
		}
		if i == 0 || lane.Thread != rank.Lanes[i-1].Thread || lane.Process != rank.Lanes[i-1].Process {
			threads = append(threads, &thread{})
		}
		t := threads[len(threads)-1]
		h.byLane = append(h.byLane, t)
		for id := lane.First; id < lane.End; id++ {
			if role := roles[rank.Slices.Symbol[id]]; role != profile.RoleNone {
				h.note(t, id, role, syncs)
			}
		}
		if lane.Kind == profile.LaneHostOther {
			continue
		}
		t.lanes = append(t.lanes, lane)
		if lane.Kind != profile.LaneFrames {
			t.calls += int(lane.End - lane.First)
			h.extent.start = min(h.extent.start, rank.Slices.Start[lane.First])
			h.extent.end = max(h.extent.end, rank.Slices.End(lane.End-1))
		}
	}
	for _, t := range threads {
		if !slices.ContainsFunc(t.lanes, func(lane *profile.Lane) bool { return lane.Kind == profile.LaneRuntime }) {
			h.exchanges = append(h.exchanges, t.roles[profile.RolePeerWait]...)
		}
		for role := range t.roles {
			t.roles[role] = t.roles[role].settle()
		}
		if t.calls > 0 && (h.main == nil || t.calls > h.main.calls) {
			h.main = t
		}
	}
	h.collections, h.updates, h.exchanges = h.collections.settle(), h.updates.settle(), h.exchanges.settle()
	return h
}

func (h *host) note(t *thread, id profile.SliceID, role profile.Role, syncs steps.SyncFinder) {
	length := h.rank.Slices.Dur[id]
	switch role {
	case profile.RoleGraphLaunch:
		h.firstGraph = min(h.firstGraph, h.rank.Slices.Start[id])
		return
	case profile.RoleGC:
		h.collections = append(h.collections, h.intervalOf(id))
		return
	case profile.RoleGraphUpdate:
		h.updates = append(h.updates, h.intervalOf(id))
		return
	case profile.RoleCompile:
		if length < shortestCompile {
			return
		}
	case profile.RoleSync, profile.RoleReadBack, profile.RoleCopyCall:
		if !syncs.Blocks(id) && (role != profile.RoleCopyCall || length < shortestBlockingCopy) {
			return
		}
		// The operator is what the user can find in the code.
		role, id = profile.RoleSync, h.operatorOf(id)
	default:
	}
	t.roles[role] = append(t.roles[role], h.intervalOf(id))
}

func (h *host) intervalOf(id profile.SliceID) interval {
	return interval{h.rank.Slices.Start[id], h.rank.Slices.End(id), id}
}

func (h *host) threadOf(id profile.SliceID) *thread {
	if lane := h.rank.LaneOf(id); lane < len(h.byLane) {
		return h.byLane[lane]
	}
	return nil
}

// covers reports whether the host was being recorded during a window.
func (h *host) covers(window interval) bool { return h.extent.within(window) > 0 }

// operatorOf returns the operator that a call was made for: the outermost of the
// framework's own, or else the nearest, or else the call itself.
func (h *host) operatorOf(call profile.SliceID) profile.SliceID {
	operator := call
	for id := range h.rank.Callers(call) {
		symbol := h.rank.SymbolOf(id)
		if symbol.Kind == profile.KindRuntime {
			continue
		}
		// A wrapper such as a compiled region lasts far longer than what it calls.
		const wrapperFactor, pythonTime = 4, 200 * profile.Microsecond
		wraps := h.rank.Slices.Dur[id] > wrapperFactor*h.rank.Slices.Dur[operator]+pythonTime
		if symbol.Kind != profile.KindOperator || symbol.Marker != profile.MarkerNone || wraps && h.rank.SymbolOf(operator).Kind == profile.KindOperator {
			break
		}
		if operator = id; symbol.Role == profile.RoleReadBack && !h.isReadBack(h.rank.Slices.Caller[id]) {
			break
		}
	}
	return operator
}

func (h *host) isReadBack(id profile.SliceID) bool {
	return id != profile.NoSlice && h.rank.SymbolOf(id).Role == profile.RoleReadBack
}

// stalls are the activities that are a gap's cause wherever they strike.
var stalls = [...]struct {
	role  profile.Role
	cause breakdown.Cause
}{
	{profile.RoleCompile, breakdown.CauseCompile},
	{profile.RoleAllocator, breakdown.CauseAllocator},
	{profile.RolePeerWait, breakdown.CausePeerWait},
	{profile.RoleNoLoad, breakdown.CauseNoLoad},
}

// stall returns the stall that fills most of a window, or CauseUnknown.
func (h *host) stall(t *thread, window interval) (breakdown.Cause, profile.SliceID) {
	cause := breakdown.CauseGC
	most, culprit := h.collections.overlap(window)
	for _, stall := range stalls {
		if covered, longest := t.roles[stall.role].overlap(window); covered > most {
			most, cause, culprit = covered, stall.cause, longest
		}
	}
	// The exchange held the thread up only as far as that did nothing else.
	if covered, longest := h.exchanges.overlap(window); covered > most {
		if covered = min(covered, h.longestSilence(t, window)); covered > most {
			most, cause, culprit = covered, breakdown.CausePeerWait, longest
		}
	}
	if most.Percent(window.length()) < mostPercent {
		return breakdown.CauseUnknown, profile.NoSlice
	}
	return cause, culprit
}

// drainedBy returns the sync that kept the host from launching in time: one that
// was still waiting when the device ran dry, or that fills most of the window.
func (h *host) drainedBy(t *thread, window interval, origin profile.SliceID) profile.SliceID {
	syncs := t.roles[profile.RoleSync]
	for _, sync := range syncs.touching(interval{start: window.start, end: window.start + 1}) {
		// The operator that launches the work has not returned, so it holds nothing up.
		if origin == profile.NoSlice || sync.end <= h.rank.Slices.Start[origin] {
			return sync.slice
		}
	}
	if covered, longest := syncs.overlap(window); covered.Percent(window.length()) >= mostPercent {
		return longest
	}
	return profile.NoSlice
}

// running returns the shortest slice that fills half of a window, or NoSlice.
func (h *host) running(t *thread, window interval) profile.SliceID {
	s, best := &h.rank.Slices, profile.NoSlice
	for _, lane := range t.lanes {
		for id := h.rank.Innermost(lane, window.start+window.length()/2); lane.Holds(id); id = s.Caller[id] {
			if symbol := h.rank.SymbolOf(id); symbol.Role == profile.RoleStep && symbol.Kind != profile.KindFrame {
				break
			}
			if 2*h.intervalOf(id).within(window) >= window.length() {
				if best == profile.NoSlice || s.Dur[id] < s.Dur[best] {
					best = id
				}
				break
			}
		}
	}
	return best
}

// longestSilence returns the longest stretch of a window in which a thread began no operator or call.
func (h *host) longestSilence(t *thread, window interval) profile.Time {
	silence := window.length()
	for _, lane := range t.lanes {
		if lane.Kind == profile.LaneFrames {
			continue
		}
		longest, from := profile.Time(0), window.start
		for id := h.rank.FirstFrom(lane, from); id < lane.End && h.rank.Slices.Start[id] < window.end; id++ {
			longest, from = max(longest, h.rank.Slices.Start[id]-from), h.rank.Slices.Start[id]
		}
		silence = min(silence, max(longest, window.end-from))
	}
	return silence
}
