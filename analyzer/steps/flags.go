package steps

import (
	"math/bits"
	"slices"

	"stepscope/parser/profile"
)

const (
	// fewestPeers is how many like steps it takes to call one of them unusual.
	fewestPeers = 3
	// An unusual step exceeds the median by this many median deviations, and by a share of the median step.
	deviations     = 6
	outlierPercent = 50
	warmupPercent  = 20
	// The last step lacks the gap before a next one. That matters from this share of a step.
	trailingPercent = 2
)

func medianOf(group []*Step, figure func(*Step) profile.Time) profile.Time {
	times := make([]profile.Time, len(group))
	for i, step := range group {
		times[i] = figure(step)
	}
	return profile.Median(times)
}

func wall(step *Step) profile.Time { return step.Time.Wall }

// flag marks the steps that stand out from those of the same phase and about the same size.
func flag(all []Step) {
	type likeness struct {
		phase profile.Phase
		size  int
	}
	groups := map[likeness][]*Step{}
	for i := range all {
		if step := &all[i]; !step.Partial {
			like := likeness{phase: step.Phase}
			if step.Phase == profile.PhaseDecode {
				like.size = bits.Len(uint(step.Tokens))
			}
			groups[like] = append(groups[like], step)
		}
	}
	last := &all[len(all)-1]
	for _, group := range groups {
		if len(group) >= fewestPeers {
			flagSlow(group)
		}
		if others := group[:len(group)-1]; len(others) > 0 && group[len(others)] == last {
			trailing := medianOf(others, func(step *Step) profile.Time { return step.Trailing })
			last.Partial = trailing.Percent(medianOf(others, wall)) > trailingPercent
		}
	}
	// Only an unbroken run of slow steps from the start is warm-up.
	warming := true
	for i := range all {
		all[i].Warmup = all[i].Warmup && warming
		warming = all[i].Warmup || warming && all[i].Partial
	}
	flagGraphMisses(all)
}

func flagSlow(group []*Step) {
	figure := wall
	if phase := group[0].Phase; phase == profile.PhasePrefill || phase == profile.PhaseMixed {
		// Compute grows with the prompt and its context, so only the rest can be unusual.
		figure = func(step *Step) profile.Time { return step.Time.Wall - step.Time.Compute }
	}
	usual, length := medianOf(group, figure), medianOf(group, wall)
	spread := medianOf(group, func(step *Step) profile.Time { return (figure(step) - usual).Abs() })
	for _, step := range group {
		if excess := figure(step) - usual; excess > deviations*spread {
			share := excess.Percent(max(length, step.Time.Wall-excess))
			step.Outlier, step.Warmup = share > outlierPercent, share > warmupPercent
		}
	}
}

func flagGraphMisses(all []Step) {
	if !slices.ContainsFunc(all, func(step Step) bool { return step.Phase == profile.PhaseDecode && step.Replayed() }) {
		return
	}
	for i := range all {
		step := &all[i]
		// The capture may end before a step's graph, or begin after it.
		step.GraphMiss = step.Phase == profile.PhaseDecode && step.Execution == Eager && step.Classes[profile.ClassMatmul] > 0
	}
}

// GraphMisses counts the decode steps that fell out of graph replay, and sums
// how much longer they took than the median step that did not.
func GraphMisses(all []Step) (count int, lost profile.Time) {
	var replayed []*Step
	for i := range all {
		if step := &all[i]; step.GraphMiss {
			count++
			lost += step.Time.Wall
		} else if step.Phase == profile.PhaseDecode && step.Replayed() {
			replayed = append(replayed, step)
		}
	}
	if count == 0 {
		return 0, 0
	}
	return count, max(lost-profile.Time(count)*medianOf(replayed, wall), 0)
}
