package steps_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/steps"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

func unmarked(t *testing.T, rank *profile.Rank) []steps.Step {
	t.Helper()
	rank.StepWindows = nil
	for i := range rank.Symbols {
		rank.Symbols[i].Marker = profile.MarkerNone
	}
	all, method := find(rank)
	assert.Equal(t, steps.ByRepetition, method.Signal)
	return all
}

func lengths(all []steps.Step, phase profile.Phase) (millis []float64) {
	for _, step := range all {
		if step.Phase == phase {
			millis = append(millis, step.Time.Wall.Millis())
		}
	}
	slices.Sort(millis)
	return millis
}

func TestRealServingRunsWithAndWithoutMarkers(t *testing.T) {
	for pattern, want := range map[string]struct {
		prefills, decodes int
		period            float64
	}{
		"dcu/torch-bw-vllm-qwen35-27b/4-8K":         {2, 88, 69.76},
		"dcu/torch-bw-vllm-qwen35-27b/16-32K":       {6, 23, 71.79},
		"dcu/torch-k100ai-vllm-hy3-8rank/*_rank0.*": {1, 31, 84.3},
		"dcu/torch-k100ai-vllm-hy3-8rank/*_rank5.*": {1, 31, 84.3},
	} {
		result, ranks := examined.Real(t, pattern)
		for _, all := range [][]steps.Step{result.Ranks[0].Steps, unmarked(t, ranks[0])} {
			decodes := lengths(all, profile.PhaseDecode)
			require.Len(t, decodes, want.decodes, pattern)
			assert.Len(t, lengths(all, profile.PhasePrefill), want.prefills, pattern)
			assert.InEpsilon(t, want.period, decodes[len(decodes)/2], 0.01, pattern)
		}
	}
}

func TestLongCatWithAndWithoutStepIDs(t *testing.T) {
	result, ranks := examined.Real(t, "ascend/llm-longcat-910c")
	assert.Equal(t, steps.ByStepID, result.Ranks[0].StepMethod.Signal)
	assert.Equal(t, steps.ByShapes, result.Ranks[0].StepMethod.PhaseSignal)
	all := unmarked(t, ranks[0])
	require.Len(t, all, 5)
	for i, step := range all {
		assert.Equal(t, result.Ranks[0].Steps[i].Time, step.Time)
		assert.Equal(t, []any{profile.PhaseDecode, 4, steps.FullGraph, i == 0}, []any{step.Phase, step.Requests, step.Execution, step.Outlier})
	}
}

func TestOneLaunchAStepIsAFullGraphEvenWithoutLinks(t *testing.T) {
	_, ranks := examined.Real(t, "dcu/rocm-vllm-decode-full-graph")
	for _, id := range ranks[0].Work {
		ranks[0].Slices.Caller[id] = profile.NoSlice
	}
	all, _ := find(ranks[0])
	assert.Equal(t, steps.FullGraph, all[0].Execution)
}

func TestRealRunsThatServeNothing(t *testing.T) {
	for pattern, count := range map[string]int{"ascend/torch-mlp-hostbound-910b3-cann91": 5, "dcu/cuda-nccl-metadata": 3} {
		result, ranks := examined.Real(t, pattern)
		assert.Len(t, lengths(result.Ranks[0].Steps, profile.PhaseUnknown), count, pattern)
		assert.Len(t, unmarked(t, ranks[0]), count, pattern)
	}
}

func TestStepsFromTheVendorsTable(t *testing.T) {
	result, _ := examined.Real(t, "ascend/llm-decode-nd-vs-nz-regression/e125_profile_nd")
	assert.Equal(t, steps.ByVendorTable, result.Ranks[0].StepMethod.Signal)
	assert.Len(t, result.Ranks[0].Steps, 4)
	assert.InDelta(t, 48, result.Scores.Value.Host, 1)
}
