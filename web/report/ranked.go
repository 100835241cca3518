package report

import (
	"slices"

	"stepscope/analyzer"
	"stepscope/web/view"
)

// ranked is an item of one rank.
type ranked[T any] struct {
	rank *analyzer.Rank
	item *T
}

// acrossRanks lists the leading rank's items for reading, then the others' as data.
func acrossRanks[T any](w words, result *analyzer.Result, items func(*analyzer.Rank) []T, row func(*analyzer.Rank, *T) []view.Cell, columns ...column) table {
	leader := leadingRank(result)
	var all []ranked[T]
	for i, rank := range append([]*analyzer.Rank{leader}, result.Ranks...) {
		if own := items(rank); i == 0 || rank != leader && len(all) > 0 {
			for j := range own {
				all = append(all, ranked[T]{rank, &own[j]})
			}
		}
	}
	return tableOf(all, func(one ranked[T]) []view.Cell {
		return append([]view.Cell{view.CountCell(one.rank.Rank)}, row(one.rank, one.item)...)
	}, append([]column{w.numberColumn("word.rank", "").only(data)}, columns...)...).top(len(items(leader)))
}

// rankSection names the leading rank in its title, if there are others.
func (w words) rankSection(id string, reach reach, result *analyzer.Result) section {
	s := w.section(id, reach)
	if len(result.Ranks) > 1 {
		s.title = w.aside(s.title, w.t("word.rank_n", "rank", leadingRank(result).Rank))
	}
	return s
}

// leadingRank stands for the dataset where only one rank fits: the first with kernels, else with steps.
func leadingRank(result *analyzer.Result) *analyzer.Rank {
	at := slices.IndexFunc(result.Ranks, func(rank *analyzer.Rank) bool { return rank.Has.Kernels })
	if at < 0 {
		at = max(slices.IndexFunc(result.Ranks, func(rank *analyzer.Rank) bool { return len(rank.Steps) > 0 }), 0)
	}
	return result.Ranks[at]
}
