package web

import "github.com/go-chi/chi/v5"

// routes registers the areas, in the order of the step bar.
func (s *Server) routes(r chi.Router) {
	// Import and Overview
	s.importRoutes(r)
	s.overviewRoutes(r)

	// Steps, Idle and Ranks
	s.stepRoutes(r)

	// Kernels, Memory and Attribution
	s.kernelRoutes(r)
	s.attributionRoutes(r)

	// Timeline
	s.timelineRoutes(r)

	// Actions
	s.actionRoutes(r)

	// Compare, sweeps and reports
	s.compareRoutes(r)
	s.sweepRoutes(r)
	s.reportRoutes(r)

	// Manual
	manualRoutes(r)
}
