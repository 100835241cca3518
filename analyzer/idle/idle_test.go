package idle_test

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/fixtures"
	"stepscope/fixtures/captures"
	"stepscope/fixtures/examined"
	"stepscope/parser"
	"stepscope/parser/profile"
	"stepscope/parser/source/sourcetest"
)

func causesOf(rank *analyzer.Rank) (times breakdown.CauseTimes) {
	for _, total := range rank.IdleCauses {
		times[total.Cause] = total.Total
	}
	return times
}

// assertCauses allows each cause 10% of its size, or a trifle of the wall.
func assertCauses(t *testing.T, result *analyzer.Result, truth fixtures.Truth) {
	t.Helper()
	for _, rank := range result.Ranks {
		want := truth.Ranks[rank.Rank]
		for cause, found := range causesOf(rank) {
			name := breakdown.Cause(cause).String()
			planted := float64(want.IdleCauses[fixtures.Cause(name)])
			assert.InDelta(t, planted, float64(found), max(0.1*planted, 0.002*float64(want.Wall)), "%s on rank %d", name, rank.Rank)
		}
	}
}

func stall(cause fixtures.Cause) func(*fixtures.Scenario) {
	return func(s *fixtures.Scenario) {
		s.Stalls = []fixtures.Stall{{Cause: cause, Length: time.Duration(4*s.Seed) * time.Millisecond, Steps: []int{2, 5}}}
	}
}

func TestEachPlantedCauseIsFound(t *testing.T) {
	for cause, plant := range map[fixtures.Cause]func(*fixtures.Scenario){
		fixtures.Launch:       func(s *fixtures.Scenario) { s.HostPerOp = time.Duration(40+20*s.Seed) * time.Microsecond },
		fixtures.Sync:         func(s *fixtures.Scenario) { s.Syncs, s.SyncCost = 3, time.Duration(50*s.Seed)*time.Microsecond },
		fixtures.BetweenSteps: func(s *fixtures.Scenario) { s.StepGap = time.Duration(s.Seed*s.Seed) * time.Millisecond },
		fixtures.Queue: func(s *fixtures.Scenario) {
			s.Mode, s.DispatchGap = fixtures.FullGraph, time.Duration(3*s.Seed)*time.Microsecond
		},
		fixtures.GC:        stall(fixtures.GC),
		fixtures.Compile:   stall(fixtures.Compile),
		fixtures.Allocator: stall(fixtures.Allocator),
		fixtures.PeerWait:  stall(fixtures.PeerWait),
		fixtures.NoLoad: func(s *fixtures.Scenario) {
			s.Steps = slices.Concat(s.Steps, fixtures.Prefill(1, 512), s.Steps)
			s.Stalls = []fixtures.Stall{
				{Cause: fixtures.NoLoad, Length: time.Duration(s.Seed) * time.Second, Steps: []int{3}},
				{Cause: fixtures.NoLoad, Length: time.Duration(70*s.Seed) * time.Millisecond, Steps: []int{8}},
			}
		},
	} {
		t.Run(string(cause), func(t *testing.T) {
			examined.Vary(t, fixtures.HostBound, func(t *testing.T, s fixtures.Scenario) {
				s.Stacks = s.Seed%3 == 0
				if s.Seed%2 == 0 {
					s.Markers = fixtures.NoMarkers
				}
				plant(&s)
				result, truth := examined.Simulated(t, s)
				require.Positive(t, truth.Ranks[0].IdleCauses[cause])
				assertCauses(t, result, truth)
			})
		})
	}
}

func TestAHealthyRunBlamesNoSync(t *testing.T) {
	examined.Vary(t, fixtures.Healthy, func(t *testing.T, s fixtures.Scenario) {
		result, truth := examined.Simulated(t, s)
		assertCauses(t, result, truth)
		assert.InDelta(t, 1, result.Ranks[0].Idle.SyncsPerStep.Value, 0.01)
		assert.Zero(t, causesOf(result.Ranks[0])[breakdown.CauseSync])
		assert.Less(t, result.Ranks[0].Idle.Latency.Value.PromptPercent, 10.0)
		assert.Empty(t, result.Warnings)
	})
}

func TestPipelineStagesWaitForEachOther(t *testing.T) {
	examined.Vary(t, fixtures.Pipeline, func(t *testing.T, s fixtures.Scenario) {
		s.ClockSkew = time.Duration(s.Seed) * 7 * time.Millisecond
		result, truth := examined.Simulated(t, s)
		assertCauses(t, result, truth)
	})
}

