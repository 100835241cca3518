package advice

import (
	"slices"
	"strconv"
	"strings"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/launch"
	"stepscope/analyzer/ranks"
	"stepscope/analyzer/replay"
	"stepscope/parser/profile"
)

var fullDecodeGraph = settings{launch.Drop("--enforce-eager"), launch.SetOption(compilationConfig, "cudagraph_mode", `"FULL_DECODE_ONLY"`)}

var asyncScheduling = settings{launch.Drop("--no-async-scheduling"), launch.Set("--async-scheduling", "")}

var hostRules = []rule{
	{
		id: "blocking-launch", area: AreaHost, detect: blockingLaunch, basis: BasisReplay, keepWorst: 0.5,
		metric:  &metric{name: "syncs", unit: round, measure: func(_ *capture, p *pool) figure { return known(p.perStep(p.syncs), p.launches > 0) }},
		applied: fell(0.5, nil, func(p *pool) int { return p.syncs }),
		remedies: []remedy{
			{note: "unblock", on: ascend, settings: settings{launch.Drop("ASCEND_LAUNCH_BLOCKING")}},
			{note: "unblock", on: hip, settings: settings{launch.Drop("HIP_LAUNCH_BLOCKING"), launch.Drop("AMD_SERIALIZE_KERNEL")}},
			{note: "unblock", on: cuda, settings: settings{launch.Drop("CUDA_LAUNCH_BLOCKING")}},
		},
	},
	{
		id: "graph-miss", area: AreaHost, serving: true, detect: graphMiss, basis: BasisReplay, keepWorst: 0.25,
		metric: &metric{name: "graph_misses", unit: percentage, measure: func(_ *capture, p *pool) figure { return known(100*p.perStep(p.misses), p.launches > 0) }},
		remedies: []remedy{
			{note: "capture_size", engine: launch.VLLM, settings: settings{launch.SetOption(compilationConfig, "max_cudagraph_capture_size", "{tokens}")}, when: sizesAreDefault},
			{note: "capture_size", engine: launch.SGLang, settings: set("--cuda-graph-max-bs", "{tokens}"), when: missedSizeKnown},
			{note: "capture_sizes"},
		},
	},
	{
		id: "graph-mode", area: AreaHost, detect: graphMode, basis: BasisReplay, keepWorst: 0.4, metric: hostIdle,
		applied: fell(0.25, decoding, func(p *pool) int { return p.launches }),
		remedies: []remedy{
			{note: "full_graph", engine: launch.VLLM, on: ascend, settings: fullDecodeGraph, versions: since("0.11.0rc1")},
			{note: "full_graph", engine: launch.VLLM, on: anyGPU, settings: fullDecodeGraph},
			{note: "graph_upgrade", engine: launch.VLLM, on: ascend, when: func(c *capture) bool { return since("0.11.0rc1").After(c.version) }},
			{note: "graph_sglang", engine: launch.SGLang, settings: settings{launch.Drop("--disable-cuda-graph")}},
			{note: "graph_on", engine: launch.FastDeploy, settings: settings{launch.SetOption(graphConfig, "use_cudagraph", "true")}, versions: since("2.3")},
			{note: "graph_on", engine: launch.FastDeploy, settings: set("--use-cudagraph", ""), versions: launch.Range{Until: "2.2"}},
			{note: "graph_script", on: ascend, when: notServing, code: "graph = torch.npu.NPUGraph()\nwith torch.npu.graph(graph):\n    output = model(static_input)\ngraph.replay()"},
			{note: "graph_script", on: anyGPU, when: notServing, code: `model = torch.compile(model, mode="reduce-overhead")`},
		},
	},
	{
		id: "task-queue", area: AreaHost, on: ascend, detect: taskQueue, basis: BasisAssumed, keepWorst: 0.9, keepBest: 0.7, metric: hostIdle,
		remedies: []remedy{
			{note: "queue_on", settings: set("TASK_QUEUE_ENABLE", "1"), when: queueOff},
			{note: "queue_level2", settings: set("TASK_QUEUE_ENABLE", "2"), when: func(c *capture) bool { return !queueOff(c) }},
		},
	},
	{
		id: "async-scheduling", area: AreaHost, serving: true, detect: stepGap, basis: BasisReplay, keepWorst: 0.5,
		metric: idlePerStep(breakdown.CauseBetweenSteps),
		remedies: []remedy{
			{note: "async", engine: launch.VLLM, on: ascend, settings: asyncScheduling, versions: since("0.10.2rc1"), standard: new(since("0.14")), when: allowsAsync},
			{note: "async", engine: launch.VLLM, on: anyGPU, settings: asyncScheduling, standard: new(since("0.14")), when: allowsAsync},
			{note: "overlap_schedule", engine: launch.SGLang, settings: settings{launch.Drop("--disable-overlap-schedule")}},
			{note: "prepare_less"},
		},
	},
	{
		id: "remove-sync", area: AreaHost, basis: BasisReplay, keepWorst: 0.5, metric: idlePerStep(breakdown.CauseSync),
		detect: func(c *capture) *finding {
			if c.advised["blocking-launch"] {
				return nil
			}
			return c.idleFrom(breakdown.CauseSync, "sync_idle_percent", replay.Syncs)
		},
		applied:  fell(0.1, nil, func(p *pool) int { return p.syncs }),
		remedies: []remedy{{note: "keep_on_host"}},
	},
	{
		id: "cpu-binding", area: AreaHost, basis: BasisReplay, keepWorst: 0.5, metric: waitingTime,
		detect: func(c *capture) *finding { return c.lateRanks(true) },
		remedies: []remedy{
			{note: "bind_arm", engine: launch.VLLM, on: ascend, settings: ascendOption("enable_cpu_binding", "true"), versions: since("0.11.0"), standard: new(since("0.15.0rc1"))},
			{note: "bind_torch", on: ascend, settings: set("CPU_AFFINITY_CONF", "1"), manual: true},
			{note: "bind_numa", engine: launch.VLLM, on: anyGPU, settings: set("--numa-bind", ""), manual: true},
			{note: "quiet_host"},
		},
	},
	{
		id: "gc-pause", area: AreaHost, basis: BasisReplay, keepWorst: 0.5, metric: idlePerStep(breakdown.CauseGC),
		detect: func(c *capture) *finding { return c.idleFrom(breakdown.CauseGC, "stall_percent", replay.GC) },
		remedies: []remedy{
			{note: "gc_freeze", code: "import gc\ngc.collect()\ngc.freeze()"},
			{note: "gc_debug", engine: launch.VLLM, settings: set("VLLM_GC_DEBUG", "1"), manual: true},
		},
	},
	{
		id: "warm-up-compile", area: AreaHost, basis: BasisReplay, keepWorst: 0.25, metric: idlePerStep(breakdown.CauseCompile),
		detect: func(c *capture) *finding { return c.idleFrom(breakdown.CauseCompile, "stall_percent", replay.Compile) },
		remedies: []remedy{
			{note: "warm_up"},
			{note: "no_jit", on: ascend, code: "torch_npu.npu.set_compile_mode(jit_compile=False)"},
			{note: "keep_cache", engine: launch.VLLM, on: anyGPU},
		},
	},
	{
		id: "host-work", area: AreaHost, detect: hostWork, basis: BasisAssumed, keepWorst: 0.8, keepBest: 0.5, metric: hostIdle,
		remedies: []remedy{
			{note: "trim_host"},
			{note: "loader", when: func(c *capture) bool {
				return c.training && c.all.causes[breakdown.CauseBetweenSteps] > c.all.causes[breakdown.CauseLaunch]
			}},
			{note: "compile_model", on: anyGPU, when: notServing},
		},
	},
}

