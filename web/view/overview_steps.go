package view

import (
	"slices"
	"strconv"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

const (
	// mostStepRows is the number of steps up to which they lie in rows, with their figures.
	mostStepRows    = 3
	mostStepColumns = 200
)

// stepColumns is a rank's steps as stacked bars. Where there are too many, a
// bar is the mean of neighbours.
type stepColumns struct {
	stacks    []chart.Stack
	legend    []chart.Part
	axis      chart.Axis
	tallest   profile.Time
	perColumn int
}

func (p *Page) stepColumns(l *locale.Locale) stepColumns {
	rank := p.Rank()
	var shown []*steps.Step
	for i := range rank.Steps {
		if step := &rank.Steps[i]; p.Filter.KeepsStep(step.Index, step.Phase) {
			shown = append(shown, step)
		}
	}
	columns := stepColumns{perColumn: max(1, (len(shown)+mostStepColumns-1)/mostStepColumns)}
	var all steps.Sum
	var heights []profile.Time
	for group := range slices.Chunk(shown, columns.perColumn) {
		var sum steps.Sum
		for _, step := range group {
			sum.Add(step)
			all.Add(step)
		}
		first, last, wall := group[0], group[len(group)-1], sum.Mean(sum.Time.Wall)
		stack := chart.Stack{Label: strconv.Itoa(first.Index), Parts: meanStepParts(l, &sum)}
		if first == last {
			stack.Title = l.T("overview.steps.one", "step", first.Index, "phase", profile.Term("phase."+first.Phase.String()), "wall", wall)
			if first.Phase == profile.PhaseUnknown {
				stack.Title = l.T("word.step_n", "step", first.Index) + " · " + wall.String()
			}
			stack.Faint = !first.Typical()
		} else {
			stack.Title = l.T("overview.steps.several", "first", first.Index, "last", last.Index, "wall", wall)
		}
		if rank.Has.Device {
			stack.Href = p.SpanURL(profile.Span{Rank: rank.Rank, Start: first.Start, End: last.End})
		}
		columns.stacks, heights = append(columns.stacks, stack), append(heights, wall)
	}
	if len(shown) > 0 {
		columns.tallest = readableHeight(heights)
		columns.axis, columns.legend = chart.Durations(0, columns.tallest), withTime(meanStepParts(l, &all))
		for i := range columns.legend {
			columns.legend[i].Text = ""
		}
	}
	return columns
}

func withTime(parts []chart.Part) []chart.Part {
	return slices.DeleteFunc(slices.Clone(parts), func(part chart.Part) bool { return part.Value <= 0 })
}

// readableHeight leaves out the few giants, such as prefills among decodes, that would flatten the rest.
func readableHeight(heights []profile.Time) profile.Time {
	const fewest, giant = 8, 3
	if len(heights) >= fewest {
		usual := profile.Percentile(heights, 75)
		heights = slices.DeleteFunc(heights, func(height profile.Time) bool { return height > giant*usual })
	}
	return slices.Max(heights)
}

// meanStepParts splits a mean step by bucket, and its idle time by whose it is.
func meanStepParts(l *locale.Locale, s *steps.Sum) []chart.Part {
	t, host, peers := s.Time, s.Causes.Host(), s.Causes[breakdown.CausePeerWait]
	busy := breakdown.Times{Compute: s.Mean(t.Compute), Communication: s.Mean(t.Communication), Copy: s.Mean(t.Copy)}
	return append(chart.Buckets(l, busy)[:breakdown.Idle],
		chart.TimePart(l, "overview.idle.peers", chart.Cause(breakdown.CausePeerWait), s.Mean(peers)),
		chart.TimePart(l, "overview.idle.host", chart.Score(breakdown.HostBound), s.Mean(host)),
		chart.TimePart(l, "overview.idle.rest", chart.Bucket(breakdown.Idle), s.Mean(t.Idle-host-peers)))
}

func (c stepColumns) note(l *locale.Locale) string {
	if len(c.stacks) <= mostStepRows {
		return ""
	}
	note := l.T("overview.steps.note")
	if c.perColumn > 1 {
		note = l.T("overview.steps.note_means", "count", locale.Count(c.perColumn))
	}
	also := func(id string, test func(chart.Stack) bool) {
		if slices.ContainsFunc(c.stacks, test) {
			note = l.T(id, "note", note)
		}
	}
	also("overview.steps.note_faint", func(stack chart.Stack) bool { return stack.Faint })
	also("overview.steps.note_cut", func(stack chart.Stack) bool { return chart.Sum(stack.Parts) > c.axis.Max })
	return note
}
