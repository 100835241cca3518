package ascend_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/agreement"
	"stepscope/analyzer/breakdown"
	"stepscope/fixtures"
	"stepscope/parser/profile"
	"stepscope/parser/source/sourcetest"
)

func TestSimulatedCapturesReadBackToTheirTruth(t *testing.T) {
	with := func(s fixtures.Scenario, change func(*fixtures.Scenario)) fixtures.Scenario {
		change(&s)
		return s
	}
	parallel := fixtures.TensorParallel(fixtures.Ascend, 2)
	for name, scenario := range map[string]fixtures.Scenario{
		"eager":      fixtures.Quickstart(),
		"stacks":     with(fixtures.Quickstart(), func(s *fixtures.Scenario) { s.Stacks, s.Markers = true, fixtures.NoMarkers }),
		"graph":      parallel,
		"piecewise":  with(parallel, func(s *fixtures.Scenario) { s.Mode, s.Markers = fixtures.Piecewise, fixtures.ProfilerSteps }),
		"overlapped": with(parallel, func(s *fixtures.Scenario) { s.Overlap, s.Markers = true, fixtures.ProfilerSteps }),
		"experts":    with(parallel, func(s *fixtures.Scenario) { s.MoE, s.Streams = true, 3 }),
		"pipeline":   fixtures.Pipeline(fixtures.Ascend),
		"leak":       fixtures.MemoryGrowth(),
	} {
		t.Run(name, func(t *testing.T) {
			dir, truth := fixtures.Capture(t, scenario)
			ranks, _ := readFiles(t, sourcetest.Files(t, dir), nil)
			require.Len(t, ranks, scenario.Ranks)
			for _, rank := range ranks {
				assertTruth(t, truth.Ranks[rank.ID], rank)
				assert.Equal(t, scenario.Stacks, rank.Facts.Stacks)
			}
		})
	}
}

func assertTruth(t *testing.T, want fixtures.RankTruth, rank *profile.Rank) {
	t.Helper()
	assert.Empty(t, rank.Warnings)
	assert.Equal(t, want.Slices, rank.CompleteEvents)
	assert.Equal(t, breakdown.Times{
		Wall: profile.Time(want.Wall), Compute: profile.Time(want.Compute), Communication: profile.Time(want.Communication),
		Copy: profile.Time(want.Copy), Idle: profile.Time(want.Idle),
	}, timesOf(rank))
	unlinked := 0
	for _, id := range rank.Work {
		if rank.Slices.Caller[id] == profile.NoSlice {
			unlinked++
		}
	}
	assert.Zero(t, unlinked)
	var transit profile.Time
	for _, transfer := range rank.Transfers {
		transit += transfer.Transit
	}
	assert.EqualValues(t, want.Transfer, transit)
	var peak int64
	for _, sample := range rank.Memory {
		peak = max(peak, sample.Allocated)
	}
	if peak > 0 {
		assert.Equal(t, want.PeakAllocated, peak)
	}
	assert.Empty(t, agreement.Check(rank).Warnings)
}
