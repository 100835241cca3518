package benchmark

import (
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/fixtures/captures"
	"stepscope/parser/profile"
	"stepscope/parser/source/sourcetest"
)

const (
	offlineLog = "===== 场景：chat | prefill=100, decode=50 =====\n--- 批量大小 bs=4 ---\n" +
		"Processed prompts:  50%|██ | 2/4 [est. speed output: 999 toks/s]\rProcessed prompts: 100%|████| 4/4\n" +
		"执行时间: 2.0 s\n实际平均输入 tokens：100.00（目标 100）\n生成总 tokens: 200\n吞吐（生成tokens/秒）: 100.00\nTTFT (V1 metrics): 0.0300 s\n解码吞吐 (V1 metrics): 25.00 tok/s\n"
	servingLog = "Namespace(dataset_name='random', num_prompts=8, sonnet_input_len=550, random_input_len=100, random_output_len=50, model='/m/Tiny')\n" +
		"============ Serving Benchmark Result ============\nSuccessful requests:  8\nMaximum request concurrency: 4\nBenchmark duration (s): 4.00\n" +
		"Output token throughput (tok/s): 100.00\nMean TTFT (ms): 30.00\nP99.9 TTFT (ms): 77\nMean TPOT (ms): 40.00\n==================================================\n"
	servingJSON = `{"model_id": "/m/Tiny", "completed": 8, "max_concurrency": 4, "request_rate": Infinity, "output_throughput": 100.001, "mean_ttft_ms": 30.001, "mean_tpot_ms": 40.0}`
	dcuTable    = "bs_in_out,elapsed_time,Throughput,total_tokens,output_tokens,ttft_mean,tpop_mean\n4_100_50,2.0,2.0,300,100,0.03,0.04\n"
	ownTable    = "My sweep\n并发;输出吞吐;TTFT (s);tpot_ms\n4;100,0;0,03;40,0\n"
	matrix      = "# plan\n\nTiny;/m/Tiny;1;1,2;512,512;512,1024;float16;4096;0.9"
)

func readText(t testing.TB, text string) profile.Benchmarks {
	return Read(sourcetest.Memory(t, map[string]string{"result": text}))
}

func TestEveryFormatGivesTheSamePoint(t *testing.T) {
	_, excerpt, _ := strings.Cut(strings.Replace(servingLog, "Mean TTFT", "Total generated tokens: 400\nMean TTFT", 1), "=\n")
	for tool, texts := range map[profile.BenchmarkTool][]string{
		profile.ToolOfflineSweep: {offlineLog, "\ufeff" + strings.ReplaceAll(offlineLog, "\n", "\r\n")},
		profile.ToolVLLMServe:    {servingLog, servingJSON, "[" + servingJSON + "]", "[main] " + strings.ReplaceAll(servingLog, "\n", "\n[main] "), excerpt, servingLog + servingJSON},
		profile.ToolDCUTable:     {dcuTable, strings.Replace(dcuTable, "\n", " ", 1), "\x1b[32m" + strings.ReplaceAll(dcuTable, "\n", "\x1b[0m\n")},
		profile.ToolOwnTable:     {ownTable, "| bs | output tok/s | ttft_ms | tpot_ms |\n|---|---|---|---|\n| 4 | **100** | 30 | 40 |\n"},
	} {
		for _, text := range texts {
			found := readText(t, text)
			require.Len(t, found.Runs, 1, text)
			require.Len(t, found.Runs[0].Points, 1, text)
			point := found.Runs[0].Points[0]
			assert.Equal(t, tool, found.Runs[0].Tool)
			assert.Empty(t, found.Warnings)
			assert.Equal(t, profile.Some(4), point.Concurrency, text)
			assert.InDeltaSlice(t, []float64{100, 30, 40}, []float64{point.OutputTokensPerS.Value, point.TTFT.Value, point.TPOT.Value}, 0.01, text)
			assert.False(t, point.TTFTP99.Known)
		}
	}
}

