package view

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/ranks"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

const (
	mostHeatCells   = 4096
	mostHeatColumns = 128
)

// heatMeasure is a figure of a step that the heat map can show.
type heatMeasure struct {
	name, label string
	paint       chart.Paint
	of          func(*steps.Step) profile.Time
}

var heatMeasures = []heatMeasure{
	{"waiting", "ranks.waiting", chart.Bucket(breakdown.Communication), func(s *steps.Step) profile.Time { return s.Waiting }},
	{"compute", "bucket.compute", chart.Bucket(breakdown.Compute), func(s *steps.Step) profile.Time { return s.Time.Compute }},
	{"idle", "bucket.idle", chart.Score(breakdown.HostBound), func(s *steps.Step) profile.Time { return s.Time.Idle }},
	{"step", "word.duration", chart.Accent, func(s *steps.Step) profile.Time { return s.Time.Wall }},
}

// heatChoices returns the measure in the URL, or the first that the dataset has, and links to all.
func (p *Page) heatChoices(ctx context.Context) (chosen heatMeasure, choices []Choice) {
	measures := heatMeasures
	if !p.Result.Cluster.Waiting.Known {
		measures = measures[1:]
	}
	chosen = measures[max(slices.IndexFunc(measures, func(m heatMeasure) bool { return m.name == p.Query.Get("heat") }), 0)]
	for _, measure := range measures {
		choices = append(choices, Choice{Label: T(ctx, measure.label), Href: p.Here("heat", measure.name) + "#heat", Current: measure.name == chosen.name})
	}
	return chosen, choices
}

// stepHeat has a row per rank. Where there are too many steps, a cell is the mean of neighbours.
func (p *Page) stepHeat(ctx context.Context, measure heatMeasure) chart.Heat {
	heat := chart.Heat{Paint: measure.paint, RowTitle: T(ctx, "word.rank"), ColumnTitle: T(ctx, "word.step")}
	timed := timedRanks(p.Result)
	if len(timed) < 2 {
		return heat
	}
	var indexes []int
	longest := slices.MaxFunc(timed, func(a, b *analyzer.Rank) int { return cmp.Compare(len(a.Steps), len(b.Steps)) })
	for i := range longest.Steps {
		if p.Filter.KeepsStep(i, longest.Steps[i].Phase) {
			indexes = append(indexes, i)
		}
	}
	columns := slices.Collect(slices.Chunk(indexes, len(indexes)/(min(mostHeatColumns, mostHeatCells/len(timed))+1)+1))
	for _, column := range columns {
		heat.Columns = append(heat.Columns, strconv.Itoa(column[0]))
	}
	var values []float64
	for row, rank := range timed {
		heat.Rows = append(heat.Rows, strconv.Itoa(rank.Rank))
		for at, column := range columns {
			own, _ := slices.BinarySearch(column, len(rank.Steps))
			if own > 0 {
				cell := p.heatCell(rank, column[:own], measure)
				cell.Row, cell.Column = row, at
				cell.Tip = heat.RowTitle + " " + heat.Rows[row] + " · " + heat.ColumnTitle + " " + cell.Tip + "\n" + cell.Text
				heat.Cells, values = append(heat.Cells, cell), append(values, cell.Value)
			}
		}
	}
	// A few giants would leave the rest blank, and tiny differences should look tiny.
	if len(values) > 0 {
		heat.High = profile.Percentile(values, 95)
		heat.Low = min(profile.Percentile(values, 5), 0.75*heat.High)
	}
	return heat
}

func (p *Page) heatCell(rank *analyzer.Rank, indexes []int, measure heatMeasure) chart.HeatCell {
	var total profile.Time
	for _, i := range indexes {
		total += measure.of(&rank.Steps[i])
	}
	first, last, mean := indexes[0], indexes[len(indexes)-1], total/profile.Time(len(indexes))
	cell := chart.HeatCell{Value: float64(mean), Text: mean.String(), Tip: strconv.Itoa(first)}
	if last > first {
		cell.Tip += "–" + strconv.Itoa(last)
	}
	if rank.Has.Device {
		cell.Href = p.SpanURL(profile.Span{Rank: rank.Rank, Start: rank.Steps[first].Start, End: rank.Steps[last].End})
	}
	return cell
}

// linkHeat has a row per sender. Links known only by position in their group have no place in it.
func linkHeat(ctx context.Context, links []ranks.Link) chart.Heat {
	heat := chart.Heat{Paint: chart.Accent, RowTitle: T(ctx, "ranks.from"), ColumnTitle: T(ctx, "ranks.to")}
	links = slices.DeleteFunc(slices.Clone(links), func(link ranks.Link) bool { return link.Group != "" })
	axis := func(end func(ranks.Link) int) (ids []int, labels []string) {
		for _, link := range links {
			ids = append(ids, end(link))
		}
		slices.Sort(ids)
		ids = slices.Compact(ids)
		for _, id := range ids {
			labels = append(labels, strconv.Itoa(id))
		}
		return ids, labels
	}
	var senders, receivers []int
	senders, heat.Rows = axis(func(link ranks.Link) int { return link.From })
	receivers, heat.Columns = axis(func(link ranks.Link) int { return link.To })
	// Of two transports between one pair, the busier one shows.
	slices.SortStableFunc(links, func(a, b ranks.Link) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(b.Bytes, a.Bytes))
	})
	for _, link := range slices.CompactFunc(links, func(a, b ranks.Link) bool { return a.From == b.From && a.To == b.To }) {
		cell := chart.HeatCell{Value: link.Bandwidth, Text: locale.Number(link.Bandwidth), Ring: link.Slowdown > 0}
		cell.Row, _ = slices.BinarySearch(senders, link.From)
		cell.Column, _ = slices.BinarySearch(receivers, link.To)
		cell.Tip = linkName(link) + "\n" + link.Transport + "  " + locale.Bytes(link.Bytes) + "  " + cell.Text + " GB/s"
		heat.Cells, heat.High = append(heat.Cells, cell), max(heat.High, link.Bandwidth)
	}
	return heat
}

func linkName(link ranks.Link) string {
	return strconv.Itoa(link.From) + " → " + strconv.Itoa(link.To)
}

// linkTable lists the links that the matrix cannot show.
func linkTable(ctx context.Context, links []ranks.Link) Table {
	const most = 500
	table := Table{ID: "links", Limit: 8, Columns: append(
		[]Column{textColumn(ctx, "ranks.group"), textColumn(ctx, "ranks.positions"), textColumn(ctx, "ranks.transport")},
		figureColumns(ctx, "ranks.size", "ranks.bandwidth")...,
	)}
	for _, link := range links {
		if link.Group != "" && len(table.Rows) < most {
			table.Rows = append(table.Rows, []Cell{
				TextCell(link.Group), TextCell(linkName(link)), TextCell(link.Transport), BytesCell(link.Bytes), DecimalCell(link.Bandwidth),
			})
		}
	}
	return table
}
