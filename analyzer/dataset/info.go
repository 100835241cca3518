package dataset

import (
	"time"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// State tells whether a dataset can be opened.
type State string

// The states. A failed import stays listed until it is deleted or the server stops.
const (
	Importing State = "importing"
	Ready     State = "ready"
	Failed    State = "failed"
)

// Kind tells what a dataset holds.
type Kind string

// A sweep has benchmark results and no capture.
const (
	KindCapture Kind = "capture"
	KindSweep   Kind = "sweep"
)

// Info is a dataset's line in the list.
type Info struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	State State  `json:"state"`
	// Kind is known once it is ready.
	Kind Kind `json:"kind,omitempty"`
	// Source is the path, file or sample that was imported.
	Source  string    `json:"source"`
	Created time.Time `json:"created"`
	// Progress is set while importing.
	Progress *Progress `json:"progress,omitempty"`
	// Reasons say why it failed, the main one first.
	Reasons []profile.Message `json:"reasons,omitempty"`
	Summary
	DiskBytes int64 `json:"disk_bytes,omitempty"`
}

// Summary is what the list shows of a dataset without opening it.
type Summary struct {
	Vendor     profile.Vendor       `json:"vendor,omitempty"`
	Bottleneck breakdown.Bottleneck `json:"bottleneck,omitempty"`
	Ranks      int                  `json:"ranks,omitempty"`
	// Steps is the most that one rank has, and Slices the sum over the ranks.
	Steps  int `json:"steps,omitempty"`
	Slices int `json:"slices,omitempty"`
	// Runs counts the benchmark runs.
	Runs int `json:"runs,omitempty"`
}

func summarise(result *analyzer.Result, benchmarks profile.Benchmarks) Summary {
	summary := Summary{Runs: len(benchmarks.Runs)}
	if result != nil {
		summary.Vendor, summary.Bottleneck, summary.Ranks = result.Vendor, result.Bottleneck, len(result.Ranks)
		for _, rank := range result.Ranks {
			summary.Steps, summary.Slices = max(summary.Steps, len(rank.Steps)), summary.Slices+rank.Slices
		}
	}
	return summary
}
