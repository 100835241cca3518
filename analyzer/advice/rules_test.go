package advice_test

import (
	"slices"
	"testing"
	"time"

	"github.com/goccy/go-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/advice"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/memory"
	"stepscope/analyzer/ranks"
	"stepscope/fixtures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
	"stepscope/web/locale"
)

const us = time.Microsecond

type scenario = fixtures.Scenario

func simulate(t *testing.T, s scenario, edits ...func(*scenario)) *analyzer.Analysis {
	t.Helper()
	for _, edit := range edits {
		if edit != nil {
			edit(&s)
		}
	}
	dir, _ := fixtures.Capture(t, s)
	return examined.Analysis(t, dir)
}

func ids(result *analyzer.Result) (list []string) {
	for _, recommendation := range result.Recommendations {
		list = append(list, recommendation.ID)
	}
	return list
}

// trial is a run on which a rule must not fire, and what makes it fire: a change
// to the run or, for what the simulator cannot play, to the findings.
type trial struct {
	base  func(fixtures.Vendor) scenario
	quiet func(*scenario)
	plant func(*scenario)
	find  func(*analyzer.Result)
	// npu limits it to Ascend.
	npu bool
}

func parallel(vendor fixtures.Vendor) scenario { return fixtures.TensorParallel(vendor, 2) }

func stalled(cause fixtures.Cause) trial {
	return trial{base: fixtures.HostBound, plant: func(s *scenario) { s.Stalls = []fixtures.Stall{{Cause: cause, Length: 3000 * us, Steps: []int{3, 5}}} }}
}

func inGraphs(s *scenario) { s.Mode = fixtures.FullGraph }

func attentionSpeed(times float64) func(*scenario) {
	return func(s *scenario) { s.Speed = map[string]float64{"attention": times} }
}

func batch(requests int) func(*scenario) {
	return func(s *scenario) { s.Steps = fixtures.Decode(8, requests) }
}

func prefills(s *scenario) { s.Steps = fixtures.Prefill(4, 4096) }

func training(r *analyzer.Result) { r.Ranks[0].StepMethod.Training = true }

