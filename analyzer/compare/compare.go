// Package compare answers "did it work?" for two analysed datasets. It compares
// like with like, allows for noise, and accounts for the whole difference.
package compare

import (
	"maps"
	"math"
	"slices"

	"stepscope/analyzer"
	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
)

// Schema is the version of the public JSON.
const Schema = 1

// Verdict is the answer. Its catalog id is "compare_verdict." and the value.
type Verdict string

// The verdicts.
const (
	Faster        Verdict = "faster"
	Slower        Verdict = "slower"
	NoChange      Verdict = "no_change"
	NotComparable Verdict = "not_comparable"
)

// Basis is the time that is compared.
type Basis string

// Inputs without steps are compared by their total kernel time.
const (
	BySteps      Basis = "steps"
	ByKernelTime Basis = "kernel_time"
)

// Pair holds one figure of both sides.
type Pair[T any] struct {
	Before T `json:"before"`
	After  T `json:"after"`
}

func both[T, U any](pair Pair[T], get func(T) U) Pair[U] {
	return Pair[U]{get(pair.Before), get(pair.After)}
}

func either[T any](pair Pair[T], test func(T) bool) bool {
	return test(pair.Before) || test(pair.After)
}

// Estimate is a change in time, in percent of the time before.
type Estimate struct {
	Verdict Verdict                   `json:"verdict"`
	Change  profile.Optional[float64] `json:"change_percent,omitzero"`
	// Interval is absent when there are too few steps for one.
	Interval profile.Optional[[2]float64] `json:"interval_percent,omitzero"`
}

// Options are the user's choices.
type Options struct {
	// Phase picks the phase to explain, instead of the one that changed most.
	Phase profile.Optional[profile.Phase]
}

// Result is everything that pages, reports and JSON show of a comparison. Times
// are means per step and rank, or totals per rank when the basis is kernel time.
type Result struct {
	Schema int `json:"schema"`
	Estimate
	// Summary is the verdict as a sentence, with the reason if there is none.
	Summary profile.Message `json:"summary"`
	Basis   Basis           `json:"basis,omitempty"`
	// Phase is the one of Phases that the verdict and the figures below describe.
	Phase  profile.Optional[profile.Phase] `json:"phase,omitzero"`
	Phases []PhaseChange                   `json:"phases"`
	// Notes qualify the verdict; Differences say how the captures differ.
	Notes       []profile.Message `json:"notes"`
	Differences []profile.Message `json:"differences"`

	Time       profile.Optional[Pair[profile.Time]] `json:"time_us,omitzero"`
	Metrics    []Metric                             `json:"metrics"`
	Bottleneck BottleneckChange                     `json:"bottleneck"`
	Shares     []Share                              `json:"shares"`
	// Waterfall leads from Time.Before to Time.After exactly.
	Waterfall []Part `json:"waterfall"`

	// ByClass is set across vendors, whose kernel names say nothing of each other.
	ByClass   bool   `json:"by_class"`
	Classes   []Item `json:"classes"`
	Kernels   []Item `json:"kernels"`
	Operators []Item `json:"operators"`

	Recommendations []Recommendation `json:"recommendations"`
	// Service is the change in the benchmark results that lay beside the captures.
	Service *ServiceChange `json:"service,omitempty"`
	// Examples are a typical step of each side.
	Examples profile.Optional[Pair[profile.Span]] `json:"examples,omitzero"`
	Warnings Pair[[]profile.Message]              `json:"warnings"`
}

// ServiceChange is what users of the service saw.
type ServiceChange struct {
	Pair[sweep.Point]
	Change  sweep.Change  `json:"change"`
	Verdict sweep.Verdict `json:"verdict"`
}

