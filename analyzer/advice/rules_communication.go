package advice

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/launch"
	"stepscope/analyzer/ranks"
	"stepscope/analyzer/replay"
	"stepscope/parser/profile"
)

var communicationRules = []rule{
	{
		id: "pipeline-wait", area: AreaCommunication, detect: pipelineWait, basis: BasisUpperBound, metric: idlePerStep(breakdown.CausePeerWait),
		remedies: []remedy{
			{note: "more_batches", when: func(c *capture) bool { return !c.training }},
			{note: "no_pipeline", engine: launch.VLLM, settings: set("--pipeline-parallel-size", "1", "--tensor-parallel-size", "{cards}"), manual: true, when: func(c *capture) bool { return len(c.Ranks) > 1 }},
			{note: "micro_batches", when: func(c *capture) bool { return c.training }},
		},
	},
	{
		id: "dp-balance", area: AreaCommunication, serving: true, detect: lockStep, basis: BasisUpperBound, metric: idlePerStep(breakdown.CausePeerWait),
		remedies: []remedy{
			{note: "balance", engine: launch.VLLM, on: ascend, settings: ascendOption("enable_balance_scheduling", "true"), versions: launch.Range{From: "0.20.2rc1", Until: "0.26.0rc"}},
			{note: "balance", engine: launch.VLLM, on: ascend, settings: set("VLLM_ASCEND_BALANCE_SCHEDULING", "1"), versions: since("0.13.0")},
			{note: "balance_router"},
		},
	},
	{
		id: "expert-balance", area: AreaCommunication, detect: expertImbalance, basis: BasisUpperBound,
		metric: &metric{name: "expert_excess", unit: percentage, measure: func(c *capture, _ *pool) figure {
			if c.Experts == nil {
				return figure{}
			}
			return profile.Some(100 * (c.Experts.Ratio - 1))
		}},
		remedies: slices.Concat(expertBalancing, []remedy{{note: "move_experts"}}),
	},
	{
		id: "moe-exchange", area: AreaCommunication, detect: moeExchange, basis: BasisUpperBound,
		metric: kernelShare("moe_exchange", func(c *capture) profile.Time {
			time, _ := c.work(isExchange)
			return time
		}),
		remedies: slices.Concat([]remedy{{note: "find_waited_for"}, {note: "even_load"}}, byHand(expertBalancing), fusedExchange),
	},
	{
		id: "late-rank", area: AreaCommunication, basis: BasisReplay, keepWorst: 0.5, metric: waitingTime,
		detect: func(c *capture) *finding {
			if c.advised["expert-balance"] && len(c.Cluster.Late) == 1 && c.Cluster.Late[0].Rank == c.Experts.Heaviest {
				return nil
			}
			return c.lateRanks(false)
		},
		remedies: append([]remedy{{note: "inspect_rank"}}, cardHealth...),
	},
	{
		id: "rdma-retransmit", area: AreaCommunication, detect: retransmission, basis: BasisUpperBound, metric: transferTime,
		remedies: []remedy{{note: "rdma_ascend", on: ascend}, {note: "rdma_gpu", on: anyGPU}},
	},
	{
		id: "slow-link", area: AreaCommunication, detect: slowLink, basis: BasisUpperBound, metric: transferTime,
		remedies: []remedy{{note: "link_ascend", on: ascend, settings: settings{launch.Drop("HCCL_ALGO")}, manual: true}, {note: "link_gpu", on: anyGPU}},
	},
	{
		id: "small-all-reduce", area: AreaCommunication, serving: true, basis: BasisAssumed, keepWorst: 0.8, keepBest: 0.5, metric: transferTime,
		detect: func(c *capture) *finding { return c.allReduce(decoding) },
		remedies: []remedy{
			{note: "aiv", on: ascend, settings: set("HCCL_OP_EXPANSION_MODE", "AIV"), when: func(c *capture) bool { return !c.ran("AivKernel") }},
			{
				note: "custom_all_reduce", engine: launch.VLLM, on: anyGPU, settings: settings{launch.Drop("--disable-custom-all-reduce")},
				when: func(c *capture) bool {
					return !c.ran("cross_device_reduce") && (c.script == nil || c.script.Has(launch.Set("--disable-custom-all-reduce", "")))
				},
			},
			{note: "dcu_all_reduce", engine: launch.SGLang, on: dcu, settings: set("USE_DCU_CUSTOM_ALLREDUCE", "1")},
			{note: "less_tp"},
		},
	},
	{
		id: "large-all-reduce", area: AreaCommunication, serving: true, basis: BasisAssumed, keepWorst: 0.85, keepBest: 0.6, metric: transferTime,
		detect: func(c *capture) *finding {
			if tokens, _ := c.in(prefilling).batch(); tokens < c.limits.of("large_step_tokens") && !c.totalsOnly {
				return nil
			}
			return c.allReduce(prefilling)
		},
		remedies: []remedy{
			{note: "flashcomm", engine: launch.VLLM, on: ascend, settings: set("VLLM_ASCEND_ENABLE_FLASHCOMM1", "1"), versions: launch.Range{From: "0.11.0", Until: "0.26.0rc"}, manual: true},
			{note: "flashcomm", engine: launch.VLLM, on: ascend, settings: set("VLLM_ASCEND_ENABLE_FLASHCOMM", "1"), versions: launch.Range{From: "0.9.1", Until: "0.10.2rc1"}, manual: true},
			{note: "channels", on: dcu, settings: set("NCCL_MIN_NCHANNELS", "16", "NCCL_MAX_NCHANNELS", "16")},
			{note: "less_tp"},
		},
	},
	{
		id: "overlap-communication", area: AreaCommunication, detect: noOverlap, basis: BasisAssumed, keepWorst: 0.85, keepBest: 0.5,
		metric: timePerStep("exposed", func(p *pool) profile.Time { return p.times.Communication }),
		remedies: append([]remedy{
			{note: "shared_experts", engine: launch.VLLM, on: ascend, settings: ascendOption("multistream_overlap_shared_expert", "true"), versions: since("0.11.0"), manual: true},
			{note: "shared_experts", engine: launch.VLLM, on: dcu, settings: set("VLLM_HCU_SHARED_EXPERTS_EARLY_LAUNCH", "1"), manual: true},
			{note: "overlap_own", when: func(c *capture) bool { return !c.serving || c.engine != launch.VLLM }},
		}, fusedExchange...),
	},
	{
		id: "align-transfers", area: AreaCommunication, on: ascend, detect: unaligned, basis: BasisAssumed, keepWorst: 0.9, keepBest: 0.7, metric: transferTime,
		remedies: []remedy{{note: "pad"}},
	},
}

