// Package memory follows device memory over a capture.
package memory

import (
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Result describes a rank's memory use, in bytes.
type Result struct {
	PeakAllocated int64 `json:"peak_allocated_bytes"`
	PeakReserved  int64 `json:"peak_reserved_bytes"`
	// GrowthPerStep is known only when memory rises steadily.
	GrowthPerStep profile.Optional[int64] `json:"growth_bytes_per_step,omitzero"`
}

// Summarise returns nil for a rank without memory records.
func Summarise(*profile.Rank, []steps.Step) *Result { return nil }
