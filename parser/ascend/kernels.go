package ascend

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"stepscope/parser/profile"
	"stepscope/parser/table"
)

// The columns of kernel_details.csv and op_summary.csv. task_time.csv has the first few.
const (
	colName = iota
	colStart
	colDuration
	colCore
	colStream
	colDevice
	colType
	colStep
	colModel
	colBlocks
	colInputs
	colInputTypes
	colInputFormats
	colOutputs
	colWait
	colIteration
	colCounters
)

var kernelColumns = append([]table.Column{
	colName:         text(table.Need("Name", "Op Name", "OP Type", "Type")),
	colStart:        {Names: []string{"Start Time", "Task Start Time"}, Required: true, Unit: profile.Nanosecond},
	colDuration:     table.Need("Duration(us)", "Task Duration(us)"),
	colCore:         text(table.Want("Accelerator Core", "Task Type")),
	colStream:       table.Want("Stream ID"),
	colDevice:       table.Want("Device_id"),
	colType:         text(table.Want("Type", "OP Type")),
	colStep:         table.Want("Step Id"),
	colModel:        table.Want("Model ID"),
	colBlocks:       table.Want("Block Num", "Block Dim"),
	colInputs:       text(table.Want("Input Shapes")),
	colInputTypes:   text(table.Want("Input Data Types")),
	colInputFormats: text(table.Want("Input Formats")),
	colOutputs:      text(table.Want("Output Shapes")),
	colWait:         table.Want("Wait Time(us)", "Task Wait Time(us)"),
	colIteration:    table.Want("Infer ID"),
}, counterColumns[:]...)

// durationColumns are what is left of a kernel table whose start times were deleted.
var durationColumns = func() []table.Column {
	columns := slices.Clone(kernelColumns)
	columns[colStart].Required, columns[colCore].Required = false, true
	return columns
}()

var taskColumns = append([]table.Column{
	colName:     text(table.Need("kernel_name")),
	colStart:    {Names: []string{"task_start"}, Required: true, Unit: profile.Nanosecond},
	colDuration: table.Need("task_time(us)"),
	colCore:     text(table.Need("kernel_type")),
}, kernelColumns[colStream:]...)

func text(column table.Column) table.Column {
	column.Text = true
	return column
}

func (r *reading) readKernels(in *input) error {
	if !table.Matches(in.Head(), kernelColumns) {
		r.kernels.startless = true
		return r.readTaskTable(in, durationColumns, &r.kernels)
	}
	return r.readTaskTable(in, kernelColumns, &r.kernels)
}

func (r *reading) readTasks(in *input) error { return r.readTaskTable(in, taskColumns, &r.tasks) }

func (r *reading) readTaskTable(in *input, columns []table.Column, into *tasks) error {
	parser := taskParser{listed: in.kind == kernelTable, inMicros: startsInMicros(in, columns), args: r.store}
	// Room that is never written costs nothing, and growing would copy.
	const shortRow, mostRows = 200, 1 << 24
	into.calls = slices.Grow(into.calls, int(min(in.Size/shortRow, mostRows)))
	err := r.withTable(in, columns, func(rows *table.Reader) error { return table.Scan(r.ctx, rows, parser.parse, into.absorb) })
	if into.untimed > 0 {
		r.warn(in, "repaired.untimed_rows", "count", into.untimed)
	}
	if into.implausible > 0 {
		r.warn(in, "repaired.counters", "count", into.implausible)
	}
	into.untimed, into.implausible = 0, 0
	return err
}

// startsInMicros settles a heading without a unit. The oldest exports wrote
// whole nanoseconds since boot, and later ones microseconds.
func startsInMicros(in *input, columns []table.Column) bool {
	const year2017, year2033 = 1.5e15, 2e15
	rows, err := table.Open(bytes.NewReader(in.Head()), in.Path, columns)
	for err == nil && rows.Unit(colStart) == "" && rows.Next() {
		start, _ := rows.Float(colStart)
		if start > year2017 && start < year2033 || !rows.Rounded(colStart) && start != float64(int64(start)) {
			return true
		}
	}
	return false
}

