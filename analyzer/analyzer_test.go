package analyzer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

func TestRealCapturesGiveTheirVerdictAndAddUp(t *testing.T) {
	for pattern, want := range map[string]breakdown.Bottleneck{
		"ascend/alexnet-text-level0": breakdown.CommunicationBound, "ascend/alexnet-text-level2": breakdown.CommunicationBound,
		"ascend/alexnet-db-level1": breakdown.CommunicationBound, "ascend/torch-mlp-hostbound-910b3-cann91": breakdown.HostBound,
		"ascend/llm-qwen35-4b-eager-prefill-decode-910b2": breakdown.Unknown, "dcu/torch-bw-vllm-qwen35-27b/4-8K": breakdown.ComputeBound,
		"dcu/torch-k100ai-vllm-hy3-8rank": breakdown.CommunicationBound, "dcu/rocprof-v1-mi300a-vector-add": breakdown.CopyBound,
	} {
		t.Run(pattern, func(t *testing.T) {
			result, _ := examined.Real(t, pattern)
			assert.Equal(t, want, result.Bottleneck)
			if scores := result.Scores.Value; want != breakdown.Unknown {
				assert.InDelta(t, 100, scores.Host+scores.Communication+scores.Compute+scores.Copy, 1e-6)
			}
			for _, rank := range result.Ranks {
				var steps breakdown.Times
				for _, step := range rank.Steps {
					steps = steps.Plus(step.Time)
				}
				assert.Equal(t, rank.Time.Value, steps)
				assert.Equal(t, steps.Wall, steps.Compute+steps.Communication+steps.Copy+steps.Idle)
			}
		})
	}
}

// oneKernel is a rank with a single kernel of 10 ns.
func oneKernel(id int, start profile.Time) analyzer.Examined {
	b := profile.NewBuilder(profile.DCU, nil)
	b.ID = id
	b.Add(profile.Row{Start: start, Dur: 10, Site: b.Site(profile.Lane{Kind: profile.LaneStream}, profile.Symbol{Kind: profile.KindKernel})})
	return analyzer.Examine(b.Build().Seal()[0], analyzer.Options{})
}

func combined(ranks ...analyzer.Examined) *analyzer.Result {
	analysis, _ := analyzer.Combine(ranks, nil, analyzer.Options{})
	return analysis.Result
}

func TestRanksKeepTheirNumbersAndTheRestGetFreeOnes(t *testing.T) {
	result := combined(oneKernel(profile.UnknownRank, 1), oneKernel(3, 2), oneKernel(0, 3), oneKernel(3, 4))
	var got [][2]int
	for _, rank := range result.Ranks {
		got = append(got, [2]int{rank.Rank, int(rank.Origin)})
	}
	assert.Equal(t, [][2]int{{0, 3}, {1, 1}, {2, 4}, {3, 2}}, got)
	assert.True(t, result.HasWarning("repeated_rank"))
}

func TestCapturesThatNeverRanTogetherAreFlagged(t *testing.T) {
	assert.True(t, combined(oneKernel(profile.UnknownRank, 1), oneKernel(profile.UnknownRank, 50)).HasWarning("separate_runs"))
	assert.False(t, combined(oneKernel(profile.UnknownRank, 1), oneKernel(profile.UnknownRank, 5)).HasWarning("separate_runs"))
	assert.False(t, combined(oneKernel(0, 1), oneKernel(1, 50)).HasWarning("separate_runs"))
}
