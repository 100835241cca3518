package kineto_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/breakdown"
	"stepscope/fixtures"
	"stepscope/parser/kineto"
	"stepscope/parser/profile"
	"stepscope/parser/profile/profiletest"
	"stepscope/parser/source"
	"stepscope/parser/source/sourcetest"
	"stepscope/parser/vocabulary"
)

func readAll(t *testing.T, files []*source.File) (all []*profile.Rank) {
	t.Helper()
	for _, capture := range kineto.Find(files).Captures {
		ranks, err := capture.Read(t.Context(), nil)
		require.NoError(t, err)
		for _, rank := range ranks {
			vocabulary.Label(rank)
			all = append(all, rank.Seal()...)
		}
	}
	return all
}

func trace(header string, events ...string) string {
	return `{"schemaVersion":1,` + header + `"traceEvents":[` + strings.Join(events, ",") + `]}`
}

func slice(category, name string, pid any, ts, dur int, args string) string {
	return fmt.Sprintf(`{"ph":"X","cat":%q,"name":%q,"pid":%#v,"tid":7,"ts":%d,"dur":%d,"args":{%s}}`, category, name, pid, ts, dur, args)
}

func readOne(t *testing.T, name, text string) *profile.Rank {
	t.Helper()
	ranks := readAll(t, sourcetest.Memory(t, map[string]string{name: text}))
	require.Len(t, ranks, 1)
	return ranks[0]
}

func TestSimulatedRanksReadBackToTheirTruth(t *testing.T) {
	dir, truth := fixtures.Capture(t, fixtures.Pipeline(fixtures.DCU))
	ranks := readAll(t, sourcetest.Files(t, dir))
	require.Len(t, ranks, len(truth.Ranks))
	for _, rank := range ranks {
		want, got := truth.Ranks[rank.ID], breakdown.NewCover(rank).Total()
		assert.Equal(t, want.Slices, rank.CompleteEvents)
		assert.EqualValues(t, want.Wall, got.Wall)
		assert.EqualValues(t, want.Compute, got.Compute)
		assert.EqualValues(t, want.Communication, got.Communication)
	}
}

func TestKernelsJoinTheirLaunchAndTakeItsShapes(t *testing.T) {
	rank := readOne(t, "x", trace(`"baseTimeNanoseconds":1700000000000000001,`,
		slice("cpu_op", "aten::mm", 9, 0, 10, `"Input Dims": [[4, 8], [], [[1], [2]]], "Input type": ["c10::Half", "Scalar", "TensorList"]`),
		slice("cuda_runtime", "hipLaunchKernel", 9, 1, 1, `"correlation":1`),
		slice("cuda_runtime", "hipGraphLaunch", 9, 3, 1, `"correlation":2`),
		slice("kernel", "early", 0, 1, 1, `"correlation":99`),
		slice("kernel", "gemm", 0, 2, 1, `"correlation":1`),
		slice("kernel", "a", 0, 5, 1, `"correlation":2`),
		slice("gpu_memset", "Memset (Device)", 0, 6, 1, `"correlation":2`),
		slice("gpu_user_annotation", "step", 0, 0, 50, ``),
	))
	require.Len(t, rank.Work, 4)
	assert.EqualValues(t, 1700000000000001001, rank.Slices.Start[rank.Work[0]])
	assert.Empty(t, profiletest.Callers(rank, rank.Work[0]))
	assert.Equal(t, []string{"hipLaunchKernel", "aten::mm"}, profiletest.Callers(rank, rank.Work[1]))
	assert.Equal(t, "4,8;;", rank.Text(rank.SymbolOf(rank.Work[1]).Inputs))
	assert.Equal(t, "Half;Scalar;TensorList", rank.Text(rank.SymbolOf(rank.Work[1]).InputTypes))
	for _, id := range rank.Work[2:] {
		assert.Equal(t, "hipGraphLaunch", profiletest.Callers(rank, id)[0])
		assert.Zero(t, rank.SymbolOf(id).Inputs)
	}
}

