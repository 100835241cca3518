package analyzer

import (
	"stepscope/analyzer/advice"
	"stepscope/analyzer/replay"
)

// advise hands the finished findings to the rules.
func advise(*Analysis, advice.Options) advice.Result {
	return advice.Result{Recommendations: []advice.Recommendation{}}
}

// FollowUp tells what became of each recommendation of before.
func FollowUp(before, _ *Result) []advice.Outcome {
	outcomes := []advice.Outcome{}
	for _, recommendation := range before.Recommendations {
		outcomes = append(outcomes, advice.Outcome{ID: recommendation.ID, Metric: recommendation.Metric.Name})
	}
	return outcomes
}

// Replay joins the ranks' graphs for what-if questions. It is nil without a device timeline.
func (a *Analysis) Replay() *replay.Cluster {
	members := make([]replay.Member, len(a.Details))
	for i, detail := range a.Details {
		rank := a.Result.Ranks[i]
		members[i] = replay.Member{Rank: rank.Rank, Graph: detail.Graph, Steps: rank.Steps, Gaps: detail.Gaps, Traffic: detail.Traffic}
	}
	return replay.Join(members, a.Result.Cluster)
}
