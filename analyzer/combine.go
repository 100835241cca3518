package analyzer

import (
	"cmp"
	"slices"

	"stepscope/analyzer/idle"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/ranks"
	"stepscope/parser/profile"
)

// Combine finishes the analysis of a dataset from at least one examined rank.
// It takes over its arguments. Ranks come out ordered by number, and order tells
// which of the examined each one was. notes are warnings about the input as a whole.
func Combine(examined []Examined, notes []profile.Message, options Options) (analysis *Analysis, order []int) {
	notes = append(notes, separateRuns(examined)...)
	numberRanks(examined)
	for i := range examined {
		order = append(order, i)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(examined[a].Rank.Rank, examined[b].Rank.Rank) })
	result := &Result{Schema: Schema, LateRanks: []int{}}
	analysis = &Analysis{Result: result}
	for _, i := range order {
		result.Ranks = append(result.Ranks, examined[i].Rank)
		analysis.Details = append(analysis.Details, examined[i].Detail)
	}
	result.Vendor = result.Ranks[0].Vendor

	analysis.compareRanks()
	profile.Each(len(result.Ranks), func(i int) {
		rank := result.Ranks[i]
		rank.Idle = idle.Summarise(rank.Rank, analysis.Details[i].Gaps, rank.Steps)
		rank.IdleCauses = append([]idle.CauseTotal{}, rank.Idle.Causes...)
		rank.judge()
	})
	result.judge()
	result.gatherWarnings(notes)
	analysis.Advise(options)
	return analysis, order
}

// Advise replaces the advice, which is all that options.Advice bears on.
func (a *Analysis) Advise(options Options) { a.Result.Advice = advise(a, options.Advice) }

// numberRanks keeps each rank's own number unless it has none or an earlier rank
// has taken it. The others get the lowest free numbers.
func numberRanks(examined []Examined) {
	taken := map[int]bool{}
	var unnumbered []*Rank
	for _, one := range examined {
		if id := one.Rank.Rank; id < 0 || taken[id] {
			unnumbered = append(unnumbered, one.Rank)
		} else {
			taken[id] = true
		}
	}
	free := 0
	for _, rank := range unnumbered {
		for taken[free] {
			free++
		}
		if rank.Rank >= 0 {
			rank.Warnings = append(rank.Warnings, profile.Say("repeated_rank", "label", rank.Facts.Label, "own", rank.Rank, "given", free))
		}
		rank.Rank, taken[free] = free, true
	}
}

func (a *Analysis) compareRanks() {
	result := a.Result
	var (
		members      []ranks.Member
		ids          []int
		attributions []*kernels.Result
	)
	for i, rank := range result.Ranks {
		detail := a.Details[i]
		members = append(members, ranks.Member{
			Rank: rank.Rank, Facts: rank.Facts, Cover: detail.Cover, Steps: rank.Steps, Gaps: detail.Gaps, Traffic: detail.Traffic,
		})
		ids, attributions = append(ids, rank.Rank), append(attributions, &rank.Attribution)
		if rank.End > rank.Origin {
			if result.End == result.Origin {
				result.Origin, result.End = rank.Origin, rank.End
			}
			result.Origin, result.End = min(result.Origin, rank.Origin), max(result.End, rank.End)
		}
	}
	result.Cluster = ranks.Compare(members)
	for _, late := range result.Cluster.Late {
		result.LateRanks = append(result.LateRanks, late.Rank)
	}
	slices.Sort(result.LateRanks)
	result.Experts = kernels.ExpertImbalance(ids, attributions)
}

// RankByID returns the position in Ranks of the rank with that number, or -1.
func (r *Result) RankByID(id int) int {
	return slices.IndexFunc(r.Ranks, func(rank *Rank) bool { return rank.Rank == id })
}
