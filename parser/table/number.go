package table

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// decimalMark is the set of decimal marks that some cells prove to be in use.
// Only "1,234" and "1.234" need it: every other spelling explains itself.
type decimalMark uint8

const (
	point decimalMark = 1 << iota
	comma
)

var (
	withPoint = regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}((,\d{3})+|([ ']\d{3})+))(\.\d*)?([eE][-+]?\d+)?$`)
	withComma = regexp.MustCompile(`^[-+]?(\d+|[1-9]\d{0,2}((\.\d{3})+|([ ']\d{3})+))(,\d+)?([eE][-+]?\d+)?$`)

	dropCommas = strings.NewReplacer(",", "", " ", "", "'", "")
	dropPoints = strings.NewReplacer(".", "", " ", "", "'", "", ",", ".")
)

var missingWords = map[string]bool{
	"-": true, "--": true, "—": true, "na": true, "n/a": true, "#n/a": true, "nan": true, "-nan": true, "null": true, "none": true,
	"inf": true, "-inf": true, "infinity": true, "-infinity": true,
}

// readings gives the decimal marks under which the text is a number.
func readings(text string) (marks decimalMark) {
	if !strings.ContainsAny(text, "0123456789") {
		return 0
	}
	if withPoint.MatchString(text) {
		marks |= point
	}
	if withComma.MatchString(text) {
		marks |= comma
	}
	return marks
}

// learnDecimalMarks looks through the first rows for cells with one reading.
func (r *Reader) learnDecimalMarks(head []byte) {
	sample := newCSV(bytes.NewReader(head[:bytes.LastIndexByte(head, '\n')+1]), r.header.separator)
	for {
		row, err := sample.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil || len(row) < r.width {
			continue
		}
		for i := range r.header.places {
			at := &r.header.places[i]
			if at.index < 0 || at.mark != 0 || r.columns[i].Text || !strings.ContainsAny(row[at.index], ".,") {
				continue
			}
			if marks := readings(tidy(row[at.index])); marks != point|comma {
				at.mark = marks
				// A tab makes a spreadsheet keep the cell as text, whatever its own decimal mark.
				if !strings.HasSuffix(row[at.index], "\t") {
					r.mark |= marks
				}
			}
		}
	}
}

func tidy(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(norm.NFKC.String(text)), "−", "-")
}

// number respells a cell the way strconv reads it.
func (r *Reader) number(column int, text string, whole bool) (string, bool) {
	if text == "" {
		return "", false
	}
	mark := r.header.places[column].mark
	if mark == 0 {
		mark = r.mark
		// Semicolons suggest decimal commas, so points elsewhere do not make "2,780" thousands.
		if mark == point && r.header.separator == ';' {
			mark = 0
		}
	}
	if mark != comma && isPlain(text) {
		return text, true
	}
	text = tidy(text)
	marks := readings(text)
	if marks == point|comma {
		switch {
		case mark == point || mark == comma:
			marks = mark
		case whole || !strings.Contains(text, ","):
			marks = point
		}
	}
	switch {
	case marks == point:
		return dropCommas.Replace(text), true
	case marks == comma:
		return dropPoints.Replace(text), true
	case marks != 0:
		r.complain("table.ambiguous_number", column)
	case !missingWords[strings.ToLower(text)]:
		r.complain("table.not_number", column)
	}
	return "", false
}

// isPlain reports whether the text is digits with at most one point.
func isPlain(text string) bool {
	points := 0
	for i := range len(text) {
		if text[i] == '.' {
			points++
		} else if text[i]-'0' > 9 {
			return false
		}
	}
	return points <= 1 && len(text) > points
}
