package report

import (
	"cmp"
	"math"
	"strconv"

	"github.com/a-h/templ"

	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
	"stepscope/web/view"
)

// table makes its rows on demand, since only CSV wants all of a long one.
type table struct {
	columns []column
	count   int
	row     func(int) []view.Cell
	// shown, if set, is how many leading rows are for reading; the rest are data.
	shown int
	// ranked tables have their important rows first, so they can be cut short.
	ranked bool
	// picture, if set, stands for the table in HTML.
	picture templ.Component
}

type column struct {
	view.Column
	// unit is that of a figure in CSV. Times are converted to it.
	unit string
	// reach leaves a column out of the formats that have no room for it.
	reach reach
	// picture columns are for HTML only, and joined ones for all but CSV.
	picture, joined bool
}

const microseconds = "us"

func (w words) column(id string) column {
	return column{Column: view.Column{Label: w.t(id), Help: w.l.Help(id)}}
}

func (w words) nameColumn(id string) column {
	c := w.column(id)
	c.Name = true
	return c
}

func (w words) numberColumn(id, unit string) column {
	c := w.column(id)
	c.Numeric, c.unit = true, unit
	return c
}

func (w words) timeColumn(id string) column    { return w.numberColumn(id, microseconds) }
func (w words) percentColumn(id string) column { return w.numberColumn(id, "%") }

func (c column) only(reach reach) column {
	c.reach = reach
	return c
}

// pairColumns hold a figure before and after: in one cell to read, and in two to compute with.
func (w words) pairColumns(c column) []column {
	joined, before, after := c, c.only(data), c.only(data)
	joined.joined = true
	before.Label, after.Label = w.labelled(profile.Term(sideIDs[0]), c.Label), w.labelled(profile.Term(sideIDs[1]), c.Label)
	return []column{joined, before, after}
}

func pairCells[T any](before, after T, cell func(T) view.Cell) []view.Cell {
	first, second := cell(before), cell(after)
	if first.Text == locale.Absent && second.Text == locale.Absent {
		return []view.Cell{first, first, second}
	}
	return []view.Cell{{Text: arrow(first.Text, second.Text), Value: second.Value}, first, second}
}

func tableOf[T any](items []T, row func(T) []view.Cell, columns ...column) table {
	return table{columns: columns, count: len(items), row: func(i int) []view.Cell { return row(items[i]) }}
}

func rowsTable(rows [][]view.Cell, columns ...column) table {
	return tableOf(rows, func(row []view.Cell) []view.Cell { return row }, columns...)
}

// top marks a ranked table, of whose rows the first shown are for reading.
func (t table) top(shown int) table {
	t.ranked, t.shown = true, shown
	return t
}

// The rows that each reach shows of a ranked table, and of any other.
var (
	rankedRows = [...]int{glance: 8, document: 15, complete: 500}
	plainRows  = [...]int{glance: 64, document: 200, complete: 1000}
)

// excerpt is the part of the table that a reader sees, and the count of rows left
// out. Columns in which no row has a figure are dropped.
func (t table) excerpt(at reach, pictures bool) (excerpt view.Table, more int) {
	readable, limit := cmp.Or(t.shown, t.count), plainRows[at]
	if t.ranked {
		limit = rankedRows[at]
	}
	if readable <= limit+2 { // saying that two rows are missing takes as much room
		limit = readable
	}
	rows := make([][]view.Cell, min(readable, limit))
	for i := range rows {
		rows[i] = t.row(i)
	}
	excerpt.Rows = make([][]view.Cell, len(rows))
	for j, column := range t.columns {
		filled := column.picture && pictures
		for _, row := range rows {
			filled = filled || row[j].Text != "" && row[j].Text != locale.Absent
		}
		if !filled || column.reach > at {
			continue
		}
		excerpt.Columns = append(excerpt.Columns, column.Column)
		for i, row := range rows {
			excerpt.Rows[i] = append(excerpt.Rows[i], row[j])
		}
	}
	return excerpt, readable - len(rows)
}

// nameCell holds a name from a capture, in its short form where it has one.
func nameCell(name, short string) view.Cell {
	return view.Cell{Text: private(cmp.Or(short, name)), Tip: private(name)}
}

func (w words) wordCell(id string) view.Cell { return view.TextCell(w.t(id)) }

func (w words) paintedCell(id string, paint chart.Paint) view.Cell {
	return view.Cell{Text: w.t(id), Paint: paint}
}

func (w words) classCell(class profile.Class) view.Cell {
	return w.paintedCell("class."+class.String(), chart.Class(class))
}

// changeCell is a change in percent, coloured when the tone is not neutral.
func changeCell(percent profile.Optional[float64], tone view.Tone) view.Cell {
	cell := view.MaybeCell(percent, func(value float64) view.Cell { return view.NumberCell(value, spellChange(value)) })
	cell.Tone = tone
	return cell
}

func timeChangeCell(change profile.Time, tone view.Tone) view.Cell {
	return view.Cell{Text: locale.Signed(change.String()), Value: profile.Some(float64(change)), Tone: tone}
}

// spellChange keeps two decimals of a change under 1%, which one would blur.
func spellChange(percent float64) string {
	decimals := 1
	if math.Abs(percent) < 0.995 {
		decimals = 2
	}
	return locale.Signed(strconv.FormatFloat(percent, 'f', decimals, 64) + "%")
}

func (w words) phaseCell(phase profile.Phase) view.Cell { return w.wordCell("phase." + phase.String()) }

func (w words) factCell(fact profile.Optional[bool]) view.Cell {
	return view.MaybeCell(fact, func(holds bool) view.Cell { return w.wordCell("report.fact." + strconv.FormatBool(holds)) })
}
