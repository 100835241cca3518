package web

import (
	"strconv"

	"github.com/go-chi/chi/v5"

	"stepscope/analyzer"
	"stepscope/analyzer/advice"
	"stepscope/analyzer/replay"
	"stepscope/parser/profile"
	"stepscope/web/view"
)

func (s *Server) actionRoutes(r chi.Router) {
	r.Get("/datasets/{id}/actions", s.withCapture(func(c *call) error {
		whatIf, err := c.whatIf()
		if err != nil {
			return err
		}
		return c.render(view.ActionsPage(c.Page, whatIf, c.Dataset.Options.Advice))
	}))
	r.Get("/datasets/{id}/actions/what-if", s.withCapture(predicting(func(c *call, whatIf view.WhatIf) error { return c.render(view.WhatIfAnswer(whatIf)) })))
	r.Get("/api/datasets/{id}/what-if", s.withCapture(predicting(func(c *call, whatIf view.WhatIf) error { return c.json(whatIf.Prediction) })))
	r.Put("/api/datasets/{id}/launch", s.withCapture(s.saveLaunch))
}

// predicting refuses a dataset that cannot be replayed.
func predicting(answer func(*call, view.WhatIf) error) func(*call) error {
	return func(c *call) error {
		whatIf, err := c.whatIf()
		switch {
		case err != nil:
			return err
		case whatIf.Prediction == nil:
			return profile.Say("whatif.no_timeline")
		}
		return answer(c, whatIf)
	}
}

// whatIf replays the changes in the URL: KIND=percent removed, and faster.CLASS=times.
func (c *call) whatIf() (whatIf view.WhatIf, err error) {
	const mostTimes = 1000
	add := func(name string, least, most float64, change func(float64) replay.Change) {
		if text := c.parameter(name); text != "" {
			if value, bad := strconv.ParseFloat(text, 64); bad != nil || !(value >= least && value <= most) {
				err = c.badParameter(name)
			} else if value > least {
				whatIf.Changes = append(whatIf.Changes, change(value))
			}
		}
	}
	for _, kind := range replay.Kinds {
		add(string(kind), 0, 100, func(percent float64) replay.Change { return replay.Change{Kind: kind, Keep: 1 - percent/100} })
	}
	for class := range profile.Class(profile.ClassCount) {
		add(view.FasterParameter(class), 1, mostTimes, func(times float64) replay.Change {
			return replay.Change{Kind: replay.Work, Class: class, Keep: 1 / times}
		})
	}
	if cluster := c.Dataset.Replay(); cluster != nil && err == nil {
		whatIf.Prediction = new(cluster.Predict(whatIf.Changes...))
	}
	return whatIf, err
}

func (s *Server) saveLaunch(c *call) error {
	var (
		body   struct{ Command, Version string }
		masked advice.Options
	)
	if err := c.decode(&body); err != nil {
		return err
	}
	if err := masked.SetLaunch(body.Command, body.Version); err != nil {
		return err
	}
	err := s.Store.SetOptions(c.Page.DatasetID, func(options *analyzer.Options) {
		options.Advice.Launch, options.Advice.Version = masked.Launch, masked.Version
	})
	if err != nil {
		return err
	}
	revised, err := s.Store.Open(c.Page.DatasetID)
	if err != nil {
		return err
	}
	defer revised.Close()
	return c.json(revised.Result.Advice)
}
