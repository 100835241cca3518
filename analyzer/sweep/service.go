package sweep

import (
	"math"
	"slices"

	"stepscope/parser/profile"
)

// Trace is what a capture says about the service that it recorded.
type Trace struct {
	// DecodeStep is the typical decode step.
	DecodeStep profile.Optional[profile.Time]
	// Prefill is the prefill time of one request or one offline batch: all its
	// steps, when prefill is chunked.
	Prefill profile.Optional[profile.Time]
	// Batch, Lengths and Parallel pick the point out of a sweep, as a name such as
	// 8-512-128-2_dcu.json gives them. Zero means unknown.
	Batch    int
	Lengths  profile.LengthPair
	Parallel int
}

// Service is a trace beside the benchmark point that measured the same load.
type Service struct {
	Run   string                  `json:"run,omitempty"`
	Point profile.Optional[Point] `json:"point,omitzero"`
	// Reason says why there is no point.
	Reason profile.Message `json:"reason,omitzero"`

	DecodeStep profile.Optional[profile.Time] `json:"decode_step_us,omitzero"`
	TPOT       profile.Optional[profile.Time] `json:"tpot_us,omitzero"`
	Prefill    profile.Optional[profile.Time] `json:"prefill_us,omitzero"`
	TTFT       profile.Optional[profile.Time] `json:"ttft_us,omitzero"`
	// DecodeNote and PrefillNote say how each pair of times agrees.
	DecodeNote  profile.Message   `json:"decode_note,omitzero"`
	PrefillNote profile.Message   `json:"prefill_note,omitzero"`
	Warnings    []profile.Message `json:"warnings"`
}

// agreement is the factor within which a trace and a benchmark tell the same story.
const agreement = 1.1

type runPoint struct {
	run string
	Point
}

// Beside finds the point that belongs to a trace and sets their times side by
// side. It returns false when there are no results at all.
func Beside(found profile.Benchmarks, trace Trace) (Service, bool) {
	service := Service{DecodeStep: trace.DecodeStep, Prefill: trace.Prefill, Warnings: []profile.Message{}}
	if len(found.Runs) == 0 {
		return Service{}, false
	}
	fitting := trace.fittingPoints(found.Runs)
	chosen, reason := choose(fitting)
	if service.Reason = reason; !reason.IsZero() {
		return service, true
	}
	service.Run, service.Point = chosen.run, profile.Some(chosen.Point)
	service.TPOT, service.TTFT = timeOf(chosen.TPOT), timeOf(chosen.TTFT)
	service.DecodeNote = agree("service_decode", trace.DecodeStep, stepOf(chosen.Point))
	if chosen.AcceptLength.Value > 1 && trace.DecodeStep.Known && chosen.TPOT.Known {
		service.DecodeNote = profile.Say("service_decode.speculative", "trace", trace.DecodeStep.Value, "benchmark", service.TPOT.Value, "tokens", figure(chosen.AcceptLength.Value))
	}
	service.PrefillNote = agree("service_prefill", trace.Prefill, service.TTFT)
	if warning, slowed := slowdown(trace, chosen, fitting); slowed {
		service.Warnings = append(service.Warnings, warning)
	}
	return service, true
}

func (t Trace) fittingPoints(runs []profile.BenchmarkRun) (points []runPoint) {
	for _, run := range runs {
		if t.Parallel > 0 && run.Labels.Parallel > 0 && t.Parallel != run.Labels.Parallel {
			continue
		}
		for _, p := range run.Points {
			if (t.Batch == 0 || p.Concurrency.Or(t.Batch) == t.Batch) && (t.Lengths.Input == 0 || !workloadOf(p).InputLen.Known || hasLengths(p, t.Lengths)) {
				points = append(points, runPoint{run.Name, p})
			}
		}
	}
	return points
}

// choose takes the point that ran under the profiler, or else the only one.
func choose(fitting []runPoint) (runPoint, profile.Message) {
	points := slices.DeleteFunc(slices.Clone(fitting), func(p runPoint) bool { return !usable(p.Point) })
	if slices.ContainsFunc(points, func(p runPoint) bool { return p.Profiled }) {
		points = slices.DeleteFunc(points, func(p runPoint) bool { return !p.Profiled })
	}
	switch {
	case len(fitting) == 0:
		return runPoint{}, profile.Say("service.no_match")
	case len(points) == 0:
		return runPoint{}, profile.Say("service.failed", "file", fitting[0].File)
	case len(points) > 1:
		return runPoint{}, profile.Say("service.several", "count", len(points))
	}
	return points[0], profile.Message{}
}

func timeOf(millis profile.Optional[float64]) profile.Optional[profile.Time] {
	nanos := min(math.Round(millis.Value*float64(profile.Millisecond)), float64(profile.MaxTime))
	return profile.Optional[profile.Time]{Value: profile.Time(nanos), Known: nanos > 0}
}

// stepOf is the decode step that a point implies: a speculative step yields
// several tokens.
func stepOf(p Point) profile.Optional[profile.Time] {
	return timeOf(profile.Some(p.TPOT.Value * max(p.AcceptLength.Value, 1)))
}

func exceeds(a, b profile.Optional[profile.Time]) bool {
	return a.Known && b.Known && float64(a.Value) > agreement*float64(b.Value)
}

func agree(code string, trace, benchmark profile.Optional[profile.Time]) profile.Message {
	variant := ".agrees"
	switch {
	case !trace.Known:
		return profile.Say(code + ".no_trace")
	case !benchmark.Known:
		return profile.Say(code + ".no_benchmark")
	case exceeds(trace, benchmark):
		variant = ".longer"
	case exceeds(benchmark, trace):
		variant = ".shorter"
	}
	return profile.Say(code+variant, "trace", trace.Value, "benchmark", benchmark.Value)
}

// slowdown compares the profiled run with one at the same load without the
// profiler. A profiled point alone cannot tell: it was slowed as much as the trace.
func slowdown(trace Trace, chosen runPoint, fitting []runPoint) (profile.Message, bool) {
	profiled, plain := trace.DecodeStep, chosen.Point
	if chosen.Profiled {
		twin := slices.IndexFunc(fitting, func(p runPoint) bool {
			return !p.Profiled && p.TPOT.Known && SameLoad(p.Point, chosen.Point)
		})
		if twin < 0 {
			return profile.Message{}, false
		}
		profiled, plain = stepOf(chosen.Point), fitting[twin].Point
	}
	// Where no accept length is printed, the gap between chunks still shows the step.
	step := stepOf(plain)
	step.Value = max(step.Value, timeOf(plain.ITLMedian).Value)
	if !exceeds(profiled, step) {
		return profile.Message{}, false
	}
	return profile.Say("profiling_slowed", "trace", profiled.Value, "benchmark", step.Value,
		"percent", percent((profiled.Value - step.Value).Percent(step.Value)), "file", plain.File), true
}
