package report

import (
	"math"
	"slices"
	"strings"

	"stepscope/analyzer"
	"stepscope/analyzer/compare"
	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
	"stepscope/web/view"
)

// Side is one of the two datasets of a comparison.
type Side struct {
	Name string
	// Result is nil for benchmark results alone.
	Result *analyzer.Result
	Sweep  sweep.Result
}

// Compared is a comparison and its report.
type Compared struct {
	*Report
	// Traces is nil when benchmark results were compared.
	Traces *compare.Result
	// Gate says why a check against a slowdown, in percent, fails.
	Gate func(limit float64) profile.Message
}

// Compare compares two captures or, unless both sides have one, their benchmark results.
func Compare(before, after Side, options compare.Options, l *locale.Locale) Compared {
	if before.Result != nil && after.Result != nil {
		result := compare.Compare(before.Result, after.Result, options)
		return Compared{traceComparison(before, after, result, l), result, result.Gate}
	}
	result := sweep.Compare(before.Sweep, after.Sweep)
	return Compared{Report: sweepComparison(before, after, result, l), Gate: result.Gate}
}

// TypicalStep is the section that a page replaces with timelines.
const TypicalStep = "typical_steps"

var sideIDs = [...]string{"report.before", "report.after"}

func traceComparison(before, after Side, result *compare.Result, l *locale.Locale) *Report {
	r := &Report{words: words{l}, result: result}
	r.Title = r.t("report.title.comparison", "before", before.Name, "after", after.Name)
	r.Headline = r.say(result.Summary)
	if result.Verdict != compare.NotComparable {
		r.Lede = r.say(result.Bottleneck.Note)
	}
	remarks := slices.Clone(result.Notes)
	for _, share := range result.Shares {
		remarks = append(remarks, share.Explanation)
	}
	r.add(section{id: "metrics"}, r.metricFigures(result), r.notes(view.Info, remarks...))
	r.add(r.section("differences", glance), r.notes(view.Neutral, result.Differences...))
	r.addFollowUp(result.Recommendations)
	r.addServiceChange(result.Service)
	r.addWaterfall(result)
	r.addPhaseChanges(result)
	first, hasFirst := sketchOf(before.Result, result.Phase)
	second, hasSecond := sketchOf(after.Result, result.Phase)
	if hasFirst && hasSecond {
		r.add(r.section(TypicalStep, document), r.stepPictures([]string{r.t(sideIDs[0]), r.t(sideIDs[1])}, first, second))
	}
	r.addShares(result.Shares)
	r.addItems(result, before, after)

	r.add(r.section("warnings", glance), r.sideWarnings(before.Result.Warnings, after.Result.Warnings))
	r.add(r.section("method", document), r.inputTable(before, after), r.notes(view.Neutral, profile.Say("report.method.like"),
		profile.Say("report.method.interval"), profile.Say("report.method.buckets"), profile.Say("report.method.private")))
	return r
}

// inputTable sets the facts of both captures side by side.
func (w words) inputTable(sides ...Side) table {
	var rows [][]view.Cell
	for i, side := range sides {
		for _, fact := range append(facts{{Label: w.t("word.name"), Value: private(side.Name)}}, w.inputFacts(side.Result)...) {
			if fact.Value == "" {
				continue
			}
			at := slices.IndexFunc(rows, func(row []view.Cell) bool { return row[0].Text == fact.Label })
			if at < 0 {
				at, rows = len(rows), append(rows, []view.Cell{{Text: fact.Label}, {Text: locale.Absent}, {Text: locale.Absent}})
			}
			rows[at][1+i].Text = fact.Value
		}
	}
	return rowsTable(rows, w.column("report.input"), w.column(sideIDs[0]), w.column(sideIDs[1]))
}

// sideWarnings says which side each warning is about, and tells a shared one once.
func (w words) sideWarnings(before, after []profile.Message) notes {
	earlier, later, all := w.notes(view.Warn, before...).items, w.notes(view.Warn, after...).items, notes{tone: view.Warn}
	for _, text := range earlier {
		side := sideIDs[0]
		if at := slices.Index(later, text); at >= 0 {
			side, later = "report.both", slices.Delete(later, at, at+1)
		}
		all.items = append(all.items, w.labelled(profile.Term(side), text))
	}
	for _, text := range later {
		all.items = append(all.items, w.labelled(profile.Term(sideIDs[1]), text))
	}
	return all
}

var trendTones = map[compare.Trend]view.Tone{compare.Better: view.Good, compare.Worse: view.Bad}

// toneOf colours the verdicts and statuses that are called faster or slower.
func toneOf[T ~string](verdict T) view.Tone {
	return map[T]view.Tone{"faster": view.Good, "slower": view.Bad}[verdict]
}

func arrow(before, after string) string { return before + " → " + after }

func (w words) metricFigures(result *compare.Result) (list figures) {
	for _, metric := range result.Metrics {
		before, after := metric.Before, metric.After
		if !before.Known && !after.Known {
			continue
		}
		id := "compare_metric." + metric.ID
		figure := view.Figure{Label: w.t(id), Help: w.t(id + ".help"), Value: spellMetric(metric), Tone: trendTones[metric.Trend]}
		switch {
		case !before.Known || !after.Known || before == after || result.Verdict == compare.NotComparable:
		case metric.Unit == compare.Percent:
			figure.Note = w.t("report.points_change", "change", strings.TrimSuffix(spellChange(after.Value-before.Value), "%"))
		case before.Value > 0:
			figure.Note = spellChange(100 * (after.Value/before.Value - 1))
		}
		list = append(list, figure)
	}
	return list
}

