package memory_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/memory"
	"stepscope/analyzer/steps"
	"stepscope/fixtures"
	"stepscope/fixtures/captures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

const mebibyte = 1 << 20

// varied is a run whose vendor, mode, markers, length and batches all follow from the seed.
func varied(seed uint64) fixtures.Scenario {
	random := rand.New(rand.NewPCG(seed, 0))
	vendor := []fixtures.Vendor{fixtures.Ascend, fixtures.DCU}[seed%2]
	s := fixtures.Healthy(vendor)
	if random.IntN(2) == 0 {
		s = fixtures.HostBound(vendor)
	}
	s.Seed, s.Layers, s.Memory = seed, 2, true
	s.Mode = []fixtures.Mode{fixtures.Eager, fixtures.Piecewise, fixtures.FullGraph}[random.IntN(3)]
	if seed%4 >= 2 {
		s.Markers = fixtures.NoMarkers
	}
	s.Steps = fixtures.Prefill(random.IntN(3), 512)
	for batch := range 20 + random.IntN(20) {
		s.Steps = append(s.Steps, fixtures.Decode(1, 4+batch*int(seed%3))...)
	}
	return s
}

func TestLeaksAreFoundWithTheirSize(t *testing.T) {
	seeds := uint64(40)
	if testing.Short() {
		seeds = 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			scenario := varied(seed)
			path, truth := fixtures.Capture(t, scenario)
			clean, _ := examined.Read(t, path, analyzer.Options{})
			flat := clean.Ranks[0].Memory
			assert.Nil(t, flat.Growth)
			assert.GreaterOrEqual(t, flat.StepsCompared, memory.FewestSteps)
			assert.False(t, flat.Fragmentation.Value.High)
			assert.Equal(t, truth.Ranks[0].PeakAllocated, flat.PeakAllocated)
			assert.EqualValues(t, 54<<30, flat.Resident)

			scenario.Leak = 16 << 10 << (seed % 14)
			path, truth = fixtures.Capture(t, scenario)
			leaking, _ := examined.Read(t, path, analyzer.Options{Memory: memory.Options{CardBytes: 64 << 30}})
			got := leaking.Ranks[0].Memory
			require.NotNil(t, got.Growth)
			assert.InEpsilon(t, scenario.Leak, got.GrowthPerStep.Value, 0.1)
			assert.InEpsilon(t, (64<<30-truth.Ranks[0].PeakAllocated)/scenario.Leak, got.Growth.StepsLeft.Value, 0.1)
			require.Len(t, got.Growth.Kept, 1)
			assert.Equal(t, fixtures.LeakOperator, got.Growth.Kept[0].Operator)
		})
	}
}

// levels summarises a rank whose memory rests at level(step) and rises above it within each step.
func levels(count int, level func(step int) int64, reserved func(step int) int64) *memory.Result {
	rank := &profile.Rank{}
	var found []steps.Step
	for i := range count {
		start := profile.Time(i+1) * profile.Millisecond
		found = append(found, steps.Step{Index: i, Start: start, End: start + profile.Millisecond, Phase: profile.PhaseDecode})
		for at, scratch := range []int64{0, 300 * mebibyte, 0} {
			rank.Memory = append(rank.Memory, profile.MemorySample{At: start + profile.Time(at), Allocated: level(i) + scratch, Reserved: reserved(i)})
		}
	}
	return memory.Summarise(rank, found, memory.Options{})
}

func roomy(int) int64 { return 60 << 30 }

func TestOnlyASteadyRiseIsGrowth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, level := range map[string]func(int) int64{
		"flat and high": func(int) int64 { return 58 << 30 },
		"one jump":      func(i int) int64 { return int64(i/20) << 30 },
		"levels off":    func(i int) int64 { return int64(min(i, 18)) * mebibyte },
		"saw tooth":     func(i int) int64 { return int64(i%20) * mebibyte },
		"noise":         func(int) int64 { return random.Int64N(100 * mebibyte) },
		"falls":         func(i int) int64 { return int64(100-i) * mebibyte },
	} {
		assert.Nil(t, levels(40, level, roomy).Growth, name)
	}
	assert.Nil(t, levels(memory.FewestSteps-1, func(i int) int64 { return int64(i) << 30 }, roomy).Growth, "too few steps")

	everyFifth := levels(40, func(i int) int64 { return int64(i/5) * 50 * mebibyte }, roomy)
	assert.InEpsilon(t, 10*mebibyte, everyFifth.GrowthPerStep.Value, 0.1)
	assert.False(t, everyFifth.Growth.StepsLeft.Known, "the card's size is not known")
}

func TestFragmentationMustBeLargeAndRising(t *testing.T) {
	flat := func(int) int64 { return 10 << 30 }
	assert.False(t, levels(40, flat, roomy).Fragmentation.Value.High)
	assert.True(t, levels(40, flat, func(i int) int64 { return 11<<30 + int64(i)*200*mebibyte }).Fragmentation.Value.High)
}

func TestTensorsAloneGiveACurve(t *testing.T) {
	rank := &profile.Rank{}
	rank.Allocations = []profile.Allocation{{End: 30, Bytes: 5}, {Start: 10, End: 40, Bytes: 100}, {Start: 20, Bytes: 7, Operator: rank.Intern("kept")}}
	got := memory.Summarise(rank, nil, memory.Options{})
	assert.True(t, got.FromTensors)
	assert.EqualValues(t, 112, got.PeakAllocated)
	assert.EqualValues(t, 5, got.Resident)
	assert.False(t, got.Fragmentation.Known)
	assert.Nil(t, memory.Summarise(&profile.Rank{}, nil, memory.Options{}))
}

func TestRealCaptures(t *testing.T) {
	for pattern, peak := range map[string]int64{
		"dcu/pair-qwen-mi300x-vs-h100/mi300":        2_219_047_936,
		"dcu/pair-qwen-mi300x-vs-h100/h100":         2_088_508_416,
		"ascend/alexnet-text-level2/rank0*":         1_322_299_392,
		"ascend/llm-training-4rank-partial/rank_0*": 10_782_243_840,
	} {
		result, _ := examined.Read(t, captures.Path(t, pattern), analyzer.Options{})
		got := result.Ranks[0].Memory
		assert.Equal(t, peak, got.PeakAllocated, pattern)
		assert.Nil(t, got.Growth, pattern)
		assert.NotEmpty(t, got.Holders, pattern)
		assert.True(t, slices.ContainsFunc(got.Curve, func(s profile.MemorySample) bool { return s.Allocated == got.PeakAllocated }), pattern)
	}
}
