// Package kernels attributes time to classes, kernels and host operators, and
// says what limits each kernel.
//
// Its totals are sums of durations, so work that overlaps counts in each of its
// rows. Shares of the wall come from package breakdown.
package kernels

import (
	"cmp"
	"slices"
	"strings"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Stat sums up the calls of one kernel type, class or host operator.
type Stat struct {
	// Name is the symbol's Type; Short is given where it differs.
	Name  string        `json:"name"`
	Short string        `json:"short,omitempty"`
	Class profile.Class `json:"class"`
	Kind  profile.Kind  `json:"kind"`
	Role  profile.Role  `json:"-"`
	Phase profile.Phase `json:"-"`
	// Fused marks a collective that also computes, such as MoE dispatch.
	Fused bool `json:"fused,omitzero"`
	// Inputs and InputTypes are given in lists by shape.
	Inputs     string `json:"inputs,omitempty"`
	InputTypes string `json:"input_types,omitempty"`

	Count int64                          `json:"count"`
	Total profile.Time                   `json:"total_us"`
	Mean  profile.Time                   `json:"mean_us"`
	P25   profile.Optional[profile.Time] `json:"-"`
	P50   profile.Optional[profile.Time] `json:"p50_us,omitzero"`
	P75   profile.Optional[profile.Time] `json:"-"`
	P95   profile.Optional[profile.Time] `json:"p95_us,omitzero"`
	Max   profile.Optional[profile.Time] `json:"max_us,omitzero"`
	// Self is a host call's time outside the calls nested in it, and Device the
	// device time that it and they launched. Only Attribute gives Device.
	Self   profile.Optional[profile.Time] `json:"self_us,omitzero"`
	Device profile.Optional[profile.Time] `json:"device_us,omitzero"`
	// Longest is the longest call. It is zero without a timeline.
	Longest profile.Span `json:"-"`
}

// Label is the name to show.
func (s *Stat) Label() string { return cmp.Or(s.Short, s.Name) }

// Sum adds up the totals.
func Sum(stats []Stat) (total profile.Time) {
	for i := range stats {
		total += stats[i].Total
	}
	return total
}

// Result is a rank's attribution. Every list is longest first.
type Result struct {
	// Kernels holds all device work: collectives and copies too.
	Kernels []Stat `json:"kernels"`
	Classes []Stat `json:"classes"`
	// Operators holds the host's operators, runtime calls and named ranges.
	Operators []Stat `json:"operators,omitempty"`
	// ByPhase is indexed by profile.Phase.
	ByPhase [profile.PhaseCount]PhaseStats `json:"-"`
	// ByLoad splits those phases whose steps differ in work.
	ByLoad [profile.PhaseCount][]LoadStats `json:"-"`
	Limits Limits                          `json:"kernel_limits,omitzero"`
}

// Options hold the peak rates that the user has entered. Zero keeps the default.
type Options struct {
	// PeakTFLOPS is for 16-bit matrix arithmetic.
	PeakTFLOPS float64 `json:"peak_tflops,omitzero"`
	PeakGBps   float64 `json:"peak_gb_per_s,omitzero"`
}

// Summarise attributes a rank's time, from its Totals if its slices are missing or an excerpt.
func Summarise(rank *profile.Rank, found []steps.Step, options Options) Result {
	var result Result
	device, host := selectFullest(rank, Device), selectAll(rank, Host)
	kernelTypes, operatorTypes := device.group(false), host.group(false)
	result.Kernels, result.Classes = device.describe(kernelTypes)
	result.Operators, _ = host.describe(operatorTypes)
	if device.fromTotals && len(rank.Work) > 0 {
		device = selectAll(rank, Device)
		kernelTypes = device.group(false)
	}
	result.Limits = findLimits(device, found, options)

	result.addPhases(rank, found, kernelTypes, operatorTypes)
	return result
}

// longestFirst orders rows by total. Rows are large and there can be a million,
// so it sorts small keys and then moves each row once.
func longestFirst[T any](rows []T, stat func(*T) *Stat) []T {
	type key struct {
		total profile.Time
		from  int
	}
	keys := make([]key, len(rows))
	for i := range keys {
		keys[i] = key{stat(&rows[i]).Total, i}
	}
	slices.SortFunc(keys, func(x, y key) int {
		if x.total != y.total {
			return cmp.Compare(y.total, x.total)
		}
		a, b := stat(&rows[x.from]), stat(&rows[y.from])
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Inputs, b.Inputs), x.from-y.from)
	})
	for first := range keys {
		displaced, at := rows[first], first
		for from := keys[at].from; from != first; from = keys[at].from {
			rows[at], keys[at].from, at = rows[from], at, from
		}
		rows[at], keys[at].from = displaced, at
	}
	return rows
}

func itself(stat *Stat) *Stat { return stat }
