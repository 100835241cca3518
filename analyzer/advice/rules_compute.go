package advice

import (
	"regexp"
	"slices"
	"strings"

	"stepscope/analyzer/kernels"
	"stepscope/analyzer/launch"
	"stepscope/analyzer/replay"
	"stepscope/parser/profile"
)

func fallbacks(l *kernels.Limits) []kernels.Stat   { return l.Fallbacks }
func conversions(l *kernels.Limits) []kernels.Stat { return l.Conversions }

func listShare(name string, list func(*kernels.Limits) []kernels.Stat) *metric {
	return kernelShare(name, func(c *capture) profile.Time {
		time, _ := c.listed(list)
		return time
	})
}

var computeRules = []rule{
	{
		id: "ai-cpu-fallback", area: AreaCompute, on: ascend, basis: BasisAssumed, keepWorst: 0.5, keepBest: 0.1, metric: listShare("ai_cpu", fallbacks),
		detect:   func(c *capture) *finding { return c.wasted(fallbacks, "ai_cpu_percent", "ai_cpu") },
		remedies: []remedy{{note: "change_dtype"}},
	},
	{
		id: "remove-conversions", area: AreaCompute, basis: BasisAssumed, keepWorst: 0.6, keepBest: 0.1, metric: listShare("conversions", conversions),
		detect: func(c *capture) *finding {
			// Outside a model, as in an FFT, transposing is the job itself.
			if c.classTime(profile.ClassMatmul) == 0 {
				return nil
			}
			return c.wasted(conversions, "conversion_percent", "conversions")
		},
		remedies: []remedy{{note: "convert_once"}, {note: "other_nz", engine: launch.VLLM, on: ascend}},
	},
	{
		id: "frequency-drop", area: AreaCompute, detect: frequencyDrop, basis: BasisUpperBound, remedies: cardHealth,
		metric: worstRank("clock_loss", percentage, func(rank *Rank) figure {
			if f := rank.Attribution.Limits.Frequency; f != nil && f.RatedMHz > 0 {
				return profile.Some(100 * (1 - f.MeanMHz/f.RatedMHz))
			}
			return figure{}
		}),
	},
	{
		id: "prefill-attention", area: AreaCompute, serving: true, basis: BasisAssumed, keepWorst: 0.67, keepBest: 0.25, metric: classPerStep(profile.ClassAttention),
		detect: func(c *capture) *finding { return c.attention(prefilling) },
		remedies: []remedy{
			{note: "flash_backend", engine: launch.VLLM, on: anyGPU, settings: set("--attention-backend", "FLASH_ATTN"), versions: since("0.13.0"), manual: true, when: notFlash},
			{note: "flash_backend", engine: launch.VLLM, on: anyGPU, settings: set("VLLM_ATTENTION_BACKEND", "FLASH_ATTN"), versions: launch.Range{Until: "0.12"}, manual: true, when: notFlash},
			{note: "tune_attention"},
			{note: "prefix_cache", engine: launch.VLLM, settings: set("--enable-prefix-caching", ""), manual: true},
		},
	},
	{
		id: "decode-attention", area: AreaCompute, serving: true, basis: BasisAssumed, keepWorst: 0.8, keepBest: 0.5, metric: classPerStep(profile.ClassAttention),
		detect: func(c *capture) *finding { return c.attention(decodeOnly) },
		remedies: []remedy{
			{note: "kv_fp8", engine: launch.VLLM, on: anyGPU, settings: set("--kv-cache-dtype", "fp8_e4m3"), manual: true},
			{note: "kv_nz", engine: launch.VLLM, on: ascend, settings: ascendOption("enable_kv_nz", "true"), manual: true},
			{note: "split_kv"},
		},
	},
	{
		id: "expert-kernels", area: AreaCompute, serving: true, detect: heavyExperts, basis: BasisAssumed, keepWorst: 0.9, keepBest: 0.7,
		metric: classPerStep(profile.ClassMoE), remedies: []remedy{{note: "tune_experts"}, {note: "spread_experts"}},
	},
	{
		id: "quantise-weights", area: AreaCompute, serving: true, detect: wideWeights, basis: BasisAssumed, keepWorst: 0.8, keepBest: 0.55,
		metric: classPerStep(profile.ClassMatmul),
		applied: func(before, after *capture) profile.Optional[bool] {
			return profile.Optional[bool]{Value: true, Known: before.classTime(profile.ClassQuantisation) == 0 && after.classTime(profile.ClassQuantisation) > 0}
		},
		remedies: []remedy{
			{note: "quantise", engine: launch.VLLM, on: ascend, settings: set("--quantization", "ascend"), manual: true},
			{note: "quantise", engine: launch.VLLM, on: dcu, settings: set("--quantization", "slimquant_marlin"), manual: true},
			{note: "quantise_any", when: func(c *capture) bool {
				return !c.serving || c.engine != launch.VLLM || c.Vendor != profile.Ascend && c.Vendor != profile.DCU
			}},
		},
	},
	{
		id: "nz-weights", area: AreaCompute, on: ascend, serving: true, detect: plainWeights, basis: BasisAssumed, keepWorst: 0.97, keepBest: 0.85,
		metric: classPerStep(profile.ClassMatmul),
		applied: func(before, after *capture) profile.Optional[bool] {
			was, now := before.matmuls(decodeOnly), after.matmuls(decodeOnly)
			return profile.Optional[bool]{Value: now.Plain.Percent(now.Total) < was.Plain.Percent(was.Total)/2, Known: now.Wide > 0}
		},
		remedies: []remedy{
			{note: "nz", engine: launch.VLLM, settings: ascendOption("weight_nz_mode", "2"), versions: since("0.20.2rc1"), manual: true},
			{note: "nz", engine: launch.VLLM, settings: set("VLLM_ASCEND_ENABLE_NZ", "2"), versions: since("0.13.0"), manual: true},
			{note: "nz_measure"},
		},
	},
	{
		id: "fuse-kernels", area: AreaCompute, detect: smallKernels, basis: BasisAssumed, keepWorst: 0.67, keepBest: 0.4,
		metric: &metric{name: "kernels", unit: round, measure: func(_ *capture, p *pool) figure { return known(p.perStep(p.kernels), p.kernels > 0) }},
		remedies: []remedy{
			{
				note: "fusion_passes", engine: launch.VLLM, on: ascend, versions: since("0.13.0"), manual: true,
				settings: append(ascendOption("ascend_compilation_config.fuse_norm_quant", "true"), ascendOption("ascend_compilation_config.fuse_qknorm_rope", "true")...),
			},
			{note: "fused_dcu", engine: launch.VLLM, on: dcu, settings: set("VLLM_HCU_USE_FUSED_RMS_QUANT", "1"), manual: true, when: quantised},
			{note: "fused_norm", on: ascend, when: seen((*capture).unfusedNorms), code: "torch_npu.npu_rms_norm(x, weight, epsilon=eps)[0]"},
			{note: "fused_rope", on: ascend, when: seen((*capture).unfusedRope), code: "torch_npu.npu_rotary_mul(x, cos, sin)"},
			{note: "fused_attention", on: ascend, when: seen((*capture).unfusedAttention)},
			{note: "fused_ops", on: ascend},
			{note: "compile_model", on: anyGPU},
		},
	},
	{
		id: "block-count", area: AreaCompute, on: ascend, detect: idleCores, basis: BasisAssumed, keepWorst: 0.8, metric: computeTime,
		remedies: []remedy{{note: "retile"}},
	},
	{
		id: "chunk-prefill", area: AreaCompute, serving: true, detect: prefillStalls,
		metric: timePerStep("mixed_step", func(p *pool) profile.Time { return p.times.Wall }),
		remedies: []remedy{
			{note: "smaller_chunks", engine: launch.VLLM, settings: set("--max-num-batched-tokens", "{tokens}"), manual: true},
			{note: "smaller_chunks", engine: launch.FastDeploy, settings: set("--max-num-batched-tokens", "{tokens}"), manual: true},
			{note: "smaller_chunks", engine: launch.SGLang, settings: set("--chunked-prefill-size", "{tokens}"), manual: true},
			{note: "disaggregate"},
		},
	},
	{
		id: "larger-batch", area: AreaCompute, serving: true, detect: smallBatch, metric: tokenRate,
		remedies: []remedy{{note: "more_requests"}},
	},
	{
		id: "speculative-decoding", area: AreaCompute, serving: true, detect: noSpeculation, metric: tokenRate,
		remedies: []remedy{
			{
				note: "mtp", engine: launch.VLLM, manual: true,
				settings: settings{launch.SetOption("--speculative-config", "method", `"mtp"`), launch.SetOption("--speculative-config", "num_speculative_tokens", "1")},
			},
			{note: "draft", when: func(c *capture) bool { return c.engine != launch.VLLM }},
		},
	},
}

