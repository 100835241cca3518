package advice_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/advice"
	"stepscope/analyzer/dataset"
	"stepscope/fixtures"
	"stepscope/fixtures/captures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

func TestAdviceOnRealCaptures(t *testing.T) {
	for name, want := range map[string][]string{
		"dcu/torch-bw-vllm-qwen35-27b/16-32K":     {"prefill-attention"},
		"dcu/torch-bw-vllm-qwen35-27b/4-8K":       {"quantise-weights", "prefill-attention", "larger-batch", "speculative-decoding"},
		"dcu/cuda-2rank-nccl-sampled":             {"recapture-all-work", "host-work"},
		"dcu/rocm-vllm-decode-full-graph":         {"expert-kernels"},
		"dcu/rocm-sglang-decode-graph":            {"recapture-all-work"},
		"ascend/torch-mlp-hostbound-910b3-cann91": {"recapture-without-stacks", "graph-mode"},
		"ascend/llm-decode-nd-vs-nz-regression":   {"recapture-timeline"},
		"dcu/hipprof-stats-rocfft-repeat-runs":    {"recapture-timeline"},
	} {
		assert.Equal(t, want, ids(examined.Analysis(t, captures.Path(t, name)).Result), name)
	}
	long := examined.Analysis(t, captures.Path(t, "dcu/torch-bw-vllm-qwen35-27b/16-32K")).Result
	assert.Equal(t, "kernel_unified_attention_2d", long.Recommendations[0].Title.Args["kernel"])

	pipeline := captures.Path(t, "dcu/torch-k100ai-vllm-hy3-8rank")
	assert.Equal(t, "pipeline-wait", ids(examined.Analysis(t, pipeline).Result)[0])
	first, err := filepath.Glob(filepath.Join(pipeline, "*_rank0.*"))
	require.NoError(t, err)
	alone := ids(examined.Analysis(t, first[0]).Result)
	assert.Equal(t, "recapture-all-ranks", alone[0])
	assert.NotContains(t, alone, "async-scheduling", "the gap is the other stage's turn")
}

func TestTablesAloneEarnAdvice(t *testing.T) {
	const series, eager, hipprof = "ascend/llm-qwen1.5b-om-optimisation-series/", "ascend/llm-qwen35-4b-eager-prefill-decode-910b2/", "dcu/hipprof-stats-bw-vllm-qwen35-27b/"
	for name, want := range map[string][]string{
		series + "v0_baseline":                   {"fuse-kernels", "quantise-weights"},
		series + "v4_noexpand":                   {"quantise-weights", "fuse-kernels"},
		eager + "op_statistic_decode.csv":        {"fuse-kernels", "remove-conversions"},
		hipprof + "vllm_decode.hipkernel.csv":    {"quantise-weights"},
		hipprof + "vllm_prefill16.hipkernel.csv": {"prefill-attention"},
		"ascend/llm-vllm-moe-ep-graph-decode":    {"moe-exchange"},
		"ascend/llm-training-4rank-partial":      {"pipeline-wait"},
		// Two thirds of its attention time is tiling on the AI CPU, which reads no cache.
		"ascend/llm-longcat-910c": {"larger-batch"},
	} {
		result := examined.Analysis(t, captures.Path(t, name)).Result
		assert.Equal(t, append(want, "recapture-timeline"), ids(result), name)
		assertSound(t, result)
	}
	findings := func(name string) (list []string) {
		for _, recommendation := range examined.Analysis(t, captures.Path(t, name)).Result.Recommendations {
			for _, evidence := range recommendation.Evidence {
				list = append(list, evidence.Finding.Variant)
			}
		}
		return list
	}
	assert.Subset(t, findings(series+"v0_baseline"), []string{"unfused_rope", "unfused_attention"})
	assert.NotContains(t, findings(series+"v1_rope"), "unfused_rope")
	assert.Subset(t, findings(eager+"op_statistic_decode.csv"), []string{"unfused_norm", "short_kernels"})
	assert.NotContains(t, findings(eager+"op_statistic_prefill.csv"), "short_kernels")
}

