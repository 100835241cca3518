// Package memory follows device memory over a capture: its peak and what holds
// it, fragmentation, and growth from step to step.
package memory

import (
	"cmp"
	"slices"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Result describes a rank's use of the framework's device allocator, in bytes.
type Result struct {
	// FromTensors says that the capture lists tensors but no totals. Allocated
	// figures then leave out what was held throughout, and reserved ones are absent.
	FromTensors   bool                    `json:"from_tensors,omitzero"`
	PeakAllocated int64                   `json:"peak_allocated_bytes"`
	PeakReserved  int64                   `json:"peak_reserved_bytes,omitzero"`
	PeakAt        profile.Time            `json:"peak_at_us"`
	Capacity      profile.Optional[int64] `json:"capacity_bytes,omitzero"`
	// Holders hold the peak, largest first. Resident is the rest of it, which was
	// allocated before the capture: weights and the KV cache.
	Holders  []Holder `json:"peak_holders,omitempty"`
	Resident int64    `json:"resident_bytes,omitzero"`
	// HasTensors says that the capture lists tensors, without which there are neither.
	HasTensors bool `json:"-"`

	Fragmentation profile.Optional[Fragmentation] `json:"fragmentation,omitzero"`

	// GrowthPerStep is known only when memory rises steadily, and Growth then tells more.
	GrowthPerStep profile.Optional[int64] `json:"growth_bytes_per_step,omitzero"`
	Growth        *Growth                 `json:"growth,omitempty"`
	// StepsCompared counts the like steps that growth was sought in. Below
	// FewestSteps, nothing can be said about it.
	StepsCompared int `json:"steps_compared"`

	// Curve keeps the extremes of a few hundred stretches, for drawing.
	Curve []profile.MemorySample `json:"-"`
}

// Holder sums up the tensors of one operator. Rest marks the row for all smaller ones.
type Holder struct {
	Operator string `json:"operator"`
	Rest     bool   `json:"rest,omitzero"`
	Count    int    `json:"count"`
	Bytes    int64  `json:"bytes"`
	// At is when one of its tensors was allocated.
	At profile.Time `json:"at_us,omitzero"`
}

// Fragmentation is reserved memory that even the peak of allocation left unused.
type Fragmentation struct {
	Bytes int64 `json:"bytes"`
	// Percent is Bytes as a share of the peak of reserved memory.
	Percent float64 `json:"percent"`
	// Rising is set when the allocator reserved more in the capture's second half
	// than allocation rose, and High when Percent is also large.
	Rising bool `json:"rising"`
	High   bool `json:"high"`
}

const (
	maxHolders        = 12
	curveStretches    = 300
	highFragmentation = 20
)

// Options hold what the user knows and the capture may not.
type Options struct {
	// CardBytes is the size of one card's memory. Zero keeps the capture's own figure.
	CardBytes int64 `json:"card_bytes,omitzero"`
}

// Summarise returns nil for a rank without memory records.
func Summarise(rank *profile.Rank, found []steps.Step, options Options) *Result {
	samples, result := rank.Memory, &Result{}
	if len(samples) == 0 {
		samples, result.FromTensors = replay(rank.Allocations), true
	}
	if len(samples) == 0 {
		return nil
	}
	peak := peakOf(samples)
	result.PeakAt, result.PeakAllocated, result.PeakReserved = peak.At, peak.Allocated, peak.Reserved
	if size := cmp.Or(options.CardBytes, rank.Facts.MemoryBytes); size > 0 {
		result.Capacity = profile.Some(size)
	}
	result.Holders = holders(rank, func(a *profile.Allocation) bool {
		return a.Start != 0 && a.Start <= peak.At && (a.End == 0 || a.End > peak.At)
	})
	if result.HasTensors = len(rank.Allocations) > 0; result.HasTensors {
		result.Resident = peak.Allocated
	}
	for _, holder := range result.Holders {
		result.Resident = max(0, result.Resident-holder.Bytes)
	}
	if peak.Reserved > 0 {
		result.Fragmentation = profile.Some(fragmentationOf(samples, peak))
	}
	result.Curve = outline(samples)
	result.findGrowth(rank, samples, found)
	return result
}

// peakOf returns the highest of each figure, at the time of the allocated one.
func peakOf(samples []profile.MemorySample) profile.MemorySample {
	peak := samples[0]
	for _, sample := range samples {
		if sample.Allocated > peak.Allocated {
			peak.At, peak.Allocated = sample.At, sample.Allocated
		}
		peak.Reserved = max(peak.Reserved, sample.Reserved)
	}
	return peak
}

// fragmentationOf compares peaks, because between them the allocator keeps freed
// blocks on purpose, and that gap is a cache.
func fragmentationOf(samples []profile.MemorySample, peak profile.MemorySample) Fragmentation {
	unused := func(peak profile.MemorySample) int64 { return max(0, peak.Reserved-peak.Allocated) }
	f := Fragmentation{Bytes: unused(peak), Percent: 100 * float64(unused(peak)) / float64(peak.Reserved)}
	f.Rising = f.Bytes-unused(peakOf(samples[:(len(samples)+1)/2])) > peak.Reserved/100
	f.High = f.Rising && f.Percent > highFragmentation
	return f
}

// replay adds up tensors into the totals that the capture lacks.
func replay(tensors []profile.Allocation) (samples []profile.MemorySample) {
	var held int64
	for _, tensor := range tensors {
		if tensor.Start != 0 {
			samples = append(samples, profile.MemorySample{At: tensor.Start, Allocated: tensor.Bytes})
		} else {
			held += tensor.Bytes
		}
		if tensor.End != 0 {
			samples = append(samples, profile.MemorySample{At: tensor.End, Allocated: -tensor.Bytes})
		}
	}
	slices.SortStableFunc(samples, func(a, b profile.MemorySample) int { return cmp.Compare(a.At, b.At) })
	for i := range samples {
		held += samples[i].Allocated
		samples[i].Allocated = held
	}
	return samples
}

// holders groups the chosen tensors by operator.
func holders(rank *profile.Rank, chosen func(*profile.Allocation) bool) (list []Holder) {
	positions := map[profile.StringID]int{}
	for i := range rank.Allocations {
		tensor := &rank.Allocations[i]
		if !chosen(tensor) {
			continue
		}
		at, known := positions[tensor.Operator]
		if !known {
			at, positions[tensor.Operator] = len(list), len(list)
			list = append(list, Holder{Operator: rank.Text(tensor.Operator)})
		}
		holder := &list[at]
		holder.Count, holder.Bytes = holder.Count+1, holder.Bytes+tensor.Bytes
		if !known {
			holder.At = tensor.Start
		}
	}
	slices.SortStableFunc(list, func(a, b Holder) int { return cmp.Compare(b.Bytes, a.Bytes) })
	if len(list) <= maxHolders+1 {
		return list
	}
	rest := Holder{Rest: true}
	for _, holder := range list[maxHolders:] {
		rest.Count, rest.Bytes = rest.Count+holder.Count, rest.Bytes+holder.Bytes
	}
	return append(list[:maxHolders:maxHolders], rest)
}

// outline keeps the first, lowest, highest and last sample of each stretch of time.
func outline(samples []profile.MemorySample) (curve []profile.MemorySample) {
	width := (samples[len(samples)-1].At-samples[0].At)/curveStretches + 1
	for first := 0; first < len(samples); {
		low, high, end := first, first, first
		for ; end < len(samples) && samples[end].At < samples[first].At+width; end++ {
			if samples[end].Allocated < samples[low].Allocated {
				low = end
			} else if samples[end].Allocated > samples[high].Allocated {
				high = end
			}
		}
		for _, i := range slices.Compact([]int{first, min(low, high), max(low, high), end - 1}) {
			curve = append(curve, samples[i])
		}
		first = end
	}
	return curve
}
