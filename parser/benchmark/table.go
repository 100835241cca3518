package benchmark

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"stepscope/parser/profile"
	"stepscope/parser/table"
)

type cellKind uint8

const (
	countCell cellKind = iota
	rateCell
	millisCell
	textCell
	caseCell
)

// column ties a table's column to the key that it fills.
type column struct {
	key  string
	kind cellKind
	table.Column
}

func want(key string, kind cellKind, names ...string) column {
	return column{key, kind, table.Column{Names: names, Text: kind >= textCell}}
}

func seconds(key, name string) column {
	return column{key, millisCell, table.Column{Names: []string{name}, Unit: profile.Second}}
}

// dcuColumns: total_tokens and output_tokens are rates, whatever their names say.
var dcuColumns = []column{
	{"case", caseCell, table.Column{Names: []string{"bs_in_out"}, Required: true, Text: true}},
	want("duration", rateCell, "elapsed_time"),
	want("request_throughput", rateCell, "Throughput"),
	want("total_token_throughput", rateCell, "total_tokens"),
	want("output_throughput", rateCell, "output_tokens"),
	want("output_per_request", rateCell, "output_token_throughput_mean"),
	seconds("mean_ttft_ms", "ttft_mean"), seconds("median_ttft_ms", "ttft_median"), seconds("p99_ttft_ms", "ttft_p99"),
	seconds("mean_tpot_ms", "tpop_mean"), seconds("median_tpot_ms", "tpop_median"), seconds("p99_tpot_ms", "tpop_p99"),
}

var (
	concurrencyNames = []string{"concurrency", "max concurrency", "maximum request concurrency", "batch size", "batch", "bs", "并发", "并发数", "最大并发数", "批量大小"}
	rateNames        = []string{"request rate", "qps", "请求速率"}
	outputRateNames  = []string{
		"output token throughput", "output throughput", "output tokens per s", "output tok per s", "out tok per s", "output tokens/s",
		"output tok/s", "out tok/s", "output tps", "generation throughput", "输出吞吐", "输出吞吐量", "生成吞吐", "生成吞吐量",
	}
	totalRateNames = []string{
		"total token throughput", "total throughput", "total tokens per s", "total tok per s", "total tokens/s", "total tok/s", "total tps", "总吞吐", "总吞吐量",
	}
	ttftNames = []string{"mean ttft", "ttft mean", "avg ttft", "ttft avg", "ttft", "平均ttft", "首token时延", "首token延迟", "首字时延", "首字延迟"}
	tpotNames = []string{"mean tpot", "tpot mean", "avg tpot", "tpot avg", "tpot", "平均tpot", "每token时延", "增量时延"}
)

// ownColumns describe a home-made table, which needs some load and some figure.
var ownColumns = []column{
	{Column: table.Column{Names: slices.Concat(concurrencyNames, rateNames), Required: true}},
	{Column: table.Column{Names: slices.Concat(outputRateNames, totalRateNames, ttftNames, tpotNames), Required: true}},
	want("max_concurrency", countCell, concurrencyNames...),
	want("request_rate", rateCell, rateNames...),
	want("input_len", countCell, "input len", "input length", "random input len", "prompt len", "prompt length", "prompt tokens", "input tokens", "isl", "input", "输入长度", "输入"),
	want("output_len", countCell, "output len", "output length", "random output len", "completion tokens", "output tokens", "osl", "output", "输出长度", "输出"),
	want("output_throughput", rateCell, outputRateNames...),
	want("total_token_throughput", rateCell, totalRateNames...),
	want("request_throughput", rateCell, "request throughput", "requests per s", "req/s", "请求吞吐"),
	want("mean_ttft_ms", millisCell, ttftNames...),
	want("median_ttft_ms", millisCell, "median ttft", "ttft median", "p50 ttft", "ttft p50"),
	want("p99_ttft_ms", millisCell, "p99 ttft", "ttft p99"),
	want("mean_tpot_ms", millisCell, tpotNames...),
	want("median_tpot_ms", millisCell, "median tpot", "tpot median", "p50 tpot", "tpot p50"),
	want("p99_tpot_ms", millisCell, "p99 tpot", "tpot p99"),
	want("mean_itl_ms", millisCell, "mean itl", "itl mean", "itl"),
	want("mean_e2el_ms", millisCell, "mean e2el", "e2el", "mean e2e latency", "e2e latency"),
	want("completed", countCell, "successful requests", "completed", "success", "成功数", "成功请求数"),
	want("failed", countCell, "failed requests", "failed", "失败数", "失败请求数"),
	want("model", textCell, "model", "model name", "model id", "模型", "模型名称"),
	want("hardware", textCell, "hardware", "device", "gpu", "硬件"),
	want("tp_size", countCell, "tp", "tp size", "tensor parallel size", "tensor parallel"),
}

