package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
	"stepscope/web/swimlane"
)

var timelineShortcuts = []struct {
	keys            []string
	gesture, action string
}{
	{[]string{"W", "S"}, "", "zoom"},
	{[]string{"Ctrl"}, "wheel", "zoom"},
	{[]string{"A", "D"}, "drag", "pan"},
	{[]string{"Shift"}, "shift_drag", "range"},
	{nil, "click", "select"},
	{[]string{"F"}, "double_click", "fit"},
	{[]string{"C"}, "", "fit_chain"},
	{[]string{"0"}, "", "whole"},
	{[]string{"←", "→", "↑", "↓"}, "", "move"},
	{[]string{"[", "]"}, "", "chain"},
	{[]string{"M"}, "", "mark"},
	{[]string{"P", "N"}, "", "step"},
	{[]string{"T", "L"}, "", "typical"},
	{[]string{"/"}, "", "search"},
	{[]string{"Esc"}, "", "clear"},
	{[]string{"?"}, "", "help"},
}

func command(name string) templ.Attributes { return templ.Attributes{"data-command": name} }

func timelineOpening(origin profile.Time, span profile.Span) templ.Attributes {
	return templ.Attributes{
		"data-state": fmt.Sprint("rank=", span.Rank),
		"data-start": fmt.Sprint(int64(span.Start - origin)), "data-end": fmt.Sprint(int64(span.End - origin)),
	}
}

// ranksOnTimeline returns the ranks that pass the filter and have something to draw.
func (p *Page) ranksOnTimeline() []*analyzer.Rank {
	return slices.DeleteFunc(slices.Clone(p.Result.Ranks), func(rank *analyzer.Rank) bool { return !swimlane.Shows(rank, p.Filter.Ranks) })
}

func (p *Page) hasEvents() bool { return len(p.ranksOnTimeline()) > 0 }

// classChoice adds its class to the filter, or takes it out.
type classChoice struct {
	Choice
	class profile.Class
}

// classLegend lists the classes that ran, most time first.
func (p *Page) classLegend(ctx context.Context) (legend []classChoice) {
	var totals breakdown.ClassTimes
	for _, rank := range p.ranksOnTimeline() {
		for _, stat := range rank.Classes {
			totals[stat.Class] += stat.Total
		}
	}
	for class := range profile.Class(profile.ClassCount) {
		if totals[class] == 0 {
			continue
		}
		chosen := slices.Contains(p.Filter.Classes, class)
		var after []string
		for other := range profile.Class(profile.ClassCount) {
			if slices.Contains(p.Filter.Classes, other) != (other == class) {
				after = append(after, other.String())
			}
		}
		legend = append(legend, classChoice{Choice{T(ctx, "class."+class.String()), p.Here("class", strings.Join(after, ",")), chosen}, class})
	}
	slices.SortStableFunc(legend, func(a, b classChoice) int { return cmp.Compare(totals[b.class], totals[a.class]) })
	return legend
}

func (p *Page) phaseLegend(ctx context.Context) (parts []chart.Part) {
	for _, phase := range p.Result.Phases {
		if phase.Phase != profile.PhaseUnknown {
			parts = append(parts, chart.Part{Label: T(ctx, "phase."+phase.Phase.String()), Paint: chart.Phase(phase.Phase)})
		}
	}
	return parts
}

// stateLegend names the states that take a visible share of the wall.
func (p *Page) stateLegend(l *locale.Locale) []chart.Part {
	var times timeline.StateTimes
	var wall profile.Time
	for _, rank := range p.ranksOnTimeline() {
		wall += rank.Time.Value.Wall
		for bucket := range breakdown.Idle {
			times[bucket] += rank.Time.Value.In(bucket)
		}
		for _, total := range rank.IdleCauses {
			times[timeline.IdleState(total.Cause)] += total.Total
		}
	}
	parts := slices.DeleteFunc(stateParts(l, times), func(part chart.Part) bool { return part.Value < float64(wall)/2000 })
	for i := range parts {
		parts[i].Text = locale.Percent(100 * parts[i].Value / float64(wall))
	}
	return parts
}

func stateParts(l *locale.Locale, times timeline.StateTimes) (parts []chart.Part) {
	for state, time := range times {
		if time > 0 {
			label := swimlane.StateLabel(l, timeline.State(state))
			parts = append(parts, chart.Part{Label: label.Name, Help: label.Note, Paint: label.Paint, Value: float64(time), Text: time.String()})
		}
	}
	return parts
}