var trials = map[string]trial{
	"recapture-device":         {plant: func(s *scenario) { s.HostOnly = true }},
	"recapture-graph-kernels":  {quiet: inGraphs, plant: func(s *scenario) { s.DropGraphKernels = true }},
	"recapture-complete":       {plant: func(s *scenario) { s.Truncate = 0.95 }},
	"recapture-all-work":       {find: func(r *analyzer.Result) { r.Warnings = append(r.Warnings, profile.Say("unrecorded_work")) }},
	"recapture-longer":         {plant: func(s *scenario) { s.Layers, s.Steps = 1, s.Steps[:1] }},
	"recapture-without-stacks": {quiet: func(s *scenario) { s.Stacks = true }, plant: func(s *scenario) { s.HostPerOp = 100 * us }},
	"recapture-all-ranks": {
		base: parallel, quiet: func(s *scenario) { s.SlowKernels = map[int]float64{1: 2} }, plant: func(s *scenario) { s.Written = []int{0} },
	},
	"recapture-lighter": {find: func(r *analyzer.Result) {
		r.Warnings = append(r.Warnings, profile.Say("profiling_slowed", "trace", 2, "benchmark", 1, "file", "f", "percent", 100))
	}},
	"recapture-timeline": {find: func(r *analyzer.Result) { r.Ranks[0].Has.Host = false }},

	"blocking-launch": {quiet: func(s *scenario) { s.Syncs, s.SyncCost = 4, 100*us }, find: func(r *analyzer.Result) {
		for i := range r.Ranks[0].Steps {
			r.Ranks[0].Steps[i].Syncs = r.Ranks[0].Steps[i].Launches
		}
	}},
	"graph-miss": {base: fixtures.HostBound, quiet: inGraphs, plant: func(s *scenario) {
		s.Steps = slices.Insert(s.Steps, 4, fixtures.Step{DecodeRequests: 20, GraphMiss: true})
	}},
	"graph-mode":       {plant: func(s *scenario) { s.HostPerOp = 100 * us }},
	"task-queue":       {npu: true, base: fixtures.HostBound, find: training},
	"async-scheduling": {plant: func(s *scenario) { s.AsyncScheduling = false }},
	"remove-sync":      {plant: func(s *scenario) { s.Syncs, s.SyncCost = 3, 100*us }},
	"cpu-binding":      {base: parallel, plant: func(s *scenario) { s.SlowHost = map[int]float64{1: 9} }},
	"gc-pause":         stalled(fixtures.GC),
	"warm-up-compile":  stalled(fixtures.Compile),
	"host-work":        {base: fixtures.HostBound, find: training},

	"pipeline-wait": {base: parallel, quiet: func(s *scenario) { s.AsyncScheduling = false }, plant: func(s *scenario) { s.Ranks, s.Stages = 4, 2 }},
	"dp-balance": {base: fixtures.HostBound, quiet: stalled(fixtures.PeerWait).plant, find: func(r *analyzer.Result) {
		for i := range r.Ranks[0].Idle.Culprits {
			r.Ranks[0].Idle.Culprits[i].Name = "gloo:all_reduce"
		}
	}},
	"expert-balance": {base: parallel, quiet: func(s *scenario) { s.MoE = true }, plant: func(s *scenario) { s.ExpertLoad = map[int]float64{1: 2} }},
	"moe-exchange": {find: func(r *analyzer.Result) {
		r.Ranks[0].Kernels[0].Name, r.Ranks[0].Kernels[0].Class = "MoeDistributeDispatchV2", profile.ClassCommunication
	}},
	"late-rank": {base: parallel, plant: func(s *scenario) { s.SlowKernels = map[int]float64{1: 1.4} }},
	"rdma-retransmit": {base: parallel, find: func(r *analyzer.Result) {
		kind := &r.Cluster.Collectives[0]
		kind.Longest.End, kind.Transfer, kind.Total = kind.Longest.Start+5*profile.Second, 10*profile.Second, 10*profile.Second
	}},
	"slow-link": {
		npu: true, base: func(vendor fixtures.Vendor) scenario { return fixtures.TensorParallel(vendor, 4) },
		quiet: prefills, plant: func(s *scenario) { s.SlowLink = fixtures.SlowLink{From: 0, To: 1, Factor: 3} },
	},
	"small-all-reduce":      {base: parallel, plant: func(s *scenario) { s.Transfer = 200 * us }},
	"large-all-reduce":      {base: parallel, quiet: func(s *scenario) { prefills(s); s.Transfer = 100 * us }, plant: func(s *scenario) { s.Transfer = 5000 * us }},
	"overlap-communication": {base: parallel, quiet: func(s *scenario) { s.Transfer = 300 * us }, plant: func(s *scenario) { s.MoE = true }},
	"align-transfers": {npu: true, base: parallel, quiet: func(s *scenario) { s.Transfer = 300 * us }, find: func(r *analyzer.Result) {
		r.Cluster.Collectives = []ranks.KindTotal{{MinBytes: 100_002, MaxBytes: 100_002, Split: r.Cluster.Collectives[0].Split}}
	}},

	"ai-cpu-fallback":    {npu: true, plant: func(s *scenario) { s.AICPU = 300 * us }},
	"remove-conversions": {plant: func(s *scenario) { s.Conversion = 100 * us }},
	"frequency-drop":     {npu: true, plant: func(s *scenario) { s.Throttle = fixtures.Throttle{FromStep: 2, MHz: 1200} }},
	"prefill-attention":  {quiet: prefills, plant: attentionSpeed(0.1)},
	"decode-attention":   {plant: attentionSpeed(0.1)},
	"expert-kernels":     {quiet: func(s *scenario) { s.MoE, s.Speed = true, map[string]float64{"moe": 2} }, plant: func(s *scenario) { s.Speed["moe"] = 0.5 }},
	"quantise-weights":   {quiet: attentionSpeed(0.01), plant: attentionSpeed(1)},
	"nz-weights":         {npu: true, quiet: prefills, plant: batch(12)},
	"fuse-kernels": {find: func(r *analyzer.Result) {
		for i := range r.Ranks[0].Kernels {
			if stat := &r.Ranks[0].Kernels[i]; stat.Class == profile.ClassElementwise {
				stat.Count *= 100
			}
		}
	}, quiet: func(s *scenario) { s.Speed = map[string]float64{"elementwise": 0.002} }},
	"block-count": {npu: true, quiet: prefills, find: func(r *analyzer.Result) {
		rank := r.Ranks[0]
		at := slices.IndexFunc(rank.Limits.Shapes, func(row kernels.Limit) bool { return row.Core == profile.CoreCube })
		rank.Facts.Cores, rank.Limits.Shapes[at].Blocks = 24, 25
	}},
	"chunk-prefill": {
		quiet: func(s *scenario) {
			s.Steps = slices.Concat(s.Steps, fixtures.Prefill(2, 8192), s.Steps)
			s.Markers = fixtures.VLLMMarkers
		},
		plant: func(s *scenario) { s.Steps = slices.Concat(s.Steps[:8], fixtures.Mixed(2, 8192, 12), s.Steps[:8]) },
	},
	"larger-batch":         {quiet: batch(64), plant: batch(4)},
	"speculative-decoding": {quiet: batch(24), plant: batch(2)},

	"exposed-copy":    {plant: func(s *scenario) { s.ExposedCopy = 100 * us }},
	"allocator-churn": stalled(fixtures.Allocator),
	"memory-growth":   {quiet: func(s *scenario) { s.Memory, s.Steps = true, fixtures.Decode(16, 12) }, plant: func(s *scenario) { s.Leak = 32 << 20 }},
	"fragmentation": {quiet: func(s *scenario) { s.Memory = true }, find: func(r *analyzer.Result) {
		r.Ranks[0].Memory.Fragmentation = profile.Some(memory.Fragmentation{Bytes: 1 << 33, Percent: 30, Rising: true})
	}},
}

