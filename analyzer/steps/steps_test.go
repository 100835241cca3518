package steps_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/fixtures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

func serving(vendor fixtures.Vendor) fixtures.Scenario {
	s := fixtures.Healthy(vendor)
	s.Steps = slices.Concat(fixtures.Prefill(2, 2048), fixtures.Decode(6, 12), fixtures.Mixed(1, 1500, 12), fixtures.Decode(5, 13))
	return s
}

func TestEverySignalGivesTheTrueSteps(t *testing.T) {
	for signal, change := range map[string]func(*fixtures.Scenario){
		steps.ByEngineMarker: func(s *fixtures.Scenario) { s.Markers = fixtures.VLLMMarkers },
		steps.ByScope:        func(s *fixtures.Scenario) { s.Markers = fixtures.CustomScopes },
		steps.ByProfilerStep: func(s *fixtures.Scenario) { s.Markers = fixtures.ProfilerSteps },
		steps.ByFrame:        func(s *fixtures.Scenario) { s.Markers, s.Stacks = fixtures.NoMarkers, true },
		steps.ByRepetition:   func(s *fixtures.Scenario) { s.Markers = fixtures.NoMarkers },
	} {
		t.Run(signal, func(t *testing.T) {
			examined.Vary(t, serving, func(t *testing.T, s fixtures.Scenario) {
				s.Mode = []fixtures.Mode{fixtures.Eager, fixtures.Piecewise, fixtures.FullGraph}[s.Seed%3]
				s.AsyncScheduling = s.Seed%2 == 1
				change(&s)
				result, truth := examined.Simulated(t, s)
				rank := result.Ranks[0]
				assert.Equal(t, signal, rank.StepMethod.Signal)
				require.Len(t, rank.Steps, len(s.Steps))
				for i, want := range truth.Ranks[0].Steps {
					step := rank.Steps[i]
					assert.EqualValues(t, want.Wall, step.Time.Wall, "step %d", i)
					assert.Equal(t, want.Launches, step.Launches, "step %d", i)
					assert.Contains(t, step.Execution, string(want.Mode), "step %d", i)
					assert.False(t, step.Warmup || step.Outlier || step.GraphMiss, "step %d", i)
					if signal == steps.ByEngineMarker || s.Vendor == fixtures.Ascend {
						assert.Equal(t, []any{want.Phase(), want.Tokens(), want.Requests()}, []any{step.Phase.String(), step.Tokens, step.Requests})
					} else {
						assert.Equal(t, want.Phase() == "decode", step.Phase == profile.PhaseDecode, "step %d", i)
					}
				}
			})
		})
	}
}

func TestOneProfilerStepAroundAWholeRunIsCutIntoPasses(t *testing.T) {
	path, _ := fixtures.Capture(t, serving(fixtures.Ascend))
	_, ranks := examined.Read(t, path, analyzer.Options{})
	rank := ranks[0]
	for i := range rank.Symbols {
		if rank.Text(rank.Symbols[i].Name) != "ProfilerStep#1" {
			rank.Symbols[i].Marker = profile.MarkerNone
		}
	}
	all, method := find(rank)
	assert.Equal(t, steps.ByRepetition, method.Signal)
	assert.Len(t, all, 14)
}

func TestAStageThatNeverSamplesStillHasSteps(t *testing.T) {
	examined.Vary(t, fixtures.Pipeline, func(t *testing.T, s fixtures.Scenario) {
		s.Markers, s.Written = fixtures.NoMarkers, []int{0}
		result, truth := examined.Simulated(t, s)
		require.Len(t, result.Ranks[0].Steps, len(s.Steps))
		assert.InEpsilon(t, int64(truth.Ranks[0].Steps[3].Wall), int64(result.Ranks[0].Steps[3].Time.Wall), 0.001)
	})
}

func TestOnePassIsNotCutIntoLayers(t *testing.T) {
	examined.Vary(t, fixtures.Pipeline, func(t *testing.T, s fixtures.Scenario) {
		s.Markers, s.Steps = fixtures.NoMarkers, fixtures.Decode(1, 12)
		result, _ := examined.Simulated(t, s)
		for _, rank := range result.Ranks {
			assert.Len(t, rank.Steps, 1)
		}
	})
}

func TestSlowStepsAreFlagged(t *testing.T) {
	examined.Vary(t, fixtures.HostBound, func(t *testing.T, s fixtures.Scenario) {
		s.Steps, s.WarmUp = fixtures.Decode(12, 12), 1.4
		s.Stalls = []fixtures.Stall{{Cause: fixtures.GC, Length: 20 * time.Millisecond, Steps: []int{6}}}
		result, _ := examined.Simulated(t, s)
		for i, step := range result.Ranks[0].Steps {
			assert.Equal(t, []bool{i == 0, i == 6, i == 11}, []bool{step.Warmup, step.Outlier, step.Partial}, "step %d", i)
		}
	})
}

func TestGraphMissesAreFoundAndPriced(t *testing.T) {
	examined.Vary(t, fixtures.HostBound, func(t *testing.T, s fixtures.Scenario) {
		s.Mode, s.Steps = fixtures.FullGraph, fixtures.Decode(16, 12)
		_, before := fixtures.Capture(t, s)
		missed := []int{3, 4, 8 + int(s.Seed)}
		for _, i := range missed {
			s.Steps[i].GraphMiss = true
		}
		result, truth := examined.Simulated(t, s)
		for i, step := range result.Ranks[0].Steps {
			assert.Equal(t, slices.Contains(missed, i), step.GraphMiss, "step %d", i)
		}
		count, lost := steps.GraphMisses(result.Ranks[0].Steps)
		assert.Equal(t, len(missed), count)
		assert.InEpsilon(t, int64(truth.Ranks[0].Wall-before.Ranks[0].Wall), int64(lost), 0.1)
	})
}

