package web

import (
	"net/http"
	"slices"

	"stepscope/analyzer"
	"stepscope/analyzer/dataset"
	"stepscope/parser/profile"
	"stepscope/web/view"
)

// withDataset adapts a handler of /datasets/{id}/..., which finds c.Dataset
// open and c.Page filled in. The dataset closes when the handler returns.
func (s *Server) withDataset(handler func(*call) error) http.HandlerFunc {
	return handle(func(c *call) error {
		info, err := s.Store.Get(c.parameter("id"))
		if err != nil {
			return err
		}
		if info.State != dataset.Ready && c.wantsPage() {
			return c.render(view.PendingPage(c.Page, info))
		}
		if c.Dataset, err = s.Store.Open(info.ID); err != nil {
			return err
		}
		defer c.Dataset.Close()
		if err := c.show(c.Dataset); err != nil {
			return err
		}
		return handler(c)
	})
}

// withCapture is withDataset for handlers that need c.Page.Result, which benchmark results alone lack.
func (s *Server) withCapture(handler func(*call) error) http.HandlerFunc {
	return s.withDataset(func(c *call) error {
		if c.Page.Result == nil {
			return profile.Say("request.no_capture", "name", c.Page.DatasetName)
		}
		return handler(c)
	})
}

// show makes the page one of the dataset's, under the URL's filter.
func (c *call) show(d *dataset.Dataset) (err error) {
	p := c.Page
	p.DatasetID, p.DatasetName = d.Info.ID, d.Info.Name
	if d.Analysis == nil {
		return nil
	}
	p.Result = d.Result
	if p.Filter, err = view.ParseFilter(p.Query); err != nil {
		return err
	}
	for _, id := range p.Filter.Ranks {
		if !slices.ContainsFunc(p.Result.Ranks, func(rank *analyzer.Rank) bool { return rank.Rank == id }) {
			return profile.Say("request.no_rank", "rank", id)
		}
	}
	return nil
}
