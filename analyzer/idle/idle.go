// Package idle gives every idle gap its cause and its culprit.
package idle

import (
	"sort"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

const (
	// dispatchGap is the longest gap that a device leaves between queued kernels.
	dispatchGap    = 30 * profile.Microsecond
	quickestLaunch = 3 * profile.Microsecond
	// mostPercent is the share of a gap from which a host activity is its cause.
	mostPercent = 40
)

// Explain finds the cause of each gap from this rank alone.
func Explain(rank *profile.Rank, cover *breakdown.Cover, all []steps.Step) *Gaps {
	gaps := &Gaps{Names: []string{""}}
	if len(rank.Work) == 0 {
		return gaps
	}
	e := explainer{rank: rank, steps: all, gaps: gaps, inputEnd: make([]profile.Time, len(all))}
	var previous []profile.SliceID
	profile.Together(
		func() {
			previous = gaps.list(rank, cover)
			e.lag = launchLag(rank, gaps.List)
		},
		func() { e.host = watchHost(rank) },
		func() { gaps.Latency = measureLatency(rank) },
		func() {
			for i := range all {
				e.inputEnd[i] = inputEnd(rank, &all[i])
			}
		},
	)
	profile.Stretches(len(gaps.List), func(first, end int) {
		step := max(sort.Search(len(all), func(i int) bool { return all[i].Start > gaps.List[first].End })-1, 0)
		for i := first; i < end; i++ {
			gap := &gaps.List[i]
			for step+1 < len(all) && all[step+1].Start <= gap.End {
				step++
			}
			e.explain(gap, previous[i], step)
		}
	})
	gaps.nameCulprits(rank)
	e.findNoLoad()
	for _, check := range [...]func() profile.Message{e.checkGraphs, e.checkQueue} {
		if warning := check(); !warning.IsZero() {
			gaps.Warnings = []profile.Message{warning}
			break
		}
	}
	return gaps
}

// list fills in the gaps, and returns the work that started last before each.
func (g *Gaps) list(rank *profile.Rank, cover *breakdown.Cover) (previous []profile.SliceID) {
	count := 0
	for _, bucket := range cover.Buckets {
		if bucket == breakdown.Idle {
			count++
		}
	}
	g.List, previous = make([]Gap, 0, count), make([]profile.SliceID, 0, count)
	at := 0
	for piece := range cover.Pieces(cover.Wall()) {
		if piece.Bucket != breakdown.Idle {
			continue
		}
		for at+1 < len(rank.Work) && rank.Slices.Start[rank.Work[at]] < piece.End {
			at++
		}
		g.List = append(g.List, Gap{Start: piece.Start, End: piece.End, Next: rank.Work[at], Culprit: profile.NoSlice})
		previous = append(previous, rank.Work[max(at-1, 0)])
	}
	return previous
}

type explainer struct {
	rank  *profile.Rank
	steps []steps.Step
	gaps  *Gaps
	host  *host
	// lag turns a host time into the device time at which it takes effect.
	lag      profile.Time
	inputEnd []profile.Time
}

// inputEnd returns when a step's last upload before the model began.
func inputEnd(rank *profile.Rank, step *steps.Step) profile.Time {
	end := step.Start
	for _, work := range rank.Work[step.FirstWork:step.EndWork] {
		switch symbol := rank.SymbolOf(work); symbol.Class {
		case profile.ClassCopy:
			end = rank.Slices.Start[work]
		case profile.ClassMatmul, profile.ClassAttention, profile.ClassNorm, profile.ClassCommunication:
			return end
		default:
		}
	}
	return step.Start
}

// explain is given the step of the work that ends the gap.
func (e *explainer) explain(gap *Gap, previous profile.SliceID, step int) {
	s := &e.rank.Slices
	call := s.Caller[gap.Next]
	opensStep := gap.End == e.steps[step].Start
	if e.wasQueued(gap, previous, opensStep) {
		gap.Cause = breakdown.CauseQueue
		if update := e.awaitedUpdate(gap); update != profile.NoSlice {
			gap.Cause, gap.Culprit = breakdown.CauseLaunch, update
		}
		return
	}
	thread, window := e.host.main, interval{start: gap.Start - e.lag, end: gap.End - e.lag}
	origin := profile.NoSlice
	if call != profile.NoSlice {
		window.end = max(min(window.end, s.End(call)), window.start+1)
		origin = steps.Origin(e.rank, gap.Next)
		thread = e.host.threadOf(origin)
		// If the program had handed the work over early, the launch thread held it up.
		if enqueued := s.End(origin); origin != call && enqueued-window.start < window.end-enqueued {
			thread, window.start = e.host.threadOf(call), max(window.start, enqueued)
		}
	}
	if thread == nil || call == profile.NoSlice && !e.host.covers(window) {
		return
	}

	var culprit profile.SliceID
	gap.Cause, culprit = e.host.stall(thread, window)
	if gap.Cause == breakdown.CauseUnknown {
		gap.Cause, culprit = e.routine(thread, window, origin, opensStep, gap.End <= e.inputEnd[step])
	}
	if culprit == profile.NoSlice {
		culprit = e.host.running(thread, window)
	}
	if culprit == profile.NoSlice && !opensStep && origin != profile.NoSlice {
		culprit = e.host.operatorOf(origin)
	}
	gap.Culprit = culprit
}

// wasQueued reports whether the work that ends a gap had reached the device in time.
func (e *explainer) wasQueued(gap *Gap, previous profile.SliceID, opensStep bool) bool {
	s := &e.rank.Slices
	call, short := s.Caller[gap.Next], gap.Length() <= dispatchGap
	if call == profile.NoSlice {
		inGraph := e.rank.SymbolOf(gap.Next).InGraph && e.rank.SymbolOf(previous).InGraph
		// Without a link, only a gap too short for any launch call can be told from the host's doing.
		tiny := e.host.main != nil && gap.Length() <= quickestLaunch
		return (inGraph && short || tiny) && !opensStep || gap.End <= e.host.firstLinked
	}
	ready := s.End(call) + e.lag
	if late := gap.End - ready; ready <= gap.Start || late > max(ready-gap.Start, 10*dispatchGap) {
		return true
	}
	// A graph launch or a blocking copy is still running when its work begins.
	role := e.rank.SymbolOf(call).Role
	stays := role == profile.RoleGraphLaunch && s.Caller[previous] == call || role == profile.RoleCopyCall || role == profile.RoleSync
	return short && stays && s.Start[call]+e.lag <= gap.Start && ready >= gap.End
}

// awaitedUpdate returns the call that a replay stopped for, or NoSlice. vLLM-Ascend
// launches a full graph first, and then hands each layer's attention its sequence lengths.
func (e *explainer) awaitedUpdate(gap *Gap) profile.SliceID {
	if gap.Length() <= dispatchGap || !e.rank.SymbolOf(gap.Next).InGraph {
		return profile.NoSlice
	}
	end := gap.End - e.lag
	_, update := e.host.updates.overlap(interval{start: max(gap.Start-e.lag-dispatchGap, end-10*dispatchGap), end: end})
	return update
}

// routine tells apart the causes of every step: syncs, the time between steps, and launching.
func (e *explainer) routine(thread *thread, window interval, origin profile.SliceID, opensStep, isInput bool) (breakdown.Cause, profile.SliceID) {
	if opensStep {
		return breakdown.CauseBetweenSteps, profile.NoSlice
	}
	if sync := e.host.drainedBy(thread, window, origin); sync != profile.NoSlice {
		return breakdown.CauseSync, sync
	}
	if covered, _ := thread.roles[profile.RoleBetweenSteps].overlap(window); isInput || 2*covered > window.length() {
		return breakdown.CauseBetweenSteps, profile.NoSlice
	}
	return breakdown.CauseLaunch, profile.NoSlice
}

func (g *Gaps) nameCulprits(rank *profile.Rank) {
	numbers := map[profile.StringID]int32{}
	for i := range g.List {
		gap := &g.List[i]
		if gap.Culprit == profile.NoSlice {
			continue
		}
		name := rank.SymbolOf(gap.Culprit).Short
		if gap.Name = numbers[name]; gap.Name == 0 {
			gap.Name, numbers[name] = int32(len(g.Names)), int32(len(g.Names))
			g.Names = append(g.Names, rank.Text(name))
		}
	}
}

// launchLag measures how long after its launch call work begins on an idle
// device. That includes the offset between the two clocks, so it can be negative.
func launchLag(rank *profile.Rank, gaps []Gap) profile.Time {
	const (
		starved    = 2 * dispatchGap
		negligible = 10 * profile.Microsecond
		longest    = 100 * profile.Microsecond
	)
	var lags []profile.Time
	for i := range gaps {
		call := rank.Slices.Caller[gaps[i].Next]
		if gaps[i].Length() >= starved && call != profile.NoSlice && rank.Slices.Dur[call] < starved {
			lags = append(lags, gaps[i].End-rank.Slices.End(call))
		}
	}
	if len(lags) == 0 {
		return 0
	}
	if lag := profile.Percentile(lags, 25); lag < -negligible || lag > negligible && lag <= longest {
		return lag
	}
	return 0
}
