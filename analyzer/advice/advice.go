// Package advice turns the findings about a capture into a short, ranked list of changes.
package advice

import "stepscope/parser/profile"

// Recommendation is one change that the capture gives evidence for.
type Recommendation struct {
	ID   string                    `json:"id"`
	Gain profile.Optional[float64] `json:"gain_percent,omitzero"`
}

// Options hold the launch command, its version and changed thresholds.
type Options struct{}

// Result is the advice for a dataset.
type Result struct {
	// Recommendations is best first.
	Recommendations []Recommendation `json:"recommendations"`
}
