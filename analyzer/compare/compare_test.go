package compare_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/compare"
	"stepscope/fixtures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
	"stepscope/parser/profile/profiletest"
)

func simulate(t *testing.T, s fixtures.Scenario) *analyzer.Result {
	t.Helper()
	dir, _ := fixtures.Capture(t, s)
	defer os.RemoveAll(dir)
	return examined.Analysis(t, dir).Result
}

// between also checks what holds for every comparison: the waterfall is exact.
func between(t *testing.T, before, after *analyzer.Result) *compare.Result {
	t.Helper()
	result := compare.Compare(before, after, compare.Options{})
	at := result.Time.Value.Before
	for _, part := range result.Waterfall {
		at += part.Change
	}
	require.Equal(t, result.Time.Value.After, at)
	return result
}

// changed compares a scenario with itself under another seed and an edit.
func changed(t *testing.T, s fixtures.Scenario, edit func(*fixtures.Scenario)) *compare.Result {
	t.Helper()
	before := simulate(t, s)
	s.Seed++
	edit(&s)
	return between(t, before, simulate(t, s))
}

func find[T any](t *testing.T, list []T, test func(T) bool) T {
	t.Helper()
	at := slices.IndexFunc(list, test)
	require.GreaterOrEqual(t, at, 0)
	return list[at]
}

func kernel(t *testing.T, result *compare.Result, name string) compare.Item {
	t.Helper()
	return find(t, result.Kernels, func(item compare.Item) bool { return item.Name == name })
}

func TestSamplePair(t *testing.T) {
	result := between(t, examined.Analysis(t, "../../samples/host-schedule-bound.zip").Result, examined.Analysis(t, "../../samples/host-schedule-bound-optimized.zip").Result)
	assert.Equal(t, compare.Faster, result.Verdict)
	assert.InDelta(t, -45, result.Change.Value, 2)
	assert.Less(t, result.Interval.Value[0], result.Change.Value)
	assert.Greater(t, result.Interval.Value[1], result.Change.Value)

	busy := find(t, result.Metrics, func(m compare.Metric) bool { return m.ID == "device_busy" })
	assert.InDelta(t, 33, busy.Before.Value, 2)
	assert.InDelta(t, 60, busy.After.Value, 2)
	assert.Equal(t, compare.Better, busy.Trend)
	for _, id := range []string{"graph-mode", "remove-sync"} {
		assert.Equal(t, compare.Achieved, find(t, result.Recommendations, func(r compare.Recommendation) bool { return r.ID == id }).Status, id)
	}
	share := find(t, result.Shares, func(s compare.Share) bool { return s.Score == breakdown.CommunicationBound })
	assert.Greater(t, share.Percent.After, share.Percent.Before)
	assert.Equal(t, "share_explained", share.Explanation.ID())
	assert.Equal(t, profile.Some(breakdown.CauseLaunch), result.Waterfall[0].Cause)
}

func TestNoiseIsNoChangeAndThreePercentIsCaught(t *testing.T) {
	pairs := 200
	if testing.Short() {
		pairs = 20
	}
	var falseVerdicts, caught int
	for i := range pairs {
		s := []fixtures.Scenario{fixtures.Healthy(fixtures.DCU), fixtures.HostBound(fixtures.DCU)}[i%2]
		s.Layers, s.Steps, s.Seed = 2, fixtures.Decode(20, 12), uint64(1000+2*i)
		s.StepJitter = []float64{0.01, 0.02}[i/2%2]
		before := simulate(t, s)
		s.Seed++
		if between(t, before, simulate(t, s)).Verdict != compare.NoChange {
			falseVerdicts++
		}
		s.Slowdown = 1.03
		if between(t, before, simulate(t, s)).Verdict == compare.Slower {
			caught++
		}
	}
	t.Logf("of %d pairs: %d false verdicts, %d slowdowns caught", pairs, falseVerdicts, caught)
	assert.LessOrEqual(t, falseVerdicts, pairs*5/100)
	assert.GreaterOrEqual(t, caught, pairs*90/100)
}

func TestOnlyLikeStepsAreCompared(t *testing.T) {
	base := fixtures.HostBound(fixtures.DCU)
	base.Steps = slices.Concat(fixtures.Prefill(4, 512), fixtures.Decode(12, 8), fixtures.Decode(12, 256))
	for name, edit := range map[string]func(*fixtures.Scenario){
		"more steps": func(s *fixtures.Scenario) { s.Steps = slices.Concat(s.Steps, fixtures.Decode(60, 256)) },
		"another mix": func(s *fixtures.Scenario) {
			s.Steps = slices.Concat(fixtures.Prefill(20, 512), fixtures.Decode(30, 8), fixtures.Decode(5, 256), fixtures.Decode(9, 1024))
		},
		"warm-up": func(s *fixtures.Scenario) { s.WarmUp = 5 },
		"no load": func(s *fixtures.Scenario) {
			s.Stalls = []fixtures.Stall{{Cause: fixtures.NoLoad, Length: time.Second, Steps: []int{6, 9, 12, 20}}}
		},
	} {
		result := changed(t, base, edit)
		assert.Equal(t, compare.NoChange, result.Verdict, name)
		for _, class := range result.Classes {
			assert.InEpsilon(t, float64(class.Time.Before), float64(class.Time.After), 0.05, "%s: %s", name, class.Name)
		}
	}
}

