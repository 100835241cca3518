package hipprof_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/fixtures/captures"
	"stepscope/parser/profile"
	"stepscope/parser/profile/profiletest"
	"stepscope/parser/source/sourcetest"
)

func readReal(t *testing.T, globs ...string) ([]*profile.Rank, []string) {
	t.Helper()
	var paths []string
	for _, glob := range globs {
		paths = append(paths, captures.Path(t, "dcu/"+glob))
	}
	return readAll(t, sourcetest.Files(t, paths...))
}

const (
	allModes    = "hipprof-dtk2604-all-modes/"
	plainKernel = "vector_add_kernel(float const*, float const*, float*, int)"
	roctxKernel = "vector_add_roctx_kernel(float const*, float const*, float*, int)"
)

func TestEveryFormOfARealRunGivesTheSameTotals(t *testing.T) {
	for run, want := range map[string]map[string]string{
		"results_hiptrace/vector_add_trace": {plainKernel: "1/20799"},
		"results_hiptx/vector_add_hiptx":    {roctxKernel: "1/21119"},
		"results_db_merge/merged_trace":     {plainKernel: "1/20799", roctxKernel: "1/21119"},
	} {
		statistics, _ := readReal(t, allModes+run+".hipkernel.csv", allModes+run+".hiptrace.csv")
		assert.Equal(t, want, totalsOf(profile.KindKernel, statistics...), run)
		for _, form := range []string{".db", ".json", ".db/.."} {
			ranks, said := readReal(t, allModes+run+form)
			assert.Empty(t, said, run+form)
			assert.Len(t, ranks, len(want), run+form)
			assert.Equal(t, want, totalsOf(profile.KindKernel, ranks...), run+form)
			assert.Equal(t, totalsOf(profile.KindRuntime, statistics...), totalsOf(profile.KindRuntime, ranks...), run+form)
		}
	}
}

func TestARealKernelLeadsBackToItsRanges(t *testing.T) {
	for _, form := range []string{"db", "json"} {
		ranks, _ := readReal(t, allModes+"results_hiptx/*."+form)
		assert.Equal(t, 15+6+4+1, ranks[0].CompleteEvents)
		kernel := ranks[0].Work[len(ranks[0].Work)-2]
		assert.Equal(t, []string{"hipLaunchKernel", "vector_add_roctx_kernel push", "vector_add_roctx_kernel range"}, profiletest.Callers(ranks[0], kernel))
	}
}

func TestTwoRealExportsOfOneRunCountOnce(t *testing.T) {
	ranks, _ := readReal(t, allModes+"results_hiptrace/*_stream.json", allModes+"results_hiptrace/*_trace.json", allModes+"results_options/index*.json")
	require.Len(t, ranks, 1)
	assert.Equal(t, 16+6+1, ranks[0].CompleteEvents)
}

func TestRealStatisticsGiveTheirKnownTotals(t *testing.T) {
	for glob, want := range map[string][2]int64{
		"hipprof-stats-bw-*/vllm_decode.hipkernel.csv":    {42, 4_453_442_428},
		"hipprof-stats-bw-*/vllm_prefill.hipkernel.csv":   {75, 3_163_713_229},
		"hipprof-stats-bw-*/vllm_prefill16.hipkernel.csv": {60, 7_053_786_933},
	} {
		ranks, _ := readReal(t, glob)
		var sum profile.Time
		for _, total := range ranks[0].Totals {
			sum += total.Sum
		}
		assert.Equal(t, want, [2]int64{int64(len(ranks[0].Totals)), int64(sum)})
	}
	ranks, said := readReal(t, "hipprof-stats-bw-vllm-qwen35-27b")
	assert.Len(t, ranks, 3)
	assert.Empty(t, said)
	assert.Equal(t, "64/439844678", totalsOf(profile.KindRuntime, ranks[0])["hipGraphLaunch"])
}

func TestRealRocprofOutput(t *testing.T) {
	const folder = "rocprof-v1-mi300a-vector-add/"
	timeline, said := readReal(t, folder)
	assert.Empty(t, said)
	statistics, _ := readReal(t, folder+"results.stats.csv", folder+"results.copy_stats.csv")
	for _, ranks := range [][]*profile.Rank{timeline, statistics} {
		require.Len(t, ranks, 1)
		assert.Equal(t, profile.ROCm, ranks[0].Vendor)
		assert.Equal(t, map[string]string{"vector_add(float*, float*, float*, int)": "1/3431611"}, totalsOf(profile.KindKernel, ranks...))
		assert.Equal(t, map[string]string{"CopyHostToDevice": "2/180717650", "CopyDeviceToHost": "1/885689740"}, totalsOf(profile.KindCopy, ranks...))
	}
	var launches []string
	for _, id := range timeline[0].Work {
		launches = append(launches, profiletest.Callers(timeline[0], id)...)
	}
	assert.Equal(t, []string{"hipMemcpy", "hipMemcpy", "hipLaunchKernel", "hipMemcpy"}, launches)
}

func TestRealRunsWithoutKernelsAreNamed(t *testing.T) {
	for glob, want := range map[string]string{
		"hipprof-empty-db": "hipprof.empty_database", allModes + "results_mpi_wrap": "hipprof.empty_database",
		allModes + "results_pmc": "hipprof.counters", "rocprof-v1-*/results.db": "hipprof.rocprof_database",
	} {
		ranks, said := readReal(t, glob)
		assert.Empty(t, ranks)
		assert.Equal(t, []string{want}, said, glob)
	}
	ranks, _ := readReal(t, allModes+"results_mpi_wrap_preload")
	require.Len(t, ranks, 2)
	assert.Equal(t, 3, ranks[0].CompleteEvents)
}
