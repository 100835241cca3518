package view

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/ranks"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

// ranksConclusion leads with the costliest finding, and adds the next.
func ranksConclusion(ctx context.Context, result *analyzer.Result) (title, lede string) {
	cluster := &result.Cluster
	var findings []string
	if len(cluster.Stages) > 1 {
		findings = append(findings, T(ctx, "ranks.take_turns", "count", len(cluster.Stages)))
	}
	if len(result.LateRanks) > 0 {
		findings = append(findings, T(ctx, "ranks.are_late", "count", len(result.LateRanks), "ranks", profile.Ranges(result.LateRanks)))
	}
	if len(cluster.SlowLinks) > 0 {
		findings = append(findings, slowLinkSentence(ctx, cluster.SlowLinks[0]))
	}
	total := cluster.InCollectives()
	switch share := locale.Percent(cluster.Waiting.Value.Percent(total)); {
	case total == 0:
		findings = append(findings, T(ctx, "ranks.no_collectives"))
	case 2*cluster.WaitingForMissing > total:
		findings = append(findings, T(ctx, "ranks.wait_for_missing", "share", locale.Percent(cluster.WaitingForMissing.Percent(total))))
	case !cluster.Waiting.Known:
		findings = append(findings, T(ctx, "ranks.unsplit_all", "time", total))
	case len(findings) == 0 && len(result.Ranks) > 1:
		findings = append(findings, T(ctx, "ranks.none_late"), T(ctx, "ranks.waiting_share", "share", share))
	default:
		findings = append(findings, T(ctx, "ranks.waiting_share", "share", share))
	}
	if len(findings) > 1 {
		lede = findings[1]
	}
	return findings[0], lede
}

func slowLinkSentence(ctx context.Context, link ranks.Link) string {
	return T(ctx, "ranks.slow_link", "from", link.From, "to", link.To, "transport", link.Transport,
		"factor", locale.Number(link.Slowdown), "rate", locale.Number(link.Bandwidth))
}

func splitFigures(ctx context.Context, result *analyzer.Result) []Figure {
	cluster := &result.Cluster
	part := func(id string, length profile.Optional[profile.Time]) Figure {
		figure := explained(ctx, id, locale.Maybe(length, profile.Time.String))
		if length.Known {
			figure.Note = locale.Percent(length.Value.Percent(cluster.InCollectives()))
		}
		return figure
	}
	figures := []Figure{
		explained(ctx, "ranks.in_collectives", cluster.InCollectives().String()),
		part("ranks.waiting", cluster.Waiting), part("ranks.transfer", cluster.Transfer),
	}
	if cluster.WaitingForMissing > 0 {
		figures = append(figures, part("ranks.for_missing", profile.Some(cluster.WaitingForMissing)))
	}
	if cluster.Unsplit.Percent(cluster.InCollectives()) >= 1 {
		figures = append(figures, part("ranks.unsplit", profile.Some(cluster.Unsplit)))
	}
	return figures
}

func lateSentence(ctx context.Context, late ranks.Late) string {
	return T(ctx, "ranks.late", "rank", late.Rank, "peers", profile.Ranges(late.Peers), "cost", late.Cost,
		"share", locale.Percent(late.CostPercent), "last", locale.Percent(late.LastPercent), "why", late.Why)
}

// lateSection is the page that explains a late rank.
func lateSection(late ranks.Late) Section {
	if late.Bucket == breakdown.Idle {
		return IdleSection
	}
	return AttributionSection
}

func stageTable(ctx context.Context, cluster *ranks.Result) Table {
	table := Table{Columns: append([]Column{textColumn(ctx, "ranks.stage"), textColumn(ctx, "word.rank")}, figureColumns(ctx, "ranks.active")...)}
	for i, stage := range cluster.Stages {
		table.Rows = append(table.Rows, []Cell{
			TextCell(strconv.Itoa(i)), TextCell(profile.Ranges(stage)), ShareCell(cluster.StageActive[i], chart.Accent),
		})
	}
	return table
}

// splitCells gives waiting and transfer, which are absent where nothing could be separated.
func splitCells(split ranks.Split) []Cell {
	if split.Unsplit == split.Total {
		return []Cell{TextCell(locale.Absent), TextCell(locale.Absent)}
	}
	return []Cell{TimeCell(split.Waiting), TimeCell(split.Transfer)}
}

func (p *Page) rankTable(ctx context.Context) Table {
	table := Table{ID: "rank-list", Limit: 16, Columns: slices.Concat(
		figureColumns(ctx, "word.rank"), []Column{textColumn(ctx, "word.bottleneck")},
		figureColumns(ctx, "bucket.compute", "bucket.communication", "bucket.idle", "ranks.waiting", "ranks.transfer", "ranks.came_last"),
	)}
	for i, rank := range p.Result.Ranks {
		var share ranks.Share
		if shares := p.Result.Cluster.Shares; len(shares) > 0 {
			share = shares[i]
		}
		row := []Cell{NumberCell(float64(rank.Rank), strconv.Itoa(rank.Rank)).Linked(p.To(StepsSection, "rank", rank.Rank)), {Content: BottleneckBadge(rank.Bottleneck)}}
		for _, bucket := range [...]breakdown.Bucket{breakdown.Compute, breakdown.Communication, breakdown.Idle} {
			row = append(row, MaybeCell(rank.Time, func(t breakdown.Times) Cell { return TimeCell(t.In(bucket)) }))
		}
		last, paint := TextCell(locale.Absent), chart.Muted
		if slices.Contains(p.Result.LateRanks, rank.Rank) {
			paint = chart.Bad
		}
		if share.Matched > 0 {
			last = ShareCell(100*float64(share.CameLast)/float64(share.Matched), paint)
		}
		table.Rows = append(table.Rows, append(append(row, splitCells(share.Split)...), last))
	}
	return table
}

func (p *Page) collectiveTable(ctx context.Context) Table {
	table := Table{ID: "collectives", Limit: 12, Columns: append(
		[]Column{{Label: T(ctx, "ranks.operation"), Name: true}},
		figureColumns(ctx, "ranks.size", "word.calls", "word.total", "word.mean", "ranks.waiting", "ranks.transfer", "ranks.bandwidth", "idle.longest")...,
	)}
	for _, kind := range p.Result.Cluster.Collectives {
		name, size := kind.Operation, TextCell(locale.Absent)
		if kind.Fused {
			name = T(ctx, "ranks.fused", "name", name)
		}
		if kind.MaxBytes > 0 {
			if size = BytesCell(kind.MaxBytes); locale.Bytes(kind.MinBytes) != size.Text {
				size.Text = locale.Bytes(kind.MinBytes) + " – " + size.Text
			}
		}
		table.Rows = append(table.Rows, slices.Concat(
			[]Cell{TextCell(name), size, CountCell(kind.Count), TimeCell(kind.Total), TimeCell(kind.Total / profile.Time(kind.Count))},
			splitCells(kind.Split), []Cell{MaybeCell(kind.Bandwidth, DecimalCell), p.lengthCell(kind.Longest)},
		))
	}
	return table
}

func stageLeaders(stages [][]int) string {
	var leaders []string
	for _, stage := range stages {
		leaders = append(leaders, strconv.Itoa(stage[0]))
	}
	return strings.Join(leaders, ",")
}
