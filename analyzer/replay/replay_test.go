package replay_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/replay"
	"stepscope/fixtures"
	"stepscope/fixtures/captures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

const us = time.Microsecond

// meanStep is the mean of the measured steps that gains count, or of the same steps of a simulated run.
func meanStep(result *analyzer.Result, wall func(rank *analyzer.Rank, step int) float64) float64 {
	var total, count float64
	for _, rank := range result.Ranks {
		for i := range rank.Steps {
			if replay.Counted(rank.Steps, i) {
				total, count = total+wall(rank, i), count+1
			}
		}
	}
	return total / count
}

func measured(rank *analyzer.Rank, i int) float64 {
	return float64(rank.Steps[i].Time.Wall - rank.Steps[i].Causes[breakdown.CauseNoLoad])
}

func TestNoChangeReproducesRealCaptures(t *testing.T) {
	for _, name := range []string{
		"ascend/alexnet-text-level0", "ascend/alexnet-text-level2", "ascend/alexnet-db-level0", "ascend/alexnet-db-level1",
		"ascend/torch-2024-trace-only", "ascend/torch-mlp-hostbound-910b3-cann91", "ascend/msprof-2023-mindspore-2rank",
		"ascend/msprof-triton-kernel-2026", "ascend/msprof-single-matmul-2026", "ascend/llm-longcat-910c",
		"dcu/torch-k100ai-vllm-hy3-8rank", "dcu/torch-bw-vllm-qwen35-27b/4-8K", "dcu/torch-bw-vllm-qwen35-27b/16-32K",
		"dcu/cuda-2rank-nccl-sampled", "dcu/cuda-nccl-metadata", "dcu/pair-qwen-mi300x-vs-h100", "dcu/rocm-mi250-tiny",
		"dcu/rocm-resnet-rccl-overlap", "dcu/rocm-sglang-decode-graph", "dcu/rocm-vllm-decode-full-graph",
		"dcu/rocm-vllm-mixed-piecewise-graph", "dcu/rocprof-v1-mi300a-vector-add", "dcu/hipprof-dtk2604-all-modes",
	} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			analysis := examined.Analysis(t, captures.Path(t, name))
			want, got := meanStep(analysis.Result, measured), float64(analysis.Replay().Predict().Before.Time)
			t.Logf("off by %.3f%%", 100*(got-want)/want)
			assert.InEpsilon(t, want, got, 0.02)
		})
	}
}

type scenario = fixtures.Scenario

type experiment struct {
	name    string
	before  func(fixtures.Vendor) scenario
	change  func(*scenario)
	replays []replay.Change
}

func with(base func(fixtures.Vendor) scenario, edit func(*scenario)) func(fixtures.Vendor) scenario {
	return func(vendor fixtures.Vendor) scenario {
		s := base(vendor)
		edit(&s)
		return s
	}
}

func faster(class profile.Class, times float64) (func(*scenario), []replay.Change) {
	return func(s *scenario) { s.Speed = map[string]float64{class.String(): times} },
		[]replay.Change{{Kind: replay.Work, Class: class, Keep: 1 / times}}
}