func TestGainsFromTotalsAreOfKernelTime(t *testing.T) {
	analysis := simulate(t, parallel(fixtures.DCU), func(s *scenario) { s.Transfer, s.Written = 300*us, []int{0} })
	assert.False(t, analysis.Result.Recommendations[0].OfKernelTime)
	analysis.Result.Ranks[0].Steps = nil
	analysis.Advise(analyzer.Options{})
	at := slices.Index(ids(analysis.Result), "small-all-reduce")
	require.GreaterOrEqual(t, at, 0)
	assert.True(t, analysis.Result.Recommendations[at].OfKernelTime)
	assert.Nil(t, analysis.Result.Combined)
	assertSound(t, analysis.Result)
}

func TestAdviceOnEveryRealCaptureIsSound(t *testing.T) {
	for _, vendor := range []string{"ascend", "dcu"} {
		root := captures.Path(t, vendor)
		entries, err := os.ReadDir(root)
		require.NoError(t, err)
		for _, entry := range entries {
			outcome, err := dataset.Analyze(t.Context(), []string{filepath.Join(root, entry.Name())}, dataset.Request{})
			if err != nil || outcome.Analysis == nil {
				continue
			}
			result := outcome.Analysis.Result
			assertSound(t, result)
			for _, r := range result.Recommendations {
				for _, remedy := range r.Remedies {
					assert.False(t, result.Ranks[0].StepMethod.Training && remedy.Versions != "", "%s: %s is for servers", entry.Name(), r.ID)
				}
			}
		}
	}
}

func withLaunch(t *testing.T, analysis *analyzer.Analysis, command, version string) *analyzer.Result {
	t.Helper()
	var options analyzer.Options
	require.NoError(t, options.Advice.SetLaunch(command, version))
	analysis.Advise(options)
	assertSound(t, analysis.Result)
	return analysis.Result
}

func problems(result *analyzer.Result) (list []string) {
	for _, problem := range result.Launch.Problems {
		list = append(list, problem.ID())
	}
	return list
}

func TestTheLaunchCommandShapesTheAdvice(t *testing.T) {
	analysis := simulate(t, fixtures.HostBound(fixtures.Ascend))
	result := withLaunch(t, analysis, `export TASK_QUEUE_ENABLE=2 VLLM_ASCEND_ENABLE_DBO=1
vllm serve m --enforce-eager --compilation-config '{"cudagraph_capture_sizes": [1, 8]}'`, "0.13.0")
	assert.Equal(t, []string{"launch.removed", "conflict.task_queue"}, problems(result))
	assert.Equal(t, "export TASK_QUEUE_ENABLE=1 \n"+
		`vllm serve m --compilation-config '{"cudagraph_capture_sizes":[1,8],"cudagraph_mode":"FULL_DECODE_ONLY"}' --async-scheduling`+"\n", result.Launch.Revised)

	result = withLaunch(t, analysis, result.Launch.Revised, "0.13.0")
	assert.NotContains(t, ids(result), "graph-mode")
	assert.NotContains(t, ids(result), "async-scheduling")
	assert.Len(t, result.Launch.AlreadyApplied, 2)
	assert.Empty(t, result.Launch.Revised)

	assert.NotContains(t, ids(withLaunch(t, analysis, "vllm serve m", "0.18.0")), "async-scheduling", "it is the default")
	assert.Contains(t, ids(withLaunch(t, analysis, "vllm serve m --no-async-scheduling", "0.18.0")), "async-scheduling")
	assert.NotContains(t, withLaunch(t, analysis, "vllm serve m -sc.method ngram", "0.13.0").Launch.Revised, "async", "vLLM would refuse to start")
	assert.Equal(t, []string{"conflict.level"}, problems(withLaunch(t, analysis, "vllm serve m -O3", "")))
	assert.Empty(t, withLaunch(t, analysis, "vllm serve m", "0.9.1").Launch.Revised, "neither flag exists yet")
	assert.Equal(t, []string{"launch.retired_for"}, problems(withLaunch(t, analysis, `vllm serve m --additional-config '{"torchair_graph_config":{}}'`, "")))

	assert.Equal(t, "python -m sglang.launch_server\n",
		withLaunch(t, analysis, "python -m sglang.launch_server --disable-cuda-graph --disable-overlap-schedule", "").Launch.Revised)
	assert.Contains(t, withLaunch(t, analysis, "python -m fastdeploy.entrypoints.openai.api_server", "2.2.1").Launch.Revised, "--use-cudagraph")
}

