package sweep

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"stepscope/parser/profile"
)

// CaseState is what became of a planned case. Its catalog id is "case_state."
// and the value.
type CaseState string

// A case is too long when its prompt and completion exceed max_model_len and it
// has no result.
const (
	CaseDone    CaseState = "done"
	CaseFailed  CaseState = "failed"
	CaseMissing CaseState = "missing"
	CaseTooLong CaseState = "too_long"
)

// Tally counts cases by state.
type Tally struct {
	Planned int `json:"cases"`
	Done    int `json:"done"`
	Failed  int `json:"failed"`
	Missing int `json:"missing"`
	TooLong int `json:"too_long"`
}

func (t *Tally) count(state CaseState) {
	t.Planned++
	switch state {
	case CaseDone:
		t.Done++
	case CaseFailed:
		t.Failed++
	case CaseMissing:
		t.Missing++
	case CaseTooLong:
		t.TooLong++
	}
}

// Coverage sets a model matrix against the results.
type Coverage struct {
	Tally
	Models int            `json:"models"`
	Lines  []LineCoverage `json:"lines"`
	// Notes name the runs that fit no line, and the label that would place them.
	Notes []profile.Message `json:"notes"`
}

// LineCoverage is one line of the matrix.
type LineCoverage struct {
	profile.PlanLine
	Tally
	// Runs are the names of the runs that belong to the line.
	Runs []string `json:"runs"`
	// States has a row for each of Lengths and a column for each of Batches.
	States [][]CaseState `json:"states"`
}

func cover(plan []profile.PlanLine, runs []Run) Coverage {
	coverage := Coverage{Notes: []profile.Message{}}
	runsOf, models := make([][]Run, len(plan)), map[string]bool{}
	for _, run := range runs {
		lines, why := linesOf(run, plan)
		for _, line := range lines {
			runsOf[line] = append(runsOf[line], run)
		}
		if len(lines) == 0 {
			coverage.Notes = append(coverage.Notes, why)
		}
	}
	for i, planned := range plan {
		line := coverLine(planned, runsOf[i])
		for _, state := range slices.Concat(line.States...) {
			line.count(state)
			coverage.count(state)
		}
		coverage.Lines, models[planned.Model] = append(coverage.Lines, line), true
	}
	coverage.Models = len(models)
	return coverage
}

// linesOf finds the lines that a run may serve: those of one model at one size.
func linesOf(run Run, plan []profile.PlanLine) (lines []int, why profile.Message) {
	best := 0
	for i, line := range plan {
		if fit := modelFit(run, line); fit > best {
			lines, best = []int{i}, fit
		} else if fit == best && (fit > 0 || run.Labels.Model == "") {
			lines = append(lines, i)
		}
	}
	switch {
	case len(lines) == 0:
		return nil, profile.Say("unplanned_run.model", "run", run.Name, "model", run.Labels.Model)
	case slices.ContainsFunc(lines, func(i int) bool { return plan[i].Model != plan[lines[0]].Model }):
		return nil, profile.Say("unplanned_run.no_model", "run", run.Name)
	}
	model := plan[lines[0]].Model
	parallel := cmp.Or(run.Labels.Parallel, plan[lines[0]].Parallel)
	other := func(i int) bool { return plan[i].Parallel != parallel }
	if run.Labels.Parallel == 0 && slices.ContainsFunc(lines, other) {
		return nil, profile.Say("unplanned_run.no_parallel", "run", run.Name, "model", model)
	}
	return slices.DeleteFunc(lines, other), profile.Say("unplanned_run.parallel", "run", run.Name, "model", model, "parallel", parallel)
}

// modelFit ranks how well a run names the line's model; 0 is not at all. A label
// must be the name or the folder; a path need only hold the name, and the longest
// such name wins.
func modelFit(run Run, line profile.PlanLine) int {
	switch label := run.Labels.Model; {
	case label == "" && holdsName(strings.ToLower(run.Name), strings.ToLower(line.Model)):
		return len(line.Model)
	case label == "":
		return 0
	case strings.EqualFold(label, line.Model):
		return 2
	case strings.EqualFold(label, path.Base(line.Path)):
		return 1
	}
	return 0
}

func holdsName(text, name string) bool {
	before, after, found := strings.Cut(text, name)
	const wordCharacters = "abcdefghijklmnopqrstuvwxyz0123456789"
	return found && strings.TrimRight(before, wordCharacters) == before && strings.TrimLeft(after, wordCharacters) == after
}

func coverLine(planned profile.PlanLine, runs []Run) LineCoverage {
	line := LineCoverage{PlanLine: planned, Runs: []string{}}
	byBatch := map[int][]Point{}
	for _, run := range runs {
		line.Runs = append(line.Runs, run.Name)
		for _, p := range run.Points {
			byBatch[p.Concurrency.Value] = append(byBatch[p.Concurrency.Value], p)
		}
	}
	for _, lengths := range planned.Lengths {
		row := make([]CaseState, len(planned.Batches))
		for i, batch := range planned.Batches {
			row[i] = stateOf(lengths, byBatch[batch])
			if row[i] != CaseDone && lengths.Input+lengths.Output > planned.MaxModelLen {
				row[i] = CaseTooLong
			}
		}
		line.States = append(line.States, row)
	}
	return line
}

func stateOf(lengths profile.LengthPair, points []Point) CaseState {
	state := CaseMissing
	for _, p := range points {
		switch {
		case !hasLengths(p, lengths):
		case p.Status == profile.PointOK:
			return CaseDone
		default:
			state = CaseFailed
		}
	}
	return state
}

// hasLengths allows measured lengths the 3% that a tokenizer or chat template adds.
func hasLengths(p Point, lengths profile.LengthPair) bool {
	w, slack := workloadOf(p), 0.0
	if w.Measured {
		slack = 0.03
	}
	near := func(got, want int) bool { return math.Abs(float64(got-want)) <= slack*float64(want) }
	return near(w.InputLen.Value, lengths.Input) && near(w.OutputLen.Value, lengths.Output)
}

// WriteMissing writes the cases that are missing or failed as a model matrix.
// Lengths that lack the same batch sizes share a line.
func (c Coverage) WriteMissing(out io.Writer) error {
	rows := [][]string{{"# name", "path", "tp", "batch", "prompt_tokens", "completion_tokens", "dtype", "max_model_len", "gpu_memory_utilization"}}
	for _, line := range c.Lines {
		rows = append(rows, line.missingRows()...)
	}
	writer := csv.NewWriter(out)
	writer.Comma = ';'
	return writer.WriteAll(rows)
}

func (line LineCoverage) missingRows() (rows [][]string) {
	var order []string
	prompts, completions := map[string][]string{}, map[string][]string{}
	for i, lengths := range line.Lengths {
		var lacking []string
		for j, state := range line.States[i] {
			if state == CaseMissing || state == CaseFailed {
				lacking = append(lacking, strconv.Itoa(line.Batches[j]))
			}
		}
		batches := strings.Join(lacking, ",")
		if batches != "" && prompts[batches] == nil {
			order = append(order, batches)
		}
		prompts[batches] = append(prompts[batches], strconv.Itoa(lengths.Input))
		completions[batches] = append(completions[batches], strconv.Itoa(lengths.Output))
	}
	for _, batches := range order {
		rows = append(rows, []string{
			line.Model, line.Path, strconv.Itoa(line.Parallel), batches, strings.Join(prompts[batches], ","), strings.Join(completions[batches], ","),
			line.DType, strconv.Itoa(line.MaxModelLen), strconv.FormatFloat(line.MemoryUtilization, 'f', -1, 64),
		})
	}
	return rows
}