var expertBalancing = []remedy{
	{note: "eplb", engine: launch.VLLM, on: ascend, settings: append(set("DYNAMIC_EPLB", "true"), ascendOption("eplb_config.dynamic_eplb", "true")...), versions: since("0.14.0rc1")},
	{
		note: "eplb", engine: launch.VLLM, on: ascend, settings: append(set("DYNAMIC_EPLB", "true"), ascendOption("dynamic_eplb", "true")...),
		versions: launch.Range{From: "0.12.0rc1", Until: "0.13.0"},
	},
	{
		note: "eplb", engine: launch.VLLM, on: anyGPU,
		settings: append(set("--enable-expert-parallel", "", "--enable-eplb", ""), launch.SetOption("--eplb-config", "num_redundant_experts", "16")),
	},
}

var fusedExchange = []remedy{
	{note: "fused_mc2", engine: launch.VLLM, on: ascend, settings: ascendOption("enable_fused_mc2", "1"), versions: since("0.20.2rc1"), manual: true},
	{note: "fused_mc2", engine: launch.VLLM, on: ascend, settings: set("VLLM_ASCEND_ENABLE_FUSED_MC2", "1"), versions: since("0.13.0"), manual: true},
	{note: "deepep", engine: launch.VLLM, on: anyGPU, settings: set("--all2all-backend", "deepep_low_latency"), manual: true},
}

// byHand keeps remedies out of the revised command, for a rule that only suspects their cause.
func byHand(remedies []remedy) []remedy {
	remedies = slices.Clone(remedies)
	for i := range remedies {
		remedies[i].manual = true
	}
	return remedies
}

