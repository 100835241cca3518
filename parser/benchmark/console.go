package benchmark

import (
	"maps"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"stepscope/parser/profile"
)

// consoleMarks are words, in lower case, of which every console result has one.
var consoleMarks = []string{"serving benchmark result", "total generated tokens:", "批量大小", "requests/s", "avg latency", "namespace("}

var (
	colourCode     = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	argument       = regexp.MustCompile(`(\w+)=(?:'([^']*)'|([^\s,()']*))`)
	scenario       = regexp.MustCompile(`(?i)场景.*prefill\s*=\s*(\d+)\D+decode\s*=\s*(\d+)`)
	batchHeading   = regexp.MustCompile(`(?i)批量大小\s*:?\s*(?:bs\s*)?=\s*(\d+)`)
	throughputLine = regexp.MustCompile(`(?i)throughput:\s*([\d.]+) requests/s,\s*([\d.]+) (?:total )?tokens/s(?:,\s*([\d.]+) output tokens/s)?`)
	latencyLine    = regexp.MustCompile(`(?i)avg latency:\s*([\d.]+) seconds`)
	leadingNumber  = regexp.MustCompile(`(?i)^(-?(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?|nan|inf)|not set|none|n/a)(?:$|[\s(*|]|s$|tok|秒)`)
)

// consoleLabels give the key of each label, reduced to its letters and digits.
var consoleLabels = withLatencyLabels(map[string]string{
	"backend": "backend", "successfulrequests": "completed", "failedrequests": "failed",
	"maximumrequestconcurrency": "max_concurrency", "maxrequestconcurrency": "max_concurrency",
	"requestrateconfiguredrps": "request_rate", "trafficrequestrate": "request_rate",
	"benchmarkdurations": "duration", "benchmarkduration": "benchmark_duration",
	"totalinputtokens": "total_input_tokens", "totalnumprompttokens": "total_input_tokens",
	"totalgeneratedtokens": "total_output_tokens", "totalnumoutputtokens": "total_output_tokens",
	"totalgeneratedtokensretokenized": "total_output_tokens_retokenized",
	"requestthroughputreqs":           "request_throughput", "inputtokenthroughputtoks": "input_throughput",
	"outputtokenthroughputtoks": "output_throughput",
	"totaltokenthroughputtoks":  "total_token_throughput", "totalthroughputtoks": "total_token_throughput",
	"acceptlength": "accept_length", "acceptancelength": "accept_length",
	"meandecode": "mean_s_decode", "meane2elatencyms": "mean_e2el_ms",

	"执行时间": "duration", "实际平均输入tokens": "mean_input_len", "生成总tokens": "total_output_tokens",
	"吞吐生成tokens秒": "output_throughput", "ttftv1metrics": "ttft_seconds", "解码吞吐v1metrics": "mean_s_decode",
})

func withLatencyLabels(labels map[string]string) map[string]string {
	for _, statistic := range []string{"mean", "median", "p50", "p99"} {
		for _, metric := range []string{"ttft", "tpot", "itl", "e2el", "s_ttft"} {
			labels[letters(statistic+metric+"ms")] = statistic + "_" + metric + "_ms"
		}
	}
	return labels
}

// console follows a log through the results in it. A result takes its settings
// from the lines before it and its figures from the lines after its heading.
type console struct {
	*reading
	settings fields
	scenario fields
	// started is the line at which a serving benchmark began to send requests.
	started int

	block     fields
	tool      profile.BenchmarkTool
	blockLine int
	// prefix is the length of what a logger put before the block's heading.
	prefix int
}

func (r *reading) readConsole(text string) {
	c := console{reading: r, settings: fields{}}
	for number, line := range numberedLines(text) {
		// A progress bar redraws itself with bare carriage returns.
		for part := range strings.SplitSeq(line, "\r") {
			if c.block != nil && endsInDigit(part) && endsText(text, part, line) {
				c.warn("truncated.benchmark", number)
				c.closeBlock()
				return
			}
			if !strings.Contains(part, "%|") || c.block == nil {
				c.readLine(number, strings.TrimSpace(norm.NFKC.String(part)))
			}
		}
	}
	c.interrupt()
}

func endsInDigit(part string) bool {
	return part != "" && strings.ContainsRune("0123456789.", rune(part[len(part)-1]))
}

// endsText reports whether the file stops at this part, so its number may be cut.
func endsText(text, part, line string) bool {
	return !strings.HasSuffix(line, "\n") && strings.HasSuffix(text, part)
}

func (c *console) readLine(number int, line string) {
	lower := strings.ToLower(line)
	switch {
	case strings.Contains(lower, "namespace("):
		c.readArguments(line)
	case strings.Contains(lower, "serving benchmark result"):
		c.openBlock(profile.ToolVLLMServe, number)
		c.prefix = max(strings.Index(line, "=="), 0)
	case c.tool == profile.ToolVLLMServe && strings.HasSuffix(line, "==========") && letters(line[min(c.prefix, len(line)):]) == "":
		c.closeBlock()
	case c.tool == profile.ToolOfflineSweep && (strings.Contains(line, "[OOM]") || strings.Contains(line, "[异常]")):
		c.block["error"] = line
	case strings.Contains(line, "场景") || strings.Contains(line, "批量大小"):
		c.readOfflineHeading(number, line)
	case strings.Contains(lower, "requests/s") || strings.Contains(lower, "avg latency"):
		c.readSummary(number, line)
	case strings.Contains(lower, "starting initial single prompt") || strings.Contains(lower, "starting main benchmark"):
		c.started = number
	case strings.HasPrefix(line, "Error 0: ") || c.started > 0 && strings.Contains(line, "Error: "):
		if !c.settings.has("error") {
			c.settings["error"] = strings.TrimPrefix(line, "Error 0: ")
		}
	default:
		c.readLabelled(number, line)
	}
}

