package sweep

import (
	"github.com/dustin/go-humanize"

	"stepscope/parser/profile"
)

// oddities lists what should make a reader doubt a curve. all includes the
// repeats that the curve leaves out of chosen.
func oddities(curve Curve, all, chosen []Point) []profile.Message {
	var found []profile.Message
	add := func(id string, p Point, pairs ...any) {
		found = append(found, profile.Say(id, append([]any{
			"workload", curve.Workload, "axis", curve.Axis.term(), "load", curve.Axis.Spell(p), "file", p.File, "line", p.Line,
		}, pairs...)...))
	}
	for i, p := range all {
		asked := askedTokens(p)
		switch {
		case !usable(p) && p.Error != "":
			add("requests_failed.error", p, "error", p.Error)
		case !usable(p):
			add("requests_failed.all", p)
		case p.Status == profile.PointPartial:
			add("requests_failed.some", p, "failed", p.Failed.Value)
		case p.GeneratedTokens.Known && float64(p.GeneratedTokens.Value) < asked:
			add("short_generation", p, "generated", humanize.Comma(int64(p.GeneratedTokens.Value)), "asked", humanize.Commaf(asked))
		}
		if load := curve.Axis.Load(p); i > 0 && load > 0 && load == curve.Axis.Load(all[i-1]) && (i == 1 || load != curve.Axis.Load(all[i-2])) {
			add("repeated_point", p)
		}
	}
	var peak Point
	for _, p := range chosen {
		now, best := curve.Rate.Of(p), curve.Rate.Of(peak).Value
		switch {
		case !now.Known || curve.Axis.Load(p) == 0:
		case now.Value > best:
			peak = p
		case now.Value < best*(1-tolerance):
			add("throughput_falls", p, "percent", percent(100*(1-now.Value/best)), "peak_load", curve.Axis.Spell(peak))
		}
	}
	return found
}

// askedTokens is how many tokens the point should have generated, or 0 if unknown.
func askedTokens(p Point) float64 {
	if p.LengthsVary {
		return 0
	}
	// An offline batch has no count of requests: it is its own size.
	requests := p.Completed.Or(p.Concurrency.Value)
	return float64(requests) * float64(p.OutputLen.Value)
}
