package analyzer

import (
	"cmp"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

func (r *Rank) judge() {
	r.Verdict, r.Time, r.Phases = judgeRanks([]*Rank{r})
}

func (r *Result) judge() {
	r.Verdict, r.Time, r.Phases = judgeRanks(r.Ranks)
}

// judgeRanks pools the steps of the ranks that have any.
func judgeRanks(all []*Rank) (breakdown.Verdict, profile.Optional[breakdown.Times], []Phase) {
	timed := slices.DeleteFunc(slices.Clone(all), func(rank *Rank) bool { return len(rank.Steps) == 0 })
	if len(timed) == 0 {
		return breakdown.NoVerdict(whyNoSteps(all[0])), profile.Optional[breakdown.Times]{}, []Phase{}
	}
	var (
		whole  pool
		pools  [profile.PhaseCount]pool
		phases []Phase
	)
	for _, rank := range timed {
		for i := range rank.Steps {
			step := &rank.Steps[i]
			whole.Add(step)
			pools[step.Phase].keep(rank, step)
		}
	}
	for phase := range pools {
		if len(pools[phase].steps) > 0 {
			phases = append(phases, pools[phase].summary(profile.Phase(phase), timed))
		}
	}
	slices.SortStableFunc(phases, func(a, b Phase) int { return cmp.Compare(b.Time.Wall, a.Time.Wall) })
	return whole.verdict(timed), profile.Some(whole.Time), phases
}

func whyNoSteps(rank *Rank) profile.Message {
	switch {
	case rank.Has.Kernels:
		return profile.Say("verdict.statistics_only")
	case rank.Has.Host:
		return profile.Say("verdict.host_only")
	}
	return profile.Say("verdict.no_work")
}

// pool gathers steps across ranks.
type pool struct {
	steps.Sum
	steps []pooledStep
	ranks int
}

type pooledStep struct {
	rank int
	*steps.Step
}

func (p *pool) keep(rank *Rank, step *steps.Step) {
	p.Add(step)
	if len(p.steps) == 0 || p.steps[len(p.steps)-1].rank != rank.Rank {
		p.ranks++
	}
	p.steps = append(p.steps, pooledStep{rank.Rank, step})
}

func (p *pool) summary(phase profile.Phase, from []*Rank) Phase {
	slices.SortStableFunc(p.steps, func(a, b pooledStep) int { return steps.CompareLength(a.Step, b.Step) })
	typical := slices.DeleteFunc(slices.Clone(p.steps), func(step pooledStep) bool { return !step.Typical() })
	summary := Phase{
		Phase: phase, Steps: (len(p.steps) + p.ranks/2) / p.ranks, Typical: (len(typical) + p.ranks/2) / p.ranks,
		P99: p.steps[len(p.steps)*99/100].Time.Wall, Verdict: p.verdict(from), Time: p.Time,
	}
	if len(typical) == 0 {
		typical = p.steps
	}
	middle := typical[(len(typical)-1)/2]
	summary.Median = (middle.Time.Wall + typical[len(typical)/2].Time.Wall) / 2
	summary.Example = profile.Span{Rank: middle.rank, Start: middle.Start, End: middle.End}
	return summary
}

// verdict judges the pool, then weighs what could have distorted the capture.
func (p *pool) verdict(from []*Rank) breakdown.Verdict {
	verdict := p.Judge()
	anyRank := func(test func(*Rank) bool) bool { return slices.ContainsFunc(from, test) }
	hostBound := verdict.Bottleneck == breakdown.HostBound
	if hostBound && anyRank(func(rank *Rank) bool { return profile.HasCode(rank.Warnings, "graph_kernels_missing") }) {
		return breakdown.NoVerdict(profile.Say("verdict.graph_kernels_missing"))
	}
	if hostBound && anyRank(func(rank *Rank) bool { return profile.HasCode(rank.Warnings, "rows_removed") }) {
		return breakdown.NoVerdict(profile.Say("verdict.rows_removed"))
	}
	if anyRank(func(rank *Rank) bool {
		return profile.HasCode(rank.Warnings, "truncated") && profile.HasCode(rank.Warnings, "unrecorded_work")
	}) {
		return breakdown.NoVerdict(profile.Say("verdict.work_cut_off"))
	}
	if hostBound && p.Causes[breakdown.CauseUnknown] > verdict.AtStake/2 {
		verdict.Doubts = append(verdict.Doubts, profile.Say("doubt.no_host_side"))
	}
	waitsOnHosts := hostBound || verdict.Bottleneck == breakdown.CommunicationBound
	if waitsOnHosts && anyRank(func(rank *Rank) bool { return rank.Facts.Stacks }) {
		verdict.Doubts = append(verdict.Doubts, profile.Say("doubt.stacks"))
	}
	return verdict
}

// HasWarning reports whether any warning has the given code.
func (r *Result) HasWarning(code string) bool { return profile.HasCode(r.Warnings, code) }
