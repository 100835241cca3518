package compare_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/compare"
	"stepscope/analyzer/dataset"
	"stepscope/fixtures/captures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
	"stepscope/parser/profile/profiletest"
)

func recorded(t *testing.T, path string) *analyzer.Result {
	return examined.Analysis(t, captures.Path(t, path)).Result
}

func recordedPair(t *testing.T, folder, before, after string) *compare.Result {
	return between(t, recorded(t, folder+before), recorded(t, folder+after))
}

func TestEveryCaptureEqualsItself(t *testing.T) {
	for _, vendor := range []string{"ascend", "dcu"} {
		root := captures.Path(t, vendor)
		folders, err := os.ReadDir(root)
		require.NoError(t, err)
		for _, folder := range folders {
			outcome, err := dataset.Analyze(t.Context(), []string{filepath.Join(root, folder.Name())}, dataset.Request{})
			if err != nil {
				continue // some folders hold nothing usable, which the readers' tests cover
			}
			result := between(t, outcome.Analysis.Result, outcome.Analysis.Result)
			assert.Equal(t, compare.NoChange, result.Verdict, "%s: %v", folder.Name(), result.Summary)
			assert.Empty(t, result.Differences, folder.Name())
			for _, item := range result.Kernels {
				assert.Equal(t, compare.Unchanged, item.Status)
			}
		}
	}
}

func TestStepTablesAlone(t *testing.T) {
	result := recordedPair(t, "ascend/llm-decode-nd-vs-nz-regression/e125_profile_", "nd", "nz")
	assert.Equal(t, compare.Slower, result.Verdict)
	assert.InDelta(t, 2.6, result.Change.Value, 0.05)
	median := result.Phases[0].Median
	assert.InDelta(t, 1.7, (median.After - median.Before).Percent(median.Before), 0.05)
}

func TestKernelStatisticsAlone(t *testing.T) {
	const series = "ascend/llm-qwen1.5b-om-optimisation-series/"
	result := recordedPair(t, series, "v0_baseline", "v1_rope")
	assert.Equal(t, compare.Faster, result.Verdict)
	assert.InDelta(t, 241.13, result.Time.Value.Before.Millis(), 0.005)
	assert.InDelta(t, 233.85, result.Time.Value.After.Millis(), 0.005)
	assert.Equal(t, compare.Vanished, kernel(t, result, "Neg").Status)
	assert.Equal(t, compare.Appeared, kernel(t, result, "RotaryPositionEmbedding").Status)
	assert.InDelta(t, 182.48, recordedPair(t, series, "v0_baseline", "v4_noexpand").Time.Value.After.Millis(), 0.005)

	for _, after := range []string{"N512k_z2z_optim.csv", "z2z_512k_tuning_20260625_133131.csv.hipkernel.csv"} {
		assert.Equal(t, compare.NoChange, recordedPair(t, "dcu/hipprof-stats-rocfft-repeat-runs/", "N512k_z2z_original.csv", after).Verdict)
	}
}

func TestASmallSteadyKernelGain(t *testing.T) {
	const folder, name = "ascend/msprof-pair-barrier-910b3/seeded_", "seeded_serial_kernel"
	for off, percent := range map[string]float64{"off_ttadapter_op_summary.csv": -0.63, "off_src_op_summary.csv": -0.65} {
		gain := kernel(t, recordedPair(t, folder, "on_op_summary.csv", off), name)
		assert.Equal(t, compare.GotFaster, gain.Status)
		assert.InDelta(t, percent, gain.MedianChange.Value, 0.01)
	}

	same := recordedPair(t, folder, "off_src_op_summary.csv", "off_ttadapter_op_summary.csv")
	assert.Equal(t, compare.NoChange, same.Verdict)
	assert.Equal(t, compare.Unchanged, same.Kernels[0].Status, "changed kernels come first")
}

func TestTwoVendorsAreComparedByClass(t *testing.T) {
	result := recordedPair(t, "dcu/pair-qwen-mi300x-vs-h100/", "h100", "mi300")
	assert.NotEqual(t, compare.NotComparable, result.Verdict, result.Summary)
	assert.True(t, result.ByClass)
	assert.Empty(t, result.Kernels)
	matmul := find(t, result.Classes, func(item compare.Item) bool { return item.Class == profile.ClassMatmul })
	assert.Positive(t, min(matmul.Time.Before, matmul.Time.After))
	require.NotEmpty(t, result.Recommendations)
	for _, recommendation := range result.Recommendations {
		assert.Equal(t, compare.Undetermined, recommendation.Status, recommendation.ID)
	}
}

