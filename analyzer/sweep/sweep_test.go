package sweep_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/sweep"
	"stepscope/fixtures"
	"stepscope/fixtures/captures"
	"stepscope/parser/benchmark"
	"stepscope/parser/profile"
	"stepscope/parser/source/sourcetest"
)

func simulated(t *testing.T, s fixtures.Sweep, options sweep.Options) sweep.Result {
	dir := t.TempDir()
	require.NoError(t, s.Write(dir))
	return sweep.Analyze(benchmark.Read(sourcetest.Files(t, dir)), options)
}

func recorded(t *testing.T, path string) sweep.Result {
	return sweep.Analyze(benchmark.Read(sourcetest.Files(t, captures.Path(t, "bench/"+path))), sweep.Options{})
}

func typed(t *testing.T, files map[string]string) profile.Benchmarks {
	return benchmark.Read(sourcetest.Memory(t, files))
}

func ids(messages []profile.Message) (found []string) {
	for _, message := range messages {
		found = append(found, message.ID()+" "+message.Args["load"])
	}
	return found
}

func TestSimulatedSweep(t *testing.T) {
	result := simulated(t, fixtures.SweepEager(), sweep.Options{Limits: sweep.Limits{TPOT: 30, TTFT: 1000}})
	require.Len(t, result.Runs, 2)
	small := result.Runs[0]
	assert.Equal(t, profile.RunLabels{Model: "Simulated-14B", Parallel: 2}, small.Labels)
	assert.Equal(t, profile.Some(64), small.SaturatesAt)
	assert.Equal(t, []string{"short_generation 32", "requests_failed.error 256"}, ids(small.Oddities))
	assert.Equal(t, profile.Some(16), small.Points[small.Curves[0].Best.Value].Concurrency)
	assert.Equal(t, sweep.Tally{Planned: 42, Done: 27, Failed: 1, Missing: 7, TooLong: 7}, result.Coverage.Value.Tally)
	require.Len(t, result.Scaling, 1)
	assert.InDelta(t, 50*result.Scaling[0].Speedup, result.Scaling[0].EfficiencyPercent, 1e-9)
	assert.Greater(t, result.Scaling[0].Speedup, 1.2)
}

func TestMissingCasesAreAMatrixAgain(t *testing.T) {
	var missing strings.Builder
	require.NoError(t, simulated(t, fixtures.SweepEager(), sweep.Options{}).Coverage.Value.WriteMissing(&missing))
	assert.Contains(t, missing.String(), "\nSimulated-14B;/models/Simulated-14B;2;256;2048;512;bfloat16;8192;0.9\n")
	again := sweep.Analyze(typed(t, map[string]string{"missing.cfg": missing.String()}), sweep.Options{})
	assert.Equal(t, sweep.Tally{Planned: 8, Missing: 8}, again.Coverage.Value.Tally)
}

func TestLabelsPlaceARunInThePlan(t *testing.T) {
	found := typed(t, map[string]string{
		"plan": "A;/a;1;1,2;8;8;half;64;0.9\nB;/b;1;1,2;8;8;half;64;0.9\n",
		"run":  "concurrency,input_len,output_len,output_throughput\n1,8,8,100\n2,8,8,80\n",
	})
	unlabelled := sweep.Analyze(found, sweep.Options{})
	assert.Equal(t, []string{"unplanned_run.no_model "}, ids(unlabelled.Coverage.Value.Notes))
	assert.Equal(t, []string{"throughput_falls 2"}, ids(unlabelled.Runs[0].Oddities))
	labelled := sweep.Analyze(found, sweep.Options{Labels: map[string]profile.RunLabels{"run": {Model: "b"}}})
	assert.Equal(t, 2, labelled.Coverage.Value.Lines[1].Done)
}