var cardHealth = []remedy{{note: "card_health", on: ascend, code: "npu-smi info"}, {note: "card_health", on: dcu, code: "hy-smi"}}

func (c *capture) ran(name string) bool {
	time, _ := c.work(func(stat *kernels.Stat) bool { return strings.Contains(stat.Name, name) })
	return time > 0
}

func (c *capture) peerWait(message string, words ...any) *finding {
	share := c.all.percent(c.all.causes[breakdown.CausePeerWait])
	return c.check(share, "peer_wait_percent", message, c.culprit(breakdown.CausePeerWait).Longest, words...).changing(share, whole(replay.Turns))
}

// pipelined also recognises a stage whose partners were not captured, by the receive it waits in.
func (c *capture) pipelined() bool {
	return len(c.Cluster.Stages) > 1 || strings.Contains(c.culprit(breakdown.CausePeerWait).Name, "recv")
}

func pipelineWait(c *capture) *finding {
	found := c.handOvers()
	if c.pipelined() {
		found = cmp.Or(c.peerWait("turns"), found)
	}
	found = found.with("cards", len(c.Ranks)+len(c.Cluster.Missing))
	if _, requests := c.in(decodeOnly).batch(); requests > 0 {
		found = found.and("requests", profile.Span{}, "requests", round(requests))
	}
	return found
}

// handOvers finds stages that wait on the device, inside a send or receive. An all-to-all uses those kernels too.
func (c *capture) handOvers() *finding {
	time, longest := c.work(func(stat *kernels.Stat) bool {
		return stat.Kind == profile.KindCollective && stat.Role == profile.RolePointToPoint
	})
	exchanges := c.anyRank(func(rank *Rank) bool {
		return slices.ContainsFunc(rank.Attribution.Operators, func(operator kernels.Stat) bool {
			return strings.Contains(operator.Name, "all_to_all") || strings.Contains(operator.Name, "alltoall")
		})
	})
	if exchanges || c.classTime(profile.ClassMoE) > 0 {
		return nil
	}
	share := time.Percent(c.span)
	if !c.totalsOnly {
		share = c.all.percent(c.all.times.Communication) * time.Percent(c.classTime(profile.ClassCommunication)) / 100
	}
	return c.check(share, "peer_wait_percent", "hand_overs", longest.Longest, "kernel", longest.Label()).changing(share)
}

func isExchange(stat *kernels.Stat) bool {
	name := strings.ToLower(stat.Name)
	return stat.Class == profile.ClassCommunication && (strings.Contains(name, "dispatch") || strings.Contains(name, "combine"))
}

// moeExchange is for captures that cannot name a late rank. Where they can, other rules do.
func moeExchange(c *capture) *finding {
	if !c.totalsOnly && !c.alone() {
		return nil
	}
	time, longest := c.work(isExchange)
	share := time.Percent(c.span)
	found := c.check(share, "moe_exchange_percent", "moe_exchange", longest.Longest, "kernel", longest.Label(), "share", round(longest.Total.Percent(c.span)))
	const uneven = 10
	if longest.Max.Value > uneven*longest.Mean {
		found = found.and("uneven_calls", profile.Span{}, "mean", longest.Mean, "longest", longest.Max.Value)
	}
	return found.changing(share)
}

func lockStep(c *capture) *finding {
	if c.pipelined() || c.culprit(breakdown.CausePeerWait).Name == "" {
		return nil
	}
	return c.peerWait("lock_step", "name", c.culprit(breakdown.CausePeerWait).Name)
}

func expertImbalance(c *capture) *finding {
	e := c.Experts
	if e == nil || !e.Imbalanced {
		return nil
	}
	return c.check(e.Ratio, "expert_ratio", "experts", e.Evidence, "rank", e.Heaviest).changing((e.Excess * profile.Time(len(c.Ranks))).Percent(c.span))
}

// collectives sums the kinds of collective that pass a test, and returns the longest of them.
func (c *capture) collectives(test func(*ranks.KindTotal) bool) (moving profile.Time, longest ranks.KindTotal) {
	for i := range c.Cluster.Collectives {
		if kind := &c.Cluster.Collectives[i]; test(kind) {
			if moving += kind.Transfer + kind.Unsplit; longest.Count == 0 {
				longest = *kind
			}
		}
	}
	return moving, longest
}

