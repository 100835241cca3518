package benchmark

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"stepscope/parser/profile"
)

// The fields of a matrix line.
const (
	modelField = iota
	pathField
	parallelField
	batchField
	promptField
	completionField
	dtypeField
	maxLenField
	memoryField
	matrixFields
)

// maxPlanCases bounds the product of a matrix's lists. Real ones have thousands.
const maxPlanCases = 1_000_000

var dtypeName = regexp.MustCompile(`(?i)^(auto|half|b?float\d*|[bf][fp]\d+\w*|int\d+|w\d+a\d+)$`)

// matrixCells splits a line that has the shape of a matrix line. Spreadsheets
// save the matrix with tabs or commas.
func matrixCells(line string) ([]string, bool) {
	for _, separator := range ";\t," {
		if strings.Count(line, string(separator)) < matrixFields-1 {
			continue
		}
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
		cells, err := reader.Read()
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if err == nil && len(cells) >= matrixFields && strings.Join(cells[matrixFields:], "") == "" {
			return cells, true
		}
	}
	return nil, false
}

func matrixLine(line string) string {
	line, _, _ = strings.Cut(norm.NFKC.String(line), " #")
	line = strings.TrimSpace(line)
	if strings.HasPrefix(strings.TrimPrefix(line, `"`), "#") || strings.Trim(line, ";,\t") == "" {
		return ""
	}
	return line
}

func isMatrix(head string) bool {
	for line := range strings.Lines(head) {
		if cells, ok := matrixCells(matrixLine(line)); ok && dtypeName.MatchString(cells[dtypeField]) &&
			sizes(cells[parallelField]) != nil && sizes(cells[batchField]) != nil && sizes(cells[maxLenField]) != nil && sizes(cells[pathField]) == nil {
			return true
		}
	}
	return false
}

// sizes reads a list of positive numbers, or gives nil.
func sizes(cell string) []int {
	var list []int
	for item := range strings.SplitSeq(strings.TrimSuffix(cell, ","), ",") {
		item = strings.TrimSpace(item)
		size, err := strconv.ParseInt(item, 10, 32)
		if err != nil || size <= 0 || item[0] == '0' { // "1,024" is no list of 1 and 24
			return nil
		}
		list = append(list, int(size))
	}
	return list
}

func (r *reading) readMatrix(text string) {
	cases := 0
	for number, line := range numberedLines(text) {
		if line = matrixLine(line); line == "" {
			continue
		}
		cells, ok := matrixCells(line)
		if !ok {
			r.warn("benchmark.matrix_line", number, "text", clip(line, 80))
			continue
		}
		if strings.EqualFold(cells[parallelField], "tp") {
			continue
		}
		for _, planned := range r.planLines(number, cells) {
			if cases += len(planned.Batches) * len(planned.Lengths); cases > maxPlanCases {
				r.plan = nil
				r.warn("benchmark.matrix_size", number, "limit", maxPlanCases)
				return
			}
			r.plan = append(r.plan, planned)
		}
	}
}

// planLines gives one line of the plan for each parallel size.
func (r *reading) planLines(number int, cells []string) []profile.PlanLine {
	lists := map[int][]int{}
	for _, field := range []int{parallelField, batchField, promptField, completionField, maxLenField} {
		if lists[field] = sizes(cells[field]); lists[field] == nil || field == maxLenField && len(lists[field]) > 1 {
			r.warn("benchmark.matrix_value", number, "field", field+1, "value", clip(cells[field], 60))
			return nil
		}
	}
	memory, err := strconv.ParseFloat(strings.Replace(cells[memoryField], ",", ".", 1), 64)
	if valid := err == nil && memory > 0 && memory <= 1; !valid {
		r.warn("benchmark.matrix_value", number, "field", memoryField+1, "value", clip(cells[memoryField], 60))
		return nil
	}
	lengths, ok := pairLengths(lists[promptField], lists[completionField])
	if !ok {
		r.warn("benchmark.matrix_pairs", number, "prompts", len(lists[promptField]), "completions", len(lists[completionField]))
		return nil
	}
	batches := distinct(lists[batchField])
	var lines []profile.PlanLine
	for _, parallel := range distinct(lists[parallelField]) {
		lines = append(lines, profile.PlanLine{
			File: r.file, Line: number, Model: cells[modelField], Path: cells[pathField], Parallel: parallel,
			Batches: batches, Lengths: lengths, DType: cells[dtypeField], MaxModelLen: lists[maxLenField][0], MemoryUtilization: memory,
		})
	}
	return lines
}

// pairLengths pairs by position; a single length goes with each of the others.
func pairLengths(prompts, completions []int) ([]profile.LengthPair, bool) {
	if len(prompts) != len(completions) && len(prompts) != 1 && len(completions) != 1 {
		return nil, false
	}
	pairs := make([]profile.LengthPair, max(len(prompts), len(completions)))
	for i := range pairs {
		pairs[i] = profile.LengthPair{Input: prompts[i%len(prompts)], Output: completions[i%len(completions)]}
	}
	return distinct(pairs), true
}

func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(list, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
