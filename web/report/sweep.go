package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
	"stepscope/web/view"
)

// runCurve is a curve with its run and the run's short label.
type runCurve struct {
	label string
	run   *sweep.Run
	sweep.Curve
}

func (c runCurve) workload() string {
	if c.Fixed != "" {
		return private(c.String()) + " @ " + c.Fixed
	}
	return private(c.String())
}

// curvesOf labels each run by what tells it from the others.
func curvesOf(result sweep.Result, side string) (curves []runCurve) {
	for i, label := range sweep.ShortNames(result.Runs) {
		for _, curve := range result.Runs[i].Curves {
			curves = append(curves, runCurve{private(strings.TrimSpace(side + " " + label)), &result.Runs[i], curve})
		}
	}
	return curves
}

// Sweep describes benchmark results, and the plan that lay among them.
func Sweep(name string, result sweep.Result, l *locale.Locale) *Report {
	r := &Report{words: words{l}, result: result}
	curves := curvesOf(result, "")
	r.Title = r.t("report.title.sweep", "name", name)
	r.Headline, r.Lede = r.sweepConclusion(result, curves)
	r.add(section{id: SweepLimits}, r.spellLimits(result.Limits))
	r.add(r.section("warnings", glance), r.notes(view.Warn, result.Warnings...))
	r.addCurves(curves, result)
	oddities := notes{tone: view.Warn}
	for i, label := range sweep.ShortNames(result.Runs) {
		for _, text := range r.notes(view.Warn, result.Runs[i].Oddities...).items {
			if len(result.Runs) > 1 {
				text = r.labelled(label, text)
			}
			oddities.items = append(oddities.items, text)
		}
	}
	r.add(r.section("oddities", glance), oddities.atMost(r.words, plainRows[glance]))
	r.add(r.section("charts", document), r.sweepCharts(curves, len(result.Runs) == 1)...)
	r.addPoints(curves, len(result.Runs) > 1)
	r.addScaling(result.Scaling)
	r.addCoverage(result.Coverage)
	r.add(r.section(SweepRuns, document), tableOf(result.Runs, func(run sweep.Run) []view.Cell {
		parallel := view.KnownCountCell(run.Labels.Parallel)
		return []view.Cell{
			nameCell(run.Name, ""), r.wordCell("benchmark_tool." + string(run.Tool)), view.TextCell(private(run.Labels.Model)),
			view.TextCell(private(run.Labels.Hardware)), parallel, view.CountCell(len(run.Points)), r.statusCell(run.Status),
		}
	}, r.nameColumn("report.run"), r.column("report.tool"), r.column("report.model"), r.column("report.hardware"), r.numberColumn("report.parallel", ""),
		r.numberColumn("report.points", ""), r.column("report.status")))
	r.add(r.section("sweep_method", document), r.notes(view.Neutral, profile.Say("report.method.rates"), profile.Say("report.method.saturation")))
	return r
}

// These sections give way to forms on a page.
const (
	SweepRuns   = "runs"
	SweepLimits = "limits"
)

func (w words) spellLimits(limits sweep.Limits) paragraph {
	var bounds []string
	for i, limit := range []float64{limits.TTFT, limits.TPOT} {
		if limit > 0 {
			bounds = append(bounds, []string{"TTFT", "TPOT"}[i]+" ≤ "+humanize.Commaf(limit)+" ms")
		}
	}
	switch {
	case limits.IsZero():
		return ""
	case limits.P99:
		return paragraph(w.t("report.limits.p99", "bounds", w.l.List(bounds)))
	}
	return paragraph(w.t("report.limits.mean", "bounds", w.l.List(bounds)))
}

func (n notes) atMost(w words, most int) notes {
	if len(n.items) > most {
		n.items = append(n.items[:most:most], w.t("report.more_notes", "count", len(n.items)-most))
	}
	return n
}

func (w words) sweepConclusion(result sweep.Result, curves []runCurve) (headline, lede string) {
	if coverage := result.Coverage.Value; result.Coverage.Known {
		lede = w.t("report.coverage", "cases", locale.Count(coverage.Planned), "done", locale.Count(coverage.Done),
			"failed", locale.Count(coverage.Failed), "missing", locale.Count(coverage.Missing), "too_long", locale.Count(coverage.TooLong))
	}
	if len(curves) == 0 {
		return lede, ""
	}
	if failed := slices.DeleteFunc(slices.Clone(result.Runs), func(run sweep.Run) bool { return run.Status != profile.PointFailed }); len(failed) > 0 && len(result.Runs) > 1 {
		lede = strings.TrimSpace(w.t("report.failed_runs", "count", len(failed)) + " " + lede)
	}
	// The leader is the curve with the highest peak of the best kind of rate.
	leader := slices.MaxFunc(curves, func(a, b runCurve) int {
		return cmp.Or(cmp.Compare(a.standing(), b.standing()), cmp.Compare(a.peak().Value, b.peak().Value))
	})
	switch {
	case len(curves) == 1 && leader.Saturation.Known, !leader.Peak.Known:
		headline = w.say(leader.SaturationNote)
	default:
		peak := leader.run.Points[leader.Peak.Value]
		headline = w.t("report.sweep_peak", "value", spellRate(leader.peak().Value), "rate", profile.Term("sweep_rate."+leader.Rate),
			"where", strings.Join(slices.DeleteFunc([]string{w.spellLoad(leader.Axis, peak), leader.workload(), leader.labelAmong(result)}, isBlank), w.l.T("word.comma")))
		if at := leader.run.Points[leader.Saturation.Value]; leader.StillRising {
			lede = strings.TrimSpace(w.t("report.sweep_rising") + " " + lede)
		} else if leader.Saturation.Known {
			lede = strings.TrimSpace(w.t("report.sweep_saturates", "load", w.spellLoad(leader.Axis, at)) + " " + lede)
		}
	}
	if len(curves) == 1 {
		lede = strings.TrimSpace(w.say(leader.BestNote) + " " + lede)
	}
	return headline, lede
}

