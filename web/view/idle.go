package view

import (
	"context"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

// idleView is the idle time of the filtered steps of one rank.
type idleView struct {
	idle.Summary
	sum  steps.Sum
	page *Page
}

func (p *Page) idleView(summary idle.Summary) *idleView {
	v, all := &idleView{Summary: summary, page: p}, p.Rank().Steps
	for i := range all {
		if p.Filter.KeepsStep(i, all[i].Phase) {
			v.sum.Add(&all[i])
		}
	}
	return v
}

func (v *idleView) conclusion(ctx context.Context) (title, lede string) {
	// Below this share of the wall, idle time is not worth the user's effort.
	const littlePercent = 5
	share := v.sum.Time.Idle.Percent(v.sum.Time.Wall)
	switch {
	case v.sum.Count == 0:
		return IdleSection.name(ctx), ""
	case len(v.Causes) == 0:
		return T(ctx, "idle.never"), ""
	}
	first := v.Causes[0]
	title = T(ctx, "idle.conclusion."+first.Cause.String(), "share", locale.Percent(share))
	if share < littlePercent {
		title = T(ctx, "idle.little", "share", locale.Percent(share))
	}
	lede = T(ctx, "idle.lede", "time", first.Total, "idle", v.sum.Time.Idle, "cause", profile.Term("cause."+first.Cause.String()))
	if at := slices.IndexFunc(v.Culprits, func(c idle.Culprit) bool { return c.Cause == first.Cause }); at >= 0 && v.Culprits[at].Name != "" {
		lede = T(ctx, "idle.lede.culprit", "lede", lede, "name", v.Culprits[at].Name, "time", v.Culprits[at].Total)
	}
	return title, lede
}

// warnings are those that bear on idle time.
func (v *idleView) warnings() []profile.Message {
	return v.page.warningsWith("graph_kernels_missing", "unrecorded_work", "stacks_on", "truncated", "partial_timeline")
}

func (p *Page) warningsWith(codes ...string) []profile.Message {
	return slices.DeleteFunc(slices.Clone(p.Result.Warnings), func(m profile.Message) bool { return !slices.Contains(codes, m.Code) })
}

func (v *idleView) figures(ctx context.Context) []Figure {
	perStep := explained(ctx, "idle.per_step", v.sum.Mean(v.sum.Time.Idle).String())
	perStep.Note = T(ctx, "idle.per_step.note", "wall", v.sum.Mean(v.sum.Time.Wall))
	launches := explained(ctx, "idle.launches", locale.Maybe(v.LaunchesPerStep, locale.Number))
	if graphs := v.GraphsPerStep.Value; graphs > 0 {
		launches.Note = T(ctx, "idle.launches.note", "n", locale.Number(graphs))
	}
	latency := explained(ctx, "idle.latency", locale.Maybe(v.Latency, func(l idle.Latency) string { return l.P50.String() }))
	if v.Latency.Known {
		latency.Note = T(ctx, "idle.latency.note", "share", locale.Percent(v.Latency.Value.PromptPercent), "within", idle.PromptWithin)
	}
	return []Figure{
		perStep, explained(ctx, "idle.execution", executionName(ctx, v.Execution)), launches,
		explained(ctx, "idle.syncs", locale.Maybe(v.SyncsPerStep, locale.Number)), latency,
	}
}

func (v *idleView) causeTable(ctx context.Context) Table {
	table := Table{Columns: slices.Concat(
		[]Column{textColumn(ctx, "idle.cause"), textColumn(ctx, "idle.meaning")},
		figureColumns(ctx, "word.total", "idle.of_wall", "idle.gaps", "idle.longest"),
	)}
	for _, total := range v.Causes {
		cause := causeCell(ctx, total.Cause)
		table.Rows = append(table.Rows, []Cell{
			cause, {Content: aside(cause.Tip)}, TimeCell(total.Total), ShareCell(total.Total.Percent(v.sum.Time.Wall), cause.Paint),
			KnownCountCell(total.Count), v.page.lengthCell(total.Longest),
		})
	}
	return table
}

func culpritCell(ctx context.Context, name string, cause breakdown.Cause) Cell {
	switch {
	case name != "":
		return TextCell(name)
	case cause == breakdown.CausePeerWait:
		return TextCell(T(ctx, "idle.other_stages"))
	case cause == breakdown.CauseUnknown || !cause.BlamesHost():
		return TextCell(locale.Absent)
	}
	return Cell{Text: T(ctx, "idle.untraced"), Tip: T(ctx, "idle.untraced.help")}
}

func (v *idleView) culpritTable(ctx context.Context) Table {
	table := Table{ID: "culprits", Limit: 10, Columns: slices.Concat(
		[]Column{{Label: T(ctx, "idle.culprit"), Name: true}, textColumn(ctx, "idle.cause")},
		figureColumns(ctx, "word.total", "idle.of_idle", "idle.gaps", "idle.longest"),
	)}
	for _, culprit := range v.Culprits {
		table.Rows = append(table.Rows, []Cell{
			culpritCell(ctx, culprit.Name, culprit.Cause), causeCell(ctx, culprit.Cause), TimeCell(culprit.Total),
			ShareCell(culprit.Total.Percent(v.sum.Time.Idle), chart.Cause(culprit.Cause)), CountCell(culprit.Count), v.page.lengthCell(culprit.Longest),
		})
	}
	return table
}

func (v *idleView) gapTable(ctx context.Context) Table {
	table := Table{ID: "gaps", Limit: 8, Columns: slices.Concat(
		[]Column{{Label: T(ctx, "idle.culprit"), Name: true}, textColumn(ctx, "idle.cause")}, figureColumns(ctx, "word.step", "word.duration"),
	)}
	for _, gap := range v.Longest {
		table.Rows = append(table.Rows, []Cell{
			culpritCell(ctx, gap.Culprit, gap.Cause), causeCell(ctx, gap.Cause), v.page.stepCell(&v.page.Rank().Steps[gap.Step]), v.page.lengthCell(gap.Span),
		})
	}
	return table
}
