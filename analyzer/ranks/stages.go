package ranks

import (
	"maps"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Stages take turns if on average no more than this many are at work.
const mostAtWork = 1.25

// withinStages drops the teams that span pipeline stages, where one rank always comes last by design.
func withinStages(members []Member, teams []*team) []*team {
	partners := map[int][]int{}
	for _, t := range teams {
		if t.pointToPoint && len(t.series) == 2 {
			partners[t.series[0].member] = append(partners[t.series[0].member], t.series[1].member)
		}
	}
	return slices.DeleteFunc(teams, func(t *team) bool {
		first := t.series[0].member
		return t.pointToPoint || slices.ContainsFunc(t.series, func(s series) bool {
			return slices.Contains(partners[first], s.member) || members[s.member].Facts.Parallel["pp"] != members[first].Facts.Parallel["pp"]
		})
	})
}

// findStages goes by lengths alone, because stages run on different hosts, whose clocks differ.
func (r *Result) findStages(members []Member, teams []*team) {
	stages := stagesOf(members, teams)
	if len(stages) < 2 {
		return
	}
	leaders := make([]*Member, len(stages))
	active := make([]float64, len(stages))
	atWork := 0.0
	for i, stage := range stages {
		leaders[i] = stage[0]
		for _, member := range stage {
			active[i] += member.activeTime().Percent(member.wall()) / float64(len(stage))
		}
		atWork += active[i] / 100
	}
	// With stages missing, those present account for only their share of a gap.
	present, all := len(members), len(members)+len(r.Missing)
	for i, stage := range stages {
		for _, member := range stage {
			member.blameOtherStages(leaders[:i], leaders[i+1:], float64(all)/float64(present))
		}
	}
	if atWork > mostAtWork {
		return
	}
	r.StageActive = active
	for _, stage := range stages {
		var ranks []int
		for _, member := range stage {
			ranks = append(ranks, member.Rank)
		}
		r.Stages = append(r.Stages, ranks)
	}
}

// stagesOf takes the stages from the ranks' own account or, if they send to each
// other, from which of them share collectives.
func stagesOf(members []Member, teams []*team) (stages [][]*Member) {
	stageOf := make([]int, len(members))
	stated := !slices.ContainsFunc(members, func(m Member) bool { _, known := m.Facts.Parallel["pp"]; return !known })
	if !stated && !slices.ContainsFunc(members, func(m Member) bool { return m.Traffic.Sends }) {
		return nil
	}
	for m := range members {
		if stageOf[m] = m; stated {
			stageOf[m] = members[m].Facts.Parallel["pp"]
		}
	}
	for _, t := range teams {
		// One call a step is a broadcast of the result to all stages.
		if stated || len(t.series[0].calls) <= len(members[t.series[0].member].Steps) {
			continue
		}
		for _, s := range t.series[1:] {
			from, to := stageOf[s.member], stageOf[t.series[0].member]
			for m := range stageOf {
				if stageOf[m] == max(from, to) {
					stageOf[m] = min(from, to)
				}
			}
		}
	}
	byStage := map[int][]*Member{}
	for m := range members {
		if len(members[m].Steps) > 0 {
			byStage[stageOf[m]] = append(byStage[stageOf[m]], &members[m])
		}
	}
	for _, stage := range slices.Sorted(maps.Keys(byStage)) {
		stages = append(stages, byStage[stage])
	}
	return stages
}

// activeTime leaves out the gaps between steps, and sends and receives.
func (m *Member) activeTime() (active profile.Time) {
	for i := range m.Steps {
		active += activePart(&m.Steps[i])
	}
	for i := range m.Traffic.Collectives {
		if call := &m.Traffic.Collectives[i]; m.Traffic.Kinds[call.Kind].PointToPoint {
			active -= call.Dur
		}
	}
	return max(active, 0)
}

func activePart(step *steps.Step) profile.Time { return step.Time.Wall - step.Trailing }

// blameOtherStages changes the gaps between steps that are about as long as the
// other stages' turns: the later stages finish this step, the earlier ones begin the next.
func (m *Member) blameOtherStages(earlier, later []*Member, scale float64) {
	turns := func(stages []*Member, step int) (length profile.Time) {
		for _, stage := range stages {
			length += activePart(&stage.Steps[min(step, len(stage.Steps)-1)])
		}
		return length
	}
	for i := 1; i < len(m.Steps); i++ {
		gap := m.Gaps.Before(&m.Steps[i])
		if gap == nil || !slices.Contains([]breakdown.Cause{breakdown.CauseBetweenSteps, breakdown.CauseUnknown, breakdown.CauseNoLoad}, gap.Cause) {
			continue
		}
		others, length := float64(turns(later, i-1)+turns(earlier, i)), float64(gap.Length())
		if length >= others/2 && length <= (4*scale-2)*others {
			gap.Cause = breakdown.CausePeerWait
		}
	}
}
