package report

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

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

	warnings := notes{tone: view.Warn}
	var method []any
	for i, side := range []Side{before, after} {
		for _, warning := range side.Result.Warnings {
			warnings.items = append(warnings.items, r.t("report.labelled", "label", r.t(sideIDs[i]), "text", r.say(warning)))
		}
		method = append(method, subheading(r.t("report.labelled", "label", r.t(sideIDs[i]), "text", side.Name)), r.inputFacts(side.Result))
	}
	r.add(r.section("warnings", glance), warnings)
	r.add(r.section("method", document), append(method, r.notes(view.Neutral, profile.Say("report.method.like"), profile.Say("report.method.interval"),
		profile.Say("report.method.buckets"), profile.Say("report.method.private")))...)
	return r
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
		spell, id := locale.Number, "compare_metric."+metric.ID
		figure := view.Figure{Label: w.t(id), Help: w.t(id + ".help"), Tone: trendTones[metric.Trend]}
		switch metric.Unit {
		case compare.Micros:
			spell = func(micros float64) string { return compare.SpellTime(profile.Time(micros * 1000)) }
		case compare.Percent:
			spell = locale.Percent
		case compare.Count:
		}
		figure.Value = arrow(locale.Maybe(before, spell), locale.Maybe(after, spell))
		switch {
		case !before.Known || !after.Known || result.Verdict == compare.NotComparable:
		case metric.Unit == compare.Percent:
			figure.Note = w.t("report.points_change", "change", strings.TrimSuffix(spellChange(after.Value-before.Value), "%"))
		case before.Value > 0:
			figure.Note = spellChange(100 * (after.Value/before.Value - 1))
		}
		list = append(list, figure)
	}
	return list
}

var achievementTones = map[compare.Achievement]view.Tone{compare.Achieved: view.Good, compare.NotAchieved: view.Bad}

