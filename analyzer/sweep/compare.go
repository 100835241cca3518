package sweep

import (
	"math"
	"slices"

	"stepscope/parser/profile"
)

// Verdict sums up a comparison.
type Verdict string

// Mixed means that some figures improved and others got worse.
const (
	Faster        Verdict = "faster"
	Slower        Verdict = "slower"
	Mixed         Verdict = "mixed"
	NoChange      Verdict = "no_change"
	NotComparable Verdict = "not_comparable"
)

// noisePercent is the change that a single measurement cannot tell from chance.
const noisePercent = 3

// Change holds changes in percent of the earlier figure. More is better for
// throughput and worse for the rest.
type Change struct {
	Throughput profile.Optional[float64] `json:"throughput_percent,omitzero"`
	TTFT       profile.Optional[float64] `json:"ttft_percent,omitzero"`
	TPOT       profile.Optional[float64] `json:"tpot_percent,omitzero"`
	// Latency is given only where no other figure is: it follows from them.
	Latency profile.Optional[float64] `json:"latency_percent,omitzero"`
}

func (c *Change) figures() [4]*profile.Optional[float64] {
	return [...]*profile.Optional[float64]{&c.Throughput, &c.TTFT, &c.TPOT, &c.Latency}
}

// slowdowns gives each known change in percent of time taken.
func (c Change) slowdowns() []float64 {
	if c.Throughput.Known {
		c.Throughput.Value = 100 * (100/(100+c.Throughput.Value) - 1)
	}
	var known []float64
	for _, change := range c.figures() {
		if change.Known {
			known = append(known, change.Value)
		}
	}
	return known
}

// Verdict judges the figures together.
func (c Change) Verdict() Verdict {
	slowdowns := c.slowdowns()
	if len(slowdowns) == 0 {
		return NotComparable
	}
	switch better, worse := slices.Min(slowdowns) < -noisePercent, slices.Max(slowdowns) > noisePercent; {
	case better && worse:
		return Mixed
	case better:
		return Faster
	case worse:
		return Slower
	}
	return NoChange
}

// ComparePoints gives the change between two measurements.
func ComparePoints(before, after Point) Change {
	rate := RateOf(before, after)
	change := Change{Throughput: changeOf(rate.Of(before), rate.Of(after)), TTFT: changeOf(before.TTFT, after.TTFT), TPOT: changeOf(before.TPOT, after.TPOT)}
	if change == (Change{}) {
		change.Latency = changeOf(before.Latency, after.Latency)
	}
	return change
}

// RateOf is the best kind of throughput that both points have, or else one of them.
func RateOf(before, after Point) (partial Rate) {
	for _, rate := range rates {
		switch a, b := rate.Of(before).Known, rate.Of(after).Known; {
		case a && b:
			return rate
		case partial == "" && a != b:
			partial = rate
		}
	}
	return partial
}

func changeOf(before, after profile.Optional[float64]) profile.Optional[float64] {
	if before.Value <= 0 || after.Value <= 0 {
		return profile.Optional[float64]{}
	}
	// The floor keeps an absurd fall from becoming a division by zero later.
	return profile.Some(max(100*(after.Value/before.Value-1), -99.9999))
}

// PointChange is one load measured in both sweeps.
type PointChange struct {
	Workload Workload `json:"workload"`
	Axis     Axis     `json:"axis"`
	Load     string   `json:"load"`
	Before   Point    `json:"before"`
	After    Point    `json:"after"`
	Change   Change   `json:"change"`
	Verdict  Verdict  `json:"verdict"`
}

// RunChange compares two runs point by point.
type RunChange struct {
	Before string        `json:"before"`
	After  string        `json:"after"`
	Points []PointChange `json:"points"`
	// Change is the geometric mean over the points.
	Change  Change  `json:"change"`
	Verdict Verdict `json:"verdict"`
}

// Comparison sets two sweeps side by side.
type Comparison struct {
	Schema  int     `json:"schema"`
	Verdict Verdict `json:"verdict"`
	// Change is the geometric mean over every point that both measured.
	Change   Change            `json:"change"`
	Runs     []RunChange       `json:"runs"`
	Warnings []profile.Message `json:"warnings"`
}

// CompareRuns matches the points that have the same workload and load.
func CompareRuns(before, after Run) RunChange {
	result := RunChange{Before: before.Name, After: after.Name, Points: matchPoints(before, after)}
	result.Change = meanChange(result.Points)
	result.Verdict = result.Change.Verdict()
	return result
}

// Compare pairs the runs of two sweeps and compares each pair.
func Compare(before, after Result) Comparison {
	result := Comparison{Schema: Schema, Runs: []RunChange{}, Warnings: []profile.Message{}}
	var all []PointChange
	for _, pair := range pairRuns(before.Runs, after.Runs) {
		if change := CompareRuns(pair[0], pair[1]); len(change.Points) > 0 {
			result.Runs, all = append(result.Runs, change), append(all, change.Points...)
			if pair[0].Tool != pair[1].Tool {
				result.Warnings = append(result.Warnings, profile.Say("sweep_compare.tools", "before", pair[0].Name, "after", pair[1].Name))
			}
		}
	}
	result.Change = meanChange(all)
	result.Verdict = result.Change.Verdict()
	result.Warnings = append(result.Warnings, doubts(all, countPoints(before), countPoints(after))...)
	return result
}

// Gate says why a check against slowdowns above limit percent fails, and is zero
// if it passes. Requests that only now fail make it fail too.
func (c Comparison) Gate(limit float64) profile.Message {
	if c.Verdict == NotComparable {
		return profile.Say("gate.not_comparable")
	}
	for _, run := range c.Runs {
		if slices.ContainsFunc(run.Points, func(p PointChange) bool {
			return p.Before.Status == profile.PointOK && p.After.Status != profile.PointOK
		}) {
			return profile.Say("gate.failures", "run", run.After)
		}
	}
	if worst := slices.Max(c.Change.slowdowns()); worst > limit {
		return profile.Say("gate.slower", "percent", figure(worst), "limit", limit)
	}
	return profile.Message{}
}

func doubts(matched []PointChange, before, after int) (warnings []profile.Message) {
	switch {
	case before == 0 || after == 0:
		return []profile.Message{profile.Say("sweep_compare.no_results")}
	case len(matched) == 0:
		return []profile.Message{profile.Say("sweep_compare.nothing_shared")}
	case len(matched) < max(before, after):
		warnings = append(warnings, profile.Say("sweep_compare.unmatched", "before", before-len(matched), "after", after-len(matched)))
	}
	var failedBefore, failedAfter int
	for _, point := range matched {
		if point.Before.Status != profile.PointOK {
			failedBefore++
		}
		if point.After.Status != profile.PointOK {
			failedAfter++
		}
	}
	if failedBefore+failedAfter > 0 {
		warnings = append(warnings, profile.Say("sweep_compare.failures", "before", failedBefore, "after", failedAfter))
	}
	return warnings
}

func countPoints(result Result) (count int) {
	for _, run := range result.Runs {
		for _, curve := range run.Curves {
			count += len(curve.Points)
		}
	}
	return count
}

func meanChange(points []PointChange) (mean Change) {
	for figure, into := range mean.figures() {
		sum, count := 0.0, 0.0
		for _, point := range points {
			if change := point.Change.figures()[figure]; change.Known {
				sum, count = sum+math.Log1p(change.Value/100), count+1
			}
		}
		if count > 0 {
			*into = profile.Some(100 * math.Expm1(sum/count))
		}
	}
	return mean
}