func TestTheVendorComesFromTheContent(t *testing.T) {
	card := func(name string, minor, warp int) string {
		return fmt.Sprintf(`"deviceProperties":[{"id":0,"name":%q,"computeMajor":9,"computeMinor":%d,"warpSize":%d}],`, name, minor, warp)
	}
	for _, c := range []struct {
		header, call, kernel string
		want                 profile.Vendor
	}{
		{card("BW200, UBB BW1000", 0, 64), "hipLaunchKernel", "k", profile.DCU},
		{card("", 3, 64), "hipLaunchKernel", "k", profile.DCU},
		{"", "hipLaunchKernel", "Cijk_Alik_MT64_ISA928_K1", profile.DCU},
		{card("", 4, 64), "hipLaunchKernel", "k", profile.ROCm},
		{card("NVIDIA H100", 0, 32), "cudaLaunchKernel", "k", profile.CUDA},
		{"", "cudaLaunchKernel", "k", profile.CUDA},
		{"", "launch", "k", profile.UnknownVendor},
	} {
		rank := readOne(t, "x", trace(c.header, slice("cuda_runtime", c.call, 9, 0, 1, ``), slice("kernel", c.kernel, 0, 2, 1, ``)))
		assert.Equal(t, c.want, rank.Vendor, c)
	}
}

func TestTheFileNameGivesPlaceAndWorkload(t *testing.T) {
	text := trace("", slice("kernel", "k", 0, 2, 1, ``))
	worker := readOne(t, "dp0_pp1_tp2_dcp0_ep2_rank6.17.pt.trace.json", text)
	assert.Equal(t, 6, worker.ID)
	assert.Equal(t, map[string]int{"dp": 0, "pp": 1, "tp": 2, "ep": 2}, worker.Facts.Parallel)
	assert.Empty(t, readOne(t, "qwen-tp8.json", text).Facts.Parallel)

	benchmark := readOne(t, "16-1024-128-4_dcu.json", text)
	assert.Equal(t, profile.DCU, benchmark.Vendor)
	assert.Equal(t, map[string]int{"prompts": 16, "input_tokens": 1024, "output_tokens": 128, "tp": 4}, benchmark.Facts.Workload)
}

func TestOnlyWorkersAreRanks(t *testing.T) {
	worker, frontEnd := trace("", slice("kernel", "k", 0, 2, 1, ``)), trace("", slice("python_function", "f", 9, 2, 1, ``))
	found := kineto.Find(sourcetest.Memory(t, map[string]string{
		"a.json": worker, "copy of a.json": worker, "h_1.async_llm.2.pt.trace.json": frontEnd, "renamed.json": frontEnd,
	}))
	require.Len(t, found.Captures, 2)
	assert.Empty(t, found.Notes)
	_, err := found.Captures[1].Read(t.Context(), nil)
	assert.ErrorContains(t, err, "kineto.empty")

	found = kineto.Find(sourcetest.Memory(t, map[string]string{"h_1.async_llm.2.pt.trace.json": frontEnd}))
	assert.Empty(t, found.Captures)
	assert.Equal(t, "kineto.front_end", found.Notes[0].ID())
}

func TestMergedWorkersAreToldApart(t *testing.T) {
	var events []string
	for _, worker := range []string{"[TP00]", "[TP01]"} {
		events = append(events,
			slice("cuda_runtime", "launch by "+worker, worker+" 9", 0, 1, `"correlation":1`), slice("kernel", "k", worker+" 0", 2, 1, `"correlation":1`))
	}
	ranks := readAll(t, sourcetest.Memory(t, map[string]string{"merged.json": trace("", events...)}))
	require.Len(t, ranks, 2)
	assert.Equal(t, []string{"launch by [TP01]"}, profiletest.Callers(ranks[1], ranks[1].Work[0]))
}

func TestAllocationsPairByAddress(t *testing.T) {
	event := func(ts, bytes, address, total, kind int) string {
		return fmt.Sprintf(`{"ph":"i","cat":"cpu_instant_event","name":"[memory]","pid":9,"tid":7,"ts":%d,"args":{"Total Reserved":64,`+
			`"Total Allocated":%d,"Bytes":%d,"Addr":%d,"Device Id":0,"Device Type":%d}}`, ts, total, bytes, address, kind)
	}
	rank := readOne(t, "x", trace("",
		slice("cpu_op", "aten::clone", 9, 1, 4, ``), slice("cpu_op", "aten::empty", 9, 2, 2, ``),
		event(3, 16, 100, 24, 6), event(4, 5, 1, 5, 0), event(6, -8, 200, 16, 6), event(7, -16, 100, 0, 6)))
	require.Len(t, rank.Allocations, 2)
	assert.Equal(t, "aten::clone", rank.Text(rank.Allocations[0].Operator))
	assert.EqualValues(t, 7000, rank.Allocations[0].End)
	assert.Equal(t, profile.Allocation{End: 6000, Bytes: 8}, rank.Allocations[1])
	assert.Equal(t, profile.MemorySample{At: 3000, Allocated: 24, Reserved: 64}, rank.Memory[0])
}
