// Package table reads delimited tables as profilers write them and as
// spreadsheets save them again.
//
// The caller lists the columns it wants and reads cells by their position in
// that list:
//
//	const name, duration = 0, 1
//	rows, err := table.Open(in, "op.csv", []table.Column{name: table.Need("Name"), duration: table.Need("Duration(us)")})
//	for rows.Next() {
//		took, ok := rows.Time(duration)
//	}
//	err = rows.Err()
//
// A row costs one allocation, whatever its number of cells.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"stepscope/parser/profile"
)

// maxRowSize stops an unclosed quote from pulling a whole file into memory.
const maxRowSize = 64 << 20

var errLongRow = errors.New("row too long")

// Reader streams the rows below a header.
type Reader struct {
	file    string
	columns []Column
	header  header
	width   int
	input   *meter
	rest    io.Reader
	csv     *csv.Reader
	row     []string
	line    int
	mark    decimalMark
	// continues is set on a block of a table that is not its last.
	continues bool
	expected  int

	err, cellErr          error
	cutLine               int
	skipped, firstSkipped int
}

// Decode returns the input as UTF-8 without a byte-order mark.
func Decode(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}

// Matches reports whether the first bytes of a file hold a header with every
// required column.
func Matches(head []byte, columns []Column) bool {
	return Identify(head, columns) == 0
}

// Identify returns which of several kinds of table the first bytes of a file
// hold, or -1. The first kind that fits the earliest header wins.
func Identify(head []byte, kinds ...[]Column) int {
	text, _ := io.ReadAll(io.LimitReader(Decode(bytes.NewReader(head)), headSize))
	if endsLinesInCR(text) {
		text = bytes.Map(crToLF, text)
	}
	_, kind := findHeader(text, kinds...)
	return kind
}

// Open finds the header row. The file's name is used in messages only.
func Open(in io.Reader, file string, columns []Column) (*Reader, error) {
	input := &meter{in: Decode(in)}
	buffered := bufio.NewReaderSize(input, headSize)
	head, _ := buffered.Peek(headSize) // the meter repeats a read error
	if endsLinesInCR(head) {
		return Open(transform.NewReader(buffered, runes.Map(crToLF)), file, columns)
	}
	found, kind := findHeader(head, columns)
	if kind < 0 {
		if input.err != nil && !isEnd(input.err) {
			return nil, input.err
		}
		return nil, profile.Say("table.no_header", "file", file, "columns", requiredNames(columns))
	}
	r := &Reader{file: file, columns: columns, input: input, rest: buffered}
	r.useHeader(found)
	r.learnDecimalMarks(head[found.end:])
	_, _ = buffered.Discard(found.end) // cannot fail: these bytes were peeked
	r.csv = newCSV(buffered, found.separator)
	return r, nil
}

// endsLinesInCR recognises what Excel saves as "CSV (Macintosh)". The first line
// decides, since later cells may hold line feeds of their own.
func endsLinesInCR(head []byte) bool {
	line, _, ended := bytes.Cut(head, []byte("\n"))
	if ended {
		line = bytes.TrimRight(line, "\r")
	}
	return bytes.Contains(line, []byte("\r"))
}

