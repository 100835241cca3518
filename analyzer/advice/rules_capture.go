package advice

import (
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/launch"
	"stepscope/parser/profile"
)

// flawRule asks for another capture while a flaw is present.
func flawRule(id string, urgent bool, present func(*capture) bool, remedies ...remedy) rule {
	return rule{id: id, area: AreaCapture, urgent: urgent, metric: fault(present), remedies: remedies, detect: func(c *capture) *finding {
		if !present(c) {
			return nil
		}
		return observe(id, profile.Span{})
	}}
}

var noStacks = settings{launch.SetOption(profilerConfig, "torch_profiler_with_stack", "false")}

var fullCapture = []remedy{
	{note: "profile_ascend", on: ascend, code: "activities=[torch_npu.profiler.ProfilerActivity.CPU, torch_npu.profiler.ProfilerActivity.NPU]"},
	{note: "profile_gpu", on: anyGPU, code: "activities=[torch.profiler.ProfilerActivity.CPU, torch.profiler.ProfilerActivity.CUDA]"},
}

var captureRules = []rule{
	flawRule("recapture-device", true, func(c *capture) bool { return c.warned("host_only") && len(c.kernels) == 0 && c.all.steps == 0 }, fullCapture...),
	flawRule("recapture-graph-kernels", true, func(c *capture) bool { return c.warned("graph_kernels_missing") },
		remedy{note: "upgrade_tracer"},
		remedy{note: "profile_eager", engine: launch.VLLM, settings: set("--enforce-eager", ""), manual: true},
		remedy{note: "profile_eager", engine: launch.SGLang, settings: set("--disable-cuda-graph", ""), manual: true},
	),
	flawRule("recapture-complete", true, func(c *capture) bool { return c.warned("truncated") },
		remedy{note: "wait_for_export"},
		remedy{
			note: "fewer_steps", engine: launch.VLLM, on: ascend, versions: since("0.20.2rc1"), manual: true,
			settings: settings{launch.SetOption(profilerConfig, "max_iterations", "50")},
		},
	),
	flawRule("recapture-all-work", true, func(c *capture) bool { return c.warned("unrecorded_work") }, remedy{note: "uncut"}),
	flawRule("recapture-longer", true, func(c *capture) bool {
		var calls int64
		for i := range c.kernels {
			calls += c.kernels[i].Count
		}
		return calls > 0 && float64(calls) < c.limits.of("least_kernel_calls")
	}, remedy{note: "more_steps"}),
	flawRule("recapture-without-stacks", true, stacksDistort,
		remedy{note: "no_stacks", engine: launch.VLLM, on: ascend, settings: noStacks, versions: since("0.14.0rc1"), manual: true},
		remedy{note: "no_stacks", engine: launch.VLLM, on: anyGPU, settings: noStacks, versions: since("0.13.0"), manual: true},
		remedy{note: "no_stacks", engine: launch.VLLM, settings: set("VLLM_TORCH_PROFILER_WITH_STACK", "0"), versions: launch.Range{Until: "0.13.0"}, manual: true},
		remedy{note: "no_stacks_script", code: "with_stack=False", when: func(c *capture) bool { return !c.serving || c.engine != launch.VLLM }},
	),
	{
		id: "recapture-all-ranks", area: AreaCapture, urgent: true, metric: &metric{name: "missing_wait", unit: percentage, measure: waitForMissing},
		detect:   missingRanks,
		remedies: []remedy{{note: "all_ranks"}},
	},
	flawRule("recapture-timeline", false, func(c *capture) bool {
		blind := c.all.percent(c.all.causes[breakdown.CauseUnknown]) >= c.limits.of("idle_percent")
		return blind || c.all.steps == 0 || !c.anyRank(func(rank *Rank) bool { return rank.HasHost }) || c.warned("partial_timeline")
	}, append([]remedy{{note: "whole_folder"}}, fullCapture...)...),
}

// stacksDistort reports whether the verdict, or a wait of that size, may be the Python tracer's doing.
func stacksDistort(c *capture) bool {
	doubted := profile.HasID(c.Verdict.Doubts, "doubt.stacks")
	return c.warned("stacks_on") && (doubted || c.all.percent(c.all.causes.Host()) >= c.limits.of("idle_percent"))
}

func missingRanks(c *capture) *finding {
	collectives, longest := c.work(func(stat *kernels.Stat) bool { return stat.Kind == profile.KindCollective })
	switch gap := c.all.percent(c.all.causes[breakdown.CauseBetweenSteps]); {
	case c.firstStageAlone():
		return c.check(gap, "missing_wait_percent", "missing_stage", c.culprit(breakdown.CauseBetweenSteps).Longest)
	case len(c.Ranks) == 1 && !c.Cluster.Waiting.Known:
		share := collectives.Percent(c.span)
		if c.all.steps > 0 && !c.warned("partial_timeline") {
			share = c.all.percent(c.all.times.Communication)
		}
		return c.check(share, "lone_collective_percent", "one_rank", longest.Longest, "kernel", longest.Label())
	}
	return c.check(waitForMissing(c, nil).Value, "missing_wait_percent", "missing_wait", longest.Longest)
}

// firstStageAlone recognises a pipeline's first stage by its sends. Its wait for the others looks like scheduling.
func (c *capture) firstStageAlone() bool {
	return !c.pipelined() && c.anyRank(func(rank *Rank) bool {
		return slices.ContainsFunc(rank.Attribution.Operators, func(operator kernels.Stat) bool { return operator.Name == "c10d::send" })
	})
}

func waitForMissing(c *capture, _ *pool) figure {
	return known((c.Cluster.WaitingForMissing * profile.Time(len(c.Ranks))).Percent(c.span), c.span > 0)
}