var (
	caseName = regexp.MustCompile(`^(\d+)_(\d+)_(\d+)$`)
	// joinedRow finds rows that a web page ran together with spaces.
	joinedRow = regexp.MustCompile(`(\w) +(\d+_\d+_\d+,)`)
)

func headings(columns []column) []table.Column {
	plain := make([]table.Column, len(columns))
	for i, c := range columns {
		plain[i] = c.Column
	}
	return plain
}

func (r *reading) readTable(text string, tool profile.BenchmarkTool, columns []column) {
	rows, err := table.Open(strings.NewReader(text), r.file, headings(columns))
	if err != nil {
		return // the caller matched this header already
	}
	var above fields
	for rows.Next() {
		values := fields{}
		for i, c := range columns {
			readCell(rows, i, c, values)
		}
		fillMerged(values, above)
		above = values
		complaint, unreadable := rows.Forgive()
		switch {
		case unreadable:
			r.note(complaint)
		case !values.has("max_concurrency") && !values.has("request_rate"):
			r.warn("benchmark.no_load", rows.Line(), "column", rows.Heading(0))
		default:
			r.add(values, tool, rows.Line())
		}
	}
	if stopped, ok := errors.AsType[profile.Message](rows.Err()); ok {
		r.note(stopped)
	}
	r.warnings = append(r.warnings, rows.Warnings()...)
	if len(r.records)+len(r.warnings) == 0 {
		r.note(profile.Say("benchmark.no_rows", "file", r.file))
	}
	r.noteUnclearThroughput(rows, columns)
}

// fillMerged restores merged cells, which a spreadsheet saves in their first row
// only. Those of one model end where the next model begins.
func fillMerged(values, above fields) {
	if values.has("model") && values["model"] != above["model"] {
		return
	}
	for _, key := range [...]string{"model", "hardware", "tp_size", "input_len", "output_len"} {
		if !values.has(key) && above.has(key) {
			values[key] = above[key]
		}
	}
}

func readCell(rows *table.Reader, i int, c column, values fields) {
	if c.key == "" || !rows.Has(i) {
		return
	}
	switch text := rows.Text(i); {
	case c.kind == textCell, c.key == "request_rate" && strings.HasPrefix(strings.ToLower(text), "inf"):
		values[c.key] = strings.Clone(text)
	case c.kind == caseCell:
		if found := caseName.FindStringSubmatch(text); found != nil {
			values["max_concurrency"], values["input_len"], values["output_len"] = found[1], found[2], found[3]
		}
	case c.kind == millisCell:
		if value, ok := rows.Time(i); ok {
			values.put(c.key, value.Millis())
		}
	case c.kind == rateCell:
		if value, ok := rows.Float(i); ok {
			values.put(c.key, value)
		}
	case rows.Unit(i) == "": // "output tokens (tok/s)" is no length, "success (%)" no count
		if value, ok := rows.Int(i); ok {
			values.put(c.key, float64(value))
		}
	}
}

// noteUnclearThroughput explains why a bare "Throughput" was not used: it may
// count requests, generated tokens or all tokens.
func (r *reading) noteUnclearThroughput(rows *table.Reader, columns []column) {
	used := map[string]bool{}
	for i, c := range columns {
		if c.key == "output_throughput" && rows.Has(i) {
			return
		}
		used[rows.Heading(i)] = true
	}
	for _, heading := range rows.Headings() {
		if !used[strings.TrimSpace(heading)] && containsAny(strings.ToLower(heading), []string{"throughput", "吞吐", "/s", "tps"}) {
			r.note(profile.Say("benchmark.unclear_column", "file", r.file, "column", heading))
			return
		}
	}
}
