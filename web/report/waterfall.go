package report

import (
	"math"

	"stepscope/analyzer/compare"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/view"
)

// Changes below both these shares, of the time and of its whole change, are shown as one.
const minorOfTime, minorOfChange = 0.002, 0.1

func (w words) partCell(part compare.Part) view.Cell {
	switch {
	case part.Class.Known:
		return w.classCell(part.Class.Value)
	case part.Cause.Known:
		cause := profile.Term("cause." + part.Cause.Value.String())
		return view.Cell{Text: w.labelled(profile.Term("bucket.idle"), cause), Paint: chart.Cause(part.Cause.Value)}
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
		if math.Abs(float64(part.Change)) <= min(minorOfTime*float64(total.Before), minorOfChange*math.Abs(float64(total.After-total.Before))) {
			minor = append(minor, part)
		} else {
			major = append(major, part)
		}
	}
	at, longest := total.Before, max(total.Before, total.After, 1)
	first, last := closeTimeCells(total)
	var rows [][]view.Cell
	bar := func(from, to profile.Time, paint chart.Paint) view.Cell {
		return view.Cell{Content: floatingBar(from.Percent(longest), to.Percent(longest), paint)}
	}
	step := func(label view.Cell, time compare.Pair[profile.Time], paint chart.Paint) {
		change := time.After - time.Before
		rows = append(rows, []view.Cell{label, view.TimeCell(time.Before), view.TimeCell(time.After), timeChangeCell(change, view.Neutral), bar(at, at+change, paint)})
		at += change
	}
	rows = append(rows, []view.Cell{r.wordCell("report.total_before"), first, {}, {}, bar(0, at, chart.Muted)})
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
	rows = append(rows, []view.Cell{r.wordCell("report.total_after"), {}, last, timeChangeCell(total.After-total.Before, toneOf(result.Verdict)), bar(0, at, chart.Muted)})
	r.add(r.section("waterfall", glance), rowsTable(rows, r.column("report.part"), r.timeColumn(sideIDs[0]), r.timeColumn(sideIDs[1]), r.timeColumn("report.change"), column{picture: true}))
}