func TestASideRemedyInTheCommandKeepsTheAdvice(t *testing.T) {
	analysis := simulate(t, fixtures.Healthy(fixtures.Ascend), prefills, attentionSpeed(0.1))
	first := withLaunch(t, analysis, "vllm serve m --enable-prefix-caching", "").Recommendations[0]
	assert.Equal(t, "prefill-attention", first.ID)
	assert.Len(t, first.Remedies, 1)
}

func TestTheFastDeployReportIsASuspectOnlyWhereItFits(t *testing.T) {
	analysis := simulate(t, fixtures.MemoryGrowth())
	suspected := func(command string) bool {
		growth := withLaunch(t, analysis, command, "").Recommendations[0]
		require.Equal(t, "memory-growth", growth.ID)
		return slices.ContainsFunc(growth.Remedies, func(m advice.Remedy) bool { return m.Note.Variant == "fastdeploy_leak" })
	}
	const server = "python -m fastdeploy.entrypoints.openai.api_server --splitwise-role decode --max-model-len 8192 --max-num-batched-tokens "
	assert.True(t, suspected(""))
	assert.True(t, suspected(server+"2048"))
	assert.False(t, suspected(server+"8192"))
	assert.False(t, suspected("vllm serve m"))
}

func TestThresholdsCanBeOverridden(t *testing.T) {
	thresholds, err := advice.ParseThresholds("# ours\nidle_percent = 95\nmost_actions = 1.0\n")
	require.NoError(t, err)
	analysis := simulate(t, fixtures.HostBound(fixtures.DCU))
	analysis.Advise(analyzer.Options{Advice: advice.Options{Thresholds: thresholds}})
	assert.Equal(t, []string{"async-scheduling"}, ids(analysis.Result))

	for text, want := range map[string]string{"idle = 1": "unknown", "idle_percent = -1": "range", "idle_percent: 1": "syntax"} {
		_, err := advice.ParseThresholds(text)
		assert.ErrorContains(t, err, "thresholds."+want)
	}
}

func TestFollowUpTellsAppliedFromMoved(t *testing.T) {
	before := simulate(t, fixtures.HostBound(fixtures.DCU)).Result
	outcome := func(edit func(*scenario)) (applied, moved profile.Optional[bool]) {
		first := analyzer.FollowUp(before, simulate(t, fixtures.HostBound(fixtures.DCU), edit).Result)[0]
		require.Equal(t, "graph-mode", first.ID)
		return first.Applied, first.Moved
	}
	for name, c := range map[string]struct {
		edit           func(*scenario)
		applied, moved bool
	}{
		"graphs":      {inGraphs, true, true},
		"nothing":     {func(s *scenario) { s.Seed++ }, false, false},
		"faster host": {func(s *scenario) { s.HostPerOp /= 2 }, false, true},
		"slow graphs": {func(s *scenario) { s.Mode, s.GraphLaunch = fixtures.FullGraph, 3000*us }, true, false},
	} {
		applied, moved := outcome(c.edit)
		assert.Equal(t, []any{profile.Some(c.applied), profile.Some(c.moved)}, []any{applied, moved}, name)
	}
}

func TestTheManualListsEveryRuleAndThreshold(t *testing.T) {
	manual, err := os.ReadFile("../../docs/advice.md")
	require.NoError(t, err)
	for _, id := range advice.RuleIDs() {
		assert.Contains(t, string(manual), "`"+id+"`")
	}
	for name, value := range advice.DefaultThresholds {
		assert.Regexp(t, fmt.Sprintf("`%s` \\(%v[,)]|%[1]s = .*default %[2]v\n", name, value), string(manual))
	}
}
