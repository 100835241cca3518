package compare

import (
	"cmp"
	"slices"
	"strconv"

	"stepscope/analyzer"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// side is one of the two datasets, reduced to the ranks that are compared.
type side struct {
	result *analyzer.Result
	ranks  []*analyzer.Rank
	// phase is the one that is explained, once it has been chosen.
	phase profile.Optional[profile.Phase]
}

func newSides(before, after *analyzer.Result) Pair[*side] {
	sides := Pair[*side]{&side{result: before}, &side{result: after}}
	sides.Before.ranks, sides.After.ranks = richestRanks(before), richestRanks(after)
	// Ranks differ in role, so two samples of one job are compared on those in both.
	if before.Ranks[0].Facts.WorldSize > 0 && sides.Before.worldSize() == sides.After.worldSize() {
		if shared := sharedRanks(sides.Before.ranks, sides.After.ranks); len(shared) > 0 {
			sides.Before.ranks, sides.After.ranks = shared, sharedRanks(sides.After.ranks, shared)
		}
	}
	return sides
}

// richestRanks leaves out the ranks that hold less than the others, whose
// missing figures would otherwise count as zero.
func richestRanks(result *analyzer.Result) []*analyzer.Rank {
	ranks := result.Ranks
	for _, lacks := range []func(*analyzer.Rank) bool{
		func(r *analyzer.Rank) bool { return len(r.Steps) == 0 },
		func(r *analyzer.Rank) bool { return !r.Has.Kernels },
		func(r *analyzer.Rank) bool { return !r.Has.Device },
		func(r *analyzer.Rank) bool { return !r.Has.Host },
	} {
		if rich := slices.DeleteFunc(slices.Clone(ranks), lacks); len(rich) > 0 {
			ranks = rich
		}
	}
	return ranks
}

func sharedRanks(ranks, others []*analyzer.Rank) []*analyzer.Rank {
	return slices.DeleteFunc(slices.Clone(ranks), func(rank *analyzer.Rank) bool {
		return !slices.ContainsFunc(others, func(other *analyzer.Rank) bool { return other.Rank == rank.Rank })
	})
}

// lacksSteps also holds for a timeline in which none were found. Its length is no
// measure of speed: it may hold start-up, compilation or any pause.
func (s *side) lacksSteps() bool {
	return len(s.first().Steps) == 0 || s.first().StepMethod.Signal == steps.ByNothing
}

func (s *side) first() *analyzer.Rank { return s.ranks[0] }
func (s *side) lacksKernels() bool    { return !s.first().Has.Kernels }
func (s *side) lacksTimeline() bool   { return !s.first().Has.Device }
func (s *side) lacksHost() bool       { return !s.first().Has.Host || s.lacksTimeline() }
func (s *side) worldSize() int        { return max(s.first().Facts.WorldSize, len(s.result.Ranks)) }

// summary is the dataset's account of the chosen phase, or of all its time.
func (s *side) summary() analyzer.Phase {
	for _, phase := range s.result.Phases {
		if profile.Some(phase.Phase) == s.phase {
			return phase
		}
	}
	return analyzer.Phase{Verdict: s.result.Verdict}
}

func (s *side) example() profile.Span { return cmp.Or(s.summary().Example, s.result.Phases[0].Example) }

func phaseTerm(phase profile.Phase) profile.Term { return profile.Term("phase." + phase.String()) }

func tenths(value float64) string     { return strconv.FormatFloat(value, 'f', 1, 64) }
func hundredths(value float64) string { return strconv.FormatFloat(value, 'f', 2, 64) }

// SpellTimes spells two times alike, with more than the usual three digits where
// they differ by under a tenth.
func SpellTimes(times Pair[profile.Time]) Pair[string] {
	least, gap := min(times.Before, times.After), (times.After - times.Before).Abs()
	if least < profile.Microsecond || 10*gap >= least {
		return both(times, profile.Time.String)
	}
	unit, name := profile.Microsecond, " µs"
	switch {
	case least >= 10*profile.Second:
		unit, name = profile.Second, " s"
	case least >= profile.Millisecond:
		unit, name = profile.Millisecond, " ms"
	}
	return both(times, func(time profile.Time) string { return hundredths(float64(time)/float64(unit)) + name })
}

func signed(value float64) string {
	if value < 0 {
		return "−" + tenths(-value)
	}
	return "+" + tenths(value)
}
