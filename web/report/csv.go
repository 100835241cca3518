package report

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"

	"stepscope/parser/profile"
	"stepscope/web/locale"
	"stepscope/web/view"
)

// Only returns the report with one section, or nil if it has none of that id.
func (r *Report) Only(id string) *Report {
	part := *r
	part.sections = slices.DeleteFunc(slices.Clone(r.sections), func(s section) bool { return s.id != id })
	if len(part.sections) == 0 {
		return nil
	}
	part.Title = ""
	return &part
}

// writeCSV sets every table, whole, under its title. A report cut down to one
// section is just its tables.
func (r *Report) writeCSV(out *bufio.Writer) error {
	_, _ = out.WriteString("\ufeff") // tells Excel that this is UTF-8; Flush reports errors
	sheet := csv.NewWriter(out)
	write := func(cells ...string) { _ = sheet.Write(cells) } // Error reports it
	titled := r.Title != ""
	if titled {
		write(inert(r.Title))
		write(inert(r.Headline))
	}
	for _, s := range r.written(data) {
		if titled {
			write()
			write(inert(cmp.Or(s.title, r.t("report.summary"))))
		}
		for _, block := range s.blocks {
			if t, isTable := block.(table); isTable {
				t.writeCSV(write)
			} else if titled {
				writeLines(block, write)
			}
		}
	}
	sheet.Flush()
	return sheet.Error()
}

func writeLines(block any, write func(...string)) {
	var labelled []view.Figure
	switch block := block.(type) {
	case subheading:
		write(inert(string(block)))
	case notes:
		for _, item := range block.items {
			write(inert(item))
		}
	case figures:
		labelled = block
	case facts:
		labelled = block
	}
	for _, row := range figureTable(labelled).Rows {
		write(inert(row[0].Text), inert(row[1].Text), inert(row[2].Text))
	}
}

func (t table) writeCSV(write func(...string)) {
	var record []string
	for _, column := range t.columns {
		switch {
		case column.picture || column.joined:
		case column.unit != "":
			record = append(record, inert(column.Label+" ("+column.unit+")"))
		default:
			record = append(record, inert(column.Label))
		}
	}
	write(record...)
	for i := range t.count {
		record = record[:0]
		for j, cell := range t.row(i) {
			if !t.columns[j].picture && !t.columns[j].joined {
				record = append(record, csvValue(cell, t.columns[j]))
			}
		}
		write(record...)
	}
}

func csvValue(cell view.Cell, column column) string {
	switch {
	case cell.Value.Known && column.unit == microseconds:
		return string(profile.Time(cell.Value.Value).AppendMicros(nil))
	case cell.Value.Known:
		return strconv.FormatFloat(math.Round(cell.Value.Value*1e4)/1e4, 'f', -1, 64)
	case cell.Text == locale.Absent:
		return ""
	}
	return inert(cmp.Or(cell.Tip, cell.Text))
}

// inert keeps a spreadsheet from running text as a formula. One that splits cells
// at semicolons would find a formula after those too.
func inert(text string) string {
	const starters = "=+-@＝＋－＠"
	parts := strings.Split(text, ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); strings.TrimLeft(start, starters) != start {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
