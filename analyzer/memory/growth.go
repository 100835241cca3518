package memory

import (
	"math"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Growth is a steady rise of allocated memory from step to step.
type Growth struct {
	// Phase is that of the steps compared, and Evidence spans them.
	Phase    profile.Phase `json:"phase"`
	Evidence profile.Span  `json:"evidence"`
	// Bytes is the rise over those steps.
	Bytes int64 `json:"bytes"`
	// Kept holds the tensors allocated in them and never released, largest first.
	Kept []Holder `json:"never_released,omitempty"`
	// StepsLeft and TimeLeft last until the card is full, where its size is known.
	StepsLeft profile.Optional[int64]   `json:"steps_left,omitzero"`
	TimeLeft  profile.Optional[float64] `json:"seconds_left,omitzero"`
}

// FewestSteps of one phase are needed to tell growth from a warm-up.
const FewestSteps = 10

const (
	// Memory must rise from each of this many parts of the capture to the next.
	parts = 4
	// The least that each of those rises may be, as a share of their mean.
	leastRise = 0.25
	// Below one allocator block a step, it is counters and token ids.
	leastBytesPerStep = 512
)

// floor is the lowest allocation during one step.
type floor struct {
	step  int
	bytes int64
}

// floorsOf takes each step's lowest level, since temporary tensors come and go
// above it and the host, which allocates, runs ahead of the device's steps.
func floorsOf(samples []profile.MemorySample, found []steps.Step) (byPhase [profile.PhaseCount][]floor) {
	next := 0
	for i := range found {
		step := &found[i]
		for next < len(samples) && samples[next].At <= step.Start {
			next++
		}
		if next == len(samples) {
			break // the host has finished, or the records stop
		}
		lowest := int64(math.MaxInt64)
		for at := max(0, next-1); at < len(samples) && samples[at].At < step.End; at++ {
			lowest = min(lowest, samples[at].Allocated)
		}
		if lowest != math.MaxInt64 {
			byPhase[step.Phase] = append(byPhase[step.Phase], floor{i, lowest})
		}
	}
	return byPhase
}

func (r *Result) findGrowth(rank *profile.Rank, samples []profile.MemorySample, found []steps.Step) {
	var floors []floor
	for _, ofPhase := range floorsOf(samples, found) {
		if len(ofPhase) > len(floors) {
			floors = ofPhase
		}
	}
	if r.StepsCompared = len(floors); len(floors) < FewestSteps {
		return
	}
	slope := slopeOf(floors)
	if slope < leastBytesPerStep || !risesThroughout(floors, slope) {
		return
	}
	first, last := floors[0], floors[len(floors)-1]
	from, to := found[first.step].Start, found[last.step].End
	r.GrowthPerStep = profile.Some(int64(math.Round(slope)))
	r.Growth = &Growth{
		Phase: found[first.step].Phase, Evidence: profile.Span{Rank: rank.ID, Start: from, End: to}, Bytes: last.bytes - first.bytes,
		// What the last step allocated may only have outlived the capture.
		Kept: holders(rank, func(a *profile.Allocation) bool {
			return a.End == 0 && a.Start >= from && a.Start < found[last.step].Start
		}),
	}
	if r.Capacity.Known && !r.FromTensors {
		left := float64(max(0, r.Capacity.Value-r.PeakAllocated)) / slope
		r.Growth.StepsLeft = profile.Some(int64(left))
		r.Growth.TimeLeft = profile.Some(left * (to - from).Seconds() / float64(last.step-first.step+1))
	}
}

// slopeOf is the median rise per step between floors half the capture apart,
// which a few odd steps cannot move, and a leak every few steps does.
func slopeOf(floors []floor) float64 {
	half := len(floors) / 2
	slopes := make([]float64, len(floors)-half)
	for i := range slopes {
		a, b := floors[i], floors[i+half]
		slopes[i] = float64(b.bytes-a.bytes) / float64(b.step-a.step)
	}
	return profile.Percentile(slopes, 50)
}

// risesThroughout tells growth from one jump, from a rise that levels off, and from a saw tooth.
func risesThroughout(floors []floor, slope float64) bool {
	expected := slope * float64(floors[len(floors)-1].step-floors[0].step) / parts
	var previous int64
	for part := range parts {
		lowest := int64(math.MaxInt64)
		for _, f := range floors[part*len(floors)/parts : (part+1)*len(floors)/parts] {
			lowest = min(lowest, f.bytes)
		}
		if part > 0 && float64(lowest-previous) < leastRise*expected {
			return false
		}
		previous = lowest
	}
	return true
}
