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
		return private(c.Workload.String()) + " @ " + c.Fixed
	}
	return private(c.Workload.String())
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
	r.add(r.section("warnings", glance), r.notes(view.Warn, result.Warnings...))
	r.addCurves(curves, result)
	oddities := notes{tone: view.Warn}
	for _, run := range result.Runs {
		oddities.items = append(oddities.items, r.notes(view.Warn, run.Oddities...).items...)
	}
	r.add(r.section("oddities", glance), oddities.atMost(r.words, plainRows[glance]))
	r.add(r.section("charts", document), r.sweepCharts(curves, len(result.Runs) == 1)...)
	r.addPoints(curves, len(result.Runs) > 1)
	r.addScaling(result.Scaling)
	r.addCoverage(result.Coverage)
	r.add(r.section(SweepRuns, document), tableOf(result.Runs, func(run sweep.Run) []view.Cell {
		parallel := view.MaybeCell(profile.Optional[int]{Value: run.Labels.Parallel, Known: run.Labels.Parallel > 0}, view.CountCell)
		return []view.Cell{
			nameCell(run.Name, ""), r.wordCell("benchmark_tool." + string(run.Tool)), view.TextCell(private(run.Labels.Model)),
			view.TextCell(private(run.Labels.Hardware)), parallel, view.CountCell(len(run.Points)), r.statusCell(run.Status),
		}
	}, r.nameColumn("report.run"), r.column("report.tool"), r.column("report.model"), r.column("report.hardware"), r.numberColumn("report.parallel", ""),
		r.numberColumn("report.points", ""), r.column("report.status")))
	r.add(r.section("sweep_method", document), r.notes(view.Neutral, profile.Say("report.method.rates"), profile.Say("report.method.saturation")))
	return r
}

// SweepRuns is the section that a page replaces with a form for the labels.
const SweepRuns = "runs"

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
		if leader.Saturation.Known {
			lede = strings.TrimSpace(w.say(leader.SaturationNote) + " " + lede)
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
			best = view.Cell{Text: strings.TrimSpace(r.spellLoad(c.Axis, point) + " " + r.aside(locale.Maybe(c.Rate.Of(point), spellRate))), Tone: view.Good}
		} else if !result.Limits.IsZero() {
			best = r.wordCell("report.best." + c.BestNote.Variant)
		}
		return []view.Cell{nameCell(c.label, ""), view.TextCell(c.workload()), peak, saturation, best}
	}, r.runColumn(len(result.Runs) > 1), r.column("report.lengths"), r.column("report.peak"), r.column("report.saturates"), r.column("report.best")))
}

// measure is one of the figures by which a service is judged.
type measure struct {
	id     string
	of     func(sweep.Point) profile.Optional[float64]
	change func(sweep.Change) profile.Optional[float64]
	// rises is set where more is better.
	rises bool
}

func serviceMeasures(rate sweep.Rate) []measure {
	type figure = profile.Optional[float64]
	return []measure{
		{"report.measure." + string(cmp.Or(rate, sweep.OutputRate)), rate.Of, func(c sweep.Change) figure { return c.Throughput }, true},
		{"report.measure.ttft", func(p sweep.Point) figure { return p.TTFT }, func(c sweep.Change) figure { return c.TTFT }, false},
		{"report.measure.tpot", func(p sweep.Point) figure { return p.TPOT }, func(c sweep.Change) figure { return c.TPOT }, false},
		{"report.measure.latency", func(p sweep.Point) figure { return p.Latency }, func(c sweep.Change) figure { return c.Latency }, false},
	}
}

func (m measure) cell(p sweep.Point) view.Cell { return rateCell(m.of(p)) }

func (m measure) tone(change profile.Optional[float64]) view.Tone {
	if m.rises {
		return toneOf(sweep.Change{Throughput: change}.Verdict())
	}
	return toneOf(sweep.Change{Latency: change}.Verdict())
}

func (r *Report) addPoints(curves []runCurve, severalRuns bool) {
	type placed struct {
		*runCurve
		index int
	}
	var points []placed
	for i := range curves {
		for _, index := range curves[i].Points {
			points = append(points, placed{&curves[i], index})
		}
	}
	figure := func(id string) column { return r.numberColumn("report.measure."+id, "") }
	t := tableOf(points, func(at placed) []view.Cell {
		p, remark, rate := at.run.Points[at.index], view.Cell{}, view.TextCell(locale.Absent)
		switch index := profile.Some(at.index); {
		case p.Status != profile.PointOK:
			remark = r.statusCell(p.Status)
		case index == at.Best:
			remark = view.Cell{Text: r.t("report.remark.best"), Tone: view.Good}
		case index == at.Saturation && !at.StillRising:
			remark = r.wordCell("report.remark.saturates")
		}
		if at.Axis == sweep.ByRequestRate || p.RequestRate.Known {
			rate = view.Cell{Text: sweep.ByRequestRate.Spell(p), Value: p.RequestRate}
		}
		return []view.Cell{
			nameCell(at.label, ""), view.TextCell(at.workload()), view.MaybeCell(p.Concurrency, view.CountCell), rate,
			rateCell(p.OutputTokensPerS), rateCell(p.TotalTokensPerS), rateCell(p.RequestsPerS), rateCell(cmp.Or(p.DecodePerRequest, p.OutputPerRequest)),
			rateCell(p.TTFT), rateCell(p.TTFTP99), rateCell(p.TPOT), rateCell(p.TPOTP99), rateCell(p.Latency), remark,
		}
	}, r.runColumn(severalRuns), r.column("report.lengths"), figure("concurrency"), figure("request_rate"),
		figure("output_tokens_per_s"), figure("total_tokens_per_s"), figure("requests_per_s").only(data), figure("per_request").only(complete),
		figure("ttft"), figure("ttft_p99").only(complete), figure("tpot"), figure("tpot_p99").only(complete), figure("latency"), r.column("report.remark"))
	r.add(r.section("points", glance), t)
}

func (r *Report) addScaling(scalings []sweep.Scaling) {
	r.add(r.section("scaling", glance), tableOf(scalings, func(s sweep.Scaling) []view.Cell {
		return []view.Cell{
			nameCell(cmp.Or(s.Model, s.FromRun), ""), view.TextCell(arrow(strconv.Itoa(s.FromParallel), strconv.Itoa(s.ToParallel))), view.CountCell(len(s.Points)),
			view.NumberCell(s.Speedup, spellRate(s.Speedup)+"×"), view.ShareCell(s.EfficiencyPercent, chart.Accent),
		}
	}, r.nameColumn("report.model"), r.column("report.parallel"), r.numberColumn("report.points", ""), r.numberColumn("report.speedup", ""), r.percentColumn("report.efficiency")))
}
