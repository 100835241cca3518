package web

import (
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"

	"stepscope/analyzer"
	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
	"stepscope/web/view"
)

func (s *Server) kernelRoutes(r chi.Router) {
	r.Get("/datasets/{id}/kernels", s.withCapture(func(c *call) error { return c.render(view.KernelsPage(c.Page)) }))
	r.Post("/datasets/{id}/kernels", s.withCapture(s.savePeaks))
	r.Get("/datasets/{id}/memory", s.withCapture(func(c *call) error { return c.render(view.MemoryPage(c.Page)) }))
	r.Post("/datasets/{id}/memory", s.withCapture(s.saveCardSize))
}

func (s *Server) savePeaks(c *call) error {
	tflops, err := c.deviceFigure("tflops", "kernels.bad_peak")
	if err != nil {
		return err
	}
	gbps, err := c.deviceFigure("gbps", "kernels.bad_peak")
	if err != nil {
		return err
	}
	return s.saveAndReturn(c, func(options *analyzer.Options) { options.Kernels = kernels.Options{PeakTFLOPS: tflops, PeakGBps: gbps} })
}

func (s *Server) saveCardSize(c *call) error {
	gibibytes, err := c.deviceFigure("card", "memory.bad_card")
	if err != nil {
		return err
	}
	return s.saveAndReturn(c, func(options *analyzer.Options) { options.Memory.CardBytes = int64(gibibytes * (1 << 30)) })
}

func (s *Server) saveAndReturn(c *call, edit func(*analyzer.Options)) error {
	if err := s.Store.SetOptions(c.Page.DatasetID, edit); err != nil {
		return err
	}
	c.redirect(c.Page.Here())
	return nil
}

// deviceFigure reads a form's positive number, or zero from an empty field.
func (c *call) deviceFigure(name, refusal string) (float64, error) {
	const least, most = 1e-3, 1e9
	form, err := c.form()
	if err != nil {
		return 0, err
	}
	text := strings.TrimSpace(form.Get(name))
	if text == "" {
		return 0, nil
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil && value >= least && value <= most {
		return value, nil
	}
	return 0, profile.Say(refusal, "value", text)
}
