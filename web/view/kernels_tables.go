package view

import (
	"context"
	"fmt"
	"slices"

	"stepscope/analyzer"
	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

const openLimitRows = 10

func boundCell(ctx context.Context, bound kernels.Bound) Cell {
	if bound == kernels.BoundUnknown {
		return TextCell(locale.Absent)
	}
	return Cell{Text: T(ctx, "bound."+bound.String()), Paint: boundPaints[bound]}
}

// costColumns begin each table of the Kernels tab.
func costColumns(ctx context.Context, p *Page, withShape bool) []statColumn {
	whole := computeTime(p.Rank())
	columns := []statColumn{
		{Column{Label: T(ctx, "word.kernel"), Name: true}, func(s *kernels.Stat) Cell { return kernelCell(p, s) }},
		{figureColumn(ctx, "kernels.share"), func(s *kernels.Stat) Cell { return PercentCell(s.Total.Percent(whole)) }},
		{figureColumn(ctx, "word.calls"), func(s *kernels.Stat) Cell { return CountCell(s.Count) }},
		{figureColumn(ctx, "word.mean"), func(s *kernels.Stat) Cell { return TimeCell(s.Mean) }},
	}
	if withShape {
		columns = slices.Insert(columns, 1, statColumn{Column{Label: T(ctx, "attribution.inputs")}, shapeCell})
	}
	return columns
}

func costTable(ctx context.Context, p *Page, id string, stats []kernels.Stat, withShape bool) Table {
	var rows []*kernels.Stat
	for i := range min(len(stats), mostAttributionRows) {
		rows = append(rows, &stats[i])
	}
	longest := statColumn{figureColumn(ctx, "attribution.max"), func(s *kernels.Stat) Cell {
		return MaybeCell(s.Max, TimeCell).Linked(ownSpanURL(p, s.Longest))
	}}
	table := statTable(id, append(costColumns(ctx, p, withShape), longest), rows)
	table.Limit = openLimitRows
	return table
}

// limitTable lists the rows for which cells gives any, after the common columns.
func limitTable(id string, common []statColumn, columns []Column, limits []kernels.Limit, cells func(*kernels.Limit) []Cell) Table {
	var stats []*kernels.Stat
	var extra [][]Cell
	for i := range limits {
		if row := cells(&limits[i]); row != nil {
			stats, extra = append(stats, &limits[i].Stat), append(extra, row)
		}
	}
	table := statTable(id, common, stats)
	table.Columns, table.Limit = append(table.Columns, columns...), openLimitRows
	for i := range table.Rows {
		table.Rows[i] = append(table.Rows[i], extra[i]...)
	}
	return table
}

func pipesTable(ctx context.Context, p *Page) Table {
	byShape, limits := p.Query.Get("pipes") == "shape", p.Rank().Limits.Types
	if byShape {
		limits = p.Rank().Limits.Shapes
	}
	columns := []Column{{Label: T(ctx, "kernels.bound")}}
	for _, pipe := range []string{"matrix", "vector", "load", "store"} {
		columns = append(columns, figureColumn(ctx, "kernels.pipe."+pipe))
	}
	return limitTable("pipe-table", costColumns(ctx, p, byShape), columns, limits, func(limit *kernels.Limit) []Cell {
		if !limit.Pipes.Known {
			return nil
		}
		cells, pipes := []Cell{boundCell(ctx, limit.Bound)}, limit.Pipes.Value
		for _, share := range []profile.Optional[float64]{pipes.Matrix, pipes.Vector, pipes.Load, pipes.Store} {
			cells = append(cells, MaybeCell(share, func(share float64) Cell { return PercentCell(100 * share) }))
		}
		return cells
	})
}

func matmulTable(ctx context.Context, p *Page) Table {
	columns := []Column{
		{Label: "M × N × K", Help: T(ctx, "kernels.product.help")}, figureColumn(ctx, "kernels.bits"),
		figureColumn(ctx, "kernels.tflops"), figureColumn(ctx, "kernels.tflops_share"),
		figureColumn(ctx, "kernels.gbps"), figureColumn(ctx, "kernels.gbps_share"),
	}
	ofPeak := func(share float64) Cell { return ShareCell(share, chart.Accent) }
	return limitTable("matmuls", costColumns(ctx, p, false), columns, p.Rank().Limits.Shapes, func(limit *kernels.Limit) []Cell {
		if !limit.Rates.Known {
			return nil
		}
		product, rates := limit.Product.Value, limit.Rates.Value
		size := shapeCell(&limit.Stat)
		size.Content = shapeText(fmt.Sprintf("%d × %d × %d", product.M, product.N, product.K))
		arithmetic := MaybeCell(rates.ArithmeticShare, ofPeak)
		if !rates.ArithmeticShare.Known && product.InputBits > 0 && p.Rank().Limits.Peak.TFLOPS.Known {
			arithmetic.Text, arithmetic.Tip = T(ctx, "kernels.other_width", "bits", product.InputBits), T(ctx, "kernels.no_peak_for_width")
		}
		return []Cell{
			size, KnownCountCell(product.WeightBits),
			DecimalCell(rates.TFLOPS), arithmetic,
			MaybeCell(rates.GBps, DecimalCell), MaybeCell(rates.BandwidthShare, ofPeak),
		}
	})
}

func expertsTable(ctx context.Context, m *kernels.Imbalance) Table {
	table := Table{ID: "experts", Limit: 2 * openLimitRows, Columns: figureColumns(ctx, "word.rank", "kernels.expert_share", "word.total", "word.calls")}
	var whole profile.Time
	for _, load := range m.Ranks {
		whole += load.Total
	}
	for _, load := range m.Ranks {
		table.Rows = append(table.Rows, []Cell{
			CountCell(load.Rank), ShareCell(load.Total.Percent(whole), chart.Class(profile.ClassMoE)), TimeCell(load.Total), CountCell(load.Count),
		})
	}
	return table
}

func computeKernels(rank *analyzer.Rank) []kernels.Stat {
	longest := slices.Clone(rank.Kernels[:min(len(rank.Kernels), 5*openLimitRows)])
	return slices.DeleteFunc(longest, func(stat kernels.Stat) bool { return stat.Kind != profile.KindKernel })
}
