package table

import (
	"bytes"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"stepscope/parser/profile"
)

// Column is a column that the caller wants. Its position in the list given to
// Open is the number by which its cells are read.
type Column struct {
	// Names are the headings it may have, best first. Case, spacing, punctuation
	// and unit are ignored: "Duration(us)" also finds "duration_ms".
	Names []string
	// Required columns identify the header row.
	Required bool
	// Unit applies to times when neither the heading nor the name has one.
	Unit profile.Time
	// Text marks cells such as "32,3" that say nothing about the decimal mark.
	Text bool
}

// Need returns a required column.
func Need(names ...string) Column { return Column{Names: names, Required: true} }

// Want returns an optional column.
func Want(names ...string) Column { return Column{Names: names} }

const (
	separators = ",;\t|"
	// headSize and maxTitleLines bound the search for the header row.
	headSize      = 64 << 10
	maxTitleLines = 100
)

var timeUnits = map[string]profile.Time{
	"ns": profile.Nanosecond, "纳秒": profile.Nanosecond,
	"us": profile.Microsecond, "μs": profile.Microsecond, "usec": profile.Microsecond, "微秒": profile.Microsecond,
	"ms": profile.Millisecond, "msec": profile.Millisecond, "毫秒": profile.Millisecond,
	"s": profile.Second, "sec": profile.Second, "secs": profile.Second, "seconds": profile.Second, "秒": profile.Second,
}

// Only known units are split off: "Communication(Not Overlapped)" is a name.
var unitSuffix = regexp.MustCompile(`(?i:[(\[]\s*([nuμm]?s|[um]?secs?|seconds|[纳微毫]?秒|%|[kmg]i?b|b|bytes|[\pL]+/s(?:ec)?)\s*[)\]]` +
	`|[ _\-.]([nuμm]?s|[um]?secs?|seconds))$|(Ns|Us|Ms)$`)

// heading is a column's name reduced to lower-case letters and digits.
type heading struct{ whole, stem, unit string }

func parseHeading(text string) heading {
	text = strings.TrimSpace(norm.NFKC.String(text))
	h := heading{whole: fold(text)}
	h.stem = h.whole
	if found := unitSuffix.FindStringSubmatch(text); found != nil && len(found[0]) < len(text) {
		h.stem = fold(strings.TrimSuffix(text, found[0]))
		h.unit = strings.ToLower(found[1] + found[2] + found[3])
	}
	return h
}

func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// place is where a wanted column was found; index is -1 when it was not.
type place struct {
	index int
	unit  string
	mark  decimalMark
}

// locate finds one name among the headings, preferring an exact spelling.
func locate(name heading, isTime bool, headings []heading) (place, bool) {
	for i, h := range headings {
		if h.whole == name.whole {
			return place{index: i, unit: name.unit}, true
		}
	}
	isTime = isTime || timeUnits[name.unit] != 0
	for i, h := range headings {
		glued, _ := strings.CutPrefix(h.whole, name.stem)
		switch {
		case h.stem == name.stem && h.unit == "":
			return place{index: i, unit: name.unit}, true
		case h.stem == name.stem && (isTime == (timeUnits[h.unit] != 0) || !isTime && name.unit == ""):
			return place{index: i, unit: h.unit}, true
		case glued != h.whole && len(glued) == 2 && timeUnits[glued] != 0:
			return place{index: i, unit: glued}, true
		}
	}
	return place{index: -1}, false
}

// bind places the columns in a row, if that row is their header.
func bind(row []string, columns []Column) ([]place, bool) {
	headings := make([]heading, len(row))
	for i, cell := range row {
		headings[i] = parseHeading(cell)
	}
	places, some := make([]place, len(columns)), false
	for _, required := range []bool{true, false} {
		for i, column := range columns {
			if column.Required != required {
				continue
			}
			found := false
			for _, name := range column.Names {
				if places[i], found = locate(parseName(name), column.Unit != 0, headings); found {
					break
				}
			}
			if required && !found {
				return nil, false
			}
			some = some || found
		}
	}
	return places, some
}

// header is the header row and where it lies in the head of a file.
type header struct {
	cells     []string
	places    []place
	separator rune
	line, end int
}

// findHeader also returns the kind of table that the header belongs to, or -1.
func findHeader(head []byte, kinds ...[]Column) (header, int) {
	var h header
	for line := range bytes.Lines(head) {
		h.line, h.end = h.line+1, h.end+len(line)
		if h.line > maxTitleLines {
			break
		}
		line = bytes.TrimLeft(bytes.TrimRight(line, "\r\n "), "#")
		if bytes.ContainsAny(line, "\r\x00") {
			continue
		}
		folded := foldLine(string(line))
		for kind, columns := range kinds {
			if mentionsRequired(folded, columns) && h.split(line, columns) {
				return h, kind
			}
		}
	}
	return header{}, -1
}

// split tries each separator on a line that may be the header.
func (h *header) split(line []byte, columns []Column) bool {
	for _, h.separator = range separators {
		cells, err := newCSV(bytes.NewReader(line), h.separator).Read()
		if err != nil || len(cells) < 2 {
			continue
		}
		if places, ok := bind(cells, columns); ok {
			h.cells, h.places = cells, places
			return true
		}
	}
	return false
}

func foldLine(line string) string { return fold(norm.NFKC.String(line)) }

// mentionsRequired cheaply rules out most lines of files that are no tables.
func mentionsRequired(foldedLine string, columns []Column) bool {
	for _, column := range columns {
		mentioned := func(name string) bool { return strings.Contains(foldedLine, parseName(name).stem) }
		if column.Required && !slices.ContainsFunc(column.Names, mentioned) {
			return false
		}
	}
	return true
}

// parsedNames remembers the names that callers ask for, which are few and fixed.
var parsedNames sync.Map

func parseName(name string) heading {
	known, _ := parsedNames.Load(name)
	parsed, ok := known.(heading)
	if !ok {
		parsed = parseHeading(name)
		parsedNames.Store(name, parsed)
	}
	return parsed
}

func newCSV(in io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(in)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}