func notFlash(c *capture) bool {
	return !strings.Contains(c.longestIn(profile.ClassAttention, prefilling).Name, "flash")
}

// narrowProduct names the products on weights of 8 bits or fewer. With those alone, no quantise kernel need run.
var narrowProduct = regexp.MustCompile(`(?i)quant|awq|gptq|marlin|scaled_mm|int[48]|fp[48]|w[48]a\d|^Cijk_\w{4}_\w{4}_[IF]8`)

func quantised(c *capture) bool {
	time, _ := c.work(func(stat *kernels.Stat) bool {
		return stat.Class == profile.ClassQuantisation || stat.Class == profile.ClassMatmul && narrowProduct.MatchString(stat.Name)
	})
	return time > 0
}

// wasted fires on a list of kernels that need not run.
func (c *capture) wasted(list func(*kernels.Limits) []kernels.Stat, threshold, message string) *finding {
	total, longest := c.listed(list)
	var byClass [profile.ClassCount]profile.Time
	for _, rank := range c.Ranks {
		for _, stat := range list(&rank.Attribution.Limits) {
			byClass[stat.Class] += stat.Total
		}
	}
	share := total.Percent(c.span)
	return c.check(share, threshold, message, longest.Longest, "kernel", longest.Label()).changing(share, c.partsOf(byClass)...)
}

