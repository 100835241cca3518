package benchmark

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stepscope/parser/profile"
)

// A sweep is usually one file per load, and nothing inside says which files
// belong together. Their paths do: a script writes them from one pattern. So
// results with the same tool and labels form a run when their paths differ only
// in numbers, unless the same load then occurs twice and one of those numbers (a
// date, "1p2d") tells the repeats apart.

var (
	pathNumber   = regexp.MustCompile(`\d+(?:\.\d+)?|inf`)
	pathParallel = regexp.MustCompile(`(?i)(?:^|[^a-z])tp[-_=]?(\d{1,3})(?:\D|$)`)
)

// groupBy splits items by key, keeping the order of first appearance.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := places[k]; !seen {
			places[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], item)
	}
	return groups
}

// member is a record with the numbers in its path.
type member struct {
	*record
	pattern string
	numbers []string
}

func groupRuns(records []record) []profile.BenchmarkRun {
	records = mergeCopies(records)
	members := make([]member, len(records))
	parallel := 0
	for i := range records {
		r := &records[i]
		if i > 0 && records[i-1].File == r.File {
			members[i] = member{r, members[i-1].pattern, members[i-1].numbers}
		} else {
			members[i] = member{r, pathNumber.ReplaceAllString(r.File, "\x00"), pathNumber.FindAllString(r.File, -1)}
			parallel = parallelInPath(r.File)
		}
		r.labels.Parallel = cmp.Or(r.labels.Parallel, parallel)
	}
	var runs []profile.BenchmarkRun
	for _, alike := range groupBy(members, func(m member) any { return [...]any{m.pattern, m.tool, m.labels} }) {
		for _, group := range splitRepeats(alike) {
			run := profile.BenchmarkRun{Name: runName(group), Tool: group[0].tool, Labels: group[0].labels}
			for _, m := range group {
				run.Points = append(run.Points, m.BenchmarkPoint)
			}
			runs = append(runs, run)
		}
	}
	numberNamesakes(runs)
	return runs
}

func parallelInPath(file string) int {
	found := pathParallel.FindAllStringSubmatch(file, -1)
	if found == nil {
		return 0
	}
	size, _ := strconv.Atoi(found[len(found)-1][1]) // at most three digits
	return size
}

// load is what was asked of the server.
type load struct {
	concurrency, input, output int
	rate                       float64
	dataset                    string
}

func loadOf(m member) load {
	l := load{m.Concurrency.Value, m.InputLen.Value, m.OutputLen.Value, m.RequestRate.Value, m.Dataset}
	if !m.InputLen.Known && m.Dataset == "" {
		l.input = int(m.MeanInputLen.Value)
	}
	return l
}

// mostRepeats is the largest number of files that measured one load.
func mostRepeats(group []member) int {
	most := 0
	for _, same := range groupBy(group, loadOf) {
		most = max(most, len(groupBy(same, func(m member) string { return m.File })))
	}
	return most
}

func splitRepeats(group []member) [][]member {
	repeats := mostRepeats(group)
	for slot := 0; repeats > 1 && slot < len(group[0].numbers); slot++ {
		parts := groupBy(group, func(m member) string { return m.numbers[slot] })
		// More parts than repeats means a number of each file's own, such as its time.
		if len(parts) > repeats || slices.ContainsFunc(parts, func(part []member) bool { return mostRepeats(part) == repeats }) {
			continue
		}
		var runs [][]member
		for _, part := range parts {
			runs = append(runs, splitRepeats(part)...)
		}
		return runs
	}
	return [][]member{group}
}

func runName(group []member) string {
	slot := -1
	return pathNumber.ReplaceAllStringFunc(group[0].File, func(number string) string {
		slot++
		if slices.ContainsFunc(group, func(m member) bool { return m.numbers[slot] != number }) {
			return "*"
		}
		return number
	})
}

func numberNamesakes(runs []profile.BenchmarkRun) {
	total, seen := map[string]int{}, map[string]int{}
	for _, run := range runs {
		total[run.Name]++
	}
	for i, run := range runs {
		if total[run.Name] > 1 {
			seen[run.Name]++
			runs[i].Name = fmt.Sprintf("%s #%d", run.Name, seen[run.Name])
		}
	}
}

// fingerprint is a result's leading figures as the console rounds them.
func fingerprint(r record) string {
	switch {
	case r.Status == profile.PointFailed:
		return fmt.Sprintf("failed %d %.2f", r.Failed.Value, r.DurationS.Value)
	case r.TTFT.Known:
		return fmt.Sprintf("ttft %.2f %.2f", r.TTFT.Value, r.TTFTMedian.Value)
	}
	return fmt.Sprintf("%.2f %.2f %.2f", r.RequestsPerS.Value, r.TotalTokensPerS.Value, r.Latency.Value)
}

// maxCopies bounds the search among results with the same figures.
const maxCopies = 64

// mergeCopies counts a result once when it was both printed and saved. It keeps
// the log's place and settings, and the saved file's unrounded figures.
func mergeCopies(records []record) []record {
	printed := map[string][]int{}
	for i, r := range records {
		if r.printed {
			printed[fingerprint(r)] = append(printed[fingerprint(r)], i)
		}
	}
	merged := make([]bool, len(records))
	for i, saved := range records {
		key := fingerprint(saved)
		logs := printed[key]
		if saved.printed || len(logs) == 0 {
			continue
		}
		nearest := 0
		for at, log := range logs[:min(len(logs), maxCopies)] {
			if sharedStart(records[log].File, saved.File) > sharedStart(records[logs[nearest]].File, saved.File) {
				nearest = at
			}
		}
		records[logs[nearest]], merged[i] = combine(records[logs[nearest]], saved), true
		logs[0], logs[nearest] = logs[nearest], logs[0]
		printed[key] = logs[1:]
	}
	kept := records[:0]
	for i, r := range records {
		if !merged[i] {
			kept = append(kept, r)
		}
	}
	return kept
}

func sharedStart(a, b string) int {
	size := 0
	for size < min(len(a), len(b)) && a[size] == b[size] {
		size++
	}
	return strings.Count(a[:size], "/")
}

func combine(log, saved record) record {
	log.labels.Model = cmp.Or(log.labels.Model, saved.labels.Model)
	log.labels.Parallel = cmp.Or(log.labels.Parallel, saved.labels.Parallel, parallelInPath(saved.File))
	log.Concurrency, log.RequestRate = cmp.Or(saved.Concurrency, log.Concurrency), cmp.Or(saved.RequestRate, log.RequestRate)
	log.UnlimitedRate = log.UnlimitedRate || saved.UnlimitedRate
	if log.Status == profile.PointFailed {
		return log // zeros cannot tell which of several failures was saved
	}
	saved.labels, saved.File, saved.Line, saved.Profiled = log.labels, log.File, log.Line, log.Profiled
	saved.Concurrency, saved.RequestRate, saved.UnlimitedRate = log.Concurrency, log.RequestRate, log.UnlimitedRate
	if log.InputLen.Known || log.Dataset != "" {
		saved.InputLen, saved.OutputLen, saved.LengthsVary, saved.Dataset = log.InputLen, log.OutputLen, log.LengthsVary, log.Dataset
	}
	saved.OutputTokensPerS = cmp.Or(saved.OutputTokensPerS, log.OutputTokensPerS)
	saved.GeneratedTokens = cmp.Or(saved.GeneratedTokens, log.GeneratedTokens)
	saved.MeanInputLen, saved.MeanOutputLen = cmp.Or(saved.MeanInputLen, log.MeanInputLen), cmp.Or(saved.MeanOutputLen, log.MeanOutputLen)
	return saved
}