// Compare sets two datasets side by side. It does not change them.
func Compare(before, after *analyzer.Result, options Options) *Result {
	sides := newSides(before, after)
	r := &Result{
		Schema: Schema, ByClass: before.Vendor != after.Vendor, Differences: differences(sides),
		Phases: []PhaseChange{}, Notes: []profile.Message{}, Metrics: []Metric{}, Shares: []Share{}, Waterfall: []Part{},
		Warnings: Pair[[]profile.Message]{before.Warnings, after.Warnings},
	}
	var obstacle profile.Message
	switch {
	case !either(sides, (*side).lacksSteps):
		obstacle = r.compareSteps(sides, options)
	case !either(sides, (*side).lacksKernels):
		obstacle = r.compareKernelTime(sides)
	default:
		r.compareItems(both(sides, (*side).wholeUsage))
		obstacle = profile.Say("not_comparable.no_measure")
	}
	r.conclude(obstacle)
	if !either(sides, (*side).lacksTimeline) {
		r.Examples = profile.Some(both(sides, (*side).example))
	}
	r.Bottleneck = bottleneckChange(sides)
	r.Recommendations = followUp(before, after, r.Estimate)
	r.compareService(before.Service, after.Service)
	return r
}

// compareSteps returns what stands in the way of a verdict, if anything.
func (r *Result) compareSteps(sides Pair[*side], options Options) profile.Message {
	matches, obstacle := matchPhases(sides)
	for _, match := range matches {
		r.Phases = append(r.Phases, match.change(len(matches)))
	}
	chosen := leadingPhase(r.Phases, options)
	match := matches[chosen]
	sides.Before.phase, sides.After.phase = profile.Some(match.phases.Before), profile.Some(match.phases.After)
	r.Basis, r.Phase, r.Estimate = BySteps, profile.Some(r.Phases[chosen].Phase), r.Phases[chosen].Estimate
	r.account(match.means(), sides)
	matched := match.sides()
	usages := Pair[usage]{sides.Before.stepUsage(matched.Before), sides.After.stepUsage(matched.After)}
	r.compareItems(usages)

	if unrelated := r.unrelatedSteps(sides, usages); !unrelated.IsZero() {
		return unrelated
	}
	if !obstacle.IsZero() {
		return obstacle
	}
	r.Notes = append(r.Notes, match.notes...)
	if options.Phase.Known && options.Phase != r.Phase {
		r.Notes = append(r.Notes, profile.Say("compare_note.no_such_phase", "phase", phaseTerm(options.Phase.Value)))
	}
	if !r.Interval.Known {
		r.Notes = append(r.Notes, profile.Say("compare_note.few_steps", "floor", singleStepNoise))
	}
	for i, other := range r.Phases {
		if i != chosen && other.Verdict != NoChange {
			r.Notes = append(r.Notes, profile.Say("compare_note.other_"+string(other.Verdict), "phase", phaseTerm(other.Phase), "percent", tenths(math.Abs(other.Change.Value))))
		}
	}
	return distortion(sides)
}

// leadingPhase is the phase whose change moves most time or, if none changed,
// the one that takes most.
func leadingPhase(phases []PhaseChange, options Options) int {
	if asked := slices.IndexFunc(phases, func(p PhaseChange) bool { return profile.Some(p.Phase) == options.Phase }); asked >= 0 {
		return asked
	}
	leader, most := 0, 0.0
	for i, phase := range phases {
		moved := math.Abs(float64(phase.Mean.After-phase.Mean.Before)) * float64(phase.Steps.Before)
		if phase.Verdict != NoChange && moved > most {
			leader, most = i, moved
		}
	}
	return leader
}

func (r *Result) compareKernelTime(sides Pair[*side]) profile.Message {
	usages := both(sides, (*side).wholeUsage)
	r.dropUnlisted(sides, usages)
	repeats, obstacle := r.repeatsOf(sides, usages)
	if repeats != 1 {
		usages.After.divide(repeats)
		r.Notes = append(r.Notes, profile.Say("compare_note.repeats", "factor", hundredths(repeats)))
	}
	r.compareItems(usages)
	r.Basis = ByKernelTime
	r.accountByClass()
	r.Estimate = withoutInterval(float64(r.Time.Value.Before), float64(r.Time.Value.After), kernelTimeNoise)
	r.Notes = append(r.Notes, profile.Say("compare_note.kernel_time", "floor", kernelTimeNoise))
	if !either(sides, (*side).lacksTimeline) {
		walls := both(sides, func(s *side) profile.Time { return s.first().Time.Value.Wall })
		r.Notes = append(r.Notes, profile.Say("compare_note.walls", "before", walls.Before, "after", walls.After))
	}
	return obstacle
}

