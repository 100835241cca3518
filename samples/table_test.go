package samples_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/kernels"
	"stepscope/fixtures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

func analyse(t *testing.T, name string) *analyzer.Result {
	t.Helper()
	return examined.Analysis(t, name+".zip").Result
}

func TestEverySampleGivesItsBottleneck(t *testing.T) {
	for name, want := range map[string]struct {
		bottleneck   breakdown.Bottleneck
		ranks, steps int
		firstAction  string
	}{
		"quickstart":                    {breakdown.HostBound, 1, 2, "graph-mode"},
		"host-schedule-bound":           {breakdown.HostBound, 2, 20, "graph-mode"},
		"host-schedule-bound-optimized": {breakdown.HostBound, 2, 20, "async-scheduling"},
		"decode-comm-bound":             {breakdown.CommunicationBound, 2, 24, "small-all-reduce"},
		"prefill-compute-bound":         {breakdown.ComputeBound, 1, 6, "prefill-attention"},
		"dcu-decode":                    {breakdown.HostBound, 2, 25, "graph-mode"},
		"straggler":                     {breakdown.CommunicationBound, 4, 16, "late-rank"},
		"memory-growth":                 {breakdown.ComputeBound, 1, 40, "memory-growth"},
		"truncated-host-only":           {breakdown.Unknown, 1, 0, "recapture-device"},
	} {
		result := analyse(t, name)
		assert.Equal(t, []any{want.bottleneck, want.ranks, want.steps, want.firstAction},
			[]any{result.Bottleneck, len(result.Ranks), len(result.Ranks[0].Steps), result.Recommendations[0].ID}, name)
	}
}

func TestTheOptimisedPair(t *testing.T) {
	before, after := analyse(t, "host-schedule-bound"), analyse(t, "host-schedule-bound-optimized")
	busy := func(r *analyzer.Result) float64 { return r.Time.Value.Busy().Percent(r.Time.Value.Wall) }
	assert.InDelta(t, 33, busy(before), 2)
	assert.InDelta(t, 60, busy(after), 2)
	assert.InDelta(t, 45, 100-after.Phases[0].Median.Percent(before.Phases[0].Median), 2)

	hostEvents := func(s fixtures.Scenario) float64 {
		_, truth := fixtures.Capture(t, s)
		return float64(truth.Ranks[0].HostSlices) / float64(len(s.Steps))
	}
	eager := hostEvents(fixtures.HostScheduleBound())
	assert.InEpsilon(t, 1500, eager, 0.1)
	assert.InDelta(t, 59, 100-100*hostEvents(fixtures.HostScheduleBoundOptimized())/eager, 2)
}

func TestWhatTheOtherSamplesShow(t *testing.T) {
	communication := analyse(t, "decode-comm-bound")
	assert.True(t, communication.HasWarning("missing_ranks"))
	assert.EqualValues(t, 96<<10, communication.Cluster.Collectives[0].MaxBytes)

	matmuls := analyse(t, "prefill-compute-bound").Ranks[0].Limits.Matmuls[profile.PhasePrefill]
	assert.Greater(t, matmuls.Bounds[kernels.BoundArithmetic].Percent(matmuls.Total), 90.0)

	assert.Equal(t, []int{2}, analyse(t, "straggler").LateRanks)
	assert.InEpsilon(t, 48<<20, analyse(t, "memory-growth").Ranks[0].Memory.GrowthPerStep.Value, 0.01)

	cut := analyse(t, "truncated-host-only")
	assert.True(t, cut.HasWarning("truncated") && cut.HasWarning("host_only"))
}
