package view

import (
	"context"

	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

// explained is a figure labelled by a catalog id, with its help if it has any.
func explained(ctx context.Context, id, value string) Figure {
	return Figure{Label: T(ctx, id), Help: locale.From(ctx).Help(id), Value: value}
}

// figureColumn is a numeric column labelled in the same way.
func figureColumn(ctx context.Context, id string) Column {
	return Column{Label: T(ctx, id), Help: locale.From(ctx).Help(id), Numeric: true}
}

func figureColumns(ctx context.Context, ids ...string) []Column {
	columns := make([]Column, len(ids))
	for i, id := range ids {
		columns[i] = figureColumn(ctx, id)
	}
	return columns
}

func textColumn(ctx context.Context, id string) Column { return Column{Label: T(ctx, id)} }

func warnIf(wrong bool) Tone {
	if wrong {
		return Warn
	}
	return Neutral
}

func className(ctx context.Context, class profile.Class) string {
	return T(ctx, "class."+class.String())
}

func phaseCell(ctx context.Context, phase profile.Phase) Cell {
	return Cell{Text: T(ctx, "phase."+phase.String()), Paint: chart.Phase(phase)}
}

// spanCell links a cell to the timeline, unless the span is empty or its rank has no timeline.
func (p *Page) spanCell(cell Cell, span profile.Span) Cell {
	if at := p.Result.RankByID(span.Rank); span.End > span.Start && at >= 0 && p.Result.Ranks[at].Has.Device {
		return cell.Linked(p.SpanURL(span))
	}
	return cell
}

// lengthCell is a span's length, linked to the timeline.
func (p *Page) lengthCell(span profile.Span) Cell {
	if span.End == span.Start {
		return TextCell(locale.Absent)
	}
	return p.spanCell(TimeCell(span.End-span.Start), span)
}

func causeCell(ctx context.Context, cause breakdown.Cause) Cell {
	id := "cause." + cause.String()
	return Cell{Text: T(ctx, id), Tip: T(ctx, id+".help"), Paint: chart.Cause(cause)}
}
