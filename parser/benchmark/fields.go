package benchmark

import (
	"cmp"
	"math"
	"path"
	"strconv"
	"strings"

	"stepscope/parser/profile"
)

// fields are one result's values under vLLM's JSON keys. Console labels, command
// line arguments and table headings are all translated to these keys, so that
// each figure is interpreted in one place.
type fields map[string]string

// record is a point before it joins a run.
type record struct {
	profile.BenchmarkPoint
	tool   profile.BenchmarkTool
	labels profile.RunLabels
	// printed marks console output, which is rounded and may also exist as JSON.
	printed bool
}

// maxFigure keeps products and sums of figures finite and counts within an int.
const maxFigure = 1e15

func (f fields) has(key string) bool { return f[key] != "" }

func (f fields) put(key string, value float64) { f[key] = strconv.FormatFloat(value, 'g', -1, 64) }

// number returns the first of the keys that holds a usable number.
func (f fields) number(keys ...string) profile.Optional[float64] {
	for _, key := range keys {
		if value, err := strconv.ParseFloat(f[key], 64); err == nil && value >= 0 && value < maxFigure {
			return profile.Some(value)
		}
	}
	return profile.Optional[float64]{}
}

// measured is number without zeros, which tools print for what they did not measure.
func (f fields) measured(keys ...string) profile.Optional[float64] {
	for _, key := range keys {
		if value := f.number(key); value.Value > 1/maxFigure {
			return value
		}
	}
	return profile.Optional[float64]{}
}

func whole(value profile.Optional[float64]) profile.Optional[int] {
	return profile.Optional[int]{Value: int(math.Round(value.Value)), Known: value.Known}
}

func (f fields) size(keys ...string) profile.Optional[int] {
	if size := whole(f.measured(keys...)); size.Value > 0 {
		return size
	}
	return profile.Optional[int]{}
}

func (f fields) millis(secondsKey string) profile.Optional[float64] {
	seconds := f.measured(secondsKey)
	return profile.Optional[float64]{Value: roundTo(seconds.Value*1000, 6), Known: seconds.Known}
}

func roundTo(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale) / scale
}

func ratio(part, total profile.Optional[float64]) profile.Optional[float64] {
	if part.Value <= 0 || total.Value <= 0 {
		return profile.Optional[float64]{}
	}
	return profile.Some(part.Value / total.Value)
}

// toolOf tells the tools apart by the figures that only they report.
func (f fields) toolOf() (profile.BenchmarkTool, bool) {
	switch {
	case f.has("batch_size") && (f.has("prefill_latency") || f.has("total_latency")):
		return profile.ToolSGLangBatch, true
	case f.has("avg_latency"):
		return profile.ToolVLLMLatency, true
	case f.has("tokens_per_second") && f.has("requests_per_second"):
		return profile.ToolVLLMThroughput, true
	case !f.has("mean_ttft_ms") && !f.has("median_ttft_ms") && !f.has("output_throughput") && !f.has("completed"):
		return "", false
	case f.has("total_output_tokens_retokenized") || f.has("input_throughput") && f.has("backend"):
		return profile.ToolSGLangServe, true
	case f.has("mean_s_ttft_ms") || f.has("mean_s_decode") || f.has("benchmark_duration"):
		return profile.ToolFastDeploy, true
	}
	return profile.ToolVLLMServe, true
}

func (f fields) record(tool profile.BenchmarkTool, file string, line int) record {
	r := record{tool: tool, labels: profile.RunLabels{
		Model:    modelName(cmp.Or(f["model_id"], f["model"], f["model_path"])),
		Hardware: f["hardware"],
		Parallel: f.size("tensor_parallel_size", "tp_size").Value,
	}}
	r.File, r.Line = file, line
	r.Error, r.Profiled = clip(f["error"], 200), strings.EqualFold(f["profile"], "true")
	f.readLoad(&r)
	f.readLengths(&r)
	f.readCounts(&r)
	if r.Completed != profile.Some(0) {
		f.readFigures(&r)
	}
	r.Status = statusOf(r.BenchmarkPoint)
	return r
}

func modelName(model string) string {
	if model == "" {
		return ""
	}
	// The Hugging Face cache keeps a model in models--owner--name/snapshots/hash.
	model, _, _ = strings.Cut(model, "/snapshots/")
	name := path.Base(model)
	if strings.HasPrefix(name, "models--") {
		return name[strings.LastIndex(name, "--")+2:]
	}
	return name
}

func clip(text string, size int) string {
	return strings.ToValidUTF8(text[:min(len(text), size)], "")
}

func (f fields) readLoad(r *record) {
	r.RequestRate = f.measured("request_rate")
	r.UnlimitedRate = strings.HasPrefix(strings.ToLower(f["request_rate"]), "inf")
	r.Concurrency = f.size("max_concurrency")
	switch {
	case r.Concurrency.Known:
	case r.tool == profile.ToolVLLMLatency || r.tool == profile.ToolSGLangBatch:
		r.Concurrency = f.size("batch_size")
	case r.UnlimitedRate || r.tool == profile.ToolVLLMThroughput:
		// Nothing holds requests back, so all are in flight together.
		r.Concurrency = f.size("num_requests", "num_prompts", "completed")
	}
}