// traceAlone analyses an Ascend run without the table that holds its shapes.
func traceAlone(t *testing.T, s fixtures.Scenario) []steps.Step {
	t.Helper()
	path, _ := fixtures.Capture(t, s)
	traces, err := filepath.Glob(filepath.Join(path, "*", "*", "trace_view.json"))
	require.NoError(t, err)
	result, _ := examined.Read(t, traces[0], analyzer.Options{})
	return result.Ranks[0].Steps
}

func TestLengthAloneDoesNotMakePromptsDecode(t *testing.T) {
	s := fixtures.Healthy(fixtures.Ascend)
	s.Mode, s.Steps = fixtures.FullGraph, slices.Concat(fixtures.Decode(6, 12), fixtures.Prefill(1, 24), fixtures.Decode(6, 12))
	s.Steps[6].GraphMiss = true
	all := traceAlone(t, s)
	assert.Equal(t, []any{profile.PhaseDecode, profile.PhaseUnknown, false}, []any{all[5].Phase, all[6].Phase, all[6].GraphMiss})

	for _, step := range traceAlone(t, fixtures.PrefillComputeBound()) {
		assert.NotEqual(t, profile.PhaseDecode, step.Phase)
	}
}

func TestTheUserOverridesPhases(t *testing.T) {
	path, _ := fixtures.Capture(t, fixtures.Healthy(fixtures.DCU))
	overrides := map[int]profile.Phase{steps.AllSteps: profile.PhaseMixed, 2: profile.PhasePrefill}
	result, _ := examined.Read(t, path, analyzer.Options{Steps: steps.Options{Phases: overrides}})
	rank := result.Ranks[0]
	assert.Equal(t, steps.ByUser, rank.StepMethod.PhaseSignal)
	assert.Equal(t, []profile.Phase{profile.PhaseMixed, profile.PhasePrefill}, []profile.Phase{rank.Steps[1].Phase, rank.Steps[2].Phase})
}

// drawn builds a rank from letters: attention, matmul, sampling, maximum and elementwise kernels.
func drawn(letters string) *profile.Rank {
	b := profile.NewBuilder(profile.Ascend, nil)
	sites := map[rune]profile.SiteID{}
	for letter, class := range map[rune]profile.Class{
		'a': profile.ClassAttention, 'm': profile.ClassMatmul, 's': profile.ClassSampling, 'x': profile.ClassSampling, 'e': profile.ClassElementwise,
	} {
		symbol := profile.Symbol{Kind: profile.KindKernel, Class: class, Type: b.Intern(string(letter))}
		if class == profile.ClassSampling {
			symbol.Role = profile.RoleTokenPick
		}
		sites[letter] = b.Site(profile.Lane{Kind: profile.LaneStream}, symbol)
	}
	for i, letter := range letters {
		b.Add(profile.Row{Start: profile.Time(1000 * (i + 1)), Dur: 1000, Site: sites[letter]})
	}
	return b.Build().Seal()[0]
}

func find(rank *profile.Rank) ([]steps.Step, steps.Method) {
	return steps.Find(rank, breakdown.NewCover(rank), steps.Options{})
}

func TestSequences(t *testing.T) {
	pass := "e" + strings.Repeat("am", 12) + "s"
	for name, c := range map[string]struct {
		letters        string
		steps, partial int
	}{
		"draft passes stay in their step": {strings.Repeat(pass+"eamseams", 5), 5, 0},
		"cut off at both ends":            {pass[15:] + strings.Repeat(pass, 4) + pass[:9], 6, 2},
		"sampling twice":                  {strings.Repeat(pass+"es", 7), 7, 0},
		"a maximum in every layer":        {strings.Repeat("e"+strings.Repeat("axm", 12)+"s", 5), 5, 0},
		"blocks of one hybrid pass":       {strings.Repeat("amamamem", 6), 1, 0},
		"no language model":               {strings.Repeat("mememem", 5), 5, 0},
		"one kernel over and over":        {strings.Repeat("m", 40), 1, 0},
		"a hundred thousand steps":        {strings.Repeat("eamams", 100_000), 100_000, 0},
	} {
		all, _ := find(drawn(c.letters))
		assert.Equal(t, c.steps, len(all), name)
		assert.Equal(t, c.partial, len(slices.DeleteFunc(all, func(step steps.Step) bool { return !step.Partial })), name)
	}
}

func TestStepsTileAnySequence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.StringMatching(`[amse]{0,12}`)
		letters := "m" + piece.Draw(t, "head") + strings.Repeat(piece.Draw(t, "pass"), rapid.IntRange(0, 9).Draw(t, "passes")) + piece.Draw(t, "tail")
		all, _ := find(drawn(letters[min(rapid.IntRange(0, 1).Draw(t, "skip"), len(letters)-1):]))
		for i, step := range all {
			require.Less(t, step.FirstWork, step.EndWork)
			if i > 0 {
				require.Equal(t, all[i-1].End, step.Start)
			}
		}
		require.Zero(t, all[0].FirstWork)
	})
}
