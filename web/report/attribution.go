package report

import (
	"context"
	"io"
	"slices"

	"github.com/a-h/templ"

	"stepscope/analyzer"
	"stepscope/analyzer/compare"
	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/view"
)

// treemap draws the leading rank's kernels, per step of a phase if one is given.
func treemap(label string, result *analyzer.Result, phase profile.Optional[profile.Phase]) templ.Component {
	rank := leadingRank(result)
	scope := kernels.PhaseStats{Steps: 1, Kernels: rank.Kernels}
	if phase.Known {
		scope = compare.StatsOf(rank, phase.Value)
	}
	// Only HTML draws it, and the other formats should not pay for a million kernels.
	return templ.ComponentFunc(func(ctx context.Context, out io.Writer) error {
		stats := slices.Clone(scope.Kernels)
		for i, stat := range stats {
			stats[i].Name, stats[i].Short = private(stat.Name), private(stat.Short)
			stats[i].Total, stats[i].Count = stat.Total/profile.Time(scope.Steps), max(stat.Count/int64(scope.Steps), 1)
		}
		return chart.Treemap(label, stats, nil).Render(ctx, out)
	})
}

func (r *Report) addAttribution(result *analyzer.Result) {
	totals := map[*analyzer.Rank]profile.Time{}
	for _, rank := range result.Ranks {
		totals[rank] = kernels.Sum(rank.Classes)
	}
	maybeTime := func(time profile.Optional[profile.Time]) view.Cell { return view.MaybeCell(time, view.TimeCell) }
	calls, total, share := r.numberColumn("word.calls", ""), r.timeColumn("word.total"), r.percentColumn("word.share")
	mean, median, p95 := r.timeColumn("word.mean"), r.timeColumn("word.median").only(document), r.timeColumn("report.p95").only(complete)

	var kernelMap any
	if leadingRank(result).Has.Kernels {
		kernelMap = treemap(r.t("report.section.classes"), result, profile.Optional[profile.Phase]{})
	}
	r.add(r.rankSection("classes", glance, result), kernelMap, acrossRanks(r.words, result,
		func(rank *analyzer.Rank) []kernels.Stat { return rank.Classes },
		func(rank *analyzer.Rank, s *kernels.Stat) []view.Cell {
			return []view.Cell{r.classCell(s.Class), view.CountCell(s.Count), view.TimeCell(s.Total), view.ShareCell(s.Total.Percent(totals[rank]), chart.Class(s.Class))}
		}, r.column("word.class"), calls, total, share))
	r.add(r.rankSection("kernels", glance, result), acrossRanks(r.words, result,
		func(rank *analyzer.Rank) []kernels.Stat { return rank.Kernels },
		func(rank *analyzer.Rank, s *kernels.Stat) []view.Cell {
			return []view.Cell{
				nameCell(s.Name, s.Short), r.classCell(s.Class), view.CountCell(s.Count), view.TimeCell(s.Mean), maybeTime(s.P50), maybeTime(s.P95),
				view.TimeCell(s.Total), view.PercentCell(s.Total.Percent(totals[rank])),
			}
		}, r.nameColumn("word.kernel"), r.column("word.class"), calls, mean, median, p95, total, share))
	operators := document
	if !leadingRank(result).Has.Kernels {
		operators = glance
	}
	r.add(r.rankSection("operators", operators, result), acrossRanks(r.words, result,
		func(rank *analyzer.Rank) []kernels.Stat { return rank.Operators },
		func(_ *analyzer.Rank, s *kernels.Stat) []view.Cell {
			return []view.Cell{nameCell(s.Name, s.Short), view.CountCell(s.Count), view.TimeCell(s.Mean), maybeTime(s.P50), maybeTime(s.P95), view.TimeCell(s.Total), maybeTime(s.Self)}
		}, r.nameColumn("word.name"), calls, mean, median, p95, total, r.timeColumn("report.self")))
}