func TestThroughputAndLatencyConsoles(t *testing.T) {
	found := readText(t, "Throughput: 2.00 requests/s, 300.00 total tokens/s, 100.00 output tokens/s\nTotal num prompt tokens: 400\nAvg latency: 1.5 seconds\n")
	require.Len(t, found.Runs, 2)
	assert.Equal(t, profile.Some(300.0), found.Runs[0].Points[0].TotalTokensPerS)
	assert.Equal(t, profile.Some(100.0), found.Runs[0].Points[0].OutputTokensPerS)
	assert.Equal(t, profile.Some(1500.0), found.Runs[1].Points[0].Latency)
}

func TestLogAndJSONOfOneRunCountOnce(t *testing.T) {
	found := Read(sourcetest.Memory(t, map[string]string{"run/bench.log": servingLog, "run/result.json": servingJSON}))
	require.Len(t, found.Runs, 1)
	require.Len(t, found.Runs[0].Points, 1)
	assert.Equal(t, profile.Some(100), found.Runs[0].Points[0].InputLen)
	assert.Equal(t, profile.Some(100.001), found.Runs[0].Points[0].OutputTokensPerS)
}

func TestJSONAppendedToALogIsRead(t *testing.T) {
	found := readText(t, servingLog+`{"completed": 8, "max_concurrency": 16, "mean_ttft_ms": 99}`)
	require.Len(t, found.Runs, 2)
	assert.Equal(t, []any{profile.Some(99.0), 11}, []any{found.Runs[1].Points[0].TTFT, found.Runs[1].Points[0].Line})
}

func TestMergedCellsHoldForTheRowsBelow(t *testing.T) {
	found := readText(t, "model,input_len,concurrency,ttft_ms\nA,128,1,20\n,,2,30\nB,,1,25\n,,2,35\n")
	require.Len(t, found.Runs, 2)
	assert.Equal(t, profile.Some(128), found.Runs[0].Points[1].InputLen)
	assert.Equal(t, "B", found.Runs[1].Labels.Model)
	assert.False(t, found.Runs[1].Points[1].InputLen.Known)
}

func TestAnotherEncodingIsNamed(t *testing.T) {
	found := readText(t, "--- \xc5\xfa\xc1\xbf\xb4\xf3\xd0\xa1 bs=4 ---\n")
	require.Len(t, found.Warnings, 1)
	assert.Equal(t, "benchmark.encoding", found.Warnings[0].ID())
}

func TestMatrixPairsLengthsByPosition(t *testing.T) {
	plan := readText(t, matrix).Plan
	require.Len(t, plan, 1)
	assert.Equal(t, []int{1, 2}, plan[0].Batches)
	assert.Equal(t, []profile.LengthPair{{Input: 512, Output: 512}, {Input: 512, Output: 1024}}, plan[0].Lengths)
}

func TestUnreadableLinesAreReportedByNumber(t *testing.T) {
	for _, c := range []struct{ text, id, line string }{
		{strings.Replace(servingLog, "30.00", "3 000.5", 1), "benchmark.bad_line", "7"},
		{servingLog[:strings.Index(servingLog, "40.00")+1], "truncated.benchmark", "9"},
		{servingJSON + "\n" + servingJSON[:90] + "\n" + servingJSON, "benchmark.bad_json", "2"},
		{dcuTable + "8_100_50,fast,1,1,1,1,1\n", "table.not_number", "3"},
		{matrix + "\nTiny;/m;2;1;1,2,3;1,2;float16;4096;0.9", "benchmark.matrix_pairs", "4"},
		{matrix + "\nTiny;/m;2;1;1,024;128;float16;4096;0.9", "benchmark.matrix_value", "4"},
		{matrix + "\nTiny;2;1", "benchmark.matrix_line", "4"},
		{offlineLog + "Namespace(num_prompts=8)\nStarting main benchmark run...\n", "benchmark.no_result", "11"},
	} {
		found := readText(t, c.text)
		assert.False(t, found.IsZero(), c.id)
		require.Len(t, found.Warnings, 1, c.id)
		assert.Equal(t, []string{c.id, c.line}, []string{found.Warnings[0].ID(), found.Warnings[0].Args["line"]})
	}
}

