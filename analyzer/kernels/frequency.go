package kernels

import (
	"slices"

	"stepscope/parser/profile"
)

// Frequency describes the core clock while compute kernels ran. An idle device
// lowers its clock by design, so idle time does not count.
type Frequency struct {
	// RatedMHz is the chip's stated clock, or the highest one recorded.
	RatedMHz  float64 `json:"rated_mhz"`
	MeanMHz   float64 `json:"mean_mhz"`
	LowestMHz float64 `json:"lowest_mhz"`
	// Slowed is the kernel time at a dropped clock. Lost is what the rated clock
	// would save of it, if kernel time follows the clock.
	Slowed profile.Time `json:"slowed_us"`
	Lost   profile.Time `json:"lost_us"`
	// Dropped is set when Slowed is a share of kernel time worth reporting.
	Dropped bool `json:"dropped"`
	// Evidence is the stretch at one clock that lost most.
	Evidence profile.Span `json:"evidence,omitzero"`
}

const (
	droppedClock       = 0.95
	leastSlowedPercent = 1
)

func findFrequency(rank *profile.Rank) *Frequency {
	if len(rank.Work) == 0 {
		return nil
	}
	var series *profile.Counter
	device := rank.Lanes[rank.LaneOf(rank.Work[0])].Device
	for i := range rank.Counters {
		if c := &rank.Counters[i]; c.Role == profile.CounterFrequency && c.End > c.First && (series == nil || c.Device == device) {
			series = c
		}
	}
	if series == nil {
		return nil
	}
	at, clocks := rank.Samples.At[series.First:series.End], rank.Samples.Value[series.First:series.End]
	rated := max(float64(rank.Facts.ClockMHz), slices.Max(clocks))
	f := &Frequency{RatedMHz: rated, LowestMHz: rated}
	var (
		sample                   int
		total, lostHere, worst   profile.Time
		cycles, clockOfThisSpell float64
		spell                    profile.Span
	)
	for _, id := range rank.Work {
		start, took := rank.Slices.Start[id], rank.Slices.Dur[id]
		for sample+1 < len(at) && at[sample+1] <= start+took/2 {
			sample++
		}
		clock := clocks[sample]
		if rank.SymbolOf(id).Kind != profile.KindKernel || clock <= 0 {
			continue
		}
		total, cycles, f.LowestMHz = total+took, cycles+clock*float64(took), min(f.LowestMHz, clock)
		if clock != clockOfThisSpell {
			clockOfThisSpell, lostHere, spell = clock, 0, profile.Span{Rank: rank.ID, Start: start}
		}
		if clock > droppedClock*rated {
			continue
		}
		lost := profile.Time(float64(took) * (1 - clock/rated))
		f.Slowed, f.Lost, lostHere, spell.End = f.Slowed+took, f.Lost+lost, lostHere+lost, start+took
		if lostHere > worst {
			worst, f.Evidence = lostHere, spell
		}
	}
	if total == 0 {
		return nil
	}
	f.MeanMHz, f.Dropped = cycles/float64(total), f.Slowed.Percent(total) >= leastSlowedPercent
	return f
}
