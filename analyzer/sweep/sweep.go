// Package sweep answers questions about benchmark results: where throughput
// saturates, which load is best under latency limits, what looks wrong, how much
// of a plan was run, and what changed between two sweeps.
package sweep

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// Schema is the version of the JSON form of Result and Comparison.
const Schema = 1

// Options are the user's choices.
type Options struct {
	Limits Limits
	// Labels override what the files say, by run name. The name "" labels every
	// run that lacks that label.
	Labels map[string]profile.RunLabels
}

// Limits are the latencies that a service may not exceed, in milliseconds. Zero
// sets no limit.
type Limits struct {
	TTFT float64 `json:"ttft_ms,omitempty"`
	TPOT float64 `json:"tpot_ms,omitempty"`
	// P99 applies them to the 99th percentile instead of the mean.
	P99 bool `json:"p99,omitempty"`
}

// IsZero reports whether no limit is set.
func (l Limits) IsZero() bool { return l.TTFT <= 0 && l.TPOT <= 0 }

// Result is everything that pages, reports and JSON show of a sweep.
type Result struct {
	Schema   int                        `json:"schema"`
	Limits   Limits                     `json:"limits,omitzero"`
	Runs     []Run                      `json:"runs"`
	Scaling  []Scaling                  `json:"scaling"`
	Coverage profile.Optional[Coverage] `json:"coverage,omitzero"`
	Warnings []profile.Message          `json:"warnings"`
}

// Point is one measurement.
type Point = profile.BenchmarkPoint

// Run is one configuration, with a curve for each pair of lengths.
type Run struct {
	Name   string                `json:"name"`
	Tool   profile.BenchmarkTool `json:"tool"`
	Labels profile.RunLabels     `json:"labels"`
	// Status is failed when every point is, and partial when any request failed.
	Status profile.PointStatus `json:"status"`
	// SaturatesAt is the concurrency at which the curves saturate, if they agree.
	SaturatesAt profile.Optional[int] `json:"saturates_at,omitzero"`
	// Points are in the order of the curves, and by load within each.
	Points   []Point           `json:"points"`
	Curves   []Curve           `json:"curves"`
	Oddities []profile.Message `json:"oddities"`
}

// PointsOf returns the points of one of the run's curves, by rising load.
func (r Run) PointsOf(curve Curve) []Point {
	points := make([]Point, len(curve.Points))
	for i, index := range curve.Points {
		points[i] = r.Points[index]
	}
	return points
}

// Analyze works out the result. It does not change its input.
func Analyze(found profile.Benchmarks, options Options) Result {
	result := Result{Schema: Schema, Limits: options.Limits, Runs: []Run{}, Warnings: append([]profile.Message{}, found.Warnings...)}
	for _, run := range found.Runs {
		run.Labels = overlay(options.Labels[run.Name], overlay(run.Labels, options.Labels[""]))
		result.Runs = append(result.Runs, analyzeRun(run, options.Limits))
	}
	result.Scaling = scalingOf(result.Runs)
	if len(found.Plan) > 0 {
		result.Coverage = profile.Some(cover(found.Plan, result.Runs))
	}
	return result
}

func overlay(top, base profile.RunLabels) profile.RunLabels {
	return profile.RunLabels{
		Model: cmp.Or(top.Model, base.Model), Hardware: cmp.Or(top.Hardware, base.Hardware), Parallel: cmp.Or(top.Parallel, base.Parallel),
	}
}

func analyzeRun(found profile.BenchmarkRun, limits Limits) Run {
	run := Run{Name: found.Name, Tool: found.Tool, Labels: found.Labels, Points: []Point{}, Curves: []Curve{}, Oddities: []profile.Message{}}
	for _, series := range splitSeries(found.Points) {
		curve := series.place(len(run.Points))
		run.Points = append(run.Points, series.points...)
		curve.judge(run.Points, limits)
		run.Curves = append(run.Curves, curve)
		run.Oddities = append(run.Oddities, oddities(curve, series.points, run.PointsOf(curve))...)
	}
	run.Status, run.SaturatesAt = statusOf(run.Points), commonSaturation(run.Curves)
	return run
}

func statusOf(points []Point) profile.PointStatus {
	switch {
	case !slices.ContainsFunc(points, usable):
		return profile.PointFailed
	case slices.ContainsFunc(points, func(p Point) bool { return p.Status != profile.PointOK }):
		return profile.PointPartial
	}
	return profile.PointOK
}

func usable(p Point) bool { return p.Status != profile.PointFailed }

func commonSaturation(curves []Curve) (common profile.Optional[int]) {
	for _, curve := range curves {
		switch {
		case !curve.SaturatesAt.Known:
		case !common.Known:
			common = curve.SaturatesAt
		case common != curve.SaturatesAt:
			return profile.Optional[int]{}
		}
	}
	return common
}