func TestUnlikeCapturesGetNoVerdict(t *testing.T) {
	for reason, edit := range map[string]func(*fixtures.Scenario){
		"not_comparable.tokens":  func(s *fixtures.Scenario) { s.Steps = fixtures.Decode(8, 64) },
		"not_comparable.phases":  func(s *fixtures.Scenario) { s.Steps = fixtures.Prefill(8, 512) },
		"not_comparable.kernels": func(s *fixtures.Scenario) { s.Layers *= 3 },
		"not_comparable.stacks":  func(s *fixtures.Scenario) { s.Stacks = true },
	} {
		result := changed(t, fixtures.HostBound(fixtures.DCU), edit)
		assert.Equal(t, compare.Estimate{Verdict: compare.NotComparable}, result.Estimate, reason)
		assert.Equal(t, reason, result.Summary.ID())
		assert.NotEmpty(t, result.Kernels, "the tables still show")
		assert.Equal(t, "gate.not_comparable", result.Gate(1000).ID())
	}
}

func TestAWiderModelIsAnotherModel(t *testing.T) {
	s := fixtures.Healthy(fixtures.Ascend)
	assert.Equal(t, "not_comparable.width", changed(t, s, func(s *fixtures.Scenario) { s.Hidden = s.Hidden * 5 / 4 }).Summary.ID())
	assert.NotEqual(t, "not_comparable.width", changed(t, s, func(s *fixtures.Scenario) { s.Ranks *= 2 }).Summary.ID())
}

func TestAFasterClassIsNamed(t *testing.T) {
	result := changed(t, fixtures.Healthy(fixtures.Ascend), func(s *fixtures.Scenario) { s.Speed = map[string]float64{"attention": 2} })
	assert.Equal(t, compare.Faster, result.Verdict)
	assert.Equal(t, profile.Some(profile.ClassAttention), result.Waterfall[0].Class)
	assert.Equal(t, []any{profile.ClassAttention, compare.GotFaster}, []any{result.Kernels[0].Class, result.Kernels[0].Status})
	assert.InDelta(t, -50, result.Kernels[0].MedianChange.Value, 3)
	assert.Equal(t, compare.Unchanged, result.Kernels[1].Status)
}

func TestRecurringStallsAreASlowdown(t *testing.T) {
	s := fixtures.HostBound(fixtures.DCU)
	s.Steps = fixtures.Decode(60, 12)
	result := changed(t, s, func(s *fixtures.Scenario) {
		s.Stalls = []fixtures.Stall{{Cause: fixtures.GC, Length: 10 * time.Millisecond, Steps: []int{5, 11, 17, 23, 29, 35, 41, 47}}}
	})
	assert.Equal(t, compare.Slower, result.Verdict)
	assert.Equal(t, "gate.slower", result.Gate(5).ID())
	assert.Zero(t, result.Gate(500))
}

func TestTheGateWatchesEveryPhase(t *testing.T) {
	s := fixtures.HostBound(fixtures.DCU)
	s.Steps = slices.Concat(fixtures.Prefill(6, 8192), fixtures.Decode(12, 8))
	result := changed(t, s, func(s *fixtures.Scenario) { s.Speed, s.HostPerOp = map[string]float64{"matmul": 2}, s.HostPerOp*5/4 })
	assert.Equal(t, []any{compare.Faster, profile.PhasePrefill}, []any{result.Verdict, result.Phase.Value})
	assert.Contains(t, profiletest.IDs(result.Notes), "compare_note.other_slower")
	assert.Equal(t, "gate.slower", result.Gate(5).ID())
}

func TestOneStepHasNoInterval(t *testing.T) {
	s := fixtures.Healthy(fixtures.DCU)
	s.Steps = fixtures.Decode(1, 12)
	result := changed(t, s, func(s *fixtures.Scenario) { s.Slowdown = 1.5 })
	assert.Equal(t, compare.Slower, result.Verdict)
	assert.False(t, result.Interval.Known)
	assert.Contains(t, profiletest.IDs(result.Notes), "compare_note.few_steps")

	before := simulate(t, s)
	s.Slowdown = 1.051
	after := simulate(t, s)
	assert.Equal(t, []compare.Verdict{compare.Slower, compare.Faster}, []compare.Verdict{between(t, before, after).Verdict, between(t, after, before).Verdict})
}

func TestStepsThatEachOccurOnceArePaired(t *testing.T) {
	s := fixtures.Healthy(fixtures.DCU)
	s.Steps = nil
	for i := range 12 {
		s.Steps = append(s.Steps, fixtures.Mixed(1, 1000+100*i, 4)...)
	}
	assert.Equal(t, compare.NoChange, changed(t, s, func(*fixtures.Scenario) {}).Verdict)
	result := changed(t, s, func(s *fixtures.Scenario) { s.Slowdown = 1.04 })
	assert.Equal(t, compare.Slower, result.Verdict)
	assert.True(t, result.Interval.Known)
}