func (r *Report) addFollowUp(followed []compare.Recommendation) {
	r.add(r.section("follow_up", glance), tableOf(followed, func(one compare.Recommendation) []view.Cell {
		metric := view.Cell{}
		if one.Before != "" && one.After != "" {
			metric.Text = r.t("report.labelled", "label", one.Metric, "text", arrow(one.Before, one.After))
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

// minorPart is the share of the time below which changes are shown as one.
const minorPart = 0.002

func (w words) partCell(part compare.Part) view.Cell {
	switch {
	case part.Class.Known:
		return w.classCell(part.Class.Value)
	case part.Cause.Known:
		cause := profile.Term("cause." + part.Cause.Value.String())
		return view.Cell{Text: w.t("report.labelled", "label", profile.Term("bucket.idle"), "text", cause), Paint: chart.Cause(part.Cause.Value)}
	}
	return w.paintedCell("bucket."+part.Bucket.String(), chart.Bucket(part.Bucket))
}

func (r *Report) addWaterfall(result *compare.Result) {
	if !result.Time.Known {
		return
	}
	total := result.Time.Value
	var major, minor []compare.Part
	for _, part := range result.Waterfall {
		if float64(max(part.Change, -part.Change)) < minorPart*float64(total.Before) {
			minor = append(minor, part)
		} else {
			major = append(major, part)
		}
	}
	at, longest := total.Before, max(total.Before, total.After, 1)
	var rows [][]view.Cell
	bar := func(from, to profile.Time, paint chart.Paint) view.Cell {
		return view.Cell{Content: floatingBar(from.Percent(longest), to.Percent(longest), paint)}
	}
	step := func(label view.Cell, time compare.Pair[profile.Time], paint chart.Paint) {
		change := time.After - time.Before
		rows = append(rows, []view.Cell{label, view.TimeCell(time.Before), view.TimeCell(time.After), timeChangeCell(change, view.Neutral), bar(at, at+change, paint)})
		at += change
	}
	rows = append(rows, []view.Cell{r.wordCell("report.total_before"), exactTimeCell(total.Before), {}, {}, bar(0, at, chart.Muted)})
	for _, part := range major {
		step(r.partCell(part), part.Time, map[bool]chart.Paint{true: chart.Good, false: chart.Bad}[part.Change < 0])
	}
	var rest compare.Pair[profile.Time]
	for _, part := range minor {
		rest.Before, rest.After = rest.Before+part.Time.Before, rest.After+part.Time.After
	}
	if len(minor) > 0 {
		step(r.wordCell("report.everything_else"), rest, chart.Muted)
	}
	rows = append(rows, []view.Cell{r.wordCell("report.total_after"), {}, exactTimeCell(total.After), timeChangeCell(total.After-total.Before, toneOf(result.Verdict)), bar(0, at, chart.Muted)})
	r.add(r.section("waterfall", glance), rowsTable(rows, r.column("report.part"), r.timeColumn(sideIDs[0]), r.timeColumn(sideIDs[1]), r.timeColumn("report.change"), column{picture: true}))
}

func exactTimeCell(time profile.Time) view.Cell {
	return view.NumberCell(float64(time), compare.SpellTime(time))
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
		times := func(pair compare.Pair[profile.Time]) view.Cell {
			return view.TextCell(arrow(pair.Before.String(), pair.After.String()))
		}
		return []view.Cell{
			r.phaseCell(p.Phase), view.TextCell(arrow(locale.Count(p.Steps.Before), locale.Count(p.Steps.After))), exactTimeCell(p.Mean.Before), exactTimeCell(p.Mean.After),
			changeCell(p.Change, toneOf(p.Verdict)), interval, {Text: r.t("compare_verdict." + string(p.Verdict)), Tone: toneOf(p.Verdict)}, times(p.Median), times(p.P99),
		}
	}, r.column("word.phase"), r.column("word.steps"), r.timeColumn(sideIDs[0]), r.timeColumn(sideIDs[1]), r.percentColumn("report.change"),
		r.column("report.interval"), r.column("report.verdict"), r.column("word.median").only(document), r.column("report.p99").only(complete)))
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

func (r *Report) addItems(result *compare.Result, sides ...Side) {
	scope := []any{"scope", profile.Term("report.scope." + string(result.Basis))}
	if result.Basis == "" {
		scope[1] = profile.Term("report.scope." + string(compare.ByKernelTime))
	}
	classes := document
	if result.ByClass {
		classes = glance
	}
	r.add(r.section("class_changes", classes, scope...), r.attributionPictures(result, sides),
		r.itemTable(result.Classes, r.column("word.class"), func(item compare.Item) view.Cell { return r.classCell(item.Class) }))
	named := func(item compare.Item) view.Cell { return nameCell(item.Name, item.Short) }
	for _, list := range []struct {
		id, heading string
		reach       reach
		items       []compare.Item
	}{{"kernel_changes", "word.kernel", glance, result.Kernels}, {"operator_changes", "word.name", document, result.Operators}} {
		t := r.itemTable(list.items, r.nameColumn(list.heading), named)
		var none paragraph
		if changed := slices.IndexFunc(list.items, func(item compare.Item) bool { return item.Status == compare.Unchanged }); changed == 0 {
			none, t = paragraph(r.t("report.nothing_changed")), t.top(0)
		} else {
			t = t.top(max(changed, 0))
		}
		r.add(r.section(list.id, list.reach, scope...), none, t)
	}
}

func (w words) itemTable(items []compare.Item, heading column, name func(compare.Item) view.Cell) table {
	return tableOf(items, func(item compare.Item) []view.Cell {
		tone := toneOf(item.Status)
		time := func(time profile.Time, calls float64) view.Cell {
			return view.MaybeCell(profile.Optional[profile.Time]{Value: time, Known: calls > 0}, view.TimeCell)
		}
		return []view.Cell{
			name(item), {Text: w.t("item_status." + string(item.Status)), Tone: tone},
			view.TextCell(arrow(locale.Number(item.Calls.Before), locale.Number(item.Calls.After))),
			time(item.Time.Before, item.Calls.Before), time(item.Time.After, item.Calls.After), timeChangeCell(item.Change, tone), changeCell(item.MedianChange, view.Neutral),
		}
	}, heading, w.column("report.status"), w.column("word.calls"), w.timeColumn(sideIDs[0]), w.timeColumn(sideIDs[1]), w.timeColumn("report.change"), w.percentColumn("report.median_call"))
}

// attributionPictures draws both sides' classes on one scale, above their treemaps.
func (w words) attributionPictures(result *compare.Result, sides []Side) any {
	if len(result.Classes) == 0 {
		return nil
	}
	classes := slices.SortedFunc(slices.Values(result.Classes), func(a, b compare.Item) int { return int(b.Time.Before - a.Time.Before) })
	var parts [2][]chart.Part
	var keys []chart.Part
	for _, class := range classes {
		key := chart.Part{Label: w.t("class." + class.Class.String()), Paint: chart.Class(class.Class)}
		keys = append(keys, key)
		for side, time := range []profile.Time{class.Time.Before, class.Time.After} {
			key.Value, key.Text = float64(time), time.String()
			parts[side] = append(parts[side], key)
		}
	}
	whole := max(chart.Sum(parts[0]), chart.Sum(parts[1]))
	var pictures []templ.Component
	for side, id := range sideIDs {
		caption := w.t("report.labelled", "label", profile.Term(id), "text", profile.Time(chart.Sum(parts[side])))
		pictures = append(pictures, captioned(caption, templ.Join(chart.BarOf(parts[side], whole), treemap(caption, sides[side].Result, result.Phase))))
	}
	return keyed(beside(pictures...), keys)
}
