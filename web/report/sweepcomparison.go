package report

import (
	"cmp"
	"slices"

	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/locale"
	"stepscope/web/view"
)

func sweepComparison(before, after Side, result sweep.Comparison, l *locale.Locale) *Report {
	r := &Report{words: words{l}, result: result}
	r.Title = r.t("report.title.comparison", "before", before.Name, "after", after.Name)
	type labelled struct {
		run string
		sweep.PointChange
	}
	var points []labelled
	labels := map[string]string{}
	for i, label := range sweep.ShortNames(before.Sweep.Runs) {
		labels[before.Sweep.Runs[i].Name] = label
	}
	rate := sweep.Rate("")
	for _, run := range result.Runs {
		for _, point := range run.Points {
			points, rate = append(points, labelled{labels[run.Before], point}), cmp.Or(rate, sweep.RateOf(point.Before, point.After))
		}
	}
	r.Headline = r.t("report.sweep_verdict."+string(result.Verdict), "count", len(points))

	var means figures
	columns := []column{r.runColumn(len(result.Runs) > 1), r.column("report.lengths"), r.column("report.load")}
	for _, m := range serviceMeasures(rate) {
		if change := m.change(result.Change); change.Known {
			means = append(means, view.Figure{Label: r.t(m.id), Value: spellChange(change.Value), Tone: m.tone(change)})
		}
		columns = append(append(columns, r.pairColumns(r.numberColumn(m.id, ""))...), r.percentColumn("report.change"))
	}
	r.add(section{id: "means"}, means, r.notes(view.Info, result.Warnings...))
	curves := slices.Concat(curvesOf(before.Sweep, r.t(sideIDs[0])), curvesOf(after.Sweep, r.t(sideIDs[1])))
	r.add(r.section("charts", document), r.sweepCharts(curves, false)...)
	r.add(r.section("point_changes", glance), tableOf(points, func(p labelled) []view.Cell {
		cells := []view.Cell{nameCell(p.run, ""), view.TextCell(private(p.Workload.String())), view.TextCell(p.Load)}
		for _, m := range serviceMeasures(sweep.RateOf(p.Before, p.After)) {
			pair := append(pairCells(p.Before, p.After, m.cell), changeCell(m.change(p.Change), m.tone(m.change(p.Change))))
			if !m.change(result.Change).Known {
				pair[0] = view.Cell{}
			}
			cells = append(cells, pair...)
		}
		if p.Before.Status != profile.PointOK || p.After.Status != profile.PointOK {
			return append(cells, view.Cell{Text: arrow(r.statusCell(p.Before.Status).Text, r.statusCell(p.After.Status).Text), Tone: view.Bad})
		}
		return append(cells, view.Cell{})
	}, append(columns, r.column("report.remark"))...))
	r.add(r.section("warnings", glance), r.sideWarnings(before.Sweep.Warnings, after.Sweep.Warnings))
	r.add(r.section("sweep_method", document), r.notes(view.Neutral, profile.Say("report.method.points"), profile.Say("report.method.rates")))
	return r
}
