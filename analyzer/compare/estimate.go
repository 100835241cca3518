package compare

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"stepscope/parser/profile"
)

const (
	// risk is the chance of calling noise a change, shared among the phases.
	risk = 0.05
	// runNoise widens every interval, in percent: the steps of one run do not show
	// how much two runs differ.
	runNoise = 0.7
	// widestMargin keeps the interval of a few wild steps a finite number.
	widestMargin = 10
	// Without an interval, a change must pass these percentages. Kernel time
	// repeats better than a step, which also waits for the host.
	singleStepNoise = 5
	kernelTimeNoise = 1
)

// PhaseChange compares the steps of one phase.
type PhaseChange struct {
	Phase profile.Phase `json:"phase"`
	Estimate
	// Steps counts those compared, per rank.
	Steps Pair[int] `json:"steps"`
	// Mean weighs the token counts as they occurred before, on both sides.
	Mean   Pair[profile.Time] `json:"mean_us"`
	Median Pair[profile.Time] `json:"median_us"`
	P99    Pair[profile.Time] `json:"p99_us"`
}

// weighted is one side of a match: samples whose weights add up to 1.
type weighted struct {
	samples []sample
	weights []float64
}

func (m match) sides() (sides Pair[weighted]) {
	total := 0
	for _, group := range m.groups {
		total += group.Before.count()
	}
	for _, group := range m.groups {
		sides.Before.samples, sides.After.samples = append(sides.Before.samples, group.Before), append(sides.After.samples, group.After)
		sides.Before.weights = append(sides.Before.weights, float64(group.Before.count())/float64(total))
	}
	sides.After.weights = sides.Before.weights
	return sides
}

func (m match) means() Pair[meanStep] { return both(m.sides(), weighted.meanStep) }

// change estimates the phase's change, as one of several that are tested.
func (m match) change(tested int) PhaseChange {
	sides := m.sides()
	times, spreads := both(sides, weighted.times), both(sides, weighted.spread)
	change := PhaseChange{
		Phase: max(m.phases.Before, m.phases.After), Mean: both(m.means(), meanStep.total),
		Steps:  both(sides, func(w weighted) int { return max(int(w.size()+0.5), 1) }),
		Median: both(times, profile.Median),
		P99:    both(times, func(t []profile.Time) profile.Time { return profile.Percentile(t, 99) }),
	}
	change.Estimate = withoutInterval(float64(change.Mean.Before), float64(change.Mean.After), singleStepNoise)
	switch {
	case !change.Change.Known:
	case spreads.Before.freedom >= 1 && spreads.After.freedom >= 1:
		change.Estimate = withInterval(change.Change.Value, spreads.Before.plus(spreads.After), risk/float64(tested))
	case len(m.groups) >= leastPairs:
		change.Estimate = withInterval(change.Change.Value, m.pairedSpread(change.Change.Value), risk/float64(tested))
	}
	return change
}

const leastPairs = 3

// pairedSpread serves where each kind of step occurs only once: it is how far the
// pairs' own changes lie from the overall one, weighted by their time.
func (m match) pairedSpread(change float64) spread {
	var squares, total float64
	for _, group := range m.groups {
		before, after := float64(group.Before.meanTime()), float64(group.After.meanTime())
		squares += square(group.Before.size() * (after - before*(1+change/100)))
		total += group.Before.size() * after
	}
	pairs := float64(len(m.groups))
	return spread{squares / (total * total) * pairs / (pairs - 1), pairs - 1}
}

func (w weighted) size() (size float64) {
	for _, s := range w.samples {
		size += s.size()
	}
	return size
}

func (w weighted) times() (times []profile.Time) {
	for _, s := range w.samples {
		for _, step := range s.steps {
			times = append(times, step.Loaded())
		}
	}
	return times
}

func (s sample) meanTime() (mean profile.Time) {
	for _, step := range s.steps {
		mean += step.Loaded()
	}
	return mean / profile.Time(s.count())
}

// spread is the squared relative error of a mean, and its degrees of freedom.
type spread struct{ variance, freedom float64 }

// spread pools the relative deviations within each token count, so that a count
// seen once borrows the noise of the others.
func (w weighted) spread() spread {
	var squares, freedom, mean, leverage float64
	for i, s := range w.samples {
		center := max(float64(s.meanTime()), 1)
		for _, step := range s.steps {
			squares += square(float64(step.Loaded())/center-1) / float64(s.ranks)
		}
		freedom += max(s.size()-1, 0)
		mean += w.weights[i] * center
		leverage += square(w.weights[i]*center) / max(s.size(), 1)
	}
	return spread{squares / max(freedom, 1) * leverage / (mean * mean), freedom}
}

func square(value float64) float64 { return value * value }

// plus is the spread of the ratio of two means, with Welch's degrees of freedom.
func (s spread) plus(other spread) spread {
	variance := s.variance + other.variance
	return spread{variance, variance * variance / (s.variance*s.variance/s.freedom + other.variance*other.variance/other.freedom)}
}

// withInterval sets a t interval around the logarithm of the ratio.
func withInterval(change float64, noise spread, risk float64) Estimate {
	margin := runNoise / 100
	if noise.variance > 0 {
		margin = math.Hypot(margin, distuv.StudentsT{Sigma: math.Sqrt(noise.variance), Nu: noise.freedom}.Quantile(1-risk/2))
	}
	margin = min(margin, widestMargin)
	center := math.Log1p(change / 100)
	low, high := 100*math.Expm1(center-margin), 100*math.Expm1(center+margin)
	return Estimate{Verdict: verdictOf(low, high), Change: profile.Some(change), Interval: profile.Some([2]float64{low, high})}
}

func withoutInterval(before, after, noise float64) Estimate {
	change := percentChange(before, after)
	if !change.Known || after <= 0 {
		return Estimate{Verdict: NotComparable}
	}
	// On a log scale, so that swapping the sides mirrors the verdict.
	center, margin := math.Log(after/before), math.Log1p(noise/100)
	return Estimate{Verdict: verdictOf(center-margin, center+margin), Change: change}
}

func verdictOf(low, high float64) Verdict {
	switch {
	case high < 0:
		return Faster
	case low > 0:
		return Slower
	}
	return NoChange
}

func percentChange(before, after float64) profile.Optional[float64] {
	if before <= 0 {
		return profile.Optional[float64]{}
	}
	return profile.Some(100 * (after/before - 1))
}