// hostWork covers a slow host that no switch helps, as in training.
func hostWork(c *capture) *finding {
	if c.advised["graph-mode"] || c.advised["graph-miss"] || c.advised["async-scheduling"] || c.advised["blocking-launch"] || c.firstStageAlone() {
		return nil
	}
	cause := breakdown.CauseLaunch
	if c.all.causes[breakdown.CauseBetweenSteps] > c.all.causes[cause] {
		cause = breakdown.CauseBetweenSteps
	}
	return c.idleFrom(cause, "host_work_percent", replay.Host)
}

// idleFrom fires when the idle time of one cause passes a threshold, and names the culprit.
func (c *capture) idleFrom(cause breakdown.Cause, threshold string, kind replay.Kind) *finding {
	idle, culprit := c.all.causes[cause], c.culprit(cause)
	share := c.all.percent(idle)
	found := c.check(share, threshold, "idle_cause", culprit.Longest, "cause", profile.Term("cause."+cause.String()), "time", c.all.each(idle))
	if culprit.Name != "" {
		found = found.and("culprit", profile.Span{}, "name", culprit.Name, "times", culprit.Count, "time", culprit.Total)
	}
	return found.changing(share, whole(kind))
}

func blockingLaunch(c *capture) *finding {
	p := &c.all
	const fewestLaunches = 10
	if p.perStep(p.launches) < fewestLaunches {
		return nil
	}
	return c.check(float64(p.syncs)/float64(p.launches), "syncs_per_launch", "blocking", p.example).changing(p.percent(p.causes.Host()), whole(replay.Syncs))
}

