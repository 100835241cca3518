package web

import (
	"slices"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"stepscope/analyzer/compare"
	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/report"
	"stepscope/web/view"
)

func (s *Server) compareRoutes(r chi.Router) {
	r.Get("/compare", handle(s.comparePage))
	r.Get("/api/compare", handle(func(c *call) error {
		compared, _, err := s.compare(c)
		if err != nil {
			return err
		}
		return c.json(compared.Result())
	}))
	r.Get("/"+view.CompareReport+".{format}", handle(func(c *call) error {
		compared, sides, err := s.compare(c)
		if err != nil {
			return err
		}
		return c.sendReport(compared.Report, sides[0].Name+"-vs-"+sides[1].Name)
	}))
}

// openSide reads the dataset that a parameter names.
func (s *Server) openSide(c *call, parameter string) (report.Side, error) {
	if c.parameter(parameter) == "" {
		return report.Side{}, c.badParameter(parameter)
	}
	opened, err := s.Store.Open(c.parameter(parameter))
	if err != nil {
		return report.Side{}, err
	}
	defer opened.Close()
	return c.sideOf(opened)
}

func (s *Server) compare(c *call) (_ report.Compared, sides [2]report.Side, err error) {
	var chosen [2]report.Side
	for i, parameter := range view.CompareSides {
		if sides[i], err = s.openSide(c, parameter); err != nil {
			return report.Compared{}, sides, err
		}
		chosen[i] = sides[i]
		if name := c.parameter(parameter + "_run"); name != "" {
			at := slices.IndexFunc(sides[i].Sweep.Runs, func(run sweep.Run) bool { return run.Name == name })
			if at < 0 {
				return report.Compared{}, sides, c.badParameter(parameter + "_run")
			}
			chosen[i].Sweep.Runs = sides[i].Sweep.Runs[at : at+1]
		}
	}
	var options compare.Options
	if name := c.parameter("phase"); name != "" {
		var phase profile.Phase
		if phase.UnmarshalText([]byte(name)) != nil {
			return report.Compared{}, sides, c.badParameter("phase")
		}
		options.Phase = profile.Some(phase)
	}
	return report.Compare(chosen[0], chosen[1], options, c.Locale), sides, nil
}

func (s *Server) comparePage(c *call) error {
	shown := view.Comparison{Datasets: s.Store.List()}
	c.Page.DatasetID = c.parameter("before")
	if c.parameter("before") == "" || c.parameter("after") == "" {
		if c.parameter("before") != "" {
			before, err := s.openSide(c, "before")
			if err != nil {
				return err
			}
			c.Page.DatasetName, c.Page.Result = before.Name, before.Result
		}
		return c.render(view.ChooseComparisonPage(c.Page, shown))
	}
	compared, sides, err := s.compare(c)
	if err != nil {
		return err
	}
	c.Page.DatasetName, c.Page.Result = sides[0].Name, sides[0].Result
	shown.Headline, shown.Lede, shown.Traces = compared.Headline, compared.Lede, compared.Traces
	for i, side := range sides {
		shown.Sides[i] = view.ComparedSide{ID: c.parameter(view.CompareSides[i]), Name: side.Name, Result: side.Result, Runs: side.Sweep.Runs}
	}
	page := c.reportPage(view.CompareReport)
	page.Instead = map[string]templ.Component{report.TypicalStep: view.TwoTimelines(shown)}
	return c.render(view.ComparePage(c.Page, shown, compared.Body(page)))
}
