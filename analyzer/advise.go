package analyzer

import (
	"stepscope/analyzer/advice"
	"stepscope/analyzer/replay"
)

// advise hands the finished findings to the rules.
func advise(analysis *Analysis, options advice.Options) advice.Result {
	return advice.Advise(analysis.Result.findings(), analysis.Replay(), options)
}

// FollowUp tells what became of each recommendation of before.
func FollowUp(before, after *Result) []advice.Outcome {
	return advice.FollowUp(before.Recommendations, before.findings(), after.findings(), after.Launch)
}

func (r *Result) findings() advice.Findings {
	findings := advice.Findings{Vendor: r.Vendor, Verdict: r.Verdict, Warnings: r.Warnings, Cluster: r.Cluster, Experts: r.Experts}
	for _, rank := range r.Ranks {
		findings.Ranks = append(findings.Ranks, advice.Rank{
			ID: rank.Rank, Facts: rank.Facts, HasHost: rank.Has.Host, HasQueue: rank.Has.Queue, Method: rank.StepMethod, Steps: rank.Steps,
			Idle: rank.Idle, Attribution: &rank.Attribution, Memory: rank.Memory,
		})
	}
	return findings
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
