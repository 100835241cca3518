package idle

import (
	"cmp"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// How many culprits and gaps a summary lists.
const (
	listedCulprits = 50
	listedGaps     = 20
)

// Summarise runs once the other ranks have had their say about the causes. It
// also fills each step's Causes, which add up to its idle time.
func Summarise(rank int, gaps *Gaps, all []steps.Step) Summary {
	list := gaps.List
	for i := range all {
		step := &all[i]
		step.Causes = breakdown.CauseTimes{}
		// Steps from the vendor's table have idle time and no gaps.
		if len(gaps.List) == 0 {
			step.Causes[breakdown.CauseUnknown] = step.Time.Idle
		}
		for ; len(list) > 0 && list[0].Start < step.End; list = list[1:] {
			step.Causes[list[0].Cause] += min(list[0].End, step.End) - max(list[0].Start, step.Start)
			// Work of no length can begin a step in the middle of a gap.
			if list[0].End > step.End {
				break
			}
		}
	}
	return SummariseSome(rank, gaps, all, func(*steps.Step) bool { return true })
}

// SummariseSome describes the wanted steps of a rank that has been summarised, and changes nothing.
func SummariseSome(rank int, gaps *Gaps, all []steps.Step, wanted func(*steps.Step) bool) Summary {
	summary := Summary{Latency: gaps.Latency}
	var (
		totals [breakdown.CauseCount]CauseTotal
		chosen []*steps.Step
	)
	kept := make([]bool, len(all))
	for i := range all {
		if kept[i] = wanted(&all[i]); kept[i] {
			chosen = append(chosen, &all[i])
			for cause, length := range all[i].Causes {
				totals[cause].Total += length
			}
		}
	}
	// A culprit has a row per cause. These number the rows from one.
	rows := make([][breakdown.CauseCount]int32, len(gaps.Names))
	step := 0
	for i := range gaps.List {
		gap := &gaps.List[i]
		for all[step].End <= gap.Start {
			step++
		}
		if !kept[step] {
			continue
		}
		span := profile.Span{Rank: rank, Start: gap.Start, End: gap.End}
		total := &totals[gap.Cause]
		total.Count, total.Longest = total.Count+1, longer(total.Longest, span)
		summary.noteGap(LongGap{Span: span, Step: step, Cause: gap.Cause, Culprit: gaps.Names[gap.Name]})
		if gap.Cause == breakdown.CauseQueue || gap.Cause == breakdown.CauseUnknown {
			continue
		}
		row := &rows[gap.Name][gap.Cause]
		if *row == 0 {
			summary.Culprits = append(summary.Culprits, Culprit{Name: gaps.Names[gap.Name], Cause: gap.Cause})
			*row = int32(len(summary.Culprits))
		}
		culprit := &summary.Culprits[*row-1]
		culprit.Total, culprit.Count, culprit.Longest = culprit.Total+gap.Length(), culprit.Count+1, longer(culprit.Longest, span)
	}
	for cause, total := range totals {
		if total.Cause = breakdown.Cause(cause); total.Total > 0 {
			summary.Causes = append(summary.Causes, total)
		}
	}
	slices.SortStableFunc(summary.Causes, func(a, b CauseTotal) int { return cmp.Compare(b.Total, a.Total) })
	slices.SortStableFunc(summary.Culprits, func(a, b Culprit) int { return cmp.Compare(b.Total, a.Total) })
	summary.Culprits = slices.Clone(summary.Culprits[:min(len(summary.Culprits), listedCulprits)])
	summary.describeLaunching(chosen)
	return summary
}

func longer(a, b profile.Span) profile.Span {
	if b.Length() > a.Length() {
		return b
	}
	return a
}

func (s *Summary) noteGap(gap LongGap) {
	at := len(s.Longest)
	for at > 0 && s.Longest[at-1].Length() < gap.Length() {
		at--
	}
	if at < listedGaps {
		s.Longest = slices.Insert(s.Longest[:min(len(s.Longest), listedGaps-1)], at, gap)
	}
}

func (s *Summary) describeLaunching(all []*steps.Step) {
	for _, wanted := range [...]func(*steps.Step) bool{
		func(step *steps.Step) bool { return step.Typical() && step.Phase == profile.PhaseDecode },
		(*steps.Step).Typical,
		func(*steps.Step) bool { return true },
	} {
		var count, launches, graphs, syncs float64
		executions := map[steps.Execution]int{}
		for _, step := range all {
			if !wanted(step) {
				continue
			}
			count, launches = count+1, launches+float64(step.Launches)
			graphs, syncs = graphs+float64(step.GraphLaunches), syncs+float64(step.Syncs)
			if executions[step.Execution]++; executions[step.Execution] > executions[s.Execution] {
				s.Execution = step.Execution
			}
		}
		if launches > 0 {
			s.LaunchesPerStep = profile.Some(launches / count)
		}
		if launches+graphs+syncs > 0 {
			s.GraphsPerStep, s.SyncsPerStep = profile.Some(graphs/count), profile.Some(syncs/count)
		}
		if count > 0 {
			return
		}
	}
}
