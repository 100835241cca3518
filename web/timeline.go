package web

import (
	"math"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
	"stepscope/web/swimlane"
	"stepscope/web/view"
)

const topKernelsOfRange = 20

func (s *Server) timelineRoutes(r chi.Router) {
	const page = "/datasets/{id}/timeline"
	r.Get(page, s.withCapture(func(c *call) error { return c.render(view.TimelinePage(c.Page)) }))
	r.Get(page+"/filters", s.withCapture(func(c *call) error {
		c.Page.Path = view.DatasetURL(c.Page.DatasetID, view.TimelineSection)
		return c.render(view.TimelineFilters(c.Page))
	}))
	answers := map[string]func(*call, *swimlane.Axis) (any, error){
		//nolint:unparam // every answer has this signature
		"outline": func(c *call, axis *swimlane.Axis) (any, error) { return axis.Outline(c.Page.Filter.KeepsStep), nil },
		"tiles":   timelineTiles, "selection": timelineSelection, "range": timelineRange, "search": timelineSearch,
	}
	for route, answer := range answers {
		r.Get(page+"/"+route, s.withCapture(func(c *call) error {
			axis, err := timelineAxis(c)
			if err != nil {
				return err
			}
			value, err := answer(c, axis)
			if err != nil {
				return err
			}
			return c.json(value)
		}))
	}
}

func timelineAxis(c *call) (*swimlane.Axis, error) {
	filter := c.Page.Filter
	options := swimlane.Options{
		Ranks: filter.Ranks, Aligned: c.parameter("align") != "", ByOperator: c.parameter("rows") == "operator",
		Query: timeline.Query{Classes: filter.Classes, Name: filter.Kernel, Text: c.parameter("q")},
	}
	return swimlane.NewAxis(c.Dataset.Analysis, c.Dataset.Timeline, options, c.Locale)
}

// integers reads parameters that count as zero when they are absent.
func (c *call) integers(names ...string) ([]int64, error) {
	values := make([]int64, len(names))
	for i, name := range names {
		text := c.parameter(name)
		value, err := strconv.ParseInt(text, 10, 64)
		if text != "" && (err != nil || math.Abs(float64(value)) > float64(profile.MaxTime/2)) {
			return nil, c.badParameter(name)
		}
		values[i] = value
	}
	return values, nil
}

func (c *call) pick() (swimlane.Pick, error) {
	values, err := c.integers("move", "at", "until")
	if err != nil {
		return swimlane.Pick{}, err
	}
	return swimlane.Pick{
		Selected: c.parameter("sel"), Track: c.parameter("track"),
		Move: int(values[0]), At: profile.Time(values[1]), Until: profile.Time(values[2]),
	}, nil
}

// markup renders a component for a JSON answer.
func (c *call) markup(component templ.Component) (string, error) {
	html, err := templ.ToGoHTML(c.r.Context(), component)
	return string(html), err
}

func timelineTiles(c *call, axis *swimlane.Axis) (any, error) {
	values, err := c.integers("level", "first", "last")
	if err != nil {
		return nil, err
	}
	return axis.Tiles(strings.Split(c.parameter("tracks"), ","), values[0], values[1], values[2])
}

func timelineSelection(c *call, axis *swimlane.Axis) (any, error) {
	pick, err := c.pick()
	if err != nil {
		return nil, err
	}
	selection, err := axis.Select(pick)
	if err == nil {
		selection.Panel, err = c.markup(view.TimelineSelection(selection))
	}
	return selection, err
}

func timelineRange(c *call, axis *swimlane.Axis) (any, error) {
	pick, err := c.pick()
	if err != nil {
		return nil, err
	}
	summary := timeline.Summarise(axis.Members, pick.At, pick.Until, topKernelsOfRange)
	panel, err := c.markup(view.TimelineRange(axis, pick.At, pick.Until, summary))
	return map[string]string{"panel": panel, "key": axis.Exactly(pick.At, pick.Until)}, err
}

func timelineSearch(c *call, axis *swimlane.Axis) (any, error) {
	pick, err := c.pick()
	if err != nil {
		return nil, err
	}
	return axis.Search(pick), nil
}
