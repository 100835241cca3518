package ascend

import (
	"math"
	"strconv"
	"strings"

	"stepscope/parser/profile"
	"stepscope/parser/table"
)

// The columns of step_trace_time.csv, and of StepTraceTime in analysis.db.
const (
	stepComputing = iota
	stepExposed
	stepCommunication
	stepFree
	stepStage
	stepBubble
	stepPreparing
	stepName
	stepDevice
)

var stepColumns = []table.Column{
	stepComputing:     inMicros(table.Need("Computing")),
	stepExposed:       inMicros(table.Need("Communication(Not Overlapped)")),
	stepCommunication: inMicros(table.Need("Communication")),
	stepFree:          inMicros(table.Need("Free")),
	stepStage:         inMicros(table.Want("Stage")),
	stepBubble:        inMicros(table.Want("Bubble")),
	stepPreparing:     inMicros(table.Want("Preparing")),
	stepName:          table.Want("Step"),
	stepDevice:        table.Want("Device_id"),
}

func inMicros(column table.Column) table.Column {
	column.Unit = profile.Microsecond
	return column
}

// vendorSteps holds the vendor's step rows by device.
type vendorSteps map[int][]profile.VendorStep

type stepRow struct {
	step     profile.VendorStep
	device   int
	complete bool
}

func newStepRow(name string, device int, figure func(column int) (profile.Time, bool)) stepRow {
	row := stepRow{device: device, complete: true}
	if number, err := strconv.ParseFloat(name, 64); err == nil && number == math.Trunc(number) {
		name = strconv.FormatFloat(number, 'f', 0, 64)
	}
	step := &row.step
	step.Step = strings.Clone(strings.ToValidUTF8(name, "\uFFFD"))
	for column, into := range []*profile.Time{
		stepComputing: &step.Computing, stepExposed: &step.Exposed, stepCommunication: &step.Communication, stepFree: &step.Free,
	} {
		value, known := figure(column)
		*into, row.complete = value, row.complete && known && value >= 0
	}
	step.Stage.Value, step.Stage.Known = figure(stepStage)
	step.Bubble.Value, step.Bubble.Known = figure(stepBubble)
	step.Preparing.Value, step.Preparing.Known = figure(stepPreparing)
	return row
}

func (r *reading) keepSteps(in *input, rows []stepRow) {
	r.steps = vendorSteps{}
	incomplete := 0
	for _, row := range rows {
		if row.complete {
			r.steps[row.device] = append(r.steps[row.device], row.step)
		} else {
			incomplete++
		}
	}
	r.warnIncomplete(in, incomplete)
}

func (r *reading) readSteps(in *input) error {
	var rows []stepRow
	err := collect(r, in, stepColumns, stepIn, func(row stepRow) { rows = append(rows, row) })
	if err == nil {
		r.keepSteps(in, rows)
	}
	return err
}

func stepIn(rows *table.Reader) (stepRow, bool) {
	// The demo dialect has a phase where Stage should be, and counts milliseconds.
	var phase profile.Phase
	demo := phase.UnmarshalText([]byte(strings.ToLower(rows.Text(stepStage)))) == nil
	row := newStepRow(rows.Text(stepName), deviceOf(rows, stepDevice), func(column int) (profile.Time, bool) {
		if demo && column == stepStage {
			return 0, false
		}
		if demo {
			rows.AssumeUnit(column, profile.Millisecond)
		}
		return rows.Time(column)
	})
	row.step.Phase = phase
	return row, true
}