func (c *console) readArguments(line string) {
	arguments := fields{}
	for _, found := range argument.FindAllStringSubmatch(line, -1) {
		if value := found[2] + found[3]; value != "None" {
			arguments[strings.ToLower(found[1])] = value
		}
	}
	// A server prints its own arguments the same way.
	if arguments.has("num_prompts") || arguments.has("num_iters") {
		c.interrupt()
		c.settings = arguments
	}
}

func (c *console) readOfflineHeading(number int, line string) {
	if found := scenario.FindStringSubmatch(line); found != nil {
		c.interrupt()
		c.scenario = fields{"input_len": found[1], "output_len": found[2]}
	} else if found := batchHeading.FindStringSubmatch(line); found != nil && strings.Contains(line, "--") {
		c.openBlock(profile.ToolOfflineSweep, number)
		maps.Copy(c.block, c.scenario)
		c.block["max_concurrency"], c.block["num_prompts"] = found[1], found[1]
		c.prefix = strings.Index(line, "--")
	}
}

func (c *console) readSummary(number int, line string) {
	if found := throughputLine.FindStringSubmatch(line); found != nil {
		c.openBlock(profile.ToolVLLMThroughput, number)
		c.block["requests_per_second"], c.block["tokens_per_second"], c.block["output_throughput"] = found[1], found[2], found[3]
	} else if found := latencyLine.FindStringSubmatch(line); found != nil {
		c.openBlock(profile.ToolVLLMLatency, number)
		c.block["avg_latency"] = found[1]
		c.closeBlock()
	}
}

func (c *console) readLabelled(number int, line string) {
	key, value := splitLabel(line)
	if key == "" && c.prefix < len(line) {
		key, value = splitLabel(line[c.prefix:])
	}
	if key == "completed" && c.block == nil {
		c.openBlock(profile.ToolVLLMServe, number) // an excerpt that lacks its heading
	}
	isSetting := key == "request_rate" || key == "max_concurrency" || key == "benchmark_duration"
	if key == "" || c.block == nil && !isSetting {
		return
	}
	if key != "backend" {
		found := leadingNumber.FindStringSubmatch(value)
		if found == nil || continuesWithDigit(value[len(found[1]):]) {
			c.warn("benchmark.bad_line", number, "text", clip(line, 80))
			return
		}
		value = found[1]
	}
	if c.block == nil || isSetting && c.tool != profile.ToolVLLMServe {
		c.settings[key] = value
	} else {
		c.block[key] = value
	}
}

func splitLabel(line string) (key, value string) {
	label, value, found := strings.Cut(line, ":")
	// Without its point, P9.9 would pass for P99.
	if !found || len(label) > 80 || strings.Contains(label, ".") {
		return "", ""
	}
	return consoleLabels[letters(label)], strings.Trim(value, " \t*")
}

// continuesWithDigit catches "1 234.5", whose first number is not its value.
func continuesWithDigit(rest string) bool {
	rest = strings.TrimSpace(rest)
	_, err := strconv.Atoi(rest[:min(len(rest), 1)])
	return err == nil
}

func (c *console) openBlock(tool profile.BenchmarkTool, number int) {
	c.started = 0
	c.interrupt()
	c.block, c.settings = c.settings, fields{}
	c.tool, c.blockLine, c.prefix = tool, number, 0
}

// interrupt ends whatever is in progress when something else begins or the log ends.
func (c *console) interrupt() {
	if c.tool == profile.ToolVLLMServe || c.tool == profile.ToolOfflineSweep && !c.block.has("output_throughput") && !c.block.has("error") {
		c.warn("truncated.benchmark", c.blockLine)
	}
	c.closeBlock()
	if c.started > 0 && c.settings.has("num_prompts") {
		c.warn("benchmark.no_result", c.started)
		c.addPrinted(c.settings, profile.ToolVLLMServe, c.started)
	}
	c.started = 0
}

func (c *console) closeBlock() {
	if c.block == nil {
		return
	}
	block, tool := c.block, c.tool
	c.block, c.tool = nil, ""
	if precise, ok := block.toolOf(); ok && tool == profile.ToolVLLMServe {
		tool = precise
	}
	// Without figures or a sign of failure, the block was only cut short.
	if hasFigures(block.record(tool, "", 0).BenchmarkPoint) || block.has("error") || block["completed"] == "0" || block.has("output_throughput") {
		c.addPrinted(block, tool, c.blockLine)
	}
}

func (c *console) addPrinted(values fields, tool profile.BenchmarkTool, line int) {
	c.add(values, tool, line)
	c.records[len(c.records)-1].printed = true
}
