package view

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"stepscope/analyzer"
	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

func computeTime(rank *analyzer.Rank) (total profile.Time) {
	for _, time := range rank.Limits.Bounds {
		total += time
	}
	return total
}

// leadingBound is the bound with most time, or BoundUnknown when the counters cover too little to say.
func leadingBound(rank *analyzer.Rank) kernels.Bound {
	bounds := rank.Limits.Bounds[:]
	return kernels.Bound(slices.Index(bounds, slices.Max(bounds)))
}

func kernelsConclusion(ctx context.Context, rank *analyzer.Rank) (title, lede string) {
	whole := computeTime(rank)
	if bound := leadingBound(rank); bound != kernels.BoundUnknown {
		share := locale.Percent(rank.Limits.Bounds[bound].Percent(whole))
		return T(ctx, "kernels.leads."+bound.String(), "share", share), T(ctx, "bound."+bound.String()+".help")
	}
	at := slices.IndexFunc(rank.Kernels, func(stat kernels.Stat) bool { return stat.Kind == profile.KindKernel })
	if at < 0 {
		return T(ctx, "section.kernels"), ""
	}
	top := &rank.Kernels[at]
	whole = kernels.Sum(slices.DeleteFunc(slices.Clone(rank.Classes), func(class kernels.Stat) bool { return class.Kind != profile.KindKernel }))
	return T(ctx, "kernels.longest", "name", top.Label(), "share", locale.Percent(top.Total.Percent(whole))), T(ctx, "kernels.no_counters."+vendorFamily(rank))
}

// vendorFamily picks the wording of how to capture something.
func vendorFamily(rank *analyzer.Rank) string {
	if rank.Vendor == profile.Ascend {
		return "ascend"
	}
	return "gpu"
}

// boundPaints keep clear of the classes' colours, which stand beside them.
var boundPaints = [kernels.BoundCount]chart.Paint{
	kernels.BoundArithmetic: "ink-soft", kernels.BoundMemory: "warn", kernels.BoundNeither: "line-strong", kernels.BoundUnknown: "line",
}

func boundParts(ctx context.Context, rank *analyzer.Rank) (parts []chart.Part) {
	for _, bound := range []kernels.Bound{kernels.BoundArithmetic, kernels.BoundMemory, kernels.BoundNeither, kernels.BoundUnknown} {
		if time, id := rank.Limits.Bounds[bound], "bound."+bound.String(); time > 0 {
			parts = append(parts, chart.Part{
				Label: T(ctx, id), Help: T(ctx, id+".help"), Paint: boundPaints[bound], Value: float64(time), Text: locale.Percent(time.Percent(computeTime(rank))),
			})
		}
	}
	return parts
}

// kernelChecks gives one figure for each thing that can be wrong with a rank's kernels.
func kernelChecks(ctx context.Context, p *Page) []Figure {
	const notablePercent = 3
	rank := p.Rank()
	check := func(id string) Figure {
		figure := explained(ctx, id, locale.Absent)
		figure.Note = T(ctx, "kernels.not_recorded")
		return figure
	}
	cost := func(id string, stats []kernels.Stat) Figure {
		figure, total := check(id), kernels.Sum(stats)
		figure.Value, figure.Note = T(ctx, "kernels.none"), ""
		if share := total.Percent(computeTime(rank)); total > 0 {
			figure.Value, figure.Note = total.String(), T(ctx, "kernels.of_compute", "share", locale.Percent(share))
			figure.Tone = warnIf(share >= notablePercent)
		}
		return figure
	}
	figures := []Figure{cost("kernels.conversions", rank.Limits.Conversions)}
	if rank.Vendor == profile.Ascend {
		fallbacks := check("kernels.fallbacks")
		if rank.Limits.CoresKnown {
			fallbacks = cost("kernels.fallbacks", rank.Limits.Fallbacks)
		}
		figures = append(figures, fallbacks)
	}
	clock := check("kernels.clock")
	if f := rank.Limits.Frequency; f != nil {
		clock.Value, clock.Note, clock.Tone = megahertz(f.MeanMHz), T(ctx, "kernels.rated", "mhz", megahertz(f.RatedMHz)), warnIf(f.Dropped)
	}
	figures = append(figures, clock)
	if rank.Limits.Experts.Count > 0 {
		experts := check("kernels.experts")
		experts.Note = T(ctx, "kernels.needs_ranks")
		if m := p.Result.Experts; m != nil {
			experts.Value, experts.Note, experts.Tone = expertRatio(m), T(ctx, "kernels.slowest_over_mean"), warnIf(m.Imbalanced)
		}
		figures = append(figures, experts)
	}
	return figures
}

func megahertz(value float64) string          { return locale.Number(value) + " MHz" }
func expertRatio(m *kernels.Imbalance) string { return fmt.Sprintf("%.2f×", m.Ratio) }
func expertsNote(ctx context.Context, m *kernels.Imbalance) string {
	id := "kernels.experts_even"
	if m.Imbalanced {
		id = "kernels.experts_uneven"
	}
	return T(ctx, id, "ratio", expertRatio(m), "rank", m.Heaviest, "excess", m.Excess)
}

// peakEntry is what a peak's field shows: the user's own figure as its value, or else the default as a hint.
func peakEntry(peak profile.Optional[kernels.Sourced]) (value, hint string) {
	switch {
	case !peak.Known:
		return "", ""
	case peak.Value.Entered():
		return strconv.FormatFloat(peak.Value.Value, 'f', -1, 64), ""
	}
	return "", strconv.FormatFloat(peak.Value.Value, 'f', 0, 64)
}
