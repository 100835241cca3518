package advice

import (
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/launch"
	"stepscope/analyzer/memory"
	"stepscope/analyzer/replay"
	"stepscope/parser/profile"
)

var memoryRules = []rule{
	{
		id: "exposed-copy", area: AreaCopy, basis: BasisReplay, keepWorst: 0.5,
		detect: func(c *capture) *finding {
			p := &c.all
			_, longest := c.work(func(stat *kernels.Stat) bool { return stat.Kind == profile.KindCopy })
			share := p.percent(p.times.Copy)
			return c.check(share, "copy_percent", "copy", longest.Longest, "kernel", longest.Label(), "time", p.each(p.times.Copy)).
				changing(share, wholeClass(profile.ClassCopy))
		},
		metric:   timePerStep("copy", func(p *pool) profile.Time { return p.times.Copy }),
		remedies: []remedy{{note: "pinned", code: "buffer = torch.empty(shape, pin_memory=True)\non_device = buffer.to(device, non_blocking=True)"}},
	},
	{
		id: "allocator-churn", area: AreaMemory, basis: BasisReplay, keepWorst: 0.25, metric: idlePerStep(breakdown.CauseAllocator),
		detect: func(c *capture) *finding {
			return c.idleFrom(breakdown.CauseAllocator, "stall_percent", replay.Allocator)
		},
		remedies: []remedy{{note: "no_empty_cache"}, {note: "headroom", engine: launch.VLLM}},
	},
	{
		id: "memory-growth", area: AreaMemory, urgent: true, detect: growth,
		metric: worstRank("growth", bytes, func(rank *Rank) figure {
			if rank.Memory == nil {
				return figure{}
			}
			return known(float64(rank.Memory.GrowthPerStep.Value), rank.Memory.StepsCompared >= memory.FewestSteps)
		}),
		remedies: []remedy{{note: "release"}, {note: "fastdeploy_leak", when: likeFastDeployReport}},
	},
	{
		id: "fragmentation", area: AreaMemory, detect: fragmentation,
		metric: worstRank("fragmentation", percentage, func(rank *Rank) figure {
			if rank.Memory == nil {
				return figure{}
			}
			return known(rank.Memory.Fragmentation.Value.Percent, rank.Memory.Fragmentation.Known)
		}),
		remedies: []remedy{
			{note: "expandable", on: ascend, settings: set("PYTORCH_NPU_ALLOC_CONF", "expandable_segments:True"), when: allocatorUnset},
			{note: "expandable", on: hip, settings: set("PYTORCH_HIP_ALLOC_CONF", "expandable_segments:True"), when: allocatorUnset},
			{note: "expandable", on: cuda, settings: set("PYTORCH_CUDA_ALLOC_CONF", "expandable_segments:True"), when: allocatorUnset},
			{note: "fewer_sizes"},
		},
	},
}

func growth(c *capture) *finding {
	var worst *Rank
	for i := range c.Ranks {
		if rank := &c.Ranks[i]; rank.Memory != nil && rank.Memory.Growth != nil && (worst == nil || rank.Memory.Growth.Bytes > worst.Memory.Growth.Bytes) {
			worst = rank
		}
	}
	if worst == nil {
		return nil
	}
	g := worst.Memory.Growth
	span := profile.Span{Rank: worst.ID, Start: g.Evidence.Start, End: g.Evidence.End}
	found := observe("growth", span, "rank", worst.ID, "bytes", bytes(float64(worst.Memory.GrowthPerStep.Value)), "steps", worst.Memory.StepsCompared)
	if len(g.Kept) > 0 && g.Kept[0].Operator != "" {
		found = found.and("kept", profile.Span{}, "name", g.Kept[0].Operator, "bytes", bytes(float64(g.Kept[0].Bytes)))
	}
	if g.StepsLeft.Known {
		found = found.and("steps_left", profile.Span{}, "steps", g.StepsLeft.Value)
	}
	return found
}

// likeFastDeployReport holds unless the launch command rules the report out.
func likeFastDeployReport(c *capture) bool {
	if c.script == nil {
		return !c.training
	}
	batched, set := c.script.Flag("--max-num-batched-tokens")
	length, _ := c.script.Flag("--max-model-len")
	return c.engine == launch.FastDeploy && usesGraphs(c.script) && (!set || batched != length) && !c.script.Has(launch.Set("--splitwise-role", "prefill"))
}

// allocatorUnset keeps the remedy from overwriting other allocator options, or repeating what the capture recorded.
func allocatorUnset(c *capture) bool {
	for _, name := range []string{"PYTORCH_NPU_ALLOC_CONF", "PYTORCH_HIP_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF"} {
		if c.script != nil && c.script.Has(launch.Set(name, "")) || c.anyRank(func(rank *Rank) bool { return rank.Facts.Environment[name] != "" }) {
			return false
		}
	}
	return true
}

func fragmentation(c *capture) *finding {
	for _, rank := range c.Ranks {
		if rank.Memory != nil && rank.Memory.Fragmentation.Value.Rising {
			f := rank.Memory.Fragmentation.Value
			if found := c.check(f.Percent, "fragmentation_percent", "fragmentation", profile.Span{}, "rank", rank.ID, "bytes", bytes(float64(f.Bytes))); found != nil {
				return found
			}
		}
	}
	return nil
}
