package view

import (
	"slices"
	"strings"

	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

// statColumn is a column of a table of kernels or host calls.
type statColumn struct {
	Column
	cell func(*kernels.Stat) Cell
}

func statTable(id string, columns []statColumn, stats []*kernels.Stat) Table {
	table := Table{ID: id, Limit: openAttributionRows}
	for _, column := range columns {
		table.Columns = append(table.Columns, column.Column)
	}
	for _, stat := range stats {
		row := make([]Cell, len(columns))
		for i, column := range columns {
			row[i] = column.cell(stat)
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func kernelCell(p *Page, stat *kernels.Stat) Cell {
	return Cell{Text: stat.Label(), Tip: stat.Name, Href: callsURL(p, stat), Paint: chart.Class(stat.Class)}
}

func shapeCell(stat *kernels.Stat) Cell {
	if stat.Inputs == "" {
		return TextCell(locale.Absent)
	}
	tensors := slices.DeleteFunc(strings.Split(strings.ReplaceAll(stat.Inputs, ",", "×"), ";"), func(shape string) bool { return shape == "" })
	return Cell{Content: shapeText(strings.Join(tensors, ", ")), Tip: strings.TrimSpace(stat.Inputs + "\n" + stat.InputTypes)}
}

// callsURL opens the timeline on a row's calls. It is empty where the row has no timeline.
func callsURL(p *Page, stat *kernels.Stat) string {
	if stat.Longest == (profile.Span{}) {
		return ""
	}
	return p.To(TimelineSection, "rank", p.Rank().Rank, "kernel", stat.Name)
}

// ownSpanURL opens the timeline on evidence from the rank that the page shows.
func ownSpanURL(p *Page, span profile.Span) string {
	if span == (profile.Span{}) {
		return ""
	}
	span.Rank = p.Rank().Rank
	return p.SpanURL(span)
}
