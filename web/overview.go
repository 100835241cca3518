package web

import (
	"github.com/go-chi/chi/v5"

	"stepscope/web/view"
)

func (s *Server) overviewRoutes(r chi.Router) {
	r.Get("/datasets/{id}", s.withDataset(func(c *call) error {
		if c.Page.Result == nil {
			c.redirect("datasets/" + c.Page.DatasetID + "/sweep")
			return nil
		}
		c.Page.Result = s.withStoredService(c.Page.Result)
		return c.render(view.OverviewPage(c.Page))
	}))
	r.Get("/api/datasets/{id}/analysis", s.withCapture(func(c *call) error { return c.json(c.Page.Result) }))
}
