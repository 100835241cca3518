package kernels_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/kernels"
	"stepscope/fixtures/captures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

func realRanks(t *testing.T, pattern string) []*analyzer.Rank {
	t.Helper()
	result, _ := examined.Read(t, captures.Path(t, pattern), analyzer.Options{})
	return result.Ranks
}

func TestLittleOfARealModelIsOther(t *testing.T) {
	for _, pattern := range []string{
		"ascend/llm-longcat-910c", "ascend/llm-qwen1.5b-om-optimisation-series", "ascend/llm-vllm-moe-ep-graph-decode",
		"ascend/llm-qwen35-4b-eager-prefill-decode-910b2", "ascend/llm-qwen36-27b-w8a8-tp2-a5-layer0", "ascend/llm-prefill-attention-rows",
		"ascend/llm-training-4rank-partial", "dcu/torch-k100ai-vllm-hy3-8rank/*rank4.*", "dcu/torch-bw-vllm-qwen35-27b/16-32K",
		"dcu/torch-bw-vllm-qwen35-27b/4-8K", "dcu/hipprof-stats-bw-vllm-qwen35-27b", "dcu/rocm-vllm-decode-full-graph",
		"dcu/rocm-vllm-mixed-piecewise-graph", "dcu/rocm-sglang-decode-graph/sglang*", "dcu/pair-qwen-mi300x-vs-h100",
	} {
		t.Run(pattern, func(t *testing.T) {
			var all, other profile.Time
			for _, rank := range realRanks(t, pattern) {
				for _, class := range rank.Classes {
					if all += class.Total; class.Class == profile.ClassOther {
						other += class.Total
					}
				}
			}
			assert.Positive(t, all)
			assert.Less(t, other.Percent(all), 1.0)
		})
	}
}

func TestPublishedTotals(t *testing.T) {
	hy3 := realRanks(t, "dcu/torch-k100ai-vllm-hy3-8rank/*rank4.*")[0]
	assert.EqualValues(t, 3840, named(t, hy3.Kernels, "ncclDevKernel_Generic_4").Count)
	assert.InDelta(t, 301, named(t, hy3.Kernels, "scaled_mm_kernel").Total.Millis(), 1)
	// Prefill routes with a variant of its own, which runs in one step only.
	routing := slices.DeleteFunc(slices.Clone(hy3.Kernels), func(stat kernels.Stat) bool { return !strings.Contains(stat.Name, "gatherTopK") })
	require.Len(t, routing, 2)
	for _, stat := range routing {
		assert.Equal(t, profile.ClassMoE, stat.Class)
	}
	assert.Equal(t, profile.ClassSampling, named(t, hy3.Kernels, "cunn_SoftMaxForwardGmem").Class)
	assert.InDelta(t, 196, hy3.Limits.Peak.TFLOPS.Value.Value, 0)

	// Its kernel_details.csv is an excerpt, and op_statistic.csv the whole run.
	moe := realRanks(t, "ascend/llm-vllm-moe-ep-graph-decode")[0]
	assert.Equal(t, "MoeDistributeDispatchV2", moe.Kernels[0].Name)
	assert.True(t, moe.Kernels[0].Fused)
	assert.InDelta(t, 58.7, moe.Kernels[0].Total.Percent(kernels.Sum(moe.Kernels)), 0.05)
	assert.False(t, moe.Kernels[0].P50.Known)
}

func TestModulesAndOperatorsNestInEachOther(t *testing.T) {
	result, ranks := examined.Read(t, captures.Path(t, "ascend/alexnet-text-level2/rank0*"), analyzer.Options{})
	node := kernels.TopDown(ranks[0], result.Ranks[0].Steps, kernels.TreeQuery{Filter: kernels.Filter{Name: "Conv2D"}})
	var path []string
	for len(node.Children) > 0 {
		node = node.Children[0]
		path = append(path, strings.TrimRight(node.Name, "_0123456789"))
	}
	assert.Equal(t, []string{
		"nn.Module: DistributedDataParallel", "DistributedDataParallel.forward", "nn.Module: AlexNet", "nn.Module: Sequential",
		"nn.Module: Conv2d", "aten::conv2d", "aten::convolution", "aten::_convolution", "Conv2D", "Conv2D",
	}, path)
}

func TestTilingOnTheAICPUIsNoFallback(t *testing.T) {
	longcat := realRanks(t, "ascend/llm-longcat-910c")[0]
	require.NotEmpty(t, longcat.Limits.Fallbacks)
	for _, fallback := range longcat.Limits.Fallbacks {
		assert.Equal(t, "Cumsum", fallback.Name)
	}
	prefill := realRanks(t, "ascend/llm-qwen35-4b-eager-prefill-decode-910b2/*prefill.csv")[0]
	assert.Positive(t, named(t, prefill.Limits.Fallbacks, "ViewCopy").Total)
}

// The chip's own counter of matrix cycles bounds what the shapes and the peak can
// give. It lies somewhat higher, since it leaves out start-up and cores that finished early.
func TestMatmulRatesAgreeWithTheMatrixPipe(t *testing.T) {
	limits := realRanks(t, "ascend/llm-training-4rank-partial/rank_0*")[0].Limits
	assert.InDelta(t, 270.3, limits.Peak.TFLOPS.Value.Value, 0.1)
	matmuls := slices.DeleteFunc(limits.Shapes, func(row kernels.Limit) bool { return row.Class != profile.ClassMatmul })
	require.NotEmpty(t, matmuls)
	for _, row := range matmuls {
		busy, achieved := 100*row.Pipes.Value.Matrix.Value, row.Rates.Value.ArithmeticShare.Value
		assert.Less(t, achieved, busy, row.Inputs)
		assert.Greater(t, achieved, 0.75*busy, row.Inputs)
	}
}
