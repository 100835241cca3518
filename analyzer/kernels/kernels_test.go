package kernels_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/steps"
	"stepscope/fixtures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

var vendors = []fixtures.Vendor{fixtures.Ascend, fixtures.DCU}

func simulate(t *testing.T, scenario fixtures.Scenario) (*analyzer.Result, *profile.Rank, fixtures.Truth) {
	t.Helper()
	path, truth := fixtures.Capture(t, scenario)
	result, ranks := examined.Read(t, path, analyzer.Options{})
	return result, ranks[0], truth
}

func named(t *testing.T, stats []kernels.Stat, name string) kernels.Stat {
	t.Helper()
	at := slices.IndexFunc(stats, func(stat kernels.Stat) bool { return stat.Label() == name })
	require.GreaterOrEqual(t, at, 0, "no row %q", name)
	return stats[at]
}

func TestClassesEqualTheSimulators(t *testing.T) {
	for _, vendor := range vendors {
		scenario := fixtures.TensorParallel(vendor, 2)
		scenario.MoE, scenario.Conversion = true, 20*time.Microsecond
		result, _, truth := simulate(t, scenario)
		got := map[string]fixtures.Total{}
		for _, class := range result.Ranks[0].Classes {
			got[class.Name] = fixtures.Total{Count: int(class.Count), Time: time.Duration(class.Total)}
		}
		assert.Equal(t, truth.Ranks[0].Classes, got, vendor)
		assert.True(t, slices.IsSortedFunc(result.Ranks[0].Kernels, func(a, b kernels.Stat) int { return int(b.Total - a.Total) }))
		assert.Equal(t, kernels.Sum(result.Ranks[0].Classes), kernels.Sum(result.Ranks[0].Kernels))
		assert.EqualValues(t, truth.Ranks[0].Classes["layout"].Time, kernels.Sum(result.Ranks[0].Limits.Conversions))
	}
}

func TestFilters(t *testing.T) {
	for _, vendor := range vendors {
		scenario := fixtures.Healthy(vendor)
		scenario.Steps = slices.Concat(fixtures.Prefill(2, 512), fixtures.Decode(6, 12))
		result, rank, _ := simulate(t, scenario)
		whole := result.Ranks[0]
		require.Len(t, whole.Steps, 8)
		ask := func(side kernels.Side, filter kernels.Filter) []kernels.Stat {
			return kernels.Attribute(rank, whole.Steps, kernels.Query{Side: side, Filter: filter}).Rows
		}
		assert.Equal(t, whole.Kernels, ask(kernels.Device, kernels.Filter{}))

		third := kernels.Filter{Steps: func(step *steps.Step) bool { return step.Index == 3 }}
		assert.Equal(t, ask(kernels.Device, third),
			ask(kernels.Device, kernels.Filter{From: profile.Some(whole.Steps[3].Start), To: profile.Some(whole.Steps[3].End)}))
		linear := named(t, whole.Operators, "aten::linear")
		assert.Equal(t, linear.Count/8, named(t, ask(kernels.Host, third), "aten::linear").Count, "the host runs ahead of the device")

		matmul, onlyMatmul := named(t, whole.Classes, "matmul"), kernels.Filter{Classes: []profile.Class{profile.ClassMatmul}}
		assert.Equal(t, matmul.Total, kernels.Sum(ask(kernels.Device, onlyMatmul)))
		assert.Equal(t, matmul.Total, kernels.Sum(ask(kernels.Device, kernels.Filter{Name: "aten::linear"})))
		assert.Equal(t, whole.Kernels[:1], ask(kernels.Device, kernels.Filter{Name: whole.Kernels[0].Name}))
		assert.Empty(t, ask(kernels.Device, kernels.Filter{Name: "no such kernel"}))

		launchers := ask(kernels.Host, onlyMatmul)
		assert.Equal(t, profile.Some(matmul.Total), named(t, launchers, "aten::linear").Device)
		assert.Equal(t, profile.ClassMatmul, named(t, launchers, "aten::linear").Class)
		assert.False(t, slices.ContainsFunc(launchers, func(stat kernels.Stat) bool { return stat.Name == "aten::argmax" }))

		phases := kernels.AttributePhases(rank, whole.Steps, kernels.Query{})
		require.Len(t, phases, 2)
		assert.Equal(t, []int{2, 6}, []int{phases[0].Steps, phases[1].Steps})
		assert.Equal(t, kernels.Sum(whole.Kernels), kernels.Sum(phases[0].Rows)+kernels.Sum(phases[1].Rows))
	}
}