func TestEveryRuleFiresAndStaysQuiet(t *testing.T) {
	for _, id := range advice.RuleIDs() {
		trial, exists := trials[id]
		require.True(t, exists, "%s has no trial", id)
		if trial.base == nil {
			trial.base = fixtures.Healthy
		}
		for _, vendor := range []fixtures.Vendor{fixtures.Ascend, fixtures.DCU} {
			t.Run(id+"/"+string(vendor), func(t *testing.T) { trial.run(t, id, vendor) })
		}
	}
}

func (trial trial) run(t *testing.T, id string, vendor fixtures.Vendor) {
	if trial.npu && vendor != fixtures.Ascend {
		return
	}
	everything := analyzer.Options{Advice: advice.Options{Thresholds: advice.Thresholds{"most_actions": 99}}}
	analysis := simulate(t, trial.base(vendor), trial.quiet)
	analysis.Advise(everything)
	assert.NotContains(t, ids(analysis.Result), id)

	if trial.plant != nil {
		analysis = simulate(t, trial.base(vendor), trial.quiet, trial.plant)
	} else {
		trial.find(analysis.Result)
	}
	analysis.Advise(everything)
	require.Contains(t, ids(analysis.Result), id)
	assertSound(t, analysis.Result)
}

// assertSound checks what must hold of any advice.
func assertSound(t *testing.T, result *analyzer.Result) {
	t.Helper()
	for _, r := range result.Recommendations {
		assert.NotEmpty(t, r.Evidence, r.ID)
		assert.NotEmpty(t, r.Remedies, r.ID)
		for _, remedy := range r.Remedies {
			graphs := slices.Contains(ids(result), "graph-mode") || result.Ranks[0].Idle.GraphsPerStep.Value > 0
			assert.False(t, graphs && remedy.Paste == "export TASK_QUEUE_ENABLE=2")
		}
		assert.Equal(t, r.Basis != advice.BasisNone, r.Gain.Known, r.ID)
		assert.True(t, r.Range.Value.Low <= r.Gain.Value && r.Gain.Value <= r.Range.Value.High, r.ID)
	}
	foreign := `ASCEND|HCCL|torch_npu|torch\.npu|npu-smi|npu_|NPU|TASK_QUEUE|additional-config|CPU_AFFINITY|Ascend`
	if result.Vendor == profile.Ascend {
		foreign = `HIP_|NCCL|ROCM|_HCU|_DCU|hy-smi|slimquant|AMD_|numa-bind|custom-all-reduce|CUDA\b`
	}
	for _, l := range []*locale.Locale{locale.English, locale.Chinese} {
		worded := locale.Fill(l, result.Advice)
		text, err := json.Marshal(worded)
		require.NoError(t, err)
		assert.NotRegexp(t, foreign, string(text))
		assert.NotRegexp(t, `no value|"message":"(rule|remedy|evidence|estimate|conflict|launch|metric)\.|\{tokens\}|\{cards\}`, string(text))
	}
}
