// Package profile is the model that every capture format becomes and every
// analysis reads. Bulk data lives in pointer-free columns, so the collector has
// nothing to scan and the store can map them straight from disk.
package profile

// Vendor names the hardware family of a capture.
type Vendor string

// The vendors. ROCm and CUDA are what DCU users compare against.
const (
	Ascend Vendor = "ascend"
	DCU    Vendor = "dcu"
	ROCm   Vendor = "rocm"
	CUDA   Vendor = "cuda"
	// UnknownVendor is for a trace that names no device and calls none.
	UnknownVendor Vendor = "unknown"
)

// Rank is one device and the host process that drives it. Times are on the
// capture's own clock, usually Unix nanoseconds. Any part may be empty.
type Rank struct {
	// ID is the global rank, or UnknownRank until the dataset numbers it.
	ID       int
	Vendor   Vendor
	Facts    Facts
	Warnings []Message

	Strings Strings
	Symbols []Symbol
	Lanes   []Lane
	Slices  Slices
	// Work lists the kernels, collectives and copies by start. Seal fills it.
	Work []SliceID
	// CompleteEvents counts the complete events read, whatever their lane.
	CompleteEvents int

	Flows    []Flow
	Counters []Counter
	Samples  Samples
	// Measures is ordered by Slice.
	Measures []Measure

	// Memory is ordered by time.
	Memory      []MemorySample
	Allocations []Allocation

	// Totals stand in for slices when a capture kept only statistics.
	Totals      []Total
	StepWindows []StepWindow
	VendorSteps []VendorStep
	Transfers   []Transfer
	Links       []Link

	symbolsByHash lookup[SymbolID]
}

// UnknownRank is the ID of a rank whose files do not give its number.
const UnknownRank = -1

// Facts describe how a capture was taken. Unknown facts are zero.
type Facts struct {
	// Label is the folder or file name that identifies the capture.
	Label string `json:"label,omitempty"`
	// Formats lists what was read, such as "trace_view.json" or "kineto".
	Formats []string `json:"formats,omitempty"`
	Device  string   `json:"device,omitempty"`
	// Cores counts cube cores on Ascend and compute units elsewhere.
	Cores       int   `json:"cores,omitempty"`
	ClockMHz    int   `json:"clock_mhz,omitempty"`
	MemoryBytes int64 `json:"memory_bytes,omitempty"`
	WorldSize   int   `json:"world_size,omitempty"`
	// Parallel holds this rank's index per dimension: "tp", "pp", "dp", "ep".
	Parallel map[string]int `json:"parallel,omitempty"`
	// Groups maps a Symbol.Group to the global ranks in it.
	Groups map[string][]int `json:"groups,omitempty"`
	// GroupIDs maps a Symbol.Group that is an abbreviation to the id in full.
	GroupIDs map[string]string `json:"group_ids,omitempty"`
	// Level is the profiler level, such as "Level1".
	Level       string            `json:"level,omitempty"`
	Stacks      bool              `json:"stacks,omitempty"`
	Versions    map[string]string `json:"versions,omitempty"`
	Environment map[string]string `json:"environment,omitempty"`
	// Workload holds what a benchmark's file name states: "prompts",
	// "input_tokens", "output_tokens" and "tp".
	Workload map[string]int `json:"workload,omitempty"`
}

// Warn records a warning about this rank; see Say.
func (r *Rank) Warn(id string, pairs ...any) { r.Warnings = append(r.Warnings, Say(id, pairs...)) }

// Extent returns the first start and last end of all slices.
func (r *Rank) Extent() (start, end Time) {
	if r.Slices.Len() == 0 {
		return 0, 0
	}
	start, end = MaxTime, -MaxTime
	for i, at := range r.Slices.Start {
		start, end = min(start, at), max(end, at+r.Slices.Dur[i])
	}
	return start, end
}
