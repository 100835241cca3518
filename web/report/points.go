package report

import (
	"cmp"
	"slices"

	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/locale"
	"stepscope/web/view"
)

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
	// A figure that follows from others is shown at a glance only where a point lacks those.
	standIn := func(id string, main func(sweep.Point) profile.Optional[float64]) column {
		if slices.ContainsFunc(points, func(at placed) bool {
			return at.run.Points[at.index].Status != profile.PointFailed && !main(at.run.Points[at.index]).Known
		}) {
			return figure(id)
		}
		return figure(id).only(complete)
	}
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
		figure("output_tokens_per_s"), standIn("total_tokens_per_s", sweep.OutputRate.Of), figure("requests_per_s").only(data), figure("per_request").only(complete),
		figure("ttft"), figure("ttft_p99").only(complete), figure("tpot"), figure("tpot_p99").only(complete),
		standIn("latency", func(p sweep.Point) profile.Optional[float64] { return p.TTFT }), r.column("report.remark"))
	r.add(r.section("points", glance), t)
}
