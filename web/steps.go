package web

import (
	"maps"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"

	"stepscope/analyzer"
	"stepscope/analyzer/idle"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/view"
)

func (s *Server) stepRoutes(r chi.Router) {
	r.Get("/datasets/{id}/steps", s.withCapture(func(c *call) error {
		return c.render(view.StepsPage(c.Page, len(c.Dataset.Options.Steps.Phases) > 0))
	}))
	r.Post("/datasets/{id}/steps", s.withCapture(s.savePhases))
	r.Get("/datasets/{id}/idle", s.withCapture(showIdle))
	r.Get("/datasets/{id}/ranks", s.withCapture(func(c *call) error { return c.render(view.RanksPage(c.Page)) }))
}

func showIdle(c *call) error {
	p, rank := c.Page, c.Page.Rank()
	wanted := func(step *steps.Step) bool { return p.Filter.KeepsStep(step.Index, step.Phase) }
	return c.render(view.IdlePage(p, idle.SummariseSome(rank.Rank, c.Dataset.Details[p.RankIndex()].Gaps, rank.Steps, wanted)))
}

// savePhases overrides the phase of a run of steps, or of all, on every rank.
func (s *Server) savePhases(c *call) error {
	form, err := c.form()
	if err != nil {
		return err
	}
	if form.Get("reset") != "" {
		return s.saveAndReturn(c, func(options *analyzer.Options) { options.Steps = steps.Options{} })
	}
	run := strings.NewReplacer(" ", "", "–", "-", "－", "-", "~", "-").Replace(form.Get("steps"))
	chosen, err := view.ParseFilter(url.Values{"steps": {run}, "phase": {form.Get("phase")}})
	count := 0
	for _, rank := range c.Page.Result.Ranks {
		count = max(count, len(rank.Steps))
	}
	if err != nil || !chosen.Phase.Known || chosen.Steps.Value.Last >= count {
		return profile.Say("steps.bad_override", "value", run, "last", count-1)
	}
	return s.saveAndReturn(c, func(options *analyzer.Options) {
		phases := map[int]profile.Phase{}
		if chosen.Steps.Known {
			maps.Copy(phases, options.Steps.Phases)
		}
		indexes := chosen.Steps.Or(view.StepRange{First: steps.AllSteps, Last: steps.AllSteps})
		for index := indexes.First; index <= indexes.Last; index++ {
			phases[index] = chosen.Phase.Value
		}
		options.Steps.Phases = phases
	})
}
