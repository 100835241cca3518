// Package report describes a dataset, a comparison or a sweep once, as sections
// of plain blocks, and writes that description as text, Markdown, HTML or CSV.
// The Compare and Sweep pages show the same sections.
package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/a-h/templ"

	"stepscope/parser/profile"
	"stepscope/web/locale"
	"stepscope/web/view"
)

// Format is a kind of output, and the extension of its file.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "md"
	HTML     Format = "html"
	CSV      Format = "csv"
)

// ContentTypes holds the media type of every format.
var ContentTypes = map[Format]string{
	Text: "text/plain; charset=utf-8", JSON: "application/json", Markdown: "text/markdown; charset=utf-8",
	HTML: "text/html; charset=utf-8", CSV: "text/csv; charset=utf-8",
}

// Report is a description in one language. Its conclusion comes first.
type Report struct {
	// Title says what is reported on, Headline what was found, and Lede qualifies that.
	Title, Headline, Lede string
	sections              []section
	// result is what JSON holds in full.
	result any
	words
}

// Write writes the report in a format.
func (r *Report) Write(w io.Writer, format Format) error {
	out := bufio.NewWriter(w)
	var err error
	switch format {
	case Text:
		r.writeText(out, terminalOf(w))
	case Markdown:
		r.writeMarkdown(out)
	case HTML:
		err = r.writeHTML(out)
	case CSV:
		err = r.writeCSV(out)
	case JSON:
		err = r.writeJSON(out)
	default:
		err = fmt.Errorf("unknown report format %q", format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// reach is how far a section goes: each format shows those up to its own reach.
type reach uint8

const (
	// glance is what fits a terminal.
	glance reach = iota
	// document is what a colleague reads.
	document
	// complete is for pages, which can fold and search.
	complete
	// data is for spreadsheets.
	data
)

type section struct {
	id, title, note string
	reach           reach
	blocks          []any
}

// The blocks of a section, besides table and any templ.Component, which is a
// picture that only HTML shows.
type (
	paragraph  string
	subheading string
	code       string
	figures    []view.Figure
	facts      []view.Figure
	notes      struct {
		tone  view.Tone
		items []string
	}
)

func isPicture(block any) bool {
	_, is := block.(templ.Component)
	return is
}

// add appends a section, without its empty blocks, unless nothing is left.
func (r *Report) add(s section, blocks ...any) {
	s.blocks = slices.DeleteFunc(blocks, func(block any) bool {
		switch block := block.(type) {
		case paragraph:
			return block == ""
		case code:
			return block == ""
		case figures:
			return len(block) == 0
		case notes:
			return len(block.items) == 0
		case table:
			return block.count == 0
		}
		return block == nil
	})
	if len(s.blocks) > 0 {
		r.sections = append(r.sections, s)
	}
}

// written lists the sections that a format without pictures shows.
func (r *Report) written(most reach) (sections []section) {
	for _, s := range r.sections {
		if s.blocks = slices.DeleteFunc(slices.Clone(s.blocks), isPicture); s.reach <= most && len(s.blocks) > 0 {
			sections = append(sections, s)
		}
	}
	return sections
}

// words is a locale whose output is fit to leave the machine.
type words struct{ l *locale.Locale }

func (w words) t(id string, pairs ...any) string { return private(w.l.T(id, pairs...)) }
func (w words) say(m profile.Message) string     { return private(w.l.Warning(m)) }

// aside adds a remark in brackets, if there is one.
func (w words) aside(text, remark string) string {
	if remark == "" {
		return text
	}
	return w.t("report.aside", "text", text, "remark", remark)
}

func (w words) labelled(label, text any) string {
	return w.t("report.labelled", "label", label, "text", text)
}

func (w words) notes(tone view.Tone, messages ...profile.Message) notes {
	list := notes{tone: tone}
	for _, message := range messages {
		if !message.IsZero() {
			list.items = append(list.items, w.say(message))
		}
	}
	return list
}

// section starts a section whose title and, if it has one, note are in the catalog.
func (w words) section(id string, reach reach, pairs ...any) section {
	s := section{id: id, reach: reach, title: w.t("report.section."+id, pairs...)}
	if note := "report.section." + id + ".note"; w.l.Has(note) {
		s.note = w.t(note, pairs...)
	}
	return s
}

// Of describes a dataset, whether it is a capture or benchmark results alone.
func Of(side Side, l *locale.Locale) *Report {
	if side.Result == nil {
		return Sweep(side.Name, side.Sweep, l)
	}
	return Dataset(side.Name, side.Result, l)
}

// Result is the analysis or comparison that the report describes.
func (r *Report) Result() any { return r.result }
