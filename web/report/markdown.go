package report

import (
	"bufio"
	"fmt"
	"html"
	"regexp"
	"strings"

	"stepscope/web/view"
)

var (
	// markup is whatever could start emphasis, a link, HTML, a cell, maths or a
	// mention. An underscore inside a word starts nothing.
	markup    = regexp.MustCompile("[\\\\`*\\[\\]<>|~$@&#]|\\b_|_\\b|://|www\\.|^[-+]\\s")
	backticks = regexp.MustCompile("`+")
)

func escape(text string) string {
	return markup.ReplaceAllStringFunc(text, func(found string) string {
		if found == "www." {
			return `www\.`
		}
		return `\` + found
	})
}

// prose is escape for wording that sets flags between backticks.
func prose(text string) string {
	pieces := strings.Split(text, "`")
	if len(pieces)%2 == 0 || strings.Contains(text, "``") {
		return escape(text)
	}
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = escape(pieces[i])
	}
	return strings.Join(pieces, "`")
}

// fence is a run of backticks, at least least long, that text does not hold.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

const longestName = 72

// codeSpan keeps a name from the capture literal, inside a table's cell.
func codeSpan(name string) string {
	name = strings.ReplaceAll(strings.ReplaceAll(shorten(name, longestName), `\|`, `\ |`), "|", `\|`)
	ticks := fence(name, 1)
	if len(ticks) > 1 || strings.HasSuffix(name, `\`) {
		name = " " + name + " "
	}
	return ticks + name + ticks
}

// writeMarkdown folds what a terminal leaves out, so that a pull request stays short.
func (r *Report) writeMarkdown(out *bufio.Writer) {
	fmt.Fprintf(out, "## %s\n\n**%s** %s\n", escape(r.Title), escape(r.Headline), escape(r.Lede))
	for _, s := range r.written(document) {
		switch {
		case s.reach > glance:
			fmt.Fprintf(out, "\n<details><summary>%s</summary>\n", html.EscapeString(s.title))
		case s.title != "":
			fmt.Fprintf(out, "\n### %s\n", escape(s.title))
		}
		if s.note != "" {
			fmt.Fprintf(out, "\n%s\n", escape(s.note))
		}
		for _, block := range s.blocks {
			fmt.Fprintf(out, "\n%s\n", r.markdownOf(block))
		}
		if s.reach > glance {
			fmt.Fprint(out, "\n</details>\n")
		}
	}
}

func (r *Report) markdownOf(block any) string {
	var lines []string
	switch block := block.(type) {
	case paragraph:
		return prose(string(block))
	case subheading:
		return "#### " + escape(string(block))
	case code:
		ticks := fence(string(block), 3)
		return ticks + "\n" + strings.TrimRight(string(block), "\n") + "\n" + ticks
	case notes:
		for _, item := range block.items {
			lines = append(lines, "- "+escape(item))
		}
	case facts:
		for _, row := range figureTable(block).Rows {
			lines = append(lines, "- "+r.l.T("report.labelled", "label", escape(row[0].Text), "text", escape(row[1].Text)))
		}
	case figures:
		across := view.Table{Rows: make([][]view.Cell, 1)}
		for _, figure := range block {
			across.Columns = append(across.Columns, view.Column{Label: figure.Label})
			across.Rows[0] = append(across.Rows[0], view.TextCell(r.aside(figure.Value, figure.Note)))
		}
		lines = markdownTable(across)
	case table:
		excerpt, more := block.excerpt(document, false)
		if lines = markdownTable(excerpt); more > 0 {
			lines = append(lines, "", escape(r.t("report.more_rows", "count", more)))
		}
	}
	return strings.Join(lines, "\n")
}

func markdownTable(t view.Table) []string {
	lines := make([]string, 2+len(t.Rows))
	for j, column := range t.Columns {
		rule := "---"
		if column.Numeric {
			rule = "--:"
		}
		lines[0], lines[1] = lines[0]+"| "+escape(column.Label)+" ", lines[1]+"|"+rule
		for i, row := range t.Rows {
			text := escape(strings.TrimSpace(row[j].Text))
			if column.Name && row[j].Tip != "" {
				text = codeSpan(row[j].Text)
			}
			lines[2+i] += "| " + text + " "
		}
	}
	for i := range lines {
		lines[i] += "|"
	}
	return lines
}