// taskParser turns one block of rows into tasks.
type taskParser struct {
	listed, inMicros bool
	args             profile.ArgsStore
}

func (p taskParser) parse(rows *table.Reader) *tasks {
	block := &tasks{calls: make([]call, 0, rows.Expected())}
	args := rowArgs{writer: profile.ArgsWriter{Store: p.args}}
	defer args.writer.Flush()
	if p.inMicros {
		rows.AssumeUnit(colStart, profile.Microsecond)
	}
	for rows.Next() {
		start, hasStart := rows.Time(colStart)
		dur, hasDuration := rows.Time(colDuration)
		if rows.Err() != nil {
			break
		}
		if !hasStart && rows.Has(colStart) || !hasDuration || dur < 0 {
			block.untimed++
			continue
		}
		const fifteenDigits = 10 * profile.Microsecond
		if rows.Rounded(colStart) {
			block.rounded++
		} else if start > 1e18 && start%fifteenDigits == 0 && !strings.Contains(rows.Text(colStart), ".000") {
			block.coarse++
		}
		of := p.taskIn(rows)
		c := call{start: start, dur: dur, task: block.number(of), args: args.add(rows)}
		if step, ok := rows.Int(colStep); ok {
			block.windows = widen(block.windows, profile.StepWindow{Number: step, Start: start, End: start + dur})
		}
		// The demo dialect invents its waits, and an iteration's first row may state none.
		wait, hasWait := rows.Time(colWait)
		block.waited = min(block.waited+max(wait, 0), profile.MaxTime)
		block.silent = block.silent || !hasWait || rows.Has(colIteration) || of.opType != "" && of.opType == of.core
		read := countersIn(rows)
		plausible := false
		c.pipes, plausible = read.pipes(dur)
		if _, unreadable := rows.Forgive(); unreadable || !plausible {
			block.implausible++
		} else {
			block.clock.add(&read, dur, of.blocks)
		}
		block.calls = append(block.calls, c)
	}
	return block
}

func (p taskParser) taskIn(rows *table.Reader) task {
	t := task{
		name: rows.Text(colName), opType: rows.Text(colType), core: rows.Text(colCore), stream: rows.Text(colStream),
		inputs: rows.Text(colInputs), inputTypes: rows.Text(colInputTypes), inputFormats: rows.Text(colInputFormats),
		outputs: rows.Text(colOutputs), device: max(deviceOf(rows, colDevice), 0), listed: p.listed, scheduled: !p.listed,
	}
	t.name = cmp.Or(t.name, t.opType, t.core)
	blocks, _ := rows.Int(colBlocks)
	// A spreadsheet turns the id that means none into 4.29E+09.
	model, hasModel := rows.Float(colModel)
	t.blocks, t.inGraph = int32(min(max(blocks, 0), 1<<30)), hasModel && model >= 0 && model < 4e9
	return t
}

// widen adds a call to the last window if it is of the same step.
func widen(windows []profile.StepWindow, by profile.StepWindow) []profile.StepWindow {
	if len(windows) == 0 || windows[len(windows)-1].Number != by.Number {
		return append(windows, by)
	}
	last := &windows[len(windows)-1]
	last.Start, last.End = min(last.Start, by.Start), max(last.End, by.End)
	return windows
}

// rowArgs keeps whole rows as JSON objects, for the timeline to show on a click.
type rowArgs struct {
	writer profile.ArgsWriter
	object object
}

func (a *rowArgs) add(rows *table.Reader) profile.ArgsID {
	if a.writer.Store == nil {
		return 0
	}
	headings := rows.Headings()
	for i, cell := range rows.Cells() {
		if cell != "" && (cell[0] <= '"' || cell[len(cell)-1] <= '"') {
			cell = strings.Trim(cell, "\" \t")
		}
		a.object.text(headings[i], cell)
	}
	return a.object.flush(&a.writer)
}