func isBlank(text string) bool { return text == "" || text == locale.Absent }

func (c runCurve) labelAmong(result sweep.Result) string {
	if len(result.Runs) == 1 {
		return ""
	}
	return c.label
}

func (c runCurve) standing() int {
	if c.run.Status == profile.PointFailed {
		return -2
	}
	return slices.Index([]sweep.Rate{sweep.RequestRate, sweep.TotalRate, sweep.OutputRate}, c.Rate)
}

func (c runCurve) peak() profile.Optional[float64] { return c.Rate.Of(c.run.Points[c.Peak.Value]) }

func (w words) spellLoad(axis sweep.Axis, p sweep.Point) string {
	if axis.Load(p) == 0 {
		return locale.Absent
	}
	return w.t("sweep_axis."+string(axis)) + " " + axis.Spell(p)
}

func spellRate(value float64) string { return humanize.FormatFloat("#,###.##", value) }

func rateCell(figure profile.Optional[float64]) view.Cell {
	return view.MaybeCell(figure, func(value float64) view.Cell { return view.NumberCell(value, spellRate(value)) })
}

func (w words) statusCell(status profile.PointStatus) view.Cell {
	if status == profile.PointOK {
		return w.wordCell("point_status.ok")
	}
	return view.Cell{Text: w.t("point_status." + string(status)), Tone: view.Bad}
}

// runColumn is shown only when there are several runs to tell apart.
func (w words) runColumn(several bool) column {
	if several {
		return w.nameColumn("report.run")
	}
	return w.nameColumn("report.run").only(data)
}

func (r *Report) addCurves(curves []runCurve, result sweep.Result) {
	reach := glance
	if len(curves) == 1 {
		reach = document
	}
	r.add(r.section("curves", reach), tableOf(curves, func(c runCurve) []view.Cell {
		peak, saturation, best := view.TextCell(locale.Absent), view.TextCell(locale.Absent), view.Cell{}
		switch {
		case c.Peak.Known:
			peak = view.TextCell(spellRate(c.peak().Value) + " " + r.t("sweep_rate."+string(c.Rate)))
		case c.SaturationNote.Variant == "failed":
			peak = r.statusCell(profile.PointFailed)
		}
		if c.StillRising {
			saturation.Text = r.t("report.still_rising", "load", c.Axis.Spell(c.run.Points[c.Saturation.Value]))
		} else if c.Saturation.Known {
			saturation.Text = r.spellLoad(c.Axis, c.run.Points[c.Saturation.Value])
		}
		if point := c.run.Points[c.Best.Value]; c.Best.Known {
			best = view.Cell{Text: r.aside(r.spellLoad(c.Axis, point), locale.Maybe(c.Rate.Of(point), spellRate)), Tone: view.Good}
		} else if !result.Limits.IsZero() {
			best = r.wordCell("report.best." + c.BestNote.Variant)
		}
		return []view.Cell{nameCell(c.label, ""), view.TextCell(c.workload()), peak, saturation, best}
	}, r.runColumn(len(result.Runs) > 1), r.column("report.lengths"), r.column("report.peak"), r.column("report.saturates"), r.column("report.best")))
}

func (r *Report) addScaling(scalings []sweep.Scaling) {
	r.add(r.section("scaling", glance), tableOf(scalings, func(s sweep.Scaling) []view.Cell {
		return []view.Cell{
			nameCell(cmp.Or(s.Model, s.FromRun), ""), view.TextCell(arrow(strconv.Itoa(s.FromParallel), strconv.Itoa(s.ToParallel))), view.CountCell(len(s.Points)),
			view.NumberCell(s.Speedup, spellRate(s.Speedup)+"×"), view.ShareCell(s.EfficiencyPercent, chart.Accent),
		}
	}, r.nameColumn("report.model"), r.column("report.parallel"), r.numberColumn("report.points", ""), r.numberColumn("report.speedup", ""), r.percentColumn("report.efficiency")))
}
