package analyzer

import (
	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
)

// Attach sets the benchmark results that were found beside the capture next to
// its steps. It does nothing when there are none.
func (r *Result) Attach(found profile.Benchmarks) {
	service, ok := r.Beside(found)
	if !ok {
		return
	}
	r.Service = &service
	r.Warnings = append(append(r.Warnings, found.Warnings...), service.Warnings...)
}

// Beside picks the result that measured this capture's load.
func (r *Result) Beside(found profile.Benchmarks) (sweep.Service, bool) {
	named := r.Ranks[0].Facts.Workload
	trace := sweep.Trace{
		Prefill: r.Ranks[0].prefillTime(), Batch: named["prompts"], Parallel: named["tp"],
		Lengths: profile.LengthPair{Input: named["input_tokens"], Output: named["output_tokens"]},
	}
	for _, phase := range r.Phases {
		if phase.Phase == profile.PhaseDecode {
			trace.DecodeStep = profile.Some(phase.Median)
		}
	}
	return sweep.Beside(found, trace)
}

// prefillTime is the mean length of a run of prefill steps, since a long prompt
// is prefilled in chunks.
func (r *Rank) prefillTime() profile.Optional[profile.Time] {
	var total, runs profile.Time
	for i, step := range r.Steps {
		if step.Phase != profile.PhasePrefill {
			continue
		}
		total += step.Loaded()
		if i == 0 || r.Steps[i-1].Phase != profile.PhasePrefill {
			runs++
		}
	}
	return profile.Optional[profile.Time]{Value: total / max(runs, 1), Known: runs > 0}
}
