package ascend_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/agreement"
	"stepscope/fixtures/captures"
	"stepscope/parser/profile"
	"stepscope/parser/profile/profiletest"
	"stepscope/parser/source/sourcetest"
)

func TestRealCapturesEqualTheVendorsSteps(t *testing.T) {
	for capture, slicesByRank := range map[string][]int{
		"alexnet-text-level0": {3379, 3379}, "alexnet-text-level2": {4811, 4816}, "torch-mlp-hostbound-910b3-cann91": {1317},
		"alexnet-db-level0": {4006, 4005}, "alexnet-db-level1": {4005, 4004}, "llm-training-4rank-partial": {2463, 0, 2587, 0},
	} {
		ranks := readReal(t, capture)
		require.Len(t, ranks, len(slicesByRank), capture)
		for i, rank := range ranks {
			assert.Equal(t, i, max(rank.ID, 0), capture)
			assert.Equal(t, slicesByRank[i], rank.CompleteEvents, capture)
			assert.Empty(t, rank.Warnings, capture)
			require.NotEmpty(t, rank.VendorSteps, capture)
			if len(rank.Work) == 0 {
				continue
			}
			times, check := timesOf(rank), agreement.Check(rank)
			assert.InDelta(t, check.Vendor.Computing.Micros(), times.Compute.Micros(), 1, capture)
			assert.InDelta(t, check.Vendor.Exposed.Micros(), times.Communication.Micros(), 1, capture)
			assert.Equal(t, times.Wall, times.Compute+times.Communication+times.Copy+times.Idle, capture)
			assert.Less(t, check.Worst, 50*profile.Nanosecond, capture)
		}
	}
}

func TestRealTracesEqualTheirOverlapLanes(t *testing.T) {
	for _, capture := range []string{"torch-2024-trace-only", "msprof-2023-mindspore-2rank", "msprof-triton-kernel-2026", "msprof-single-matmul-2026"} {
		for _, rank := range readReal(t, capture) {
			lanes := map[string]profile.Time{}
			for id, length := range rank.Slices.Dur {
				if symbol := rank.SymbolOf(profile.SliceID(id)); symbol.Kind == profile.KindRepeat {
					lanes[rank.Text(symbol.Name)] += length
				}
			}
			times := timesOf(rank)
			assert.Empty(t, rank.Warnings, capture)
			assert.InDelta(t, lanes["Computing"].Micros(), times.Compute.Micros(), 1, capture)
			assert.InDelta(t, lanes["Communication(Not Overlapped)"].Micros(), times.Communication.Micros(), 1, capture)
		}
	}
}

func TestRealLaunchChainsReachTheOperatorThatTheExporterNames(t *testing.T) {
	for _, capture := range []string{"alexnet-text-level0", "alexnet-text-level2", "torch-2024-trace-only", "torch-mlp-hostbound-910b3-cann91"} {
		ranks, _ := readFiles(t, sourcetest.Files(t, captures.Path(t, "ascend/"+capture)), newArgsStore())
		rank, checked := ranks[0], 0
		for _, flow := range rank.Flows {
			if rank.Text(flow.Category) == "async_npu" && rank.SymbolOf(flow.To).Kind.IsWork() {
				checked++
				assert.Contains(t, slices.Collect(rank.Callers(flow.To)), flow.From, capture)
			}
		}
		assert.GreaterOrEqual(t, checked, 35, capture)
	}
}

func TestRealDatabaseAndTextDescribeTheSameModel(t *testing.T) {
	text, db := readReal(t, "alexnet-text-level2")[0], readReal(t, "alexnet-db-level1")[0]
	for name, fromText := range workByType(text) {
		assert.Equal(t, fromText.count, workByType(db)[name].count, name)
	}
	for _, rank := range []*profile.Rank{text, db} {
		assert.Equal(t, []int{24, 1800, 185, 495, 184, 4, 8},
			[]int{rank.Facts.Cores, rank.Facts.ClockMHz, len(rank.Measures), len(rank.Memory), len(rank.Allocations), len(rank.Transfers), len(rank.Links)})
	}
}

