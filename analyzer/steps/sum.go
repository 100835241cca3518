package steps

import (
	"cmp"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Sum adds up some steps.
type Sum struct {
	Count   int
	Time    breakdown.Times
	Causes  breakdown.CauseTimes
	Classes breakdown.ClassTimes
}

// Add adds one step.
func (s *Sum) Add(step *Step) {
	s.Count, s.Time, s.Causes, s.Classes = s.Count+1, s.Time.Plus(step.Time), s.Causes.Plus(step.Causes), s.Classes.Plus(step.Classes)
}

// Mean divides one of the totals by Count, which is not zero.
func (s *Sum) Mean(total profile.Time) profile.Time { return total / profile.Time(s.Count) }

// Judge scores the steps together.
func (s *Sum) Judge() breakdown.Verdict { return breakdown.Judge(s.Time, s.Causes) }

// CompareLength orders steps from the shortest to the longest.
func CompareLength(a, b *Step) int { return cmp.Compare(a.Time.Wall, b.Time.Wall) }

// Middle returns the step of median length, the shorter of two. It sorts its
// argument, which is not empty.
func Middle(some []*Step) *Step {
	slices.SortStableFunc(some, CompareLength)
	return some[(len(some)-1)/2]
}