func (f fields) readLengths(r *record) {
	dataset := f["dataset_name"]
	serving := r.tool == profile.ToolVLLMServe || r.tool == profile.ToolSGLangServe || r.tool == profile.ToolFastDeploy
	switch {
	case dataset == "random" || dataset == "random-ids":
		r.InputLen, r.OutputLen = f.size("input_len", "random_input_len"), f.size("output_len", "random_output_len")
		// A ratio of 1 is exact in SGLang and old vLLM; 0 is exact in new vLLM only.
		spread := f.number("random_range_ratio")
		r.LengthsVary = spread.Known && spread.Value != 1 && (spread.Value != 0 || r.tool == profile.ToolSGLangServe)
	case !serving:
		r.InputLen, r.OutputLen = f.size("input_len"), f.size("output_len")
	case f.has("dataset_path"):
		r.Dataset = path.Base(f["dataset_path"])
	default:
		r.Dataset = dataset
	}
}

func (f fields) readCounts(r *record) {
	r.Completed, r.Failed = whole(f.number("completed", "num_requests")), whole(f.number("failed"))
	if sent := f.size("num_prompts"); !r.Failed.Known && r.Completed.Known && sent.Known && sent.Value >= r.Completed.Value {
		r.Failed = profile.Some(sent.Value - r.Completed.Value)
	}
	requests := f.measured("completed", "num_requests", "num_prompts")
	r.MeanInputLen = cmp.Or(ratio(f.measured("total_input_tokens"), requests), f.measured("mean_input_len"))
	r.MeanOutputLen = ratio(f.measured("total_output_tokens"), requests)
	r.DurationS = f.measured("duration", "elapsed_time", "total_latency")
}

func (f fields) readFigures(r *record) {
	r.GeneratedTokens = f.size("total_output_tokens")
	r.RequestsPerS = f.measured("request_throughput", "requests_per_second")
	r.OutputTokensPerS = f.measured("output_throughput")
	r.TotalTokensPerS = f.measured("total_token_throughput", "total_throughput", "tokens_per_second", "overall_throughput")
	r.DecodePerRequest, r.OutputPerRequest = f.measured("mean_s_decode"), f.measured("output_per_request")
	r.TTFT = cmp.Or(f.measured("mean_ttft_ms"), f.millis("ttft_seconds"), f.millis("prefill_latency"))
	r.TTFTMedian, r.TTFTP99 = f.measured("median_ttft_ms", "p50_ttft_ms"), f.measured("p99_ttft_ms")
	r.TPOT, r.TPOTP99 = f.measured("mean_tpot_ms"), f.measured("p99_tpot_ms")
	r.TPOTMedian = cmp.Or(f.measured("median_tpot_ms", "p50_tpot_ms"), f.millis("median_decode_latency"))
	r.ITL, r.ITLMedian = f.measured("mean_itl_ms"), f.measured("median_itl_ms", "p50_itl_ms")
	r.Latency = cmp.Or(f.measured("mean_e2el_ms", "mean_e2e_latency_ms"), f.millis("avg_latency"), f.millis("total_latency"))
	r.AcceptLength = f.measured("accept_length")
	deriveFigures(r)
}

// deriveFigures fills in what follows exactly from a tool's own definitions.
func deriveFigures(r *record) {
	switch r.tool {
	case profile.ToolOfflineSweep:
		if r.DecodePerRequest.Known {
			r.TPOT = profile.Some(roundTo(1000/r.DecodePerRequest.Value, 2))
		}
	case profile.ToolSGLangBatch, profile.ToolVLLMLatency:
		tokens := float64(r.Concurrency.Value) * float64(r.OutputLen.Value)
		r.OutputTokensPerS = ratio(profile.Some(1000*tokens), r.Latency)
		if r.TTFT.Known {
			r.TPOT = ratio(profile.Some(r.Latency.Value-r.TTFT.Value), profile.Some(float64(r.OutputLen.Value-1)))
		}
	default:
		r.OutputTokensPerS = cmp.Or(r.OutputTokensPerS, ratio(profile.Some(float64(r.GeneratedTokens.Value)), r.DurationS))
	}
}

func statusOf(p profile.BenchmarkPoint) profile.PointStatus {
	switch {
	case !hasFigures(p):
		return profile.PointFailed
	case p.Failed.Value > 0:
		return profile.PointPartial
	}
	return profile.PointOK
}

func hasFigures(p profile.BenchmarkPoint) bool {
	return cmp.Or(p.OutputTokensPerS, p.TotalTokensPerS, p.RequestsPerS, p.TTFT, p.TTFTMedian, p.TTFTP99,
		p.TPOT, p.TPOTMedian, p.TPOTP99, p.Latency).Known
}