func (c *capture) partsOf(byClass [profile.ClassCount]profile.Time) (targets []target) {
	for class, time := range byClass {
		if time > 0 {
			targets = append(targets, partOf(profile.Class(class), time, c.classTime(profile.Class(class))))
		}
	}
	return targets
}

func frequencyDrop(c *capture) *finding {
	for _, rank := range c.Ranks {
		if f := rank.Attribution.Limits.Frequency; f != nil && f.Dropped {
			span := f.Evidence
			span.Rank = rank.ID
			return observe("frequency", span, "rank", rank.ID, "mean", round(f.MeanMHz), "rated", round(f.RatedMHz)).
				changing((f.Lost * profile.Time(len(c.Ranks))).Percent(c.span))
		}
	}
	return nil
}

// longestIn is the kernel of a class with most time in some phases, with its totals over the whole capture.
func (c *capture) longestIn(class profile.Class, phases []profile.Phase) (longest kernels.Stat) {
	for _, rank := range c.Ranks {
		for _, phase := range phases {
			stats := rank.Attribution.ByPhase[phase].Kernels
			if at := slices.IndexFunc(stats, func(stat kernels.Stat) bool { return stat.Class == class }); at >= 0 && stats[at].Total > longest.Total {
				longest = stats[at]
			}
		}
	}
	_, whole := c.work(func(stat *kernels.Stat) bool {
		return stat.Name == longest.Name || longest.Name == "" && stat.Class == class
	})
	return whole
}

// tiling counts as attention, but reads no cache and overlaps other work.
func (c *capture) tiling() profile.Time {
	return c.total(func(rank *Rank) profile.Time { return rank.Attribution.Limits.Tiling })
}

func (c *capture) attention(phases []profile.Phase) *finding {
	onCores := 1 - c.tiling().Percent(c.classTime(profile.ClassAttention))/100
	time, kernel := profile.Time(float64(c.in(phases).classes[profile.ClassAttention])*onCores), c.longestIn(profile.ClassAttention, phases)
	return c.dominant(profile.ClassAttention, time, phases, "attention_percent", "attention").
		and("kernel", kernel.Longest, "kernel", kernel.Label(), "share", round(kernel.Total.Percent(c.span)), "calls", kernel.Count)
}

func (c *capture) matmuls(phases []profile.Phase) (sum kernels.Matmuls) {
	for _, rank := range c.Ranks {
		for _, phase := range phases {
			m := &rank.Attribution.Limits.Matmuls[phase]
			sum.Total, sum.Wide, sum.Plain = sum.Total+m.Total, sum.Wide+m.Wide, sum.Plain+m.Plain
			for bound, time := range m.Bounds {
				sum.Bounds[bound] += time
			}
		}
	}
	return sum
}

func (c *capture) heavyMatmuls(phases []profile.Phase) *finding {
	return c.dominant(profile.ClassMatmul, c.in(phases).classes[profile.ClassMatmul], phases, "matmul_percent", "matmul")
}

// readingWeights fires when decode is spent reading weights: by the counters, or else by its few tokens.
func (c *capture) readingWeights() *finding {
	m := c.matmuls(decodeOnly)
	tokens, _ := c.in(decodeOnly).batch()
	switch found := c.heavyMatmuls(decodeOnly); {
	case m.Bounds[kernels.BoundMemory] > m.Total/2:
		return found.and("memory_bound", profile.Span{}, "share", round(m.Bounds[kernels.BoundMemory].Percent(m.Total)))
	case tokens > 0 && tokens <= c.limits.of("small_batch_tokens") && m.Bounds[kernels.BoundArithmetic] <= m.Total/2:
		return found.and("few_tokens", profile.Span{}, "tokens", round(tokens))
	}
	return nil
}

func wideWeights(c *capture) *finding {
	if c.script != nil && c.script.Has(launch.Set("--quantization", "")) {
		return nil
	}
	found, m := c.readingWeights(), c.matmuls(decodeOnly)
	if prefill := c.matmuls(prefilling); found == nil && prefill.Bounds[kernels.BoundArithmetic] > prefill.Total/2 {
		found, m = c.heavyMatmuls(prefilling), prefill
	}
	if c.totalsOnly {
		found = c.dominant(profile.ClassMatmul, c.all.classes[profile.ClassMatmul], nil, "matmul_total_percent", "matmul")
	}
	switch {
	case m.Wide > m.Total/2:
		return found.and("wide", profile.Span{}, "share", round(m.Wide.Percent(m.Total)))
	case !quantised(c) && !c.shapesCoverGraphs():
		return found.and("unquantised", profile.Span{})
	}
	return nil
}