func crToLF(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

func requiredNames(columns []Column) string {
	var names []string
	for _, column := range columns {
		if column.Required {
			names = append(names, column.Names[0])
		}
	}
	return strings.Join(names, ", ")
}

func (r *Reader) useHeader(h header) {
	r.header, r.width = h, filledWidth(h.cells)
}

// Next moves to the next row of data. It passes over empty rows, rules,
// comments, totals and repeated headers, and counts rows of the wrong shape. It
// returns false at the end, and after a cell that could not be read.
func (r *Reader) Next() bool {
	for r.err == nil && r.cellErr == nil {
		r.input.sinceRow = 0
		row, err := r.csv.Read()
		if err != nil {
			r.readFailed(err)
			continue
		}
		line, _ := r.csv.FieldPos(0)
		r.row, r.line = row, r.header.line+line
		if r.isData() {
			return true
		}
	}
	return false
}

func (r *Reader) readFailed(err error) {
	malformed, isMalformed := errors.AsType[*csv.ParseError](err)
	switch {
	case isMalformed:
		r.line = r.header.line + malformed.StartLine
		r.reject(malformed.Line - malformed.StartLine + 1)
	case errors.Is(err, errLongRow):
		r.err = profile.Say("table.long_row", "file", r.file, "line", r.line+1, "limit", maxRowSize>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		r.cutLine, r.err = max(r.line, r.header.line)+1, io.EOF
	default:
		r.err = err
	}
}

func (r *Reader) isData() bool {
	fits := len(r.row) >= r.width && filledWidth(r.row) <= r.width
	first := ""
	for _, cell := range r.row {
		if first = strings.Trim(cell, " \t-=:`\ufeff"); first != "" {
			break
		}
	}
	if first == "" || isTotal(first) || !fits && (first[0] == '#' || strings.HasPrefix(first, "```")) {
		return false
	}
	if (!fits || r.looksLikeHeader(first)) && r.rebind() {
		return false
	}
	if !fits {
		r.reject(1)
	}
	return fits
}

func isTotal(cell string) bool {
	return strings.EqualFold(cell, "total") || strings.EqualFold(cell, "grand total") || cell == "合计" || cell == "总计"
}

func (r *Reader) looksLikeHeader(first string) bool {
	return first[0] > '9' && slices.Contains(r.header.cells, first)
}

// rebind adopts a repeated header, whose columns may be in another order when
// files were joined.
func (r *Reader) rebind() bool {
	if !mentionsRequired(foldLine(strings.Join(r.row, ",")), r.columns) {
		return false
	}
	places, ok := bind(r.row, r.columns)
	if ok {
		again := r.header
		again.cells, again.places = slices.Clone(r.row), places
		r.useHeader(again)
	}
	return ok
}

// reject records lines that make no row: the file was cut if they are its last.
func (r *Reader) reject(lines int) {
	if !r.continues && r.input.err != nil && r.csv.InputOffset()+int64(r.header.end) == r.input.size && (r.input.last != '\n' || lines > 1) {
		r.cutLine = r.line
		return
	}
	if r.skipped == 0 {
		r.firstSkipped = r.line
	}
	r.skipped += lines
}

func filledWidth(row []string) int {
	width := len(row)
	for width > 0 && strings.TrimSpace(row[width-1]) == "" {
		width--
	}
	return width
}

// Line is the line of the file on which the current row starts, from 1.
func (r *Reader) Line() int { return r.line }

// Headings are the cells of the header row.
func (r *Reader) Headings() []string { return r.header.cells[:r.width] }

// Cells are the cells of the current row as written, one per heading.
func (r *Reader) Cells() []string { return r.row[:r.width] }

// Err is what stopped Next before the end of the file, or nil.
func (r *Reader) Err() error {
	if r.cellErr != nil || errors.Is(r.err, io.EOF) {
		return r.cellErr
	}
	return r.err
}

// Forgive returns the complaint about the current row's first unreadable cell,
// if there is one, and lets Next carry on.
func (r *Reader) Forgive() (profile.Message, bool) {
	complaint, ok := errors.AsType[profile.Message](r.cellErr)
	r.cellErr = nil
	return complaint, ok
}

// Warnings tell of the rows that were left out: a cut-off last row (code
// "truncated") and rows of the wrong shape. Call it after the last row.
func (r *Reader) Warnings() []profile.Message {
	var warnings []profile.Message
	if r.cutLine > 0 {
		warnings = append(warnings, profile.Say("truncated.table", "file", r.file, "line", r.cutLine))
	}
	if r.skipped > 0 {
		warnings = append(warnings, profile.Say("table.skipped_rows", "file", r.file, "count", r.skipped, "line", r.firstSkipped, "cells", r.width))
	}
	return warnings
}

// meter notes how the input ends and bounds the bytes read for one row.
type meter struct {
	in             io.Reader
	size, sinceRow int64
	last           byte
	err            error
}

func (m *meter) Read(into []byte) (int, error) {
	if m.err == nil && m.sinceRow > maxRowSize {
		m.err = errLongRow
	}
	if m.err != nil {
		return 0, m.err
	}
	var n int
	n, m.err = m.in.Read(into)
	if n > 0 {
		m.size, m.sinceRow, m.last = m.size+int64(n), m.sinceRow+int64(n), into[n-1]
	}
	return n, m.err
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }
