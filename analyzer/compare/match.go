package compare

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// sample holds steps of several ranks. Ranks move together, so one step seen on
// eight ranks is one observation and not eight.
type sample struct {
	steps []*steps.Step
	ranks int
}

func (s sample) count() int    { return len(s.steps) }
func (s sample) size() float64 { return float64(len(s.steps)) / float64(s.ranks) }

func (s sample) keep(test func(*steps.Step) bool) sample {
	return sample{slices.DeleteFunc(slices.Clone(s.steps), func(step *steps.Step) bool { return !test(step) }), s.ranks}
}

// match is the steps of one phase, in groups of equal token count.
type match struct {
	phases Pair[profile.Phase]
	groups []Pair[sample]
	notes  []profile.Message
}

// minSteps is the count from which a rank can spare its last step.
const minSteps = 4

// stepsOf leaves out warm-up, partial steps and the last step of a timeline, which
// ends with its work and so lacks the gap that the others have.
func (s *side) stepsOf(phase profile.Phase, all bool) sample {
	var found sample
	for _, rank := range s.ranks {
		had, end := len(found.steps), len(rank.Steps)
		if rank.Has.Device && end >= minSteps && !all {
			end--
		}
		for i := range rank.Steps[:end] {
			if step := &rank.Steps[i]; step.Phase == phase && (all || !step.Warmup && !step.Partial) {
				found.steps = append(found.steps, step)
			}
		}
		if len(found.steps) > had {
			found.ranks++
		}
	}
	return found
}

// matchPhases returns at least one match, the phase with most time first. If no
// steps are alike, it is the main phase of each side, and the message says why.
func matchPhases(sides Pair[*side]) ([]match, profile.Message) {
	var matches []match
	main := both(sides, func(s *side) profile.Phase { return s.first().Phases[0].Phase })
	obstacle := profile.Say("not_comparable.phases", "before", phaseTerm(main.Before), "after", phaseTerm(main.After))
	for _, phases := range phasePairs(sides, main) {
		samples := Pair[sample]{sides.Before.stepsOf(phases.Before, false), sides.After.stepsOf(phases.After, false)}
		if either(samples, func(s sample) bool { return s.ranks == 0 }) {
			if phases != main {
				continue
			}
			samples = Pair[sample]{sides.Before.stepsOf(phases.Before, true), sides.After.stepsOf(phases.After, true)}
		}
		m := match{phases: phases}
		samples = m.setOutliersAside(samples)
		if m.groupByTokens(samples, sides); len(m.groups) > 0 {
			if phases == (Pair[profile.Phase]{profile.PhasePrefill, profile.PhasePrefill}) {
				m.splitByChunk(sides)
			}
			m.noteUnmatched(samples)
			matches = append(matches, m)
		} else if phases.Before == main.Before {
			obstacle = profile.Say("not_comparable.tokens", "phase", phaseTerm(phases.Before), "before", spellTokens(samples.Before), "after", spellTokens(samples.After))
		}
	}
	if len(matches) > 0 {
		return matches, profile.Message{}
	}
	unlike := Pair[sample]{sides.Before.stepsOf(main.Before, true), sides.After.stepsOf(main.After, true)}
	return []match{{phases: main, groups: []Pair[sample]{unlike}}}, obstacle
}

// phasePairs pairs each phase with itself. A side that cannot tell its phases is
// set against the other's main one.
func phasePairs(sides Pair[*side], main Pair[profile.Phase]) (pairs []Pair[profile.Phase]) {
	if main.Before == profile.PhaseUnknown || main.After == profile.PhaseUnknown {
		return []Pair[profile.Phase]{main}
	}
	for _, phase := range sides.Before.result.Phases {
		pairs = append(pairs, Pair[profile.Phase]{phase.Phase, phase.Phase})
	}
	return pairs
}

// Outliers that come this often are part of the workload and not accidents.
const (
	recurringCount = 3
	recurringShare = 0.05
)

func (m *match) setOutliersAside(all Pair[sample]) Pair[sample] {
	usual := both(all, func(s sample) sample { return s.keep(func(step *steps.Step) bool { return !step.Outlier }) })
	odd := Pair[float64]{all.Before.size() - usual.Before.size(), all.After.size() - usual.After.size()}
	recurs := func(odd float64, all sample) bool {
		return odd >= recurringCount && odd >= recurringShare*all.size() || odd == all.size()
	}
	counts := []any{"before", int(odd.Before + 0.99), "after", int(odd.After + 0.99)}
	switch {
	case odd == Pair[float64]{}:
	case recurs(odd.Before, all.Before) || recurs(odd.After, all.After):
		m.notes = append(m.notes, profile.Say("compare_note.outliers_kept", counts...))
		return all
	default:
		m.notes = append(m.notes, profile.Say("compare_note.outliers_left", append(counts, "mean_before", all.Before.meanTime(), "mean_after", all.After.meanTime())...))
	}
	return usual
}

func (s sample) groupBy(key func(*steps.Step) int) map[int]sample {
	groups := map[int]sample{}
	for _, step := range s.steps {
		groups[key(step)] = sample{append(groups[key(step)].steps, step), s.ranks}
	}
	return groups
}

func (s sample) byTokens() map[int]sample {
	return s.groupBy(func(step *steps.Step) int { return step.Tokens })
}

func (m *match) groupByTokens(samples Pair[sample], sides Pair[*side]) {
	if m.phases.Before != m.phases.After {
		m.notes = append(m.notes, profile.Say("compare_note.phase_assumed", "phase", phaseTerm(max(m.phases.Before, m.phases.After))))
	}
	groups := both(samples, sample.byTokens)
	if 2*groups.Before[0].count() > samples.Before.count() || 2*groups.After[0].count() > samples.After.count() {
		m.groups = []Pair[sample]{samples}
		return
	}
	counts := both(groups, func(g map[int]sample) []int { return slices.Sorted(maps.Keys(g)) })
	take := func(before, after int) {
		m.groups = append(m.groups, Pair[sample]{groups.Before[before], groups.After[after]})
		delete(groups.Before, before)
		delete(groups.After, after)
	}
	for _, tokens := range counts.Before {
		if groups.After[tokens].count() > 0 {
			take(tokens, tokens)
		}
	}
	padded := m.phases.Before == profile.PhaseDecode && len(m.groups) == 0 && sides.Before.first().Idle.Execution != sides.After.first().Idle.Execution
	for _, tokens := range counts.Before {
		at, _ := slices.BinarySearch(counts.After, tokens)
		for _, other := range counts.After[max(at-1, 0):min(at+1, len(counts.After))] {
			if groups.Before[tokens].count() > 0 && groups.After[other].count() > 0 && nearlyEqualTokens(tokens, other, padded) {
				take(tokens, other)
			}
		}
	}
}

func (m *match) noteUnmatched(all Pair[sample]) {
	matched := both(m.sides(), weighted.size)
	if left := (Pair[int]{int(all.Before.size() - matched.Before + 0.5), int(all.After.size() - matched.After + 0.5)}); left != (Pair[int]{}) {
		m.notes = append(m.notes, profile.Say("compare_note.unmatched", "before", left.Before, "after", left.After))
	}
}

// nearlyEqualTokens allows 1%, for a chat template or a tokenizer. A graph pads
// its batch to the next captured size, at most the next multiple of 8.
func nearlyEqualTokens(a, b int, padded bool) bool {
	small, large := min(a, b), max(a, b)
	return 100*(large-small) <= large || padded && large <= (small+7)/8*8 && large < 2*small
}

// spellTokens gives the range of a sample's known token counts, or "".
func spellTokens(s sample) string {
	known := s.keep(func(step *steps.Step) bool { return step.Tokens > 0 }).steps
	if len(known) == 0 {
		return ""
	}
	byTokens := func(a, b *steps.Step) int { return cmp.Compare(a.Tokens, b.Tokens) }
	least, most := slices.MinFunc(known, byTokens).Tokens, slices.MaxFunc(known, byTokens).Tokens
	if least == most {
		return strconv.Itoa(least)
	}
	return strconv.Itoa(least) + "–" + strconv.Itoa(most)
}
