package web

import (
	"bytes"

	"github.com/go-chi/chi/v5"

	"stepscope/web/report"
	"stepscope/web/view"
)

func (s *Server) reportRoutes(r chi.Router) {
	r.Get("/datasets/{id}/report.{format}", s.withDataset(func(c *call) error {
		side, err := c.sideOf(c.Dataset)
		if err != nil {
			return err
		}
		return c.sendReport(report.Of(side, c.Locale), side.Name)
	}))
}

// sendReport answers with a report to save, or with the section that "table" names.
func (c *call) sendReport(whole *report.Report, name string) error {
	format, part := report.Format(c.parameter("format")), whole
	contentType, known := report.ContentTypes[format]
	if !known {
		return c.badParameter("format")
	}
	if table := c.parameter("table"); table != "" {
		if part, name = whole.Only(table), name+"-"+table; part == nil {
			return c.badParameter("table")
		}
	}
	var content bytes.Buffer
	if err := part.Write(&content, format); err != nil {
		return err
	}
	c.download(report.FileName(name)+"."+string(format), contentType, content.Bytes())
	return nil
}

// reportPage links each table of a page to its CSV in the report at base.
func (c *call) reportPage(base string) report.Page {
	return report.Page{CSV: func(section string) string { return view.ReportURL(c.Page, base, "csv", "table", section) }}
}