func graphMode(c *capture) *finding {
	p := c.in(decoding)
	// Without launches, a timeline still tells replayed kernels from eager ones.
	if c.training || p.eager+p.piecewise-p.misses <= p.steps/2 {
		return nil
	}
	execution := "eager"
	if p.piecewise > p.eager {
		execution = "piecewise"
	}
	// Behind the rank that launches most slowly, the others wait in collectives instead of idling.
	idle := p.launchIdle()
	slowest := slices.IndexFunc(c.Cluster.Late, func(late ranks.Late) bool { return late.Cause == breakdown.CauseLaunch })
	if slowest >= 0 {
		idle += p.waiting
	}
	wording := "launch_idle"
	if p.causes[breakdown.CausePeerWait] > 0 {
		wording = "launch_idle_own"
	}
	found := c.check(idle.Percent(p.times.Wall-p.causes[breakdown.CausePeerWait]), "idle_percent", wording, p.example, "time", p.each(idle))
	if slowest >= 0 {
		late := c.Cluster.Late[slowest]
		found = found.and("behind_launches", late.Evidence, "rank", late.Rank)
	}
	if p.launches > 0 {
		found = found.and(execution, profile.Span{}, "launches", round(p.perStep(p.launches)), "kernels", round(p.perStep(p.kernels)))
	}
	return found.within(decoding).changing(c.all.percent(p.launchIdle()), whole(replay.Launches))
}

// missedBatch is the largest step that missed its graph, and the largest batch that was replayed.
func missedBatch(c *capture) (tokens, replayed int, span profile.Span) {
	for _, rank := range c.Ranks {
		for i := range rank.Steps {
			switch step := &rank.Steps[i]; {
			case step.GraphMiss && step.Tokens >= tokens:
				tokens, span = step.Tokens, profile.Span{Rank: rank.ID, Start: step.Start, End: step.End}
			case step.Phase == profile.PhaseDecode && step.Replayed():
				replayed = max(replayed, step.Tokens)
			}
		}
	}
	return tokens, replayed, span
}

func missedSizeKnown(c *capture) bool {
	tokens, replayed, _ := missedBatch(c)
	return tokens > replayed
}

// sizesAreDefault guards the largest size, which vLLM refuses unless it agrees with a list of sizes.
func sizesAreDefault(c *capture) bool {
	return missedSizeKnown(c) && (c.script == nil || !c.script.Has(launch.SetOption(compilationConfig, "cudagraph_capture_sizes", "")))
}

// allowsAsync is false beside the speculation methods with which vLLM refuses the flag.
func allowsAsync(c *capture) bool {
	if c.script == nil {
		return true
	}
	method, stated := c.script.Option("--speculative-config", "method")
	return !stated || strings.Contains(method, "mtp") || strings.Contains(method, "eagle")
}

func graphMiss(c *capture) *finding {
	p := c.in(decodeOnly)
	tokens, _, span := missedBatch(c)
	const sizeStep = 8
	return c.check(100*p.perStep(p.misses), "graph_miss_percent", "graph_miss", span).within(decodeOnly).
		with("tokens", (tokens+sizeStep-1)/sizeStep*sizeStep).changing(c.all.percent(p.launchIdle()), whole(replay.Launches))
}

func queueOff(c *capture) bool {
	return c.anyRank(func(rank *Rank) bool {
		return !rank.HasQueue && len(rank.Attribution.Operators) > 0 && strings.Contains(strings.Join(rank.Facts.Formats, " "), "trace_view")
	})
}

// taskQueue offers level 2 only where graphs are neither in use, advised nor possible: their capture rejects it.
func taskQueue(c *capture) *finding {
	p := &c.all
	graphs := p.piecewise+p.full > 0 || c.advised["graph-mode"] || c.serving && (c.script == nil || usesGraphs(c.script))
	if c.advised["blocking-launch"] || !queueOff(c) && (graphs || !c.anyRank(func(rank *Rank) bool { return rank.HasQueue })) {
		return nil
	}
	idle := p.causes[breakdown.CauseLaunch]
	found := c.check(p.percent(idle), "idle_percent", "launch_idle", p.example, "time", p.each(idle))
	if queueOff(c) {
		found = found.and("queue_off", profile.Span{})
	}
	return found.changing(p.percent(idle), whole(replay.Launches))
}

// stepGap leaves out stages that take turns: their gap is the hand-over, which a scheduler cannot hide.
func stepGap(c *capture) *finding {
	if c.pipelined() || c.firstStageAlone() || c.all.steps < 2*len(c.Ranks) {
		return nil
	}
	return c.idleFrom(breakdown.CauseBetweenSteps, "step_gap_percent", replay.StepGap)
}

// lateRanks reports either the ranks that a slow host makes late, or the others.
func (c *capture) lateRanks(byHost bool) *finding {
	var late []ranks.Late
	var ids []string
	for _, one := range c.Cluster.Late {
		slowHost := one.Bucket == breakdown.Idle && (one.Cause == breakdown.CauseLaunch || one.Cause == breakdown.CauseBetweenSteps)
		if slowHost == byHost {
			late, ids = append(late, one), append(ids, strconv.Itoa(one.Rank))
		}
	}
	if len(late) == 0 {
		return nil
	}
	worst := late[0]
	found := c.check(worst.CostPercent, "late_rank_percent", "late", worst.Evidence,
		"rank", worst.Rank, "last", round(worst.LastPercent), "ranks", strings.Join(ids, ", "), "count", len(ids))
	if found != nil {
		found.evidence = append(found.evidence, Evidence{Finding: worst.Why})
	}
	return found.changing(worst.CostPercent, whole(replay.LateRanks))
}
