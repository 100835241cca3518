package web

import (
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"stepscope/analyzer/dataset"
	"stepscope/parser/profile"
	"stepscope/samples"
	"stepscope/web/view"
)

func (s *Server) importRoutes(r chi.Router) {
	r.Get("/", handle(func(c *call) error { return c.render(view.ImportPage(c.Page, s.Store.List(), samples.Names())) }))
	r.Get("/parts/datasets", handle(func(c *call) error { return c.render(view.DatasetList(s.Store.List())) }))
	r.Get("/parts/workspace", s.withListing(func(c *call, listing dataset.Listing) error { return c.render(view.Folder(listing)) }))

	r.Get("/api/workspace", s.withListing(func(c *call, listing dataset.Listing) error { return c.json(listing) }))
	r.Get("/api/samples", handle(func(c *call) error { return c.json(samples.Names()) }))
	r.Get("/api/datasets", handle(s.listDatasets))
	r.Post("/api/datasets", handle(s.createDataset))
	r.Get("/api/datasets/{id}", handle(s.describeDataset))
	r.Patch("/api/datasets/{id}", handle(s.renameDataset))
	r.Delete("/api/datasets/{id}", handle(s.deleteDataset))
	r.Post("/api/datasets/{id}/cancel", handle(s.cancelImport))
}

func (s *Server) withListing(handler func(*call, dataset.Listing) error) http.HandlerFunc {
	return handle(func(c *call) error {
		listing, err := s.Store.Browse(c.r.Context(), c.parameter("path"))
		if err != nil {
			return err
		}
		return handler(c, listing)
	})
}

// described is the API's form of a dataset.
type described struct {
	dataset.Info
	Error string `json:"error,omitempty"`
}

func (c *call) describe(info dataset.Info) described {
	return described{info, c.Locale.Lines(info.Reasons)}
}

func (s *Server) listDatasets(c *call) error {
	list := []described{}
	for _, info := range s.Store.List() {
		list = append(list, c.describe(info))
	}
	return c.json(list)
}

func (s *Server) describeDataset(c *call) error {
	info, err := s.Store.Get(c.parameter("id"))
	if err != nil {
		return err
	}
	return c.json(c.describe(info))
}

func (s *Server) createDataset(c *call) error {
	start := s.importNamed
	if kind, _, _ := mime.ParseMediaType(c.r.Header.Get("Content-Type")); kind == "multipart/form-data" {
		start = s.importUpload
	}
	id, err := start(c)
	if err != nil {
		return err
	}
	return c.jsonAs(http.StatusAccepted, map[string]string{"id": id})
}

// importNamed imports what a JSON body names.
func (s *Server) importNamed(c *call) (string, error) {
	var body struct {
		Path   string   `json:"path"`
		Paths  []string `json:"paths"`
		Sample string   `json:"sample"`
	}
	if err := c.decode(&body); err != nil {
		return "", err
	}
	if body.Path != "" {
		body.Paths = append(body.Paths, body.Path)
	}
	switch {
	case len(body.Paths) > 0:
		return s.Store.ImportPath(body.Paths...)
	case body.Sample == "":
		return "", profile.Say("request.no_input")
	case !slices.Contains(samples.Names(), body.Sample):
		return "", profile.Say("request.no_sample", "name", body.Sample, "names", strings.Join(samples.Names(), ", "))
	}
	content, err := samples.FS.ReadFile(body.Sample + ".zip")
	if err != nil {
		return "", err
	}
	return s.Store.ImportContent(body.Sample+".zip", content)
}

// importUpload streams each file part to disk as it arrives.
func (s *Server) importUpload(c *call) (string, error) {
	parts, err := c.r.MultipartReader()
	if err != nil {
		return "", profile.Say("request.bad_upload", "reason", err)
	}
	upload, err := s.Store.NewUpload(c.r.ContentLength)
	if err != nil {
		return "", err
	}
	defer upload.Discard()
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a body that is cut off between parts gives a wrapped EOF
			return upload.Start()
		} else if err != nil {
			return "", profile.Say("request.bad_upload", "reason", err)
		}
		if part.FormName() != "file" {
			continue
		}
		// Part.FileName would drop the folders, which tell the ranks apart.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		if disposition["filename"] == "" {
			return "", profile.Say("request.no_input")
		}
		if err := upload.Add(disposition["filename"], part); err != nil {
			return "", err
		}
	}
}

func (s *Server) renameDataset(c *call) error {
	var body struct {
		Name string `json:"name"`
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	if err := s.Store.Rename(c.parameter("id"), body.Name); err != nil {
		return err
	}
	return s.describeDataset(c)
}

func (s *Server) cancelImport(c *call) error {
	if err := s.Store.Cancel(c.parameter("id")); err != nil {
		return err
	}
	return s.describeDataset(c)
}

func (s *Server) deleteDataset(c *call) error {
	err := s.Store.Delete(c.parameter("id"))
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}