func (c *capture) allTransfers() profile.Time {
	moving, _ := c.collectives(func(*ranks.KindTotal) bool { return true })
	return moving
}

// retransmission looks for seconds on the wire: a long wait for a late rank is not in Transfer.
func retransmission(c *capture) *finding {
	moving, kind := c.collectives(func(kind *ranks.KindTotal) bool {
		longest := kind.Longest.Length()
		return longest.Seconds() >= c.limits.of("retransmit_seconds") && kind.Transfer >= longest && longest > 10*kind.Total/profile.Time(kind.Count)
	})
	return c.check(kind.Longest.Length().Seconds(), "retransmit_seconds", "retransmit", kind.Longest).changing(moving.Percent(c.span))
}

func slowLink(c *capture) *finding {
	if len(c.Cluster.SlowLinks) == 0 {
		return nil
	}
	link := c.Cluster.SlowLinks[0]
	return c.check(link.Slowdown, "slow_link_ratio", "slow_link", c.all.example, "from", link.From, "to", link.To, "bandwidth", round(link.Bandwidth)).
		changing(c.all.percent(c.all.transfer())*(1-1/link.Slowdown), target{replay.Work, profile.ClassCommunication, 1 - 1/link.Slowdown})
}

var reduceKernel = regexp.MustCompile(`(?i)all_?reduce|cross_device_reduce|ncclDevKernel_Generic`)

func (c *capture) allReduce(phases []profile.Phase) *finding {
	p := c.in(phases)
	if c.totalsOnly {
		time, _ := c.work(func(stat *kernels.Stat) bool {
			return stat.Kind == profile.KindCollective && reduceKernel.MatchString(stat.Name)
		})
		return c.check(time.Percent(p.times.Wall), "transfer_percent", "transfer_total", profile.Span{}).and("unsplit", profile.Span{}).changing(time.Percent(c.span))
	}
	// A kernel trace may not name the operation. Between the layers of a server it is an all-reduce.
	reducing, kind := c.collectives(func(kind *ranks.KindTotal) bool {
		return kind.Operation == "all_reduce" || kind.Operation == "" && !kind.Fused
	})
	// One slow call among a few is a wait for another rank.
	const fewestCalls = 8
	if kind.Count < fewestCalls {
		return nil
	}
	part := partOf(profile.ClassCommunication, reducing, c.allTransfers())
	exposed := profile.Time(float64(p.transfer()) * part.share)
	found := c.check(p.percent(exposed), "transfer_percent", "transfer", p.example, "time", p.each(exposed))
	if kind.Unsplit > kind.Transfer {
		found = found.and("unsplit", profile.Span{})
	}
	return found.within(phases).changing(c.all.percent(exposed), part)
}

// noOverlap leaves out dense inference, where the next kernel needs the collective's result.
func noOverlap(c *capture) *finding {
	p := &c.all
	total, _ := c.work(func(stat *kernels.Stat) bool { return stat.Kind == profile.KindCollective })
	exposed := c.total(func(rank *Rank) (sum profile.Time) {
		for i := range rank.Steps {
			sum += rank.Steps[i].Time.Communication
		}
		return sum
	})
	hidden := 100 - exposed.Percent(total)
	if !c.training && c.classTime(profile.ClassMoE) == 0 || c.advised["moe-exchange"] || hidden >= c.limits.of("hidden_share_percent") {
		return nil
	}
	share := p.percent(p.transfer())
	return c.check(share, "transfer_percent", "no_overlap", p.example, "hidden", round(max(hidden, 0))).changing(share, wholeClass(profile.ClassCommunication))
}

func unaligned(c *capture) *finding {
	const alignment = 512
	moving, kind := c.collectives(func(kind *ranks.KindTotal) bool {
		return kind.MinBytes == kind.MaxBytes && kind.MinBytes > alignment && kind.MinBytes%alignment != 0 && kind.Unsplit == 0
	})
	share := moving.Percent(c.span)
	return c.check(share, "unaligned_percent", "unaligned", kind.Longest, "bytes", kind.MinBytes).
		changing(share, partOf(profile.ClassCommunication, moving, c.allTransfers()))
}
