package ranks

import (
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Member is one rank of the dataset.
type Member struct {
	Rank    int
	Facts   profile.Facts
	Cover   *breakdown.Cover
	Steps   []steps.Step
	Gaps    *idle.Gaps
	Traffic *Traffic
}

// Result is what comparing the ranks shows.
type Result struct {
	// Late is ordered by cost, highest first.
	Late []Late `json:"late,omitempty"`
	// Missing lists the ranks of the job that the dataset lacks.
	Missing []int `json:"missing_ranks,omitempty"`
	// Stages lists the ranks of each pipeline stage, if stages take turns.
	Stages [][]int `json:"stages,omitempty"`
	// StageActive is the share of the wall, in percent, that each stage spends on its own steps.
	StageActive []float64 `json:"stage_active_percent,omitempty"`

	// Waiting, Transfer and Unsplit add up to the time in collectives, as a mean
	// over ranks. Unsplit is in collectives without a peer or a transit time.
	Waiting  profile.Optional[profile.Time] `json:"waiting_us,omitzero"`
	Transfer profile.Optional[profile.Time] `json:"transfer_us,omitzero"`
	Unsplit  profile.Time                   `json:"unsplit_us,omitzero"`
	// WaitingForMissing is the part of Waiting that no captured rank explains.
	WaitingForMissing profile.Time `json:"waiting_for_missing_us,omitzero"`
	// Basis says how the split was made, and what it cannot separate.
	Basis profile.Message `json:"basis,omitzero"`

	// Shares runs parallel to the members.
	Shares []Share `json:"by_rank,omitempty"`
	// Collectives is ordered by time, longest first.
	Collectives []KindTotal `json:"collectives,omitempty"`
	Links       []Link      `json:"links,omitempty"`
	// SlowLinks is ordered by slowdown, worst first.
	SlowLinks []Link `json:"slow_links,omitempty"`

	Warnings []profile.Message `json:"-"`
}

// InCollectives is the time in collectives, as a mean over ranks.
func (r *Result) InCollectives() profile.Time { return r.Waiting.Value + r.Transfer.Value + r.Unsplit }

// Late is a rank that the others wait for.
type Late struct {
	Rank int `json:"rank"`
	// Peers are the other captured ranks of its group.
	Peers []int `json:"peers"`
	// Cost is the waiting that it causes on each of the other ranks.
	Cost        profile.Time `json:"cost_us"`
	CostPercent float64      `json:"cost_percent"`
	// LastPercent is the share of the group's collectives that it entered last.
	LastPercent float64 `json:"last_percent"`
	// Excess is how much more time than its peers it spends in Bucket. Most of
	// that has Cause if the bucket is idle, and is in Class if it is compute.
	Bucket breakdown.Bucket `json:"bucket"`
	Excess profile.Time     `json:"excess_us"`
	Cause  breakdown.Cause  `json:"cause,omitzero"`
	Class  profile.Class    `json:"class,omitzero"`
	Why    profile.Message  `json:"why"`
	// Evidence is the stretch before the collective that it delayed most.
	Evidence profile.Span `json:"evidence"`
}

// Split divides the time in some collectives. The last three add up to Total.
type Split struct {
	Count    int          `json:"count"`
	Total    profile.Time `json:"total_us"`
	Waiting  profile.Time `json:"waiting_us"`
	Transfer profile.Time `json:"transfer_us"`
	Unsplit  profile.Time `json:"unsplit_us,omitzero"`
}

// Share is one rank's part in the collectives.
type Share struct {
	Rank int `json:"rank"`
	Split
	// CameLast counts, of the Matched collectives, those that it entered last.
	Matched  int `json:"matched"`
	CameLast int `json:"came_last"`
}

// KindTotal sums the collectives of one operation and size class over all ranks.
type KindTotal struct {
	Operation string `json:"operation"`
	// Fused collectives also compute.
	Fused bool `json:"fused,omitzero"`
	// The sizes are zero when unknown.
	MinBytes int64 `json:"min_bytes,omitzero"`
	MaxBytes int64 `json:"max_bytes,omitzero"`
	Split
	// Bandwidth is message size over transfer time, in GB/s.
	Bandwidth profile.Optional[float64] `json:"bandwidth_gb_s,omitzero"`
	Longest   profile.Span              `json:"longest"`
}

// Link is the traffic from one rank to another.
type Link struct {
	From int `json:"from"`
	To   int `json:"to"`
	// Group is set when From and To are only positions in that group.
	Group     string       `json:"group,omitempty"`
	Transport string       `json:"transport"`
	Bytes     int64        `json:"bytes"`
	Transit   profile.Time `json:"transit_us"`
	Bandwidth float64      `json:"bandwidth_gb_s"`
	// Slowdown is how many times longer a slow link takes than its like, and zero on others.
	Slowdown float64 `json:"slowdown,omitzero"`
}
