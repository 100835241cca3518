package kernels

import (
	"maps"
	"slices"

	"stepscope/parser/profile"
)

// Experts is what one rank spent on the experts of a mixture.
type Experts struct {
	Count int64
	Total profile.Time
	// Dense is the time of all other compute kernels.
	Dense profile.Time
	// Stage is the pipeline stage. Only ranks of one stage run the same layers.
	Stage int
	// Calls holds each call's nanoseconds in order. It is empty without a timeline.
	Calls   []float32
	Longest profile.Span
}

func findExperts(compute *selection) Experts {
	rank := compute.rank
	var experts, dense tally
	for i, t := range compute.bySymbol {
		switch symbol := &rank.Symbols[i]; {
		case t.count == 0:
		case symbol.Role == profile.RoleExperts:
			experts.add(t)
		default:
			dense.add(t)
		}
	}
	if experts.count == 0 {
		return Experts{}
	}
	found := Experts{
		Count: experts.count, Total: experts.sum, Dense: dense.sum, Stage: rank.Facts.Parallel["pp"], Longest: compute.figures(experts).Longest,
	}
	if !compute.fromTotals {
		found.Calls = make([]float32, 0, experts.count)
	}
	for _, id := range rank.Work {
		if rank.SymbolOf(id).Role == profile.RoleExperts {
			found.Calls = append(found.Calls, float32(rank.Slices.Dur[id]))
		}
	}
	return found
}

// Imbalance tells how unevenly the experts of one pipeline stage's ranks are loaded.
type Imbalance struct {
	// Ratio is the slowest rank's expert time over the mean.
	Ratio float64 `json:"ratio"`
	// PerCall says that the slowest rank was taken call by call, which also finds
	// hot experts that sit on another rank in each layer. It needs equal counts.
	PerCall bool `json:"per_call"`
	// Imbalanced is set when Ratio is high, and not because a rank is slow at everything.
	Imbalanced bool `json:"imbalanced"`
	// Heaviest is the rank with most expert time per call.
	Heaviest int `json:"heaviest_rank"`
	// Excess is the time over the whole capture that an even load would save.
	Excess   profile.Time `json:"excess_us"`
	Ranks    []ExpertLoad `json:"ranks"`
	Evidence profile.Span `json:"evidence,omitzero"`
}

// ExpertLoad is one rank's time in expert kernels.
type ExpertLoad struct {
	Rank  int          `json:"rank"`
	Count int64        `json:"count"`
	Total profile.Time `json:"total_us"`
}

const (
	imbalancedRatio = 1.2
	// The ratio must also exceed that of the heaviest rank's other kernels by this factor.
	beyondDense = 1.1
)

// ExpertImbalance compares the ranks with the given ids, and returns the least
// even stage. It is nil unless two ranks of a stage ran experts.
func ExpertImbalance(ids []int, results []*Result) (worst *Imbalance) {
	stages := map[int][]int{}
	for i, result := range results {
		if experts := &result.Limits.Experts; experts.Total > 0 {
			stages[experts.Stage] = append(stages[experts.Stage], i)
		}
	}
	for _, stage := range slices.Sorted(maps.Keys(stages)) {
		if len(stages[stage]) < 2 {
			continue
		}
		found := &Imbalance{}
		var loads []*Experts
		for _, i := range stages[stage] {
			experts := &results[i].Limits.Experts
			loads, found.Ranks = append(loads, experts), append(found.Ranks, ExpertLoad{ids[i], experts.Count, experts.Total})
		}
		if found.weigh(loads); worst == nil || found.Ratio > worst.Ratio {
			worst = found
		}
	}
	return worst
}

func (m *Imbalance) weigh(loads []*Experts) {
	perCall := func(e *Experts, time profile.Time) float64 { return float64(time) / float64(e.Count) }
	var mean, meanDense float64
	heaviest := loads[0]
	m.Heaviest, m.PerCall = m.Ranks[0].Rank, true
	for i, e := range loads {
		mean += perCall(e, e.Total) / float64(len(loads))
		meanDense += perCall(e, e.Dense) / float64(len(loads))
		m.PerCall = m.PerCall && len(e.Calls) > 0 && e.Count == loads[0].Count
		if perCall(e, e.Total) > perCall(heaviest, heaviest.Total) {
			heaviest, m.Heaviest = e, m.Ranks[i].Rank
		}
	}
	slowest := perCall(heaviest, heaviest.Total)
	if m.PerCall {
		slowest = 0
		for call := range heaviest.Calls {
			var longest float32
			for _, e := range loads {
				longest = max(longest, e.Calls[call])
			}
			slowest += float64(longest) / float64(heaviest.Count)
		}
	}
	m.Ratio, m.Excess = slowest/mean, profile.Time(max(0, slowest-mean)*float64(heaviest.Count))
	m.Imbalanced = m.Ratio > imbalancedRatio && m.Ratio*meanDense >= beyondDense*perCall(heaviest, heaviest.Dense)
	m.Evidence = heaviest.Longest
	m.Evidence.Rank = m.Heaviest
}
