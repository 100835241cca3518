package report

import (
	"bufio"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"stepscope/web/view"
)

// terminal is what the output can show.
type terminal struct {
	width  int
	colour bool
}

const (
	plainWidth, widestText = 110, 140
	narrowestName          = 20
	indent                 = "  "
	meterWidth             = 16
)

func terminalOf(w io.Writer) terminal {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return terminal{min(width, widestText), os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
		}
	}
	return terminal{width: plainWidth}
}

const bold, faint = "1", "2"

var toneStyles = map[view.Tone]string{view.Good: "32", view.Bad: "31", view.Warn: "33"}

type textWriter struct {
	*bufio.Writer
	terminal
	words
}

func (r *Report) writeText(out *bufio.Writer, t terminal) {
	w := textWriter{out, t, r.words}
	w.wrap("", r.Title, faint)
	w.line("")
	w.wrap("", r.Headline, bold)
	w.wrap("", r.Lede, "")
	for _, s := range r.written(glance) {
		if w.line(""); s.title != "" {
			w.wrap("", s.title, bold)
		}
		margin := indent
		for i, block := range s.blocks {
			_, isHeading := block.(subheading)
			if i > 0 && (isHeading || isGrid(block) || isGrid(s.blocks[i-1])) {
				w.line("")
			}
			if w.block(block, margin); isHeading {
				margin = indent + "   "
			}
		}
	}
}

func isGrid(block any) bool {
	switch block.(type) {
	case table, figures:
		return true
	}
	return false
}

func (w textWriter) block(block any, margin string) {
	switch block := block.(type) {
	case paragraph:
		w.wrap(margin, string(block), "")
	case subheading:
		w.wrap(indent, string(block), bold)
	case code:
		for line := range strings.Lines(string(block)) {
			w.line(margin + indent + strings.TrimRight(line, "\n"))
		}
	case notes:
		bullet := "- "
		if block.tone == view.Warn {
			bullet = "! "
		}
		for _, item := range block.items {
			w.wrap(margin+bullet, item, toneStyles[block.tone])
		}
	case figures:
		w.grid(figureTable(block))
	case facts:
		w.grid(figureTable(block))
	case table:
		excerpt, more := block.excerpt(glance, false)
		if w.grid(excerpt); more > 0 {
			w.wrap(indent, w.t("report.more_rows", "count", more), faint)
		}
	}
}

// figureTable sets labelled values under each other, without headings.
func figureTable(list []view.Figure) view.Table {
	t := view.Table{Columns: make([]view.Column, 3)}
	for _, figure := range list {
		if figure.Value != "" {
			t.Rows = append(t.Rows, []view.Cell{{Text: figure.Label}, {Text: figure.Value, Tone: figure.Tone}, {Text: figure.Note}})
		}
	}
	return t
}

func (w textWriter) line(text string) {
	_, _ = w.WriteString(strings.TrimRight(text, " ") + "\n") // Flush reports the error
}

func (w textWriter) styled(text, style string) string {
	if !w.colour || style == "" || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// wrap breaks text where its script allows, and hangs it under the lead.
func (w textWriter) wrap(lead, text, style string) {
	line, state := "", -1
	flush := func() {
		w.line(lead + w.styled(strings.TrimRight(line, " "), style))
		lead, line = strings.Repeat(" ", len(lead)), ""
	}
	for text != "" {
		var word string
		word, text, _, state = uniseg.FirstLineSegmentInString(text, state)
		// Flags, paths and ranges stay whole, so that they can be copied.
		for text != "" && strings.ContainsAny(word[len(word)-1:], "-/") {
			var rest string
			rest, text, _, state = uniseg.FirstLineSegmentInString(text, state)
			word += rest
		}
		if line != "" && len(lead)+uniseg.StringWidth(line+strings.TrimRight(word, " ")) > w.width {
			flush()
		}
		line += word
	}
	if line != "" {
		flush()
	}
}

func (w textWriter) grid(t view.Table) {
	rows := t.Rows
	headed := slices.ContainsFunc(t.Columns, func(c view.Column) bool { return c.Label != "" })
	if headed {
		var headings []view.Cell
		for _, column := range t.Columns {
			headings = append(headings, view.TextCell(column.Label))
		}
		rows = append([][]view.Cell{headings}, rows...)
	}
	widths := w.widths(t.Columns, rows)
	for i, row := range rows {
		var line strings.Builder
		for j, cell := range row {
			text, style := cell.Text, toneStyles[cell.Tone]
			if t.Columns[j].Name {
				text = shorten(text, widths[j])
			}
			if headed && i == 0 {
				style = faint
			}
			if padding := strings.Repeat(" ", widths[j]-uniseg.StringWidth(text)); t.Columns[j].Numeric {
				line.WriteString(indent + padding + w.styled(text, style))
			} else {
				line.WriteString(indent + w.styled(text, style) + padding)
			}
		}
		// Block characters are double width in some terminals, so they come last.
		if at := slices.IndexFunc(row, isMeter); at >= 0 {
			line.WriteString(indent + meter(row[at].Value.Value))
		}
		w.line(line.String())
	}
}

func isMeter(cell view.Cell) bool { return cell.Meter }

// widths fits the columns to the terminal by narrowing the one of names.
func (w textWriter) widths(columns []view.Column, rows [][]view.Cell) []int {
	widths, total := make([]int, len(columns)), 0
	for j := range columns {
		for _, row := range rows {
			widths[j] = max(widths[j], uniseg.StringWidth(row[j].Text))
		}
		total += len(indent) + widths[j]
	}
	if len(rows) > 0 && slices.ContainsFunc(rows[len(rows)-1], isMeter) {
		total += len(indent) + meterWidth
	}
	if name := slices.IndexFunc(columns, func(c view.Column) bool { return c.Name }); name >= 0 && total > w.width {
		widths[name] = min(widths[name], max(widths[name]-(total-w.width), narrowestName))
	}
	return widths
}

// shorten cuts the middle out of a name, since names alike differ at either end.
func shorten(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	letters := []rune(text)
	for keep := min(len(letters), width-1); ; keep-- {
		if short := string(letters[:keep-keep/3]) + "…" + string(letters[len(letters)-keep/3:]); uniseg.StringWidth(short) <= width {
			return short
		}
	}
}

func meter(share float64) string {
	eighths := int(min(max(share, 0), 100)/100*meterWidth*8 + 0.5)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
