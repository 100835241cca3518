package idle

import (
	"cmp"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

const (
	// No scheduler takes this long to form a batch from waiting requests.
	longestScheduling = 500 * profile.Millisecond
	// A pause before new requests is at least this long, and pauseFactor times the usual gap.
	shortestPause = 5 * profile.Millisecond
	pauseFactor   = 10
	// A pipeline stage may wait this many of its own steps for the others.
	mostStages = 16
)

// findNoLoad picks out the gaps between serving steps in which no request was in
// flight. The trace does not say so, but requests that are decoding do not pause:
// a silent host is out of work if only new requests follow, or if it stays silent very long.
func (e *explainer) findNoLoad() {
	all := e.steps
	if len(all) < 2 {
		return
	}
	trailing := make([]profile.Time, len(all)-1)
	for i := range trailing {
		trailing[i] = all[i].Trailing
	}
	slices.Sort(trailing)
	usual := trailing[(len(trailing)-1)/2]
	sends := slices.ContainsFunc(e.rank.Symbols, func(s profile.Symbol) bool { return s.Role == profile.RolePointToPoint })
	for i := range all[1:] {
		before, after := &all[i], &all[i+1]
		pause := before.Trailing
		newRequests := before.Phase == profile.PhaseDecode && after.Phase == profile.PhasePrefill
		long := pause >= longestScheduling || newRequests && pause >= max(shortestPause, pauseFactor*usual)
		if !long || after.Phase == profile.PhaseUnknown || sends && pause < mostStages*before.Time.Busy() {
			continue
		}
		if gap := e.gaps.Before(after); gap != nil && e.mayLackLoad(gap) {
			gap.Cause = breakdown.CauseNoLoad
		}
	}
}

func (e *explainer) mayLackLoad(gap *Gap) bool {
	switch gap.Cause {
	case breakdown.CauseUnknown:
		return true
	case breakdown.CauseBetweenSteps:
		window := interval{start: gap.Start - e.lag, end: gap.End - e.lag}
		return e.host.main == nil || 2*e.host.longestSilence(e.host.main, window) > window.length()
	default:
		return false
	}
}

// Before returns the gap that a step's first work ends, or nil.
func (g *Gaps) Before(step *steps.Step) *Gap {
	at, found := slices.BinarySearchFunc(g.List, step.Start, func(gap Gap, t profile.Time) int { return cmp.Compare(gap.End, t) })
	if !found {
		return nil
	}
	return &g.List[at]
}