func experiments() []experiment {
	only := func(kind replay.Kind) []replay.Change { return []replay.Change{{Kind: kind}} }
	hostBound := with(fixtures.HostBound, func(s *scenario) { s.Layers = 8 })
	twoRanks := func(vendor fixtures.Vendor) scenario { return fixtures.TensorParallel(vendor, 2) }
	slowWire := with(twoRanks, func(s *scenario) { s.Transfer = 200 * us })
	readBacks := with(fixtures.Healthy, func(s *scenario) { s.Syncs, s.SyncCost, s.HostPerOp = 4, 150*us, 25*us })
	graphs := func(s *scenario) { s.Mode = fixtures.FullGraph }
	async := func(s *scenario) { s.AsyncScheduling = true }
	stall := func(cause fixtures.Cause) func(fixtures.Vendor) scenario {
		return with(hostBound, func(s *scenario) { s.Stalls = []fixtures.Stall{{Cause: cause, Length: 6000 * us, Steps: []int{2, 5}}} })
	}
	noStalls := func(s *scenario) { s.Stalls = nil }
	list := []experiment{
		{"graphs", hostBound, graphs, only(replay.Launches)},
		{"graphs capped by the device", with(hostBound, func(s *scenario) { s.Hidden = 3072 }), graphs, only(replay.Launches)},
		{"graphs from piecewise", with(hostBound, func(s *scenario) { s.Mode, s.GraphLaunch, s.HostPerOp = fixtures.Piecewise, 150*us, 90*us }), graphs, only(replay.Launches)},
		{"graphs with read-backs left in", with(hostBound, func(s *scenario) { s.Syncs = 2 }), graphs, only(replay.Launches)},
		{"no read-backs", readBacks, func(s *scenario) { s.Syncs = 0 }, only(replay.Syncs)},
		{"no read-backs capped by launches", with(hostBound, func(s *scenario) { s.Syncs = 4 }), func(s *scenario) { s.Syncs = 0 }, only(replay.Syncs)},
		{"async", with(fixtures.Healthy, func(s *scenario) { s.AsyncScheduling, s.StepGap, s.Prepare, s.PrepareOps = false, 600*us, 300*us, 30 }), async, only(replay.StepGap)},
		{"async capped by launches", with(hostBound, func(s *scenario) { s.Prepare, s.PrepareOps = 900*us, 90 }), async, only(replay.StepGap)},
		{"overlap", slowWire, func(s *scenario) { s.Overlap = true }, only(replay.Overlap)},
		{"overlap capped by the wire", with(twoRanks, func(s *scenario) { s.Transfer = 900 * us }), func(s *scenario) { s.Overlap = true }, only(replay.Overlap)},
		{"late kernels", with(twoRanks, func(s *scenario) { s.SlowKernels = map[int]float64{1: 1.5} }), func(s *scenario) { s.SlowKernels = nil }, only(replay.LateRanks)},
		{"late host", with(hostBound, func(s *scenario) { s.Ranks, s.SlowHost = 4, map[int]float64{2: 1.6} }), func(s *scenario) { s.SlowHost = nil }, only(replay.LateRanks)},
		{"gc", stall(fixtures.GC), noStalls, only(replay.GC)},
		{"compile", stall(fixtures.Compile), noStalls, only(replay.Compile)},
		{"allocator", stall(fixtures.Allocator), noStalls, only(replay.Allocator)},
		{
			"all host changes at once", with(hostBound, func(s *scenario) { s.Syncs = 2 }),
			func(s *scenario) { s.Mode, s.Syncs, s.AsyncScheduling = fixtures.FullGraph, 0, true },
			[]replay.Change{{Kind: replay.Launches}, {Kind: replay.Syncs}, {Kind: replay.StepGap}},
		},
	}
	for _, speedUp := range []struct {
		name   string
		before func(fixtures.Vendor) scenario
		class  profile.Class
	}{
		{"matmul", fixtures.Healthy, profile.ClassMatmul},
		{"matmul capped by the host", with(fixtures.Healthy, func(s *scenario) { s.HostPerOp = 35 * us }), profile.ClassMatmul},
		{"matmul behind a slow host", hostBound, profile.ClassMatmul},
		{"matmul in a pipeline", fixtures.Pipeline, profile.ClassMatmul},
		{"wire", slowWire, profile.ClassCommunication},
		{"wire already overlapped", with(slowWire, func(s *scenario) { s.Overlap = true }), profile.ClassCommunication},
		{"copies", with(fixtures.Healthy, func(s *scenario) { s.ExposedCopy = 200 * us }), profile.ClassCopy},
	} {
		change, replays := faster(speedUp.class, 3)
		list = append(list, experiment{speedUp.name, speedUp.before, change, replays})
	}
	return list
}

func TestPredictionsMatchTheSimulator(t *testing.T) {
	seeds := uint64(10)
	if testing.Short() {
		seeds = 2
	}
	for _, e := range experiments() {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			var worst, gain float64
			for seed := range seeds {
				s := e.before([]fixtures.Vendor{fixtures.Ascend, fixtures.DCU}[seed%2])
				s.Seed, s.ClockSkew = seed, time.Duration(seed)*7*us
				dir, _ := fixtures.Capture(t, s)
				analysis := examined.Analysis(t, dir)
				prediction := analysis.Replay().Predict(e.replays...)
				e.change(&s)
				truth := s.Simulate()
				before := meanStep(analysis.Result, measured)
				after := meanStep(analysis.Result, func(rank *analyzer.Rank, i int) float64 { return float64(truth.Ranks[rank.Rank].Steps[i].Wall) })
				gain = 100 * (before - after) / before
				assert.InEpsilon(t, before, float64(prediction.Before.Time), 0.005, "no change, seed %d", seed)
				assert.InDelta(t, gain, prediction.Gain, 5, "seed %d", seed)
				worst = max(worst, math.Abs(gain-prediction.Gain))
			}
			t.Logf("gain %.1f%%, worst error %.2f points", gain, worst)
		})
	}
}

func TestTheNextLimitIsNamed(t *testing.T) {
	s := fixtures.Healthy(fixtures.DCU)
	s.HostPerOp = 35 * us
	dir, _ := fixtures.Capture(t, s)
	_, changes := faster(profile.ClassMatmul, 10)
	prediction := examined.Analysis(t, dir).Replay().Predict(changes...)
	assert.Equal(t, breakdown.ComputeBound, prediction.Before.Bottleneck)
	assert.Equal(t, breakdown.HostBound, prediction.After.Bottleneck)
	assert.False(t, prediction.UpperBound)
}

func TestWithoutLinksGainsAreUpperBounds(t *testing.T) {
	analysis := examined.Analysis(t, captures.Path(t, "ascend/llm-longcat-910c"))
	prediction := analysis.Replay().Predict(replay.Change{Kind: replay.Launches}, replay.Change{Kind: replay.StepGap})
	assert.True(t, prediction.UpperBound)
	assert.InDelta(t, prediction.Before.Scores.Value.Host, prediction.Gain, 0.5)
}

func TestRanksThatMeetInAnotherOrderStillFinish(t *testing.T) {
	dir, _ := fixtures.Capture(t, fixtures.Pipeline(fixtures.DCU))
	analysis := examined.Analysis(t, dir)
	calls := analysis.Details[0].Traffic.Collectives
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(calls), func(i, j int) { calls[i].Match, calls[j].Match = calls[j].Match, calls[i].Match })
	assert.InEpsilon(t, meanStep(analysis.Result, measured), float64(analysis.Replay().Predict().Before.Time), 0.02)
}
