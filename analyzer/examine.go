package analyzer

import (
	"slices"

	"stepscope/analyzer/agreement"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/memory"
	"stepscope/analyzer/ranks"
	"stepscope/analyzer/replay"
	"stepscope/analyzer/sketch"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Examined is what one rank shows by itself. It is small beside the rank, which
// can be let go: that is how memory follows the ranks in flight.
type Examined struct {
	Rank   *Rank
	Detail *Detail
}

// Examine runs the analyses that need a sealed rank's slices.
func Examine(rank *profile.Rank, options Options) Examined {
	result := &Rank{Rank: rank.ID, Vendor: rank.Vendor, Slices: rank.CompleteEvents, Facts: rank.Facts}
	detail := &Detail{}
	profile.Together(
		func() {
			detail.Cover = breakdown.NewCover(rank)
			result.Steps, result.StepMethod = steps.Find(rank, detail.Cover, options.Steps)
		},
		func() { result.Agreement = agreement.Check(rank) },
		func() { detail.Traffic = ranks.Collect(rank) },
		func() {
			result.Origin, result.End = rank.Extent()
			result.Has = contentsOf(rank)
		},
	)
	// Explain uses every core by itself, and the four after it one each.
	detail.Gaps = idle.Explain(rank, detail.Cover, result.Steps)
	profile.Together(
		func() { detail.Graph = replay.Extract(rank, result.Steps, detail.Gaps) },
		func() { result.Attribution = kernels.Summarise(rank, result.Steps, options.Kernels) },
		func() { result.Memory = memory.Summarise(rank, result.Steps, options.Memory) },
		func() { result.Sketches = sketch.Draw(rank, result.Steps) },
	)
	result.Has.Kernels = len(result.Kernels) > 0
	result.Warnings = slices.Concat(rank.Warnings, detail.Gaps.Warnings)
	if result.Agreement != nil {
		result.Warnings = append(result.Warnings, result.Agreement.Warnings...)
	}
	return Examined{Rank: result, Detail: detail}
}

func contentsOf(rank *profile.Rank) Contents {
	return Contents{
		Device: len(rank.Work) > 0,
		Host:   len(rank.Lanes) > 0 && rank.Lanes[0].Kind.OnHost(),
		Links:  slices.ContainsFunc(rank.Work, func(id profile.SliceID) bool { return rank.Slices.Caller[id] != profile.NoSlice }),
		Queue:  slices.ContainsFunc(rank.Symbols, func(s profile.Symbol) bool { return s.Kind == profile.KindEnqueue }),
		Shapes: slices.ContainsFunc(rank.Symbols, func(s profile.Symbol) bool { return s.Inputs != 0 }),
		Counters: slices.ContainsFunc(rank.Measures, func(m profile.Measure) bool {
			return max(m.Matrix, m.Vector, m.Load, m.Store) >= 0
		}),
		Memory: len(rank.Memory)+len(rank.Allocations) > 0,
	}
}
