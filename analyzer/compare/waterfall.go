package compare

import (
	"cmp"
	"math"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// meanStep is the average step of one side. Its parts are whole nanoseconds and
// its time is their sum, which is what makes the waterfall exact.
type meanStep struct {
	classes breakdown.ClassTimes
	causes  breakdown.CauseTimes
	// unclassed is compute that only the vendor's step table knows of.
	unclassed, communication, copy profile.Time
	launches, syncs                float64
}

func (w weighted) mean(figure func(*steps.Step) int64) (mean float64) {
	for i, s := range w.samples {
		var sum int64
		for _, step := range s.steps {
			sum += figure(step)
		}
		mean += w.weights[i] * float64(sum) / float64(s.count())
	}
	return mean
}

func (w weighted) meanStep() meanStep {
	meanTime := func(part func(*steps.Step) profile.Time) profile.Time {
		return profile.Time(math.Round(w.mean(func(s *steps.Step) int64 { return int64(part(s)) })))
	}
	step := meanStep{
		unclassed:     meanTime(func(s *steps.Step) profile.Time { return s.Time.Compute - sum(s.Classes[:]) }),
		communication: meanTime(func(s *steps.Step) profile.Time { return s.Time.Communication }),
		copy:          meanTime(func(s *steps.Step) profile.Time { return s.Time.Copy }),
		launches:      w.mean(func(s *steps.Step) int64 { return int64(s.Launches) }),
		syncs:         w.mean(func(s *steps.Step) int64 { return int64(s.Syncs) }),
	}
	for class := range step.classes {
		step.classes[class] = meanTime(func(s *steps.Step) profile.Time { return s.Classes[class] })
	}
	for cause := range step.causes {
		step.causes[cause] = meanTime(func(s *steps.Step) profile.Time { return s.Causes[cause] })
	}
	step.causes[breakdown.CauseNoLoad] = 0
	return step
}

func sum(times []profile.Time) (total profile.Time) {
	for _, time := range times {
		total += time
	}
	return total
}

func (m meanStep) compute() profile.Time { return m.unclassed + sum(m.classes[:]) }
func (m meanStep) idle() profile.Time    { return sum(m.causes[:]) }
func (m meanStep) total() profile.Time   { return m.compute() + m.communication + m.copy + m.idle() }

// Part is one bar of the waterfall: a bucket, or a class or idle cause within it.
type Part struct {
	Bucket breakdown.Bucket                  `json:"bucket"`
	Class  profile.Optional[profile.Class]   `json:"class,omitzero"`
	Cause  profile.Optional[breakdown.Cause] `json:"cause,omitzero"`
	Time   Pair[profile.Time]                `json:"time_us"`
	Change profile.Time                      `json:"change_us"`
}

func (r *Result) addPart(part Part, time Pair[profile.Time]) {
	if part.Time, part.Change = time, time.After-time.Before; time != (Pair[profile.Time]{}) {
		r.Waterfall = append(r.Waterfall, part)
	}
}

// account splits a bucket only as finely as both sides can.
func (r *Result) account(means Pair[meanStep], sides Pair[*side]) {
	r.Time = profile.Some(both(means, meanStep.total))
	if either(sides, (*side).lacksTimeline) {
		r.addPart(Part{Bucket: breakdown.Compute}, both(means, meanStep.compute))
	} else {
		r.addPart(Part{Bucket: breakdown.Compute}, both(means, func(m meanStep) profile.Time { return m.unclassed }))
		for class := range profile.Class(profile.ClassCount) {
			r.addPart(Part{Bucket: breakdown.Compute, Class: profile.Some(class)}, both(means, func(m meanStep) profile.Time { return m.classes[class] }))
		}
	}
	r.addPart(Part{Bucket: breakdown.Communication}, both(means, func(m meanStep) profile.Time { return m.communication }))
	r.addPart(Part{Bucket: breakdown.Copy}, both(means, func(m meanStep) profile.Time { return m.copy }))
	if either(sides, (*side).lacksHost) {
		r.addPart(Part{Bucket: breakdown.Idle}, both(means, meanStep.idle))
	} else {
		for cause := range breakdown.Cause(breakdown.CauseCount) {
			r.addPart(Part{Bucket: breakdown.Idle, Cause: profile.Some(cause)}, both(means, func(m meanStep) profile.Time { return m.causes[cause] }))
		}
	}
	r.sortWaterfall()
	r.Metrics, r.Shares = stepMetrics(means, sides, r.Verdict), sharesOf(means)
}

// accountByClass builds the waterfall of inputs that hold only kernel statistics.
func (r *Result) accountByClass() {
	var total Pair[profile.Time]
	var calls Pair[profile.Optional[float64]]
	for _, class := range r.Classes {
		part := Part{Bucket: breakdown.Compute, Class: profile.Some(class.Class)}
		switch class.Class {
		case profile.ClassCommunication:
			part.Bucket = breakdown.Communication
		case profile.ClassCopy:
			part.Bucket = breakdown.Copy
		}
		r.addPart(part, class.Time)
		total.Before, total.After = total.Before+class.Time.Before, total.After+class.Time.After
		calls.Before, calls.After = profile.Some(calls.Before.Value+class.Calls.Before), profile.Some(calls.After.Value+class.Calls.After)
	}
	r.sortWaterfall()
	r.Time = profile.Some(total)
	r.Metrics = []Metric{
		newMetric("kernel_time", Micros, both(total, micros), kernelTimeNoise/100.0*total.Before.Micros()),
		newMetric("kernel_calls", Count, calls, kernelTimeNoise/100.0*calls.Before.Value),
	}
}

// sortWaterfall puts gains first, largest first, and losses last.
func (r *Result) sortWaterfall() {
	slices.SortStableFunc(r.Waterfall, func(a, b Part) int { return cmp.Compare(a.Change, b.Change) })
}
