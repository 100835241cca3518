package idle

import (
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

const (
	// Even one piece of a piecewise graph holds this many kernels.
	fewestPerGraph = 3
	// A replayed step with this many times fewer kernels than the fullest step has lost some.
	thinFactor = 8
	// The warning needs one in this many replayed steps to be affected.
	affectedShare = 5
)

// checkGraphs warns if the profiler dropped replayed kernels, which makes a busy
// device look idle: there are too few of them, or the host waits for a device that shows nothing.
func (e *explainer) checkGraphs() profile.Message {
	fullest, unlinked := 0, true
	for i := range e.steps {
		fullest = max(fullest, e.steps[i].Kernels)
		unlinked = unlinked && e.steps[i].Launches == 0
	}
	var replayed, affected, launches, kernels int
	gaps := e.gaps.List
	for i := range e.steps {
		step := &e.steps[i]
		own := 0
		for own < len(gaps) && gaps[own].End <= step.End {
			own++
		}
		inStep := gaps[:own]
		// The capture may stop between the last launch and its kernels.
		if gaps = gaps[own:]; step.GraphLaunches == 0 || i > 0 && i == len(e.steps)-1 && replayed > 0 {
			continue
		}
		// Where links are lost, any kernel without a launch of its own may be a replayed one.
		found := max(step.GraphKernels, step.Kernels-step.Launches)
		replayed, launches, kernels = replayed+1, launches+step.GraphLaunches, kernels+found
		looksIdle := 2*step.Time.Idle > step.Time.Wall
		if found < fewestPerGraph*step.GraphLaunches ||
			looksIdle && (step.Kernels*thinFactor < fullest || !unlinked && e.waitsOnNothing(step, inStep)) {
			affected++
		}
	}
	if affected == 0 || affected*affectedShare < replayed {
		return profile.Message{}
	}
	return profile.Say("graph_kernels_missing", "launches", launches, "kernels", kernels)
}

// waitsOnNothing reports whether, for half of a step, an idle device had queued work or a host waiting for it.
func (e *explainer) waitsOnNothing(step *steps.Step, gaps []Gap) bool {
	var hidden profile.Time
	for i := range gaps {
		switch gap := &gaps[i]; {
		case gap.Length() <= dispatchGap || gap.End < e.host.firstGraph:
		case gap.Cause == breakdown.CauseQueue:
			hidden += gap.Length()
		case e.host.main != nil:
			covered, _ := e.host.main.roles[profile.RoleSync].overlap(interval{start: gap.Start - e.lag, end: gap.End - e.lag})
			hidden += covered
		}
	}
	return 2*hidden > step.Time.Wall
}

// checkQueue warns of long gaps before work that was already queued. A device does not dawdle, so it ran something that the capture lacks.
func (e *explainer) checkQueue() profile.Message {
	const longGap, noticeablePercent = 10 * dispatchGap, 20
	var total profile.Time
	for i := range e.gaps.List {
		if gap := &e.gaps.List[i]; gap.Cause == breakdown.CauseQueue && gap.Length() > longGap {
			total += gap.Length()
		}
	}
	if total.Percent(e.steps[len(e.steps)-1].End-e.steps[0].Start) < noticeablePercent {
		return profile.Message{}
	}
	return profile.Say("unrecorded_work", "idle", total)
}
