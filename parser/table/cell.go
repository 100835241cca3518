package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"stepscope/parser/profile"
)

// Has reports whether the table has the column.
func (r *Reader) Has(column int) bool { return r.header.places[column].index >= 0 }

// Heading is the column's heading as the file spells it, or "".
func (r *Reader) Heading(column int) string {
	if !r.Has(column) {
		return ""
	}
	return strings.TrimSpace(r.header.cells[r.header.places[column].index])
}

// Unit is the unit in the column's heading or name, in lower case ("us", "mb",
// "%"), or "".
func (r *Reader) Unit(column int) string { return r.header.places[column].unit }

// TimeUnit is the unit of the column's times, or 0 when nothing gives one.
func (r *Reader) TimeUnit(column int) profile.Time {
	switch unit := r.Unit(column); unit {
	case "us": // nearly every profiler column: spare it the map
		return profile.Microsecond
	case "":
		return r.columns[column].Unit
	default:
		return timeUnits[unit]
	}
}

// AssumeUnit replaces the Column's Unit, for a table whose cells show it to be another.
func (r *Reader) AssumeUnit(column int, unit profile.Time) {
	if r.columns[column].Unit != unit {
		r.columns = slices.Clone(r.columns)
		r.columns[column].Unit = unit
	}
}

// Text is the trimmed cell, or "" when it is empty, N/A or not in the table. It
// shares memory with its whole row: clone it to keep it.
func (r *Reader) Text(column int) string {
	index := r.header.places[column].index
	if index < 0 {
		return ""
	}
	text := strings.TrimSpace(r.row[index])
	if len(text) == 3 && strings.EqualFold(text, "N/A") {
		return ""
	}
	return text
}

// Int reads a whole number. Like Float and Time it returns false for a missing
// value, and also for an unreadable one, which then ends the table with Err.
func (r *Reader) Int(column int) (int64, bool) {
	text, ok := r.number(column, r.Text(column), true)
	if !ok {
		return 0, false
	}
	if value, err := strconv.ParseInt(text, 10, 64); err == nil {
		return value, true
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) >= 1<<63 {
		r.complain("table.not_whole", column)
		return 0, false
	}
	return int64(value), true
}

// Float reads a finite number. NaN and infinity count as missing.
func (r *Reader) Float(column int) (float64, bool) {
	text := r.Text(column)
	if text == "0.0" || text == "0" { // half of all hardware counters
		return 0, true
	}
	if strings.HasSuffix(text, "%") && r.Unit(column) == "%" {
		text = strings.TrimSpace(text[:len(text)-1])
	}
	text, ok := r.number(column, text, false)
	if !ok {
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		r.complain("table.not_number", column)
		return 0, false
	}
	return value, true
}

// Time reads an instant or a duration exactly, in the unit of the cell itself
// ("3.5 ms") or else of its column.
func (r *Reader) Time(column int) (profile.Time, bool) {
	text, unit := r.Text(column), r.TimeUnit(column)
	if text != "" && text[len(text)-1] > '9' {
		end := strings.LastIndexAny(text, "0123456789") + 1
		if own := timeUnits[fold(norm.NFKC.String(text[end:]))]; own != 0 && !strings.Contains(text, "/") {
			text, unit = text[:end], own
		}
	}
	text, ok := r.number(column, text, false)
	if !ok {
		return 0, false
	}
	if unit == 0 {
		r.complain("table.no_unit", column)
		return 0, false
	}
	value, ok := profile.ParseTime(text, unit)
	if !ok {
		r.complain("table.not_number", column)
	}
	return value, ok
}

// Rounded reports whether the cell's exponent hides whole digits, as in the
// 5.42118E+14 that a spreadsheet makes of a timestamp.
func (r *Reader) Rounded(column int) bool {
	text := r.Text(column)
	at := max(strings.IndexByte(text, 'E'), strings.IndexByte(text, 'e'))
	if at <= 0 {
		return false
	}
	exponent, err := strconv.Atoi(text[at+1:])
	decimals := 0
	if mark := strings.IndexAny(text[:at], ".,"); mark >= 0 {
		decimals = at - mark - 1
	}
	return err == nil && exponent > decimals
}

func (r *Reader) complain(id string, column int) {
	if r.cellErr == nil {
		value := r.Text(column)
		r.cellErr = profile.Say(id, "file", r.file, "line", r.line, "column", r.Heading(column),
			"value", strings.ToValidUTF8(value[:min(len(value), 60)], "?"))
	}
}