func TestRealGroupsAndLinksUseGlobalRanks(t *testing.T) {
	rank := readReal(t, "llm-training-4rank-partial")[2]
	assert.Equal(t, map[string]int{"tp": 0, "pp": 1, "dp": 0}, rank.Facts.Parallel)
	assert.Equal(t, []int{20, 1650}, []int{rank.Facts.Cores, rank.Facts.ClockMHz})
	for _, transfer := range rank.Transfers {
		assert.Contains(t, rank.Facts.Groups[rank.Text(transfer.Group)], 2)
	}
	assert.True(t, slices.ContainsFunc(rank.Links, func(l profile.Link) bool { return l.Operation == "send_recv" && l.From == 2 && l.To == 0 }))
}

func TestRealKernelTables(t *testing.T) {
	longcat := readReal(t, "llm-longcat-910c")[0]
	assert.Empty(t, longcat.Warnings)
	byType := workByType(longcat)
	assert.Equal(t, []int64{145, 5, 280}, []int64{byType["HcomAllReduce"].count, byType["HcomAllGather"].count, byType["FusedInferAttentionScore"].count})
	assert.InDelta(t, 71.5, timesOf(longcat).Wall.Millis(), 0.05)
	require.Len(t, longcat.StepWindows, 5)
	assert.InDelta(t, 25.6, (longcat.StepWindows[0].End - longcat.StepWindows[0].Start).Millis(), 0.05)

	assert.Equal(t, total{2, 1278720 + 39713}, workByType(readReal(t, "llm-qwen36-27b-w8a8-tp2-a5-layer0")[0])["hcom_allReduce_"])

	prefill := readReal(t, "llm-prefill-attention-rows")
	assert.Equal(t, []int{3, 2}, []int{len(prefill[0].Work), len(prefill[1].Work)})
	assert.Equal(t, []string{"rows_removed"}, profiletest.IDs(prefill[0].Warnings))
	assert.Contains(t, string(prefill[1].Strings.Data), "2048,32,128;2048,8,128;")

	for i, rank := range readReal(t, "msprof-pair-barrier-910b3") {
		var lengths []profile.Time
		for _, id := range rank.Work {
			if rank.Text(rank.SymbolOf(id).Name) == "seeded_serial_kernel" {
				lengths = append(lengths, rank.Slices.Dur[id])
			}
		}
		require.Len(t, lengths, 48)
		lengths = slices.Sorted(slices.Values(lengths[8:]))
		assert.InDelta(t, []float64{3268.054, 3268.744, 3289.604}[i], (lengths[19]+lengths[20]).Micros()/2, 0.002)
	}

	resaved := readReal(t, "excel-resaved-op-summary-old")
	assert.Equal(t, total{4, 1257390}, workByType(resaved[0])["Cast"])
	assert.Equal(t, total{4, 1257390}, totalsByType(resaved[1])["Cast"])
	assert.Equal(t, []string{"rounded_times"}, profiletest.IDs(resaved[1].Warnings))
}

func TestRealSummaries(t *testing.T) {
	series := readReal(t, "llm-qwen1.5b-om-optimisation-series")
	for i, millis := range []float64{241.13, 233.85, 225.46, 182.48} {
		assert.InDelta(t, millis, totalsByType(series[i])[""].sum.Millis(), 0.005)
	}
	assert.Len(t, series[0].StepWindows, 29)
	assert.EqualValues(t, 1624, totalsByType(series[1])["RotaryPositionEmbedding"].count)

	moe := readReal(t, "llm-vllm-moe-ep-graph-decode")[0]
	assert.InDelta(t, 58.7, totalsByType(moe)["MoeDistributeDispatchV2"].sum.Percent(totalsByType(moe)[""].sum), 0.05)
	assert.Equal(t, []string{"repaired.counters", "partial_timeline"}, profiletest.IDs(moe.Warnings))

	eager := readReal(t, "llm-qwen35-4b-eager-prefill-decode-910b2")
	assert.InDelta(t, 24.1, totalsByType(eager[0])[""].sum.Millis()/10, 0.05)
	assert.InDelta(t, 857, totalsByType(eager[1])[""].sum.Millis(), 0.5)

	for i, rank := range readReal(t, "llm-decode-nd-vs-nz-regression") {
		var computing profile.Time
		for _, step := range rank.VendorSteps {
			computing += step.Computing
		}
		assert.InDelta(t, []float64{494439.6, 510079.5}[i], computing.Micros(), 0.05)
	}

	_, notes := readFiles(t, sourcetest.Files(t, captures.Path(t, "ascend/mindspore-legacy-2022-bert")), nil)
	assert.Equal(t, []string{"unsupported.mindspore_legacy"}, profiletest.IDs(notes))
}
