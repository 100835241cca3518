package compare

import (
	"maps"
	"slices"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// chunkGrowth is how much longer than the first a later chunk must be to show that
// steps of equal token count are parts of one prompt.
const chunkGrowth = 1.1

// chunks gives each prefill step its place in its run of prefill steps, and tells
// whether any run gets steadily slower, as attention over a growing prompt does.
func (s *side) chunks() (places map[*steps.Step]int, growing bool) {
	places = map[*steps.Step]int{}
	for _, rank := range s.ranks {
		first, rising := 0, true
		for i := range rank.Steps {
			step := &rank.Steps[i]
			if step.Phase != profile.PhasePrefill {
				first, rising = i+1, true
				continue
			}
			if places[step] = i - first; i > first {
				rising = rising && step.Loaded() > rank.Steps[i-1].Loaded()
				growing = growing || rising && step.Tokens <= rank.Steps[first].Tokens && float64(step.Loaded()) > chunkGrowth*float64(rank.Steps[first].Loaded())
			}
		}
	}
	return places, growing
}

// splitByChunk sets the nth chunk of a prompt only against the nth, because it
// attends to all those before it. Otherwise a longer prompt would look slower.
func (m *match) splitByChunk(sides Pair[*side]) {
	before, growsBefore := sides.Before.chunks()
	after, growsAfter := sides.After.chunks()
	if !growsBefore && !growsAfter {
		return
	}
	var split []Pair[sample]
	for _, group := range m.groups {
		earlier := group.Before.groupBy(func(step *steps.Step) int { return before[step] })
		later := group.After.groupBy(func(step *steps.Step) int { return after[step] })
		for _, place := range slices.Sorted(maps.Keys(earlier)) {
			if later[place].count() > 0 {
				split = append(split, Pair[sample]{earlier[place], later[place]})
			}
		}
	}
	if len(split) > 0 {
		m.groups = split
	}
}