func TestCompareSweeps(t *testing.T) {
	before, after := simulated(t, fixtures.SweepEager(), sweep.Options{}), simulated(t, fixtures.SweepGraph(), sweep.Options{})
	assert.Equal(t, sweep.Faster, sweep.Compare(before, after).Verdict)
	assert.Equal(t, sweep.Slower, sweep.Compare(after, before).Verdict)
	same := sweep.Compare(before, before)
	assert.Equal(t, sweep.NoChange, same.Verdict)
	assert.Len(t, same.Runs[0].Points, 14)
	other := sweep.Analyze(typed(t, map[string]string{"run": "bs,isl,osl,tpot_ms\n3,7,7,10\n"}), sweep.Options{})
	assert.Equal(t, sweep.NotComparable, sweep.Compare(before, other).Verdict)
}

func TestBesidePicksThePointOfTheTrace(t *testing.T) {
	found := typed(t, map[string]string{"run": "bs,isl,osl,ttft_ms,tpot_ms\n1,16,128,30,20\n2,16,128,50,25\n"})
	trace := sweep.Trace{DecodeStep: profile.Some(26 * profile.Millisecond), Batch: 2, Lengths: profile.LengthPair{Input: 16, Output: 128}}
	service, _ := sweep.Beside(found, trace)
	assert.Equal(t, profile.Some(25*profile.Millisecond), service.TPOT)
	assert.Empty(t, service.Warnings)

	trace.DecodeStep.Value = 40 * profile.Millisecond
	service, _ = sweep.Beside(found, trace)
	assert.Equal(t, []string{"profiling_slowed "}, ids(service.Warnings))

	service, _ = sweep.Beside(found, sweep.Trace{})
	assert.Equal(t, "service.several", service.Reason.ID())
}

func TestRealSweeps(t *testing.T) {
	offline := recorded(t, "offline-sweep-log-zh").Runs[0]
	assert.Len(t, offline.Points, 11)
	assert.Equal(t, profile.Some(512), offline.SaturatesAt)
	assert.Equal(t, []string{"short_generation 128"}, ids(offline.Oddities))
	assert.Equal(t, profile.Some(200.69), offline.Points[0].DecodePerRequest)

	served := recorded(t, "vllm-serve-log-bw1000-sweep").Runs[0]
	assert.Equal(t, profile.Some(64), served.SaturatesAt)
	for i, want := range []float64{54.28, 85.05, 121.84, 157.18, 155.66, 180.19, 195.69, 210.25, 210.32, 210.20} {
		assert.Equal(t, profile.Some(want), served.Points[i].OutputTokensPerS)
	}

	plan := recorded(t, "model-matrix-config").Coverage.Value
	assert.Equal(t, []int{30, 19, 1616}, []int{len(plan.Lines), plan.Models, plan.Planned})
	assert.Len(t, recorded(t, "summary-csv-k100ai").Runs[0].Points, 32)
	assert.InDelta(t, 1575.90/1429.95, recorded(t, "vllm-throughput-json-rocm").Scaling[0].Speedup, 1e-4)
}

func TestRealBeforeAndAfter(t *testing.T) {
	runs := recorded(t, "vllm-serve-json-bw-before-after").Runs
	require.Len(t, runs, 3)
	assert.Equal(t, profile.PointFailed, runs[0].Status)
	change := sweep.CompareRuns(runs[1], runs[2])
	assert.Equal(t, sweep.Faster, change.Verdict)
	require.Len(t, change.Points, 3)
	for i, want := range [][2]float64{{3608.65, 2724.54}, {10892.01, 6666.26}, {26433.93, 14285.07}} {
		point := change.Points[i]
		assert.InDeltaSlice(t, want[:], []float64{point.Before.TTFT.Value, point.After.TTFT.Value}, 0.005)
		assert.InDelta(t, 0, point.Change.TPOT.Value, 2)
	}
	assert.Len(t, sweep.Compare(recorded(t, "vllm-json-ascend-2025-02"), recorded(t, "vllm-json-ascend-2025-03")).Runs, 3)
}