func TestUnrelatedWorkloads(t *testing.T) {
	for _, pair := range [][2]string{
		{"ascend/alexnet-text-level2", "ascend/torch-mlp-hostbound-910b3-cann91"},
		{"ascend/torch-mlp-hostbound-910b3-cann91", "ascend/alexnet-text-level2"},
		{"ascend/llm-longcat-910c", "dcu/torch-bw-vllm-qwen35-27b/4-8K"},
		{"dcu/torch-k100ai-vllm-hy3-8rank", "ascend/llm-vllm-moe-ep-graph-decode"},
		{"dcu/torch-k100ai-vllm-hy3-8rank", "dcu/cuda-nccl-metadata"},
		{"dcu/rocm-resnet-rccl-overlap", "dcu/pair-qwen-mi300x-vs-h100/h100"},
		{"ascend/llm-qwen35-4b-eager-prefill-decode-910b2/op_statistic_prefill.csv", "ascend/llm-qwen35-4b-eager-prefill-decode-910b2/op_statistic_decode.csv"},
		{"dcu/hipprof-stats-bw-vllm-qwen35-27b/vllm_decode.hipkernel.csv", "dcu/hipprof-stats-bw-vllm-qwen35-27b/vllm_prefill.hipkernel.csv"},
		{"dcu/hipprof-stats-bw-vllm-qwen35-27b/vllm_prefill16.hipkernel.csv", "dcu/torch-bw-vllm-qwen35-27b/16-32K"},
		{"ascend/llm-prefill-attention-rows/dsv2lite_s1.csv", "ascend/llm-prefill-attention-rows/qwen3_8b_s1.csv"},
	} {
		result := recordedPair(t, "", pair[0], pair[1])
		assert.Equal(t, compare.NotComparable, result.Verdict, pair)
		assert.NotEmpty(t, result.Classes, pair)
	}
}

func TestACaptureEqualsItsOwnStatistics(t *testing.T) {
	result := recordedPair(t, "ascend/alexnet-text-level2/rank0_ascend_pt", "", "/ASCEND_PROFILER_OUTPUT/op_statistic.csv")
	assert.Equal(t, compare.NoChange, result.Verdict)
	assert.Contains(t, profiletest.IDs(result.Notes), "compare_note.unlisted")
}

func TestAnExcerptDoesNotStandForItsRun(t *testing.T) {
	result := recordedPair(t, "ascend/llm-vllm-moe-ep-graph-decode/", "op_statistic.csv", "kernel_details.csv")
	assert.Equal(t, "not_comparable.amount", result.Summary.ID())
}

func TestAskingForAnAbsentPhaseIsAnswered(t *testing.T) {
	decode := recorded(t, "ascend/llm-longcat-910c")
	result := compare.Compare(decode, decode, compare.Options{Phase: profile.Some(profile.PhasePrefill)})
	assert.Contains(t, profiletest.IDs(result.Notes), "compare_note.no_such_phase")
}

func TestATrainingJobIsNoSlowerDecode(t *testing.T) {
	result := recordedPair(t, "ascend/", "llm-decode-nd-vs-nz-regression/e125_profile_nd", "llm-training-4rank-partial")
	assert.Equal(t, "not_comparable.deployment", result.Summary.ID())
}

func TestBenchmarkBesideACapture(t *testing.T) {
	result := recorded(t, "dcu/torch-bw-vllm-qwen35-27b/4-8K")
	require.NotNil(t, result.Service)
	assert.InDelta(t, 69.76, result.Service.TPOT.Value.Millis(), 0.005)
	assert.InEpsilon(t, 69.76, result.Service.DecodeStep.Value.Millis(), 0.01)
	assert.InEpsilon(t, 4350.36, result.Service.Prefill.Value.Millis(), 0.02)
	assert.Equal(t, profile.Some(0.0), between(t, result, result).Service.Change.TPOT)
}

func TestALongerPromptIsNotASlowerPrefill(t *testing.T) {
	result := recordedPair(t, "dcu/torch-bw-vllm-qwen35-27b/", "4-8K", "16-32K")
	prefill := find(t, result.Phases, func(p compare.PhaseChange) bool { return p.Phase == profile.PhasePrefill })
	assert.Equal(t, compare.NoChange, prefill.Verdict)
	assert.Contains(t, profiletest.IDs(result.Differences), "difference.workload")
	copies := find(t, result.Operators, func(item compare.Item) bool { return item.Name == "hipMemcpyAsync" })
	assert.Equal(t, compare.Unchanged, copies.Status, "the wait for prefill is no part of a decode step")
}
