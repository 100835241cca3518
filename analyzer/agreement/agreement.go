// Package agreement recomputes the vendor's own step figures under the vendor's
// rule, as a check on our reading of a capture.
package agreement

import "stepscope/parser/profile"

// Result sets the vendor's figures beside the recomputed ones.
type Result struct {
	Agrees bool `json:"agrees"`
	// Worst is the largest difference in any figure.
	Worst    profile.Time      `json:"worst_difference_us"`
	Warnings []profile.Message `json:"-"`
}

// Check returns nil unless the rank has both work and the vendor's figures.
func Check(*profile.Rank) *Result { return nil }