func spellMetric(metric compare.Metric) string {
	timeOf := func(micros float64) profile.Time { return profile.Time(math.Round(micros * 1000)) }
	spell := locale.Number
	switch {
	case metric.Unit == compare.Percent:
		spell = locale.Percent
	case metric.ID == "step_time" || metric.ID == "kernel_time":
		times := compare.SpellTimes(compare.Pair[profile.Time]{Before: timeOf(metric.Before.Value), After: timeOf(metric.After.Value)})
		return arrow(times.Before, times.After)
	case metric.Unit == compare.Micros:
		spell = func(micros float64) string { return timeOf(micros).String() }
	}
	return arrow(locale.Maybe(metric.Before, spell), locale.Maybe(metric.After, spell))
}

var achievementTones = map[compare.Achievement]view.Tone{compare.Achieved: view.Good, compare.NotAchieved: view.Bad}

func (r *Report) addFollowUp(followed []compare.Recommendation) {
	r.add(r.section("follow_up", glance), tableOf(followed, func(one compare.Recommendation) []view.Cell {
		metric := view.Cell{}
		if one.Before != "" && one.After != "" {
			metric.Text = r.labelled(one.Metric, arrow(one.Before, one.After))
		}
		return []view.Cell{
			view.TextCell(r.say(one.Title)), {Text: r.t("achievement." + string(one.Status)), Tone: achievementTones[one.Status]},
			r.factCell(one.Applied), r.factCell(one.Moved), r.factCell(one.Faster),
			view.MaybeCell(one.Predicted, view.PercentCell), view.MaybeCell(one.Measured, view.PercentCell), metric,
		}
	}, r.nameColumn("report.recommendation"), r.column("report.status"), r.column("report.applied"), r.column("report.moved"), r.column("report.step_faster"),
		r.percentColumn("report.predicted"), r.percentColumn("report.measured"), r.column("report.metric").only(document)))
}

func (r *Report) addServiceChange(service *compare.ServiceChange) {
	if service == nil {
		return
	}
	var list figures
	for _, measure := range serviceMeasures(sweep.RateOf(service.Before, service.After)) {
		if change := measure.change(service.Change); change.Known {
			list = append(list, view.Figure{
				Label: r.t(measure.id), Value: arrow(measure.cell(service.Before).Text, measure.cell(service.After).Text),
				Note: spellChange(change.Value), Tone: measure.tone(change),
			})
		}
	}
	r.add(r.section("service_change", glance), list)
}

// closeTimeCells spells two times finely enough to tell them apart.
func closeTimeCells(times compare.Pair[profile.Time]) (before, after view.Cell) {
	spelled := compare.SpellTimes(times)
	return view.NumberCell(float64(times.Before), spelled.Before), view.NumberCell(float64(times.After), spelled.After)
}

func (r *Report) addPhaseChanges(result *compare.Result) {
	reach := document
	if len(result.Phases) > 1 {
		reach = glance
	}
	r.add(r.section("phase_changes", reach), tableOf(result.Phases, func(p compare.PhaseChange) []view.Cell {
		interval := view.MaybeCell(p.Interval, func(ends [2]float64) view.Cell {
			return view.TextCell(r.t("report.range", "low", spellChange(ends[0]), "high", spellChange(ends[1])))
		})
		if !p.Interval.Known && p.Change.Known {
			interval = r.wordCell("report.too_few_steps")
		}
		before, after := closeTimeCells(p.Mean)
		return slices.Concat([]view.Cell{r.phaseCell(p.Phase)}, pairCells(p.Steps.Before, p.Steps.After, view.CountCell), []view.Cell{
			before, after, changeCell(p.Change, toneOf(p.Verdict)), interval,
			{Text: r.t("compare_verdict." + string(p.Verdict)), Tone: toneOf(p.Verdict)},
		}, pairCells(p.Median.Before, p.Median.After, view.TimeCell), pairCells(p.P99.Before, p.P99.After, view.TimeCell))
	}, slices.Concat([]column{r.column("word.phase")}, r.pairColumns(r.numberColumn("word.steps", "")), []column{
		r.timeColumn(sideIDs[0]), r.timeColumn(sideIDs[1]), r.percentColumn("report.change"), r.column("report.interval"), r.column("report.verdict"),
	}, r.pairColumns(r.timeColumn("word.median").only(document)), r.pairColumns(r.timeColumn("report.p99").only(complete)))...))
}

func (r *Report) addShares(shares []compare.Share) {
	r.add(r.section("shares", document), tableOf(shares, func(share compare.Share) []view.Cell {
		paint := chart.Score(share.Score)
		return []view.Cell{
			r.paintedCell("score."+string(share.Score), paint), view.ShareCell(share.Percent.Before, paint), view.ShareCell(share.Percent.After, paint),
			view.TimeCell(share.Time.Before), view.TimeCell(share.Time.After), timeChangeCell(share.Time.After-share.Time.Before, view.Neutral),
		}
	}, r.column("report.score"), r.percentColumn("report.share_before"), r.percentColumn("report.share_after"), r.timeColumn(sideIDs[0]), r.timeColumn(sideIDs[1]), r.timeColumn("report.change")))
}
