package view

import (
	"context"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
	"stepscope/web/swimlane"
)

func filterButton(name string) templ.Attributes {
	return templ.Attributes{"data-set": url.Values{"kernel": {name}}.Encode()}
}

// exactTime spells a time to the nanosecond.
func exactTime(t profile.Time) string { return locale.Count(int64(t)) + " ns" }

// exactLength spells a duration readably and, where that rounds, exactly too.
func exactLength(t profile.Time) string {
	if t < profile.Microsecond {
		return t.String()
	}
	return t.String() + " (" + exactTime(t) + ")"
}

// factList words its labels from the timeline's catalog.
type factList struct {
	words *locale.Locale
	facts []Figure
}

func (f *factList) add(name, value string, known bool) {
	if id := "timeline.fact." + name; known {
		f.facts = append(f.facts, Figure{Label: f.words.T(id), Help: f.words.Help(id), Value: value})
	}
}

func (f *factList) addTimes(member timeline.Member, start, end profile.Time) {
	f.add("duration", exactLength(end-start), true)
	f.add("start", exactTime(start-member.Zero), true)
}

func sliceFacts(ctx context.Context, member timeline.Member, slice *timeline.Slice) []Figure {
	f := factList{words: locale.From(ctx)}
	f.addTimes(member, slice.Start, slice.End)
	f.add("self", slice.Self.Value.String(), slice.Self.Known)
	f.add("latency", slice.Latency.Value.String(), slice.Latency.Known)
	f.add("inputs", spellShapes(slice.Inputs), true)
	f.add("input_types", strings.ReplaceAll(slice.InputTypes, ";", "; "), true)
	f.add("input_formats", strings.ReplaceAll(slice.InputFormats, ";", "; "), true)
	f.add("outputs", spellShapes(slice.Outputs), true)
	f.add("bytes", locale.Bytes(slice.Bytes), slice.Bytes > 0)
	f.add("group", slice.Group, true)
	f.add("core", f.words.T("timeline.core."+slice.Core.String()), slice.Core != profile.CoreUnknown)
	f.add("blocks", locale.Count(slice.Blocks), slice.Blocks > 0)
	f.add("graph", f.words.T("timeline.in_graph"), slice.InGraph)
	measure := slice.Measure.Value
	for i, ratio := range []float32{measure.Matrix, measure.Vector, measure.Load, measure.Store} {
		f.add([]string{"matrix", "vector", "load", "store"}[i], locale.Percent(100*float64(ratio)), slice.Measure.Known && ratio >= 0)
	}
	f.add("lane", T(ctx, "word.rank_n", "rank", member.ID)+" · "+swimlane.LaneName(&slice.Lane), true)
	f.add("type", slice.Type, slice.Type != slice.Label && slice.Type != slice.Name)
	f.add("name", slice.Name, slice.Name != slice.Label)
	return f.facts
}

// spellShapes turns "4096,6144;;8" into "[4096, 6144] [] [8]".
func spellShapes(shapes string) string {
	if strings.Trim(shapes, ";") == "" {
		return ""
	}
	return "[" + strings.NewReplacer(";", "] [", ",", ", ").Replace(shapes) + "]"
}

func gapFacts(ctx context.Context, member timeline.Member, gap *timeline.Gap, reason string) []Figure {
	f := factList{words: locale.From(ctx)}
	f.add("cause", reason, true)
	f.add("culprit", gap.Name, true)
	f.addTimes(member, gap.Start, gap.End)
	f.add("lane", T(ctx, "word.rank_n", "rank", member.ID), true)
	return f.facts
}

func argumentFacts(arguments []timeline.Argument) (facts []Figure) {
	for _, argument := range arguments {
		facts = append(facts, Figure{Label: argument.Name, Value: argument.Value})
	}
	return facts
}

func callersTitle(slice *timeline.Slice) string {
	if slice.Lane.Kind.OnHost() {
		return "timeline.called_by"
	}
	return "timeline.launched_by"
}

func launchedTitle(ctx context.Context, launched timeline.Launched) string {
	id := "timeline.launched"
	if launched.Count > len(launched.First) {
		id = "timeline.launched.first"
	}
	return T(ctx, id, "count", locale.Count(launched.Count), "time", launched.Time, "listed", len(launched.First))
}

func otherEnds(slice *timeline.Slice) (ends []timeline.Place) {
	for _, flow := range slice.Flows {
		end := flow.From
		if end.Slice == slice.Slice {
			end = flow.To
		}
		ends = append(ends, end)
	}
	return ends
}

func knownPlaces(place profile.Optional[timeline.Place]) []timeline.Place {
	if !place.Known {
		return nil
	}
	return []timeline.Place{place.Value}
}

func wallOf(all ...timeline.StateTimes) (wall profile.Time) {
	for _, times := range all {
		for _, time := range times {
			wall += time
		}
	}
	return wall
}

func rangeTitle(ctx context.Context, id string, axis *swimlane.Axis) string {
	if len(axis.Members) == 1 {
		return T(ctx, id)
	}
	return T(ctx, "timeline.range.summed", "title", profile.Term(id), "ranks", len(axis.Members))
}

func rangeStates(l *locale.Locale, summary timeline.Summary) Table {
	var total timeline.StateTimes
	for _, times := range summary.States {
		for state, time := range times {
			total[state] += time
		}
	}
	table := Table{Columns: []Column{{Label: l.T("timeline.state")}, {Label: l.T("word.total"), Numeric: true}, {Label: l.T("word.share"), Numeric: true}}}
	for _, part := range stateParts(l, total) {
		time := profile.Time(part.Value)
		name := Cell{Text: part.Label, Paint: part.Paint, Tip: part.Help}
		table.Rows = append(table.Rows, []Cell{name, TimeCell(time), ShareCell(time.Percent(wallOf(total)), part.Paint)})
	}
	return table
}

func rangeRanks(l *locale.Locale, axis *swimlane.Axis, summary timeline.Summary) Table {
	table := Table{Columns: []Column{{Label: l.T("word.rank")}, {Label: l.T("timeline.states"), Name: true}}}
	for i, member := range axis.Members {
		table.Rows = append(table.Rows, []Cell{TextCell(l.T("word.rank_n", "rank", member.ID)), {Content: chart.Bar(stateParts(l, summary.States[i]))}})
	}
	return table
}

func rangeKernels(l *locale.Locale, summary timeline.Summary) Table {
	table := Table{Columns: []Column{
		{Label: l.T("word.kernel"), Name: true},
		{Label: l.T("word.calls"), Numeric: true},
		{Label: l.T("word.total"), Numeric: true, Help: l.T("timeline.range.total.help")},
		{Label: l.T("word.share"), Numeric: true, Help: l.T("timeline.range.share.help")},
	}}
	for _, kernel := range summary.Kernels {
		table.Rows = append(table.Rows, []Cell{
			{Content: kernelFilter(kernel), Tip: kernel.Type}, CountCell(kernel.Count), TimeCell(kernel.Time),
			ShareCell(kernel.Time.Percent(summary.Total), chart.Class(kernel.Class)),
		})
	}
	return table
}
