package advice

import (
	"slices"

	"stepscope/analyzer/breakdown"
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
		detect: func(c *capture) *finding {
			var span profile.Span
			if len(c.Cluster.Collectives) > 0 {
				span = c.Cluster.Collectives[0].Longest
			}
			return c.check(waitForMissing(c, nil).Value, "missing_wait_percent", "missing_wait", span)
		},
		remedies: []remedy{{note: "all_ranks"}},
	},
	flawRule("recapture-timeline", false, func(c *capture) bool {
		blind := c.all.percent(c.all.causes[breakdown.CauseUnknown]) >= c.limits.of("idle_percent")
		return blind || c.all.steps == 0 && len(c.kernels) > 0 || c.warned("partial_timeline")
	}, append([]remedy{{note: "whole_folder"}}, fullCapture...)...),
}

// stacksDistort reports whether the verdict, or a wait of that size, may be the Python tracer's doing.
func stacksDistort(c *capture) bool {
	doubted := slices.ContainsFunc(c.Verdict.Doubts, func(m profile.Message) bool { return m.ID() == "doubt.stacks" })
	return c.warned("stacks_on") && (doubted || c.all.percent(c.all.causes.Host()) >= c.limits.of("idle_percent"))
}

func waitForMissing(c *capture, _ *pool) figure {
	return known((c.Cluster.WaitingForMissing * profile.Time(len(c.Ranks))).Percent(c.span), c.span > 0)
}
