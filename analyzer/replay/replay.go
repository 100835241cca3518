package replay

import (
	"cmp"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Prediction compares a replay under some changes with one under none.
type Prediction struct {
	Comparison
	// Phases has the phase with most time first.
	Phases []PhasePrediction `json:"phases"`
	// UpperBound says that launches are missing, so the host's limit could not be replayed.
	UpperBound bool `json:"upper_bound,omitzero"`
}

// PhasePrediction is the part of a Prediction in the steps of one phase.
type PhasePrediction struct {
	Phase profile.Phase `json:"phase"`
	Comparison
}

// Comparison is the mean step without and with the changes.
type Comparison struct {
	Before Step    `json:"before"`
	After  Step    `json:"after"`
	Gain   float64 `json:"gain_percent"`
}

// Step is a mean step, less any time without load, and what limits it.
type Step struct {
	Time profile.Time `json:"time_us"`
	breakdown.Verdict

	total float64
}

// Predict replays the capture with all the changes at once.
func (c *Cluster) Predict(changes ...Change) Prediction {
	after := c.baseline
	if len(changes) > 0 {
		after = c.run(changes)
	}
	// A late rank that is on time would run as its peers do, so they alone are measured.
	skipLate := slices.ContainsFunc(changes, func(change Change) bool { return change.Kind == LateRanks }) &&
		slices.ContainsFunc(c.ranks, func(rank *linkedRank) bool { return !rank.late })
	prediction := Prediction{UpperBound: !c.Linked()}
	var allBefore, allAfter tally
	for phase := range profile.PhaseCount {
		var before, changed tally
		for i, rank := range c.ranks {
			if !skipLate || !rank.late {
				before.add(c.baseline[i][phase], rank.noLoad[phase])
				changed.add(after[i][phase], rank.noLoad[phase])
			}
		}
		if before.steps > 0 {
			prediction.Phases = append(prediction.Phases, PhasePrediction{profile.Phase(phase), compare(before, changed)})
			allBefore.add(before, 0)
			allAfter.add(changed, 0)
		}
	}
	slices.SortStableFunc(prediction.Phases, func(a, b PhasePrediction) int { return cmp.Compare(b.Before.total, a.Before.total) })
	prediction.Comparison = compare(allBefore, allAfter)
	return prediction
}

func (t *tally) add(other tally, noLoad profile.Time) {
	t.steps += other.steps
	t.wall += other.wall - float64(noLoad)
	t.host += max(other.host-float64(noLoad), 0)
	t.compute += other.compute
	t.copying += other.copying
	t.queuing += other.queuing
}

func compare(before, after tally) Comparison {
	c := Comparison{Before: before.mean(), After: after.mean()}
	if before.wall > 0 {
		c.Gain = 100 * (before.wall - after.wall) / before.wall
	}
	return c
}

func (t *tally) mean() Step {
	each := func(total float64) profile.Time { return profile.Time(total / float64(max(t.steps, 1))) }
	times := breakdown.Times{Wall: each(t.wall), Compute: each(t.compute + t.queuing), Copy: each(t.copying), Idle: each(t.host)}
	times.Communication = max(times.Wall-times.Compute-times.Copy-times.Idle, 0)
	return Step{Time: times.Wall, total: t.wall, Verdict: breakdown.Judge(times, breakdown.CauseTimes{breakdown.CauseLaunch: times.Idle})}
}