func TestSelfTimeLeavesOutNestedCalls(t *testing.T) {
	result, _, _ := simulate(t, fixtures.Healthy(fixtures.DCU))
	operators := result.Ranks[0].Operators
	linear, mm := named(t, operators, "aten::linear"), named(t, operators, "aten::mm")
	assert.Equal(t, linear.Total-mm.Total, linear.Self.Value)
	assert.Equal(t, mm.Total-named(t, operators, "hipExtModuleLaunchKernel").Total, mm.Self.Value)
}

func TestTopDown(t *testing.T) {
	for _, vendor := range vendors {
		result, rank, _ := simulate(t, fixtures.Healthy(vendor))
		whole := result.Ranks[0]
		root := kernels.TopDown(rank, whole.Steps, kernels.TreeQuery{})
		assert.Equal(t, kernels.Sum(whole.Kernels), root.Device)
		linear := root.Children[0]
		assert.Equal(t, "aten::linear", linear.Name)
		assert.Equal(t, named(t, whole.Classes, "matmul").Total, linear.Device)
		assert.Equal(t, profile.ClassMatmul, linear.Class)

		opened := kernels.TopDown(rank, whole.Steps, kernels.TreeQuery{Focus: linear.Children[0].ID})
		require.Len(t, opened.Children, 1)
		assert.Equal(t, linear.Children[0], opened.Children[0].Children[0])
	}
}

func TestPlantedLimitsAreFoundWithTheirSize(t *testing.T) {
	for seed := range uint64(3) {
		scenario := fixtures.Healthy(fixtures.Ascend)
		scenario.Seed = seed
		clean, _, _ := simulate(t, scenario)
		assert.Empty(t, clean.Ranks[0].Limits.Fallbacks)
		assert.Empty(t, clean.Ranks[0].Limits.Conversions)
		assert.False(t, clean.Ranks[0].Limits.Frequency.Dropped)

		scenario.AICPU, scenario.Throttle = 300*time.Microsecond, fixtures.Throttle{FromStep: 4, MHz: 1200 + 200*int(seed)}
		result, _, truth := simulate(t, scenario)
		limits := result.Ranks[0].Limits
		assert.EqualValues(t, truth.Ranks[0].AICPU, kernels.Sum(limits.Fallbacks))
		assert.True(t, limits.Frequency.Dropped)
		assert.InEpsilon(t, float64(truth.Ranks[0].Throttled), float64(limits.Frequency.Lost), 0.1)
		assert.GreaterOrEqual(t, limits.Frequency.Evidence.Start, result.Ranks[0].Steps[3].Start)
	}
}

func TestExpertImbalance(t *testing.T) {
	for _, vendor := range vendors {
		scenario := fixtures.TensorParallel(vendor, 4)
		scenario.MoE = true
		even, _, _ := simulate(t, scenario)
		assert.False(t, even.Experts.Imbalanced)

		scenario.ExpertLoad = map[int]float64{2: 2}
		uneven, _, _ := simulate(t, scenario)
		assert.True(t, uneven.Experts.Imbalanced)
		assert.Equal(t, 2, uneven.Experts.Heaviest)
		assert.InEpsilon(t, 2/1.25, uneven.Experts.Ratio, 0.05)

		scenario.ExpertLoad, scenario.SlowKernels = nil, map[int]float64{2: 2}
		slow, _, _ := simulate(t, scenario)
		assert.False(t, slow.Experts.Imbalanced, "a rank that is slow at everything has no hot experts")
	}
}
