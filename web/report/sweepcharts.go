package report

import (
	"maps"
	"math"
	"slices"

	"github.com/a-h/templ"

	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/chart"
)

// A set of charts has as many lines as there are colours, and a report only so many sets.
const mostLines, mostChartSets = 8, 24

// sweepCharts overlays the runs of each workload or, with one run, its workloads.
func (w words) sweepCharts(curves []runCurve, oneRun bool) (blocks []any) {
	type key struct {
		workload string
		axis     sweep.Axis
		rate     sweep.Rate
	}
	var order []key
	groups := map[key][]runCurve{}
	for _, c := range curves {
		k := key{c.workload(), c.Axis, c.Rate}
		if oneRun {
			k.workload, c.label = "", c.workload()
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], c)
	}
	sets := 0
	for _, k := range order {
		for group := range slices.Chunk(groups[k], mostLines) {
			if slices.ContainsFunc(group, func(c runCurve) bool { return len(c.Points) > 1 }) && sets < mostChartSets {
				sets++
				blocks = append(blocks, w.chartSet(k.workload, group))
			}
		}
	}
	return blocks
}

func (w words) chartSet(title string, curves []runCurve) templ.Component {
	axis, measures := curves[0].Axis, serviceMeasures(curves[0].Rate)
	throughput, ttft, tpot := measures[0], measures[1], measures[2]
	loads, place := loadAxis(curves)
	loads.Title = w.t("report.measure." + string(axis))
	load := measure{of: func(p sweep.Point) profile.Optional[float64] {
		return profile.Optional[float64]{Value: place(axis.Load(p)), Known: axis.Load(p) > 0}
	}}
	var charts []templ.Component
	for _, plot := range [][2]measure{{load, throughput}, {load, ttft}, {load, tpot}, {tpot, throughput}} {
		lines, most := w.linesOf(curves, plot[0], plot[1])
		if most.Y == 0 {
			continue
		}
		x, y := loads, chart.Numbers(0, most.Y)
		if y.Title = w.t(plot[1].id); plot[0].id != "" {
			x = chart.Numbers(0, most.X)
			x.Title = w.t(plot[0].id)
		}
		charts = append(charts, chart.Lines(y.Title+" / "+x.Title, lines, x, y, 170))
	}
	var keys []chart.Part
	for i, c := range curves {
		keys = append(keys, chart.Part{Label: c.label, Paint: chart.Series(i)})
	}
	if title != "" {
		title = w.labelled(profile.Term("report.lengths"), title)
	}
	return titled(title, keys, beside(charts...))
}

// loadAxis is logarithmic, with a tick at each load while those are few. place
// puts an unlimited rate one doubling beyond the others.
func loadAxis(curves []runCurve) (axis chart.Axis, place func(float64) float64) {
	const mostTicks = 12
	labels, low, high := map[float64]string{}, math.Inf(1), 0.0
	for _, c := range curves {
		for _, p := range c.run.PointsOf(c.Curve) {
			if load := c.Axis.Load(p); load > 0 {
				if labels[load] = c.Axis.Spell(p); !math.IsInf(load, 1) {
					low, high = min(low, load), max(high, load)
				}
			}
		}
	}
	low, high = min(low, max(high, 1)), max(high, 1)
	place = func(load float64) float64 { return min(load, 2*high) }
	axis = chart.Axis{Min: low, Max: max(high, 2*low), Log: true}
	for _, load := range slices.Sorted(maps.Keys(labels)) {
		axis.Max = max(axis.Max, place(load))
		axis.Ticks = append(axis.Ticks, chart.Tick{Value: place(load), Label: labels[load]})
	}
	last := math.Inf(-1)
	axis.Ticks = slices.DeleteFunc(axis.Ticks, func(tick chart.Tick) bool {
		crowded := axis.X(tick.Value)-last < 100/mostTicks
		if !crowded {
			last = axis.X(tick.Value)
		}
		return crowded
	})
	return axis, place
}

// linesOf rings the best point within the limits or, without one, the point of saturation.
func (w words) linesOf(curves []runCurve, x, y measure) (lines []chart.Line, most chart.Point) {
	for i, c := range curves {
		line := chart.Line{Label: c.label, Paint: chart.Series(i), Dots: true}
		ringed := c.Best
		if c.BestNote.IsZero() && !c.StillRising {
			ringed = c.Saturation
		}
		for _, index := range c.Points {
			p := c.run.Points[index]
			if x.of(p).Known && y.of(p).Known {
				point := chart.Point{X: x.of(p).Value, Y: y.of(p).Value, Ring: profile.Some(index) == ringed}
				point.Tip = c.label + "\n" + w.spellLoad(c.Axis, p) + "\n" + w.t(y.id) + "  " + y.cell(p).Text
				line.Points, most = append(line.Points, point), chart.Point{X: max(most.X, point.X), Y: max(most.Y, point.Y)}
			}
		}
		lines = append(lines, line)
	}
	return lines, most
}
