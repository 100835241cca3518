package compare

import (
	"stepscope/analyzer"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// use is what one kernel, class or operator takes per step, or per capture.
type use struct {
	short string
	class profile.Class
	// waits marks a host call whose time is spent waiting for the device.
	waits       bool
	calls, time float64
	// seen counts the calls behind median and quartiles, which are per call and
	// zero where the input has none.
	seen, median, quartiles float64
}

// uses is indexed by name.
type uses map[string]*use

// usage is the attribution of one side, as a mean over its ranks.
type usage struct{ kernels, operators uses }

func (u uses) add(stats []kernels.Stat, weight float64) {
	for _, stat := range stats {
		if u[stat.Name] == nil {
			u[stat.Name] = &use{short: stat.Short, class: stat.Class, waits: stat.Role == profile.RoleSync}
		}
		u[stat.Name].calls += weight * float64(stat.Count)
		u[stat.Name].time += weight * float64(stat.Total)
	}
}

// describeCalls averages the ranks' distributions, weighted by their calls.
func (u uses) describeCalls(stats []kernels.Stat) {
	for _, stat := range stats {
		if one := u[stat.Name]; one != nil && stat.Count > 0 {
			one.seen += float64(stat.Count)
			weight := float64(stat.Count) / one.seen
			one.median += weight * (float64(stat.P50.Value) - one.median)
			one.quartiles += weight * (float64(stat.P75.Value-stat.P25.Value) - one.quartiles)
		}
	}
}

func (u usage) divide(by float64) {
	for _, all := range []uses{u.kernels, u.operators} {
		for _, one := range all {
			one.calls, one.time = one.calls/by, one.time/by
		}
	}
}

func (u usage) add(stats kernels.PhaseStats, weight float64) {
	u.kernels.add(stats.Kernels, weight/float64(max(stats.Steps, 1)))
	u.operators.add(stats.Operators, weight/float64(max(stats.HostSteps, 1)))
}

func (u usage) describeCalls(rank *analyzer.Rank) {
	u.kernels.describeCalls(rank.Kernels)
	u.operators.describeCalls(rank.Operators)
}

func (s *side) wholeUsage() usage {
	u := usage{uses{}, uses{}}
	for _, rank := range s.ranks {
		u.add(kernels.PhaseStats{Kernels: rank.Kernels, Operators: rank.Operators}, 1/float64(len(s.ranks)))
		u.describeCalls(rank)
	}
	return u
}

// stepUsage weighs the steps of the chosen phase as the verdict does.
func (s *side) stepUsage(matched weighted) usage {
	weights := map[*steps.Step]float64{}
	for i, sample := range matched.samples {
		sample = sample.keep((*steps.Step).Typical)
		for _, step := range sample.steps {
			weights[step] = matched.weights[i] / float64(sample.count())
		}
	}
	u, share := usage{uses{}, uses{}}, 1/float64(len(s.ranks))
	for _, rank := range s.ranks {
		loads := rank.ByLoad[s.phase.Value]
		parts, total := make([]float64, len(loads)), 0.0
		for i, load := range loads {
			for _, member := range load.Members {
				parts[i] += weights[&rank.Steps[member]]
			}
			total += parts[i]
		}
		for i, load := range loads {
			if parts[i] > 0 {
				u.add(load.Stats, share*parts[i]/total)
			}
		}
		if total == 0 {
			u.add(StatsOf(rank, s.phase.Value), share)
		}
		// The distributions cover all steps, so they say nothing of some among them.
		if len(rank.Phases) == 1 && len(loads) == 0 {
			u.describeCalls(rank)
		}
	}
	return u
}

// StatsOf covers the typical steps of a phase. Statistics beside a step table are
// spread evenly over its steps.
func StatsOf(rank *analyzer.Rank, phase profile.Phase) kernels.PhaseStats {
	if stats := rank.ByPhase[phase]; len(stats.Kernels) > 0 {
		return stats
	}
	return kernels.PhaseStats{Steps: max(len(rank.Steps), 1), HostSteps: len(rank.Steps), Kernels: rank.Kernels, Operators: rank.Operators}
}

func (u uses) byClass() uses {
	classes := uses{}
	for _, one := range u {
		name := one.class.String()
		if classes[name] == nil {
			classes[name] = &use{class: one.class}
		}
		classes[name].calls += one.calls
		classes[name].time += one.time
	}
	return classes
}

func (u uses) total() (total use) {
	for _, one := range u {
		total.calls, total.time = total.calls+one.calls, total.time+one.time
	}
	return total
}
