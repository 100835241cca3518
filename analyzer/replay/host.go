package replay

import (
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/parser/profile"
)

// otherThreadSilence is how long launches must stop for a sync on another thread to be what stopped them.
const otherThreadSilence = 100 * profile.Microsecond

// addMarks closes the syncs that had returned before this task was done: each waited for the work before it.
func (x *extractor) addMarks(track op, start, end, launch profile.Time) {
	if track != opKernel {
		end = start + clockSlack
	}
	for ; x.nextMark < len(x.holds); x.nextMark++ {
		h := &x.holds[x.nextMark]
		if h.end > launch && h.end+clockSlack >= end {
			return
		}
		if !h.mayWaitForDevice() {
			continue
		}
		mark := Instruction{Op: opMark}
		if h.done, h.drain = x.frontier(), launch >= h.end; h.done > h.end+clockSlack {
			mark.Flags, h.done, h.drain = kernelsOnly, x.clocks[opKernel], false
		}
		if h.marked = h.waited(); h.marked {
			x.emit(mark)
		}
	}
}

// waited tells whether the host depended on the device in this call. A sync
// that found the device drained did, even if it returned at once.
func (h *hold) waited() bool {
	blocked := h.done > h.start
	switch h.role {
	case profile.RoleSync:
		return h.drain || blocked && h.end-h.start > launchWindow
	case profile.RoleCopyCall:
		return blocked && (h.drain && h.end-h.start > launchWindow || h.end-h.start >= blockedLaunch)
	default:
		return blocked && !h.drain
	}
}

// addLaunch moves the host chain up to a task's launch, through the holds on the way.
func (x *extractor) addLaunch(in *Instruction, launch profile.Time, gap *idle.Gap) {
	if gap != nil && gap.Cause == breakdown.CauseBetweenSteps {
		in.Cause = gap.Cause
	}
	stalled := false
	for ; x.nextHold < x.nextMark && x.holds[x.nextHold].end <= launch; x.nextHold++ {
		h := &x.holds[x.nextHold]
		switch {
		case h.marked:
			x.addSync(h, in.Cause, launch)
		case !h.mayWaitForDevice() && h.end > x.host:
			stalled = x.addStall(h, in.Cause, gap) || stalled
		}
	}
	if gap != nil && !stalled && isStall(gap.Cause) {
		in.Cause = gap.Cause
	}
	in.Host = x.advance(launch)
	if gap != nil && gap.Length() >= shortestPause {
		x.Pauses = append(x.Pauses, Pause{gap.Start, x.host, gap.End})
		x.emit(Instruction{Op: opPause, Host: in.Host, Cause: in.Cause})
		in.Host = 0
	}
}

func isStall(cause breakdown.Cause) bool {
	return cause >= breakdown.CauseGC && cause != breakdown.CauseQueue
}

// advance returns the host's time up to a moment that may already have passed.
func (x *extractor) advance(to profile.Time) float32 {
	spent := max(to-x.host, 0)
	x.host += spent
	return float32(spent)
}

func (x *extractor) addSync(h *hold, during breakdown.Cause, nextLaunch profile.Time) {
	in := Instruction{Op: opSync, Cause: during, Detail: uint8(h.role)}
	if x.host > h.start && !h.drain && h.end-x.host < otherThreadSilence {
		in.Flags = aside
	} else {
		in.Host = x.advance(h.start)
		woken := max(x.host, h.done)
		x.host = max(min(h.resume, nextLaunch), x.host)
		in.Dur = float32(x.host - woken)
	}
	x.emit(in)
}

// addStall reports whether the stall is the one that the gap is blamed on.
func (x *extractor) addStall(h *hold, during breakdown.Cause, gap *idle.Gap) bool {
	cause := stallCause(h.role)
	if cause == breakdown.CauseBetweenSteps && gap != nil && isStall(gap.Cause) && h.end-h.start > gap.Length()/2 {
		cause = gap.Cause
	}
	in := Instruction{Op: opStall, Cause: during, Detail: uint8(cause), Host: x.advance(h.start)}
	in.Dur = x.advance(h.end)
	x.emit(in)
	return gap != nil && cause == gap.Cause
}
