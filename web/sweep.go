package web

import (
	"bytes"
	"cmp"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"stepscope/analyzer"
	"stepscope/analyzer/dataset"
	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/report"
	"stepscope/web/view"
)

func (s *Server) sweepRoutes(r chi.Router) {
	r.Get("/datasets/{id}/sweep", s.withSweep(func(c *call, result sweep.Result) error {
		described, page := report.Sweep(c.Page.DatasetName, result, c.Locale), c.reportPage(view.DatasetReport(c.Page))
		page.Instead = map[string]templ.Component{report.SweepRuns: view.RunLabels(c.Page, result.Runs), report.SweepLimits: templ.NopComponent}
		return c.render(view.SweepPage(c.Page, result, described.Headline, described.Lede, described.Body(page)))
	}))
	r.Get("/api/datasets/{id}/sweep", s.withSweep(func(c *call, result sweep.Result) error { return c.json(result) }))
	r.Get("/datasets/{id}/missing.cfg", s.withSweep(func(c *call, result sweep.Result) error {
		var matrix bytes.Buffer
		if err := result.Coverage.Value.WriteMissing(&matrix); err != nil {
			return err
		}
		c.download("missing.cfg", report.ContentTypes[report.Text], matrix.Bytes())
		return nil
	}))
	r.Post("/datasets/{id}/labels", s.withSweep(s.saveLabels))
}

func (s *Server) withSweep(handler func(*call, sweep.Result) error) http.HandlerFunc {
	return s.withDataset(func(c *call) error {
		if c.Dataset.Benchmarks.IsZero() {
			return profile.Say("sweep_page.no_results", "name", c.Page.DatasetName)
		}
		side, err := c.sideOf(c.Dataset)
		if err != nil {
			return err
		}
		return handler(c, side.Sweep)
	})
}

// sideOf is all that a report needs of a dataset, under the limits in the address.
// It stays usable after the dataset closes.
func (c *call) sideOf(d *dataset.Dataset) (report.Side, error) {
	limits := sweep.Limits{P99: c.parameter("p99") != ""}
	for name, into := range map[string]*float64{"ttft": &limits.TTFT, "tpot": &limits.TPOT} {
		if text := c.parameter(name); text != "" {
			value, err := strconv.ParseFloat(text, 64)
			if usable := err == nil && value >= 0 && !math.IsInf(value, 1); !usable {
				return report.Side{}, c.badParameter(name)
			}
			*into = value
		}
	}
	side := report.Side{Name: d.Info.Name, Sweep: sweep.Analyze(d.Benchmarks, sweep.Options{Limits: limits, Labels: d.Labels})}
	if d.Analysis != nil {
		side.Result = d.Result
	}
	return side, nil
}

// saveLabels reads a form whose fields end in the position of their run.
func (s *Server) saveLabels(c *call, result sweep.Result) error {
	form, err := c.form()
	if err != nil {
		return err
	}
	field := func(name string, run int) string {
		return strings.TrimSpace(form.Get(name + strconv.Itoa(run)))
	}
	labels := map[string]profile.RunLabels{}
	for i, run := range result.Runs {
		parallel, err := strconv.ParseUint(cmp.Or(field("parallel", i), "0"), 10, 16)
		if err != nil {
			return profile.Say("request.bad_parameter", "name", "parallel", "value", field("parallel", i))
		}
		labels[run.Name] = profile.RunLabels{Model: field("model", i), Hardware: field("hardware", i), Parallel: int(parallel)}
	}
	if err := s.Store.SetLabels(c.Page.DatasetID, labels); err != nil {
		return err
	}
	c.redirect(view.SweepURL(c.Page, "sweep"))
	return nil
}

// withStoredService returns the result with the point of a stored sweep beside it,
// if the capture's name states a load and it came without results of its own.
func (s *Server) withStoredService(result *analyzer.Result) *analyzer.Result {
	if result.Service != nil || len(result.Ranks[0].Facts.Workload) == 0 {
		return result
	}
	for _, info := range s.Store.List() {
		if info.Kind != dataset.KindSweep {
			continue
		}
		stored, err := s.Store.Open(info.ID)
		if err != nil {
			continue // a sweep that does not open says so on its own page
		}
		stored.Close()
		if service, _ := result.Beside(stored.Benchmarks); service.Point.Value.InputLen.Known && service.Point.Value.Concurrency.Known {
			attached := *result
			attached.Service, attached.Warnings = &service, slices.Concat(result.Warnings, service.Warnings)
			return &attached
		}
	}
	return result
}
