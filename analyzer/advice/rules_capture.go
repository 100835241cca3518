package advice

import (
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/launch"
	"stepscope/parser/profile"
)

// flawRule asks for another capture while a flaw is present.
func flawRule(id string, present func(*capture) bool, remedies ...remedy) rule {
	return rule{id: id, area: AreaCapture, urgent: true, metric: fault(present), remedies: remedies, detect: func(c *capture) *finding {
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
	flawRule("recapture-device", func(c *capture) bool { return c.warned("host_only") && len(c.kernels) == 0 && c.all.steps == 0 }, fullCapture...),
	flawRule("recapture-graph-kernels", func(c *capture) bool { return c.warned("graph_kernels_missing") },
		remedy{note: "upgrade_tracer"},
		remedy{note: "profile_eager", engine: launch.VLLM, settings: set("--enforce-eager", ""), manual: true},
		remedy{note: "profile_eager", engine: launch.SGLang, settings: set("--disable-cuda-graph", ""), manual: true},
	),
	flawRule("recapture-complete", func(c *capture) bool { return c.warned("truncated") },
		remedy{note: "wait_for_export"},
		remedy{
			note: "fewer_steps", engine: launch.VLLM, on: ascend, versions: since("0.20.2rc1"), manual: true,
			settings: settings{launch.SetOption(profilerConfig, "max_iterations", "50")},
		},
	),
	flawRule("recapture-all-work", func(c *capture) bool { return c.warned("unrecorded_work") }, remedy{note: "uncut"}),
	flawRule("recapture-longer", func(c *capture) bool {
		return c.calls() > 0 && float64(c.calls()) < c.limits.of("least_kernel_calls")
	}, remedy{note: "more_steps"}),
	{
		id: "recapture-all-ranks", area: AreaCapture, urgent: true, metric: &metric{name: "missing_wait", unit: percentage, measure: waitForMissing},
		detect:   missingRanks,
		remedies: []remedy{{note: "all_ranks"}},
	},
	{
		id: "recapture-lighter", area: AreaCapture, urgent: true, detect: profilerOverhead, remedies: []remedy{{note: "profile_less"}},
		metric: fault(func(c *capture) bool { return c.warned("profiling_slowed") }),
	},
	flawRule("recapture-without-stacks", stacksDistort,
		remedy{note: "no_stacks", engine: launch.VLLM, on: ascend, settings: noStacks, versions: since("0.14.0rc1"), manual: true},
		remedy{note: "no_stacks", engine: launch.VLLM, on: anyGPU, settings: noStacks, versions: since("0.13.0"), manual: true},
		remedy{note: "no_stacks", engine: launch.VLLM, settings: set("VLLM_TORCH_PROFILER_WITH_STACK", "0"), versions: launch.Range{Until: "0.13.0"}, manual: true},
		remedy{note: "no_stacks_script", code: "with_stack=False", when: func(c *capture) bool { return !c.serving || c.engine != launch.VLLM }},
	),
	{
		id: "recapture-timeline", area: AreaCapture, detect: missingHost, remedies: append([]remedy{{note: "whole_folder"}}, fullCapture...),
		metric: fault(func(c *capture) bool { return missingHost(c) != nil }),
	},
}

func missingHost(c *capture) *finding {
	// About what one eager launch takes the host.
	const launchTime = 10 * profile.Microsecond
	if c.totalsOnly {
		if mean := c.span / profile.Time(max(c.calls(), 1)); mean < launchTime {
			return observe("short_kernels", profile.Span{}, "time", mean).and("totals_only", profile.Span{})
		}
		return observe("totals_only", profile.Span{})
	}
	if found := c.check(c.all.percent(c.all.causes[breakdown.CauseUnknown]), "idle_percent", "blind_idle", c.all.example); found != nil {
		return found
	}
	if c.all.steps == 0 || !c.anyRank(func(rank *Rank) bool { return rank.HasHost }) {
		return observe("recapture-timeline", profile.Span{})
	}
	return nil
}

// profilerOverhead repeats what a benchmark beside the capture showed. Stacks have a rule of their own.
func profilerOverhead(c *capture) *finding {
	at := slices.IndexFunc(c.Warnings, func(m profile.Message) bool { return m.Code == "profiling_slowed" })
	if at < 0 || stacksDistort(c) {
		return nil
	}
	return &finding{evidence: []Evidence{{Finding: c.Warnings[at]}}}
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
	case c.alone() && moeExchange(c) != nil:
		return nil
	case c.alone():
		share := collectives.Percent(c.span)
		if !c.totalsOnly {
			share = c.all.percent(c.all.times.Communication)
		}
		return c.check(share, "lone_collective_percent", "one_rank", longest.Longest, "kernel", longest.Label())
	}
	return c.check(waitForMissing(c, nil).Value, "missing_wait_percent", "missing_wait", longest.Longest)
}

// alone reports whether the capture has one rank, which cannot tell waiting from transfer.
func (c *capture) alone() bool {
	return len(c.Ranks) == 1 && (c.totalsOnly || !c.Cluster.Waiting.Known)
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