func TestFailuresHaveNoFigures(t *testing.T) {
	for _, text := range []string{
		`{"completed": 0, "failed": 8, "mean_ttft_ms": 0.0, "output_throughput": 0}`,
		"--- 批量大小 bs=4096 ---\n[OOM] bs=4096\n",
	} {
		point := readText(t, text).Runs[0].Points[0]
		assert.Equal(t, profile.PointFailed, point.Status)
		assert.False(t, point.TTFT.Known)
	}
}

func TestRealResults(t *testing.T) {
	type figures struct{ output, total, ttft, tpot, latency float64 }
	for file, want := range map[string]figures{
		"dcu-bs-in-out-table":                                              {70.04, 87.55, 46.97, 28.4, 0},
		"offline-sweep-log-zh":                                             {19710.29, 0, 960.4, 48.64, 0},
		"retyped-excerpts/fastdeploy-pr7931-head.txt":                      {output: 50.23, ttft: 2188.95},
		"retyped-excerpts":                                                 {output: 87.19},
		"sglang-console-pasted/dlora_results.md":                           {output: 825.94},
		"sglang-console-pasted/sglang_results.md":                          {output: 831.83},
		"sglang-jsonl-2025-03":                                             {output: 494.28},
		"sglang-serving-jsonl-pd/agg_n100_in512_out128_c8.jsonl":           {output: 1418.54},
		"sglang-serving-jsonl-pd/agg_n100_in512_out128_c32.jsonl":          {output: 3151.44},
		"sglang-serving-jsonl-pd/pd_1p1d_n100_in512_out128_c64.jsonl":      {output: 576.92},
		"sglang-serving-jsonl-pd/pd_1p2d_n100_in512_out128_c64.jsonl":      {output: 657.72},
		"vllm-json-ascend-2025-02":                                         {ttft: 10484.15},
		"vllm-json-ascend-2025-02/latency_llama8B_tp1.json":                {latency: 7109},
		"vllm-json-ascend-2025-02/throughput_llama8B_tp1.json":             {total: 1199.00},
		"vllm-json-ascend-2025-03/latency_llama8B_tp1.json":                {latency: 7420},
		"vllm-json-ascend-2025-03/throughput_llama8B_tp1.json":             {total: 1190.97},
		"vllm-throughput-json-rocm":                                        {total: 1575.90},
		"vllm-serve-json-bw-before-after":                                  {ttft: 14285.07},
		"summary-csv-k100ai/dcu_vllm_bench_batchA_20260810.csv":            {output: 40.53, ttft: 1214.10, tpot: 393.90},
		"vllm-json-ascend-2025-02/serving_llama8B_tp1_sharegpt_qps_1.json": {ttft: 163.63},
	} {
		near := func(got profile.Optional[float64], want, slack float64) bool {
			return want == 0 || got.Value > want-slack && got.Value < want+slack
		}
		matches := 0
		for _, run := range Read(sourcetest.Files(t, captures.Path(t, "bench/"+file))).Runs {
			for _, p := range run.Points {
				if near(p.OutputTokensPerS, want.output, 0.006) && near(p.TotalTokensPerS, want.total, 0.006) &&
					near(p.TTFT, want.ttft, 0.006) && near(p.TPOT, want.tpot, 0.006) && near(p.Latency, want.latency, 5) {
					matches++
				}
			}
		}
		assert.Equal(t, 1, matches, file)
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	for _, folder := range []string{"ascend", "bench/dcu-memory-monitor-log", "dcu/hipprof-dtk2604-all-modes", "dcu/torch-k100ai-vllm-hy3-8rank"} {
		assert.Equal(t, profile.Benchmarks{}, Read(sourcetest.Files(t, captures.Path(t, folder))), folder)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{offlineLog, servingLog, servingJSON, dcuTable, ownTable, matrix} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := &reading{file: "run_1"}
		r.readText(text)
		found := gather([]*reading{r})
		_, err := json.Marshal(found)
		require.NoError(t, err, "every figure is finite")
		for _, run := range found.Runs {
			require.NotEmpty(t, run.Points)
		}
	})
}
