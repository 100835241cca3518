package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

// Table is a component. The browser sorts and searches it, so keep it to a
// thousand rows or so.
type Table struct {
	// ID names the table in the URL. Without one it cannot be sorted.
	ID      string
	Columns []Column
	Rows    [][]Cell
	Search  bool
	// Limit folds away the rows after it, behind "Show all".
	Limit int
}

// Column is a table's heading.
type Column struct {
	Label, Help string
	// Numeric aligns right and sorts by Cell.Value.
	Numeric bool
	// Name marks the one column of long names, which are cut to fit.
	Name bool
}

// Cell is one value of a Table.
type Cell struct {
	Text  string
	Value profile.Optional[float64]
	// Tip shows on hover and is searched too: give a short name's full form here.
	Tip, Href string
	// Paint puts a swatch before the text, or colours the Meter.
	Paint chart.Paint
	// Meter draws Value, a share from 0 to 100, beside the text.
	Meter bool
	Tone  Tone
	// Content replaces the text.
	Content templ.Component
}

// TextCell holds plain text.
func TextCell(text string) Cell { return Cell{Text: text} }

// NumberCell holds a figure and its spelling.
func NumberCell(value float64, text string) Cell { return Cell{Text: text, Value: profile.Some(value)} }

// CountCell holds a whole number.
func CountCell[T ~int | ~int64](n T) Cell { return NumberCell(float64(n), locale.Count(n)) }

// KnownCountCell holds a count in which zero stands for unknown.
func KnownCountCell(n int) Cell {
	return MaybeCell(profile.Optional[int]{Value: n, Known: n > 0}, CountCell)
}

// DecimalCell holds a plain figure.
func DecimalCell(value float64) Cell { return NumberCell(value, locale.Number(value)) }

// TimeCell holds a duration.
func TimeCell(time profile.Time) Cell { return NumberCell(float64(time), time.String()) }

// BytesCell holds a size.
func BytesCell(size int64) Cell { return NumberCell(float64(size), locale.Bytes(size)) }

// PercentCell holds a share from 0 to 100.
func PercentCell(share float64) Cell { return NumberCell(share, locale.Percent(share)) }

// ShareCell is a PercentCell with a meter.
func ShareCell(share float64, paint chart.Paint) Cell {
	cell := PercentCell(share)
	cell.Meter, cell.Paint = true, paint
	return cell
}

// MaybeCell holds a figure that may be unknown.
func MaybeCell[T any](figure profile.Optional[T], cell func(T) Cell) Cell {
	if !figure.Known {
		return TextCell(locale.Absent)
	}
	return cell(figure.Value)
}

// Linked returns the cell as a link.
func (c Cell) Linked(href string) Cell {
	c.Href = href
	return c
}

// hasShortNames reports whether the names can do with a narrow column.
func (t Table) hasShortNames() bool {
	at := slices.IndexFunc(t.Columns, func(column Column) bool { return column.Name })
	return at >= 0 && !slices.ContainsFunc(t.Rows, func(row []Cell) bool {
		return at < len(row) && (row[at].Content != nil || len(row[at].Text) > longestUnbroken)
	})
}

// longestUnbroken is the size in bytes up to which a cell is a label, not a sentence to wrap.
const longestUnbroken = 24

func (c Cell) attributes(column Column) (attributes templ.OrderedAttributes) {
	add := func(name, value string) {
		if value != "" {
			attributes = append(attributes, templ.KeyValue[string, any]{Key: name, Value: value})
		}
	}
	kind := ""
	switch {
	case column.Name:
		kind = "name"
	case column.Numeric:
		kind = "number"
	case len(c.Text) > longestUnbroken:
		kind = "sentence"
	case c.Content == nil:
		kind = "short"
	}
	add("class", strings.TrimSpace(kind+" "+string(c.Tone)))
	if c.Value.Known {
		add("data-value", strconv.FormatFloat(c.Value.Value, 'g', -1, 64))
	}
	if column.Name && c.Tip == "" {
		c.Tip = c.Text
	}
	add("data-tip", c.Tip)
	return attributes
}
