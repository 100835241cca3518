package kineto_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/breakdown"
	"stepscope/fixtures/captures"
	"stepscope/parser/profile"
	"stepscope/parser/source/sourcetest"
)

// The figures are TraceLens's definitions over all device events, in milliseconds.
func TestRealTracesGiveTheirKnownBuckets(t *testing.T) {
	type known struct {
		work                                     int
		wall, compute, communication, copy, idle float64
	}
	for glob, want := range map[string]struct {
		vendor profile.Vendor
		ranks  []known
	}{
		"torch-k100ai-vllm-hy3-8rank": {profile.DCU, []known{
			{47128, 2747.836, 744.664, 503.446, 0.996, 1498.730}, {47128, 2747.837, 752.029, 481.715, 1.008, 1513.085},
			{47128, 2747.821, 751.381, 268.740, 1.017, 1726.683}, {47128, 2747.819, 747.225, 498.275, 1.002, 1501.317},
			{49464, 2738.573, 774.707, 410.691, 1.654, 1551.521}, {49464, 2738.556, 762.159, 409.725, 1.776, 1564.896},
			{49464, 2738.577, 771.310, 405.095, 1.688, 1560.484}, {49464, 2739.034, 763.021, 282.260, 1.882, 1691.871},
		}},
		"torch-bw-vllm-qwen35-27b/4-8K":   {profile.DCU, []known{{91808, 10452.671, 10294.117, 0, 18.039, 140.516}}},
		"torch-bw-vllm-qwen35-27b/16-32K": {profile.DCU, []known{{34249, 26224.779, 26127.629, 0, 23.252, 73.897}}},
		"rocm-vllm-decode-full-graph":     {profile.ROCm, []known{{434, 10.743, 10.675, 0, 0.043, 0.025}}},
		"rocm-vllm-mixed-piecewise-graph": {profile.ROCm, []known{{423, 156.466, 156.008, 0, 0.077, 0.381}}},
		"rocm-sglang-decode-graph/*.gz":   {profile.ROCm, []known{{558, 473.750, 9.760, 0, 0.013, 463.977}}},
		"pair-qwen-mi300x-vs-h100/mi300":  {profile.ROCm, []known{{1517, 47.086, 43.062, 0, 0.001, 4.023}}},
		"pair-qwen-mi300x-vs-h100/h100":   {profile.CUDA, []known{{1707, 49.653, 45.645, 0, 0.002, 4.006}}},
		"rocm-resnet-rccl-overlap":        {profile.ROCm, []known{{3653, 86.568, 26.175, 55.371, 2.456, 2.566}}},
		"rocm-mi250-tiny":                 {profile.ROCm, []known{{16, 8.912, 0.111, 0, 0.038, 8.763}}},
		"cuda-nccl-metadata":              {profile.CUDA, []known{{3774, 660.551, 116.047, 39.529, 1.924, 503.051}}},
		"cuda-2rank-nccl-sampled": {profile.CUDA, []known{
			{1204, 1222.847, 210.348, 336.981, 0.327, 675.191}, {1154, 1231.186, 272.004, 303.520, 4.526, 651.136},
		}},
	} {
		t.Run(glob, func(t *testing.T) {
			ranks := readAll(t, sourcetest.Files(t, captures.Path(t, "dcu/"+glob)))
			require.Len(t, ranks, len(want.ranks))
			for i, rank := range ranks {
				times, is := breakdown.NewCover(rank).Total(), want.ranks[i]
				assert.Equal(t, want.vendor, rank.Vendor)
				assert.Len(t, rank.Work, is.work)
				assert.InDeltaSlice(t, []float64{is.wall, is.compute, is.communication, is.copy, is.idle},
					[]float64{times.Wall.Millis(), times.Compute.Millis(), times.Communication.Millis(), times.Copy.Millis(), times.Idle.Millis()}, 0.001)
				assert.Empty(t, rank.Warnings)
			}
		})
	}
}

func TestRealMemoryEventsGiveTheKnownPeak(t *testing.T) {
	for card, want := range map[string]int64{"mi300": 2_219_047_936, "h100": 2_088_508_416} {
		rank := readAll(t, sourcetest.Files(t, captures.Path(t, "dcu/pair-qwen-mi300x-vs-h100/"+card)))[0]
		var peak int64
		for _, sample := range rank.Memory {
			peak = max(peak, sample.Allocated)
		}
		assert.Equal(t, want, peak, card)
	}
}

func TestRealCollectivesHaveTheirSizeAndGroup(t *testing.T) {
	rank := readAll(t, sourcetest.Files(t, captures.Path(t, "dcu/cuda-nccl-metadata")))[0]
	count, longest := 0, profile.NoSlice
	for _, id := range rank.Work {
		if rank.SymbolOf(id).Kind == profile.KindCollective {
			if count++; longest == profile.NoSlice || rank.Slices.Dur[id] > rank.Slices.Dur[longest] {
				longest = id
			}
		}
	}
	assert.Equal(t, 21, count)
	assert.EqualValues(t, 4*2_049_000, rank.SymbolOf(longest).Bytes)
	assert.Equal(t, []int{0, 1}, rank.Facts.Groups[rank.Text(rank.SymbolOf(longest).Group)])
}