func TestCulpritsAndCounts(t *testing.T) {
	examined.Vary(t, fixtures.HostBound, func(t *testing.T, s fixtures.Scenario) {
		s.Syncs = 2
		result, _ := examined.Simulated(t, s)
		summary := result.Ranks[0].Idle
		assert.Equal(t, steps.Eager, summary.Execution)
		assert.InDelta(t, 3, summary.SyncsPerStep.Value, 0.01)
		for _, culprit := range summary.Culprits {
			assert.Equal(t, culprit.Cause == breakdown.CauseSync, culprit.Name == "aten::item", culprit.Name)
		}
		assert.Equal(t, breakdown.CauseBetweenSteps, summary.Longest[0].Cause)
	})
}

func TestDroppedGraphKernelsRuleOutAHostVerdict(t *testing.T) {
	examined.Vary(t, fixtures.Healthy, func(t *testing.T, s fixtures.Scenario) {
		s.Mode, s.AsyncScheduling = []fixtures.Mode{fixtures.Piecewise, fixtures.FullGraph}[s.Seed%2], s.Seed > 3
		for _, s.DropGraphKernels = range []bool{false, true} {
			result, _ := examined.Simulated(t, s)
			assert.Equal(t, s.DropGraphKernels, result.HasWarning("graph_kernels_missing"))
			if s.DropGraphKernels {
				assert.NotEqual(t, breakdown.HostBound, result.Bottleneck)
			}
		}
	})
}

func TestThinnedGraphsOfARealRunAreNoticed(t *testing.T) {
	_, ranks := examined.Real(t, "dcu/torch-bw-vllm-qwen35-27b/4-8K")
	rank, whole := ranks[0], ranks[0].Work
	for _, keepEvery := range []profile.SliceID{1 << 30, 50, 5} {
		rank.Work = slices.DeleteFunc(slices.Clone(whole), func(id profile.SliceID) bool {
			return rank.SymbolOf(rank.Slices.Caller[id]).Role == profile.RoleGraphLaunch && id%keepEvery != 0
		})
		analysis, _ := analyzer.Combine([]analyzer.Examined{analyzer.Examine(rank, analyzer.Options{})}, nil, analyzer.Options{})
		assert.True(t, analysis.Result.HasWarning("graph_kernels_missing"), keepEvery)
		assert.NotEqual(t, breakdown.HostBound, analysis.Result.Bottleneck, keepEvery)
	}
}

func TestWithoutLinksDispatchGapsAreStillNotTheHosts(t *testing.T) {
	path, truth := fixtures.Capture(t, fixtures.Healthy(fixtures.Ascend))
	_, ranks := examined.Read(t, path, analyzer.Options{})
	for _, work := range ranks[0].Work {
		ranks[0].Slices.Caller[work] = profile.NoSlice
	}
	analysis, _ := analyzer.Combine([]analyzer.Examined{analyzer.Examine(ranks[0], analyzer.Options{})}, nil, analyzer.Options{})
	assertCauses(t, analysis.Result, truth)
}

func TestCausesAddUpOnEveryRealCapture(t *testing.T) {
	folders, err := filepath.Glob(filepath.Join(filepath.Dir(captures.Path(t, "dcu")), "[ad]*", "*-*"))
	require.NoError(t, err)
	for _, folder := range folders {
		for _, capture := range parser.Find(sourcetest.Files(t, folder)).Captures {
			ranks, _ := parser.Read(t.Context(), capture, nil)
			for _, rank := range ranks {
				analysis, _ := analyzer.Combine([]analyzer.Examined{analyzer.Examine(rank, analyzer.Options{})}, nil, analyzer.Options{})
				found := analysis.Result.Ranks[0]
				var bySteps breakdown.CauseTimes
				for _, step := range found.Steps {
					require.Equal(t, step.Time.Idle, sum(step.Causes), folder)
					bySteps = bySteps.Plus(step.Causes)
				}
				assert.Equal(t, bySteps, causesOf(found), folder)
				assert.False(t, analysis.Result.HasWarning("graph_kernels_missing"), folder)
			}
		}
	}
}

func sum(times breakdown.CauseTimes) (total profile.Time) {
	for _, length := range times {
		total += length
	}
	return total
}

func TestTheRealMLPWaitsForItsLaunches(t *testing.T) {
	result, _ := examined.Real(t, "ascend/torch-mlp-hostbound-910b3-cann91")
	rank := result.Ranks[0]
	assert.Zero(t, causesOf(rank)[breakdown.CauseUnknown])
	assert.Equal(t, breakdown.CauseLaunch, rank.IdleCauses[0].Cause)
	assert.Equal(t, "aten::linear", rank.Idle.Culprits[0].Name)
}

func TestATraceCutFromALongerRunIsNoticed(t *testing.T) {
	result, _ := examined.Real(t, "dcu/rocm-sglang-decode-graph/*.gz")
	assert.True(t, result.HasWarning("unrecorded_work"))
}
