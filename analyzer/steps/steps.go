// Package steps cuts a device's wall into steps and names their phases.
package steps

import (
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Find returns steps that tile the wall, with Time and Classes filled in. A
// rank that has only the vendor's step table gets its steps from there.
func Find(rank *profile.Rank, cover *breakdown.Cover, options Options) ([]Step, Method) {
	var (
		all    []Step
		method Method
	)
	training := isTraining(rank)
	if len(rank.Work) == 0 {
		all, method = fromVendorTable(rank)
	} else {
		var cuts []cut
		cuts, method = cutWork(rank, training)
		all = measure(rank, cover, cuts)
		countCalls(rank, all)
		if !training {
			method.PhaseSignal, method.PhaseConfidence = namePhases(rank, all)
		}
	}
	if len(all) == 0 {
		return all, Method{}
	}
	if method.Training = training; method.PhaseSignal == "" {
		method.PhaseSignal = ByNothing
	}
	override(all, options, &method)
	flag(all)
	return all, method
}

// isTraining lets a batch of requests outweigh a name that sounds like a backward pass.
func isTraining(rank *profile.Rank) bool {
	return slices.ContainsFunc(rank.Symbols, func(s profile.Symbol) bool { return s.Role == profile.RoleTraining }) &&
		!slices.ContainsFunc(rank.Symbols, func(s profile.Symbol) bool { return s.Requests > 0 })
}

// cut is where a step begins in a rank's Work. The first cut is at zero.
type cut struct {
	work int
	// marker is the slice that announced the step, or NoSlice.
	marker  profile.SliceID
	partial bool
}

// cutWork tries the signals, best first.
func cutWork(rank *profile.Rank, training bool) ([]cut, Method) {
	host, device := findMarkers(rank)
	cuts, method := cutByLaunch(rank, host), Method{Signal: host.signal(), Confidence: High}
	if cuts == nil {
		cuts, method.Signal = cutByWindows(rank), ByStepID
	}
	if cuts == nil {
		cuts, method.Signal = cutByTime(rank, device), device.signal()
	}
	if cuts != nil && (training || method.Signal != ByProfilerStep && method.Signal != ByStepID) {
		return cuts, method
	}

	sequence := sequence{rank: rank}
	if cuts != nil {
		// One step of the profiler's schedule may span a whole generate().
		if passes, how := sequence.cutAtTokenPicks(); len(passes) > 2*len(cuts) {
			return passes, how
		}
		return cuts, method
	}
	cuts, method = sequence.cut(training)
	switch {
	case len(host.ids) == 0:
	case len(host.ids) == len(cuts):
		for i := range cuts {
			cuts[i].marker = host.ids[i]
		}
		method = Method{Signal: host.signal(), Confidence: Medium}
	case method.Confidence != High:
		// Without links this is right only as far as the host does not run ahead.
		if timed := cutByTime(rank, host); timed != nil {
			return timed, Method{Signal: host.signal(), Confidence: Low}
		}
	}
	return cuts, method
}

func measure(rank *profile.Rank, cover *breakdown.Cover, cuts []cut) []Step {
	all, starts := make([]Step, len(cuts)), make([]profile.Time, len(cuts))
	for i, at := range cuts {
		starts[i] = rank.Slices.Start[rank.Work[at.work]]
	}
	classes := breakdown.SplitCompute(rank, starts)
	_, end := cover.Wall()
	endWork := len(rank.Work)
	for i, at := range slices.Backward(cuts) {
		step := &all[i]
		*step = Step{
			Index: i, Start: starts[i], End: end, FirstWork: at.work, EndWork: endWork, Partial: at.partial,
			Time: cover.Between(starts[i], end), Classes: classes[i],
		}
		for piece := range cover.Pieces(end-1, end) {
			if piece.Bucket == breakdown.Idle {
				step.Trailing = end - max(piece.Start, step.Start)
			}
		}
		if at.marker != profile.NoSlice {
			marker := rank.SymbolOf(at.marker)
			step.Phase, step.Tokens, step.Requests = marker.Phase, int(marker.Tokens), int(marker.Requests)
			if rank.Lanes[rank.LaneOf(at.marker)].Kind.OnHost() {
				step.HostStart = rank.Slices.Start[at.marker]
			}
		}
		end, endWork = step.Start, at.work
	}
	return all
}

// fromVendorTable lays the rows end to end. The vendor counts copies as free time.
func fromVendorTable(rank *profile.Rank) ([]Step, Method) {
	all, method := []Step{}, Method{Signal: ByVendorTable, Confidence: High}
	var at profile.Time
	for _, row := range rank.VendorSteps {
		times := breakdown.Times{Compute: max(row.Computing, 0), Communication: max(row.Exposed, 0), Idle: max(row.Free, 0)}
		times.Wall = times.Compute + times.Communication + times.Idle
		if times.Busy() == 0 || row.FromDatabase != rank.VendorSteps[0].FromDatabase {
			continue
		}
		step := Step{Index: len(all), Start: at, End: at + times.Wall, Phase: row.Phase, Time: times}
		step.Classes[profile.ClassOther] = times.Compute
		all, at = append(all, step), step.End
		if row.Phase != profile.PhaseUnknown {
			method.PhaseSignal, method.PhaseConfidence = ByVendorTable, Medium
		}
	}
	return all, method
}

func override(all []Step, options Options, method *Method) {
	for i := range all {
		phase, given := options.Phases[i]
		if !given {
			phase, given = options.Phases[AllSteps]
		}
		if given {
			all[i].Phase, method.PhaseSignal, method.PhaseConfidence = phase, ByUser, High
		}
	}
}
