package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"

	"stepscope/analyzer/kernels"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/view"
)

func (s *Server) attributionRoutes(r chi.Router) {
	r.Get("/datasets/{id}/attribution", s.withCapture(func(c *call) error {
		a, err := c.attribute()
		if err != nil {
			return err
		}
		return c.render(view.AttributionPage(c.Page, a))
	}))
	r.Get("/api/datasets/{id}/attribution", s.withCapture(func(c *call) error {
		a, err := c.attribute()
		if err != nil {
			return err
		}
		return c.json(a)
	}))
}

// attributionChoices lists the values that each parameter takes besides none.
var attributionChoices = map[string][]string{
	"by": {string(view.ByShape), string(view.ByPhase), string(view.ByCaller)}, "side": {"host"}, "per": {"call"}, "frames": {"all"},
}

func (c *call) attributionView() (*view.Attribution, error) {
	for name, values := range attributionChoices {
		if value := c.parameter(name); value != "" && !slices.Contains(values, value) {
			return nil, c.badParameter(name)
		}
	}
	focus, err := strconv.Atoi(cmp.Or(c.parameter("focus"), "0"))
	if err != nil {
		return nil, c.badParameter("focus")
	}
	a := &view.Attribution{
		By: view.Grouping(c.parameter("by")), PerCall: c.parameter("per") != "", Find: strings.TrimSpace(c.parameter("find")), Focus: focus,
	}
	if c.parameter("side") != "" && a.By != view.ByCaller {
		a.Side = kernels.Host
	}
	return a, nil
}

func (c *call) attribute() (*view.Attribution, error) {
	a, err := c.attributionView()
	if err != nil {
		return nil, err
	}
	events, err := c.Dataset.Rank(c.Page.RankIndex())
	if err != nil {
		return nil, err
	}
	rank := c.Page.Rank()
	query := kernels.Query{Filter: kernelFilter(c.Page), Side: a.Side, ByShape: a.By == view.ByShape}
	if query.IsSummary() && rank.Has.Device && len(events.Totals) == 0 {
		a.Table = kernels.Table{Rows: rank.Kernels, Classes: rank.Classes}
	} else {
		a.Table = kernels.Attribute(events, rank.Steps, query)
	}
	switch a.By {
	case view.ByPhase:
		a.Phases = kernels.AttributePhases(events, rank.Steps, query)
	case view.ByCaller:
		a.Tree = kernels.TopDown(events, rank.Steps, kernels.TreeQuery{Filter: query.Filter, AllFrames: c.parameter("frames") != "", Focus: a.Focus})
	}
	return a, nil
}

func kernelFilter(p *view.Page) kernels.Filter {
	onClock := func(offset profile.Optional[profile.Time]) profile.Optional[profile.Time] {
		offset.Value += p.Result.Origin
		return offset
	}
	filter := kernels.Filter{Classes: p.Filter.Classes, Name: p.Filter.Kernel, From: onClock(p.Filter.From), To: onClock(p.Filter.To)}
	if p.Filter.Phase.Known || p.Filter.Steps.Known {
		filter.Steps = func(step *steps.Step) bool { return p.Filter.KeepsStep(step.Index, step.Phase) }
	}
	return filter
}
