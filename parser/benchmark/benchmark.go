// Package benchmark reads the results of vLLM's, SGLang's and FastDeploy's
// benchmarks, tables of such results, and the model matrices that plan them.
// Files are recognised by content; all others are left alone.
package benchmark

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"stepscope/parser/profile"
	"stepscope/parser/source"
	"stepscope/parser/table"
)

const (
	// maxFileSize is far above a detailed result of 10,000 long requests.
	maxFileSize = 512 << 20
	// searchSize is the size up to which any text file is searched to its end. A
	// larger one must look like a result from its start, or be named like a log.
	searchSize = 1 << 20
	// maxComplaints is how many unreadable lines of one file are listed singly.
	maxComplaints = 20
)

var (
	traceMarks = []string{`"traceevents"`, `"ph":`, `"ph" :`, `"deviceproperties"`}
	// tableMarks spare a capture's many tables the search for a header.
	tableMarks    = []string{"ttft", "tpot", "throughput", "tok", "tps", "吞吐", "时延", "延迟"}
	preambleMarks = []string{`"request_rate"`}
	logSuffixes   = []string{".log", ".txt", ".out", ".md"}
)

// Read gathers the results and plans among the files. It is empty if there are
// none, and a file that cannot be read becomes a warning.
func Read(files []*source.File) profile.Benchmarks {
	files = slices.SortedStableFunc(slices.Values(files), func(a, b *source.File) int { return strings.Compare(a.Path, b.Path) })
	var readings []*reading
	for _, file := range files {
		if worthReading(file) {
			readings = append(readings, readFile(file))
		}
	}
	return gather(readings)
}

// Require is Read for callers that have no use for anything else: without a
// result or a plan it says why.
func Require(files []*source.File) (profile.Benchmarks, error) {
	found := Read(files)
	switch {
	case !found.IsZero():
		return found, nil
	case len(found.Warnings) > 0:
		return found, found.Warnings[0]
	}
	return found, profile.Say("benchmark.none", "count", len(files))
}

func gather(readings []*reading) profile.Benchmarks {
	var found profile.Benchmarks
	var records []record
	for _, r := range readings {
		if r.complaints > maxComplaints {
			r.warnings = append(r.warnings, profile.Say("benchmark.more_lines", "file", r.file, "count", r.complaints-maxComplaints))
		}
		if len(r.records)+len(r.plan)+len(r.warnings) > 0 {
			found.Files = append(found.Files, r.file)
		}
		records = append(records, r.records...)
		found.Plan = append(found.Plan, r.plan...)
		found.Warnings = append(found.Warnings, r.warnings...)
	}
	found.Runs = groupRuns(records)
	return found
}

func decode(content []byte) string {
	var text strings.Builder
	text.Grow(len(content))
	_, _ = io.Copy(&text, table.Decode(bytes.NewReader(content))) // memory does not fail
	return text.String()
}

// ownReport finds the title of a sweep report saved beside its
// inputs, whose table would repeat their points.
var ownReport = regexp.MustCompile(`^.* · (?:benchmark results|压测结果)\r?\n`)

func worthReading(file *source.File) bool {
	head := decode(file.Head())
	lower := strings.ToLower(head)
	if head == "" || strings.Contains(head[:min(len(head), 128)], "\x00") || containsAny(lower, traceMarks) || ownReport.MatchString(head) {
		return false
	}
	return file.Size <= searchSize ||
		file.Size <= maxFileSize && slices.Contains(logSuffixes, strings.ToLower(path.Ext(file.Path))) ||
		containsAny(lower, slices.Concat(consoleMarks, jsonMarks, preambleMarks)) || tableTool(head) != "" || isMatrix(head)
}

func readFile(file *source.File) *reading {
	r := &reading{file: file.Path}
	var text strings.Builder
	in, err := file.Open()
	if err == nil {
		_, err = io.Copy(&text, io.LimitReader(table.Decode(in), maxFileSize+1))
		err = errors.Join(err, in.Close())
	}
	if text.Len() > maxFileSize {
		r.note(profile.Say("benchmark.too_large", "file", r.file, "limit", maxFileSize>>20))
		return r
	}
	r.readText(text.String())
	if err != nil && len(r.records)+len(r.plan) > 0 {
		r.note(profile.Say("benchmark.unreadable", "file", r.file, "error", err))
	}
	return r
}

// reading is what one file yields.
type reading struct {
	file       string
	records    []record
	plan       []profile.PlanLine
	warnings   []profile.Message
	complaints int
}

func (r *reading) readText(text string) {
	if !strings.Contains(strings.TrimSpace(text), "\n") && strings.Contains(text, "\r") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if strings.Contains(text, "\x1b") {
		text = colourCode.ReplaceAllString(text, "")
	}
	head := text[:min(len(text), 64<<10)]
	lower := strings.ToLower(text)
	if containsAny(lower, consoleMarks) {
		if r.readConsole(text); len(r.records) > 0 {
			r.readJSON(resultLines(text))
			return
		}
	}
	switch tool := tableTool(head); {
	case containsAny(lower, jsonMarks) && strings.Contains(text, "{") && tool == "", isCutResult(lower):
		r.readJSON(text)
	case tool == profile.ToolDCUTable:
		r.readTable(joinedRow.ReplaceAllString(text, "$1\n$2"), tool, dcuColumns)
	case tool == profile.ToolOwnTable:
		r.readTable(strings.ReplaceAll(text, "**", ""), tool, ownColumns) // Markdown sets the best figure in bold
	case isMatrix(head):
		r.readMatrix(text)
	case !utf8.ValidString(text) && asciiRemains.MatchString(head):
		r.note(profile.Say("benchmark.encoding", "file", r.file))
	}
}

// asciiRemains is what can still be seen of a Chinese log or table in another encoding.
var asciiRemains = regexp.MustCompile(`(?i)bs=\d+ ---|ttft|tpot`)

// resultLines blanks the lines of a log that are not whole JSON results.
func resultLines(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, `{"`) && containsAny(line, jsonMarks) {
			kept.WriteString(line)
		}
		kept.WriteByte('\n')
	}
	return kept.String()
}

// isCutResult recognises a serving result that breaks off before its figures.
func isCutResult(lower string) bool {
	lower = strings.TrimSpace(lower)
	return strings.HasPrefix(lower, "{") && !strings.HasSuffix(lower, "}") &&
		strings.Contains(lower, `"request_rate"`) && strings.Contains(lower, `"num_prompts"`)
}

func tableTool(head string) profile.BenchmarkTool {
	switch start := strings.TrimSpace(head); {
	case strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[{") || !containsAny(strings.ToLower(head), tableMarks):
		return ""
	case table.Matches([]byte(head), headings(dcuColumns)):
		return profile.ToolDCUTable
	case table.Matches([]byte(head), headings(ownColumns)):
		return profile.ToolOwnTable
	}
	return ""
}

func (r *reading) add(values fields, tool profile.BenchmarkTool, line int) {
	r.records = append(r.records, values.record(tool, r.file, line))
}

func (r *reading) warn(id string, line int, pairs ...any) {
	r.note(profile.Say(id, append([]any{"file", r.file, "line", line}, pairs...)...))
}

func (r *reading) note(message profile.Message) {
	if r.complaints++; r.complaints <= maxComplaints {
		r.warnings = append(r.warnings, message)
	}
}

// numberedLines yields each line, with its line end, and its number from 1.
func numberedLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			if number++; !yield(number, line) {
				return
			}
		}
	}
}

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// letters reduces a label to its letters and digits, in lower case.
func letters(label string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, label)
}