// dropUnlisted leaves out collectives or copies if one side is a table without any.
// Tables often omit them, which would pass for a gain.
func (r *Result) dropUnlisted(sides Pair[*side], usages Pair[usage]) {
	classes := both(usages, func(u usage) uses { return u.kernels.byClass() })
	for _, class := range []profile.Class{profile.ClassCommunication, profile.ClassCopy} {
		before, after := classes.Before[class.String()] != nil, classes.After[class.String()] != nil
		if before && !after && sides.After.lacksHost() || after && !before && sides.Before.lacksHost() {
			for _, u := range []usage{usages.Before, usages.After} {
				maps.DeleteFunc(u.kernels, func(_ string, one *use) bool { return one.class == class })
			}
			r.Notes = append(r.Notes, profile.Say("compare_note.unlisted", "class", profile.Term("class."+class.String())))
		}
	}
}

func (r *Result) conclude(obstacle profile.Message) {
	if obstacle.IsZero() && !r.Change.Known {
		obstacle = profile.Say("not_comparable.no_measure")
	}
	if !obstacle.IsZero() {
		r.withdraw(obstacle)
		return
	}
	subject := profile.Term("compare_subject." + r.Basis)
	if r.Phase.Value != profile.PhaseUnknown {
		subject = profile.Term("compare_subject." + r.Phase.Value.String())
	}
	id, times := "comparison."+string(r.Verdict), SpellTimes(r.Time.Value)
	pairs := []any{"subject", subject, "before", times.Before, "after", times.After, "percent", tenths(math.Abs(r.Change.Value))}
	if r.Interval.Known {
		id, pairs = id+"_interval", append(pairs, "low", signed(r.Interval.Value[0]), "high", signed(r.Interval.Value[1]))
	}
	r.Summary = profile.Say(id, pairs...)
	if r.ByClass {
		r.Notes = append(r.Notes, profile.Say("compare_note.by_class"))
	}
	r.explainShares()
}

// withdraw keeps the figures of both sides and takes back every judgement of them.
func (r *Result) withdraw(reason profile.Message) {
	r.Estimate, r.Summary, r.Notes = Estimate{Verdict: NotComparable}, reason, []profile.Message{}
	for i := range r.Phases {
		r.Phases[i].Estimate = r.Estimate
	}
	for i := range r.Metrics {
		r.Metrics[i].Trend = Level
	}
}

func (r *Result) compareService(before, after *sweep.Service) {
	if before == nil || after == nil || !before.Point.Known || !after.Point.Known {
		return
	}
	points := Pair[sweep.Point]{before.Point.Value, after.Point.Value}
	if !sweep.SameLoad(points.Before, points.After) {
		r.Differences = append(r.Differences, profile.Say("difference.workload", "before", sweep.SpellLoad(points.Before), "after", sweep.SpellLoad(points.After)))
		return
	}
	change := sweep.ComparePoints(points.Before, points.After)
	r.Service = &ServiceChange{points, change, change.Verdict()}
	if r.Verdict == Faster && r.Service.Verdict != sweep.Faster {
		r.Notes = append(r.Notes, profile.Say("compare_note.service_lags"))
	}
}

// Gate says why a check against slowdowns above limit percent fails, and is zero
// if it passes. Every phase is checked. Without an interval nothing shows that a
// slowdown is noise, so it counts.
func (r *Result) Gate(limit float64) profile.Message {
	if r.Verdict == NotComparable {
		return profile.Say("gate.not_comparable")
	}
	worst, estimates := 0.0, []Estimate{r.Estimate}
	for _, phase := range r.Phases {
		estimates = append(estimates, phase.Estimate)
	}
	for _, estimate := range estimates {
		if estimate.Verdict == Slower || !estimate.Interval.Known {
			worst = max(worst, estimate.Change.Value)
		}
	}
	if worst > limit {
		return profile.Say("gate.slower", "percent", hundredths(worst), "limit", limit)
	}
	return profile.Message{}
}