// shapesCoverGraphs is true on Ascend only. Elsewhere a replayed kernel has no operator to take its shapes from.
func (c *capture) shapesCoverGraphs() bool {
	return c.Vendor == profile.Ascend && c.anyRank(func(rank *Rank) bool { return len(rank.Attribution.Limits.Shapes) > 0 })
}

func heavyExperts(c *capture) *finding {
	return c.dominant(profile.ClassMoE, c.all.classes[profile.ClassMoE], nil, "expert_kernel_percent", "expert_kernels")
}

func plainWeights(c *capture) *finding {
	m := c.matmuls(decodeOnly)
	if m.Plain <= m.Total/2 {
		return nil
	}
	return c.heavyMatmuls(decodeOnly).and("plain", profile.Span{}, "share", round(m.Plain.Percent(m.Total)))
}

// idleCores finds a cube kernel, limited by neither pipe, whose last wave of blocks leaves cores empty.
func idleCores(c *capture) *finding {
	for _, rank := range c.Ranks {
		cores := rank.Facts.Cores
		for i := range rank.Attribution.Limits.Shapes {
			row := &rank.Attribution.Limits.Shapes[i]
			if cores == 0 || row.Blocks == 0 || row.Core != profile.CoreCube || row.Bound == kernels.BoundMemory {
				continue
			}
			slots := (int(row.Blocks) + cores - 1) / cores * cores
			unused := 1 - float64(row.Blocks)/float64(slots)
			time, span := row.Total*profile.Time(len(c.Ranks)), row.Longest
			span.Rank = rank.ID
			found := c.check(time.Percent(c.span), "idle_core_kernel_percent", "blocks", span, "kernel", row.Label(), "blocks", row.Blocks, "cores", cores)
			if found != nil && 100*unused >= c.limits.of("idle_core_share_percent") {
				part := partOf(row.Class, time, c.classTime(row.Class))
				return found.changing(time.Percent(c.span)*unused, target{replay.Work, row.Class, part.share * unused})
			}
		}
	}
	return nil
}

// prefillStalls needs mixed steps: a prefill that no decoding request shares a step with stalls nobody.
func prefillStalls(c *capture) *finding {
	mixed, decode := &c.phases[profile.PhaseMixed], &c.phases[profile.PhaseDecode]
	const latencyChunk, smallestChunk = 2048, 512
	tokens, _ := mixed.batch()
	if decode.steps == 0 || tokens <= smallestChunk {
		return nil
	}
	chunk := latencyChunk
	for float64(chunk) > tokens*0.75 && chunk > smallestChunk {
		chunk /= 2
	}
	ratio := mixed.each(mixed.times.Wall).Percent(decode.each(decode.times.Wall)) / 100
	return c.check(ratio, "prefill_stall_ratio", "prefill_stall", mixed.example, "tokens", round(tokens)).
		within([]profile.Phase{profile.PhaseMixed}).with("tokens", chunk)
}

// decodeMatters keeps advice without a gain from a capture that is mostly prefill.
func (c *capture) decodeMatters() bool { return c.in(decodeOnly).times.Wall > c.all.times.Wall/3 }

func smallBatch(c *capture) *finding {
	p := c.in(decodeOnly)
	tokens, _ := p.batch()
	if tokens >= c.limits.of("small_batch_tokens") || !c.decodeMatters() || c.advised["pipeline-wait"] {
		return nil
	}
	if found := c.readingWeights(); found != nil || tokens == 0 || p.classes[profile.ClassMoE] == 0 {
		return found
	}
	// Exchanges and gaps fill much of a small MoE step, and more requests share those too.
	computing, _ := c.work(func(stat *kernels.Stat) bool { return stat.Kind == profile.KindKernel })
	weights := c.classTime(profile.ClassMatmul) + c.classTime(profile.ClassMoE)
	return c.check(weights.Percent(computing-c.tiling()), "matmul_percent", "weights", p.example, "tokens", round(tokens)).within(decodeOnly)
}

func noSpeculation(c *capture) *finding {
	tokens, requests := c.in(decodeOnly).batch()
	speculating := tokens > requests || c.script != nil && c.script.Has(launch.Set("--speculative-config", ""))
	if speculating || requests == 0 || requests > c.limits.of("speculation_requests") || !c.decodeMatters() {
		return nil
	}
	return c.readingWeights().and("one_token", profile.Span{})
}
