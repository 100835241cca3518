package kernels

import (
	"math"
	"strings"

	"stepscope/parser/profile"
)

// Peak holds a device's highest rates: 16-bit matrix arithmetic and memory bandwidth.
type Peak struct {
	TFLOPS profile.Optional[Sourced] `json:"tflops,omitzero"`
	GBps   profile.Optional[Sourced] `json:"gb_per_s,omitzero"`
}

// Sourced is a figure and where it comes from.
type Sourced struct {
	Value  float64         `json:"value"`
	Source profile.Message `json:"source"`
}

const enteredPeak = "peak.entered"

// Entered reports whether the figure is the user's own.
func (s Sourced) Entered() bool { return s.Source.ID() == enteredPeak }

// No data sheet is at hand for Hygon's cards, so these are figures that its users report.
// One architecture comes with several numbers of compute units.
var reportedPeaks = []struct {
	namePrefixes []string
	units        int
	card, origin string
	measured     bool
	tflops, gbps float64
}{
	{[]string{"K100_AI", "K500SM_AI"}, 120, "K100_AI", "wangzy0327/hblas-bench", false, 196, 896},
	{[]string{"BW"}, 80, "BW1000", "wangzy0327/hblas-bench", false, 480, 1600},
	{[]string{"BW"}, 72, "BW1102", "LearnMF/kernel-roofline-analysis-tools", true, 375, 2015},
	{[]string{"BW"}, 64, "BW100", "mantuoluozk/dcu-microarch-guide", true, 333, 1367},
}

// An Ascend cube core multiplies two 16 by 16 matrices of 16-bit numbers per cycle.
const cubeFLOPsPerCycle = 8192

func sourced(value float64, id string, pairs ...any) profile.Optional[Sourced] {
	return profile.Some(Sourced{value, profile.Say(id, pairs...)})
}

func peakOf(rank *profile.Rank, clock *Frequency, options Options) (peak Peak) {
	facts := &rank.Facts
	megahertz := float64(facts.ClockMHz)
	if clock != nil {
		megahertz = clock.RatedMHz
	}
	if rank.Vendor == profile.Ascend && facts.Cores > 0 && megahertz > 0 {
		peak.TFLOPS = sourced(float64(facts.Cores)*megahertz*cubeFLOPsPerCycle/1e6, "peak.cube", "cores", facts.Cores, "mhz", math.Round(megahertz))
	}
	for _, known := range reportedPeaks {
		for _, prefix := range known.namePrefixes {
			if rank.Vendor != profile.DCU || !strings.HasPrefix(facts.Device, prefix) || facts.Cores != known.units {
				continue
			}
			id := "peak.reported"
			if known.measured {
				id = "peak.measured"
			}
			peak.TFLOPS = sourced(known.tflops, id, "card", known.card, "origin", known.origin)
			peak.GBps = sourced(known.gbps, id, "card", known.card, "origin", known.origin)
		}
	}
	if options.PeakTFLOPS > 0 {
		peak.TFLOPS = sourced(options.PeakTFLOPS, enteredPeak)
	}
	if options.PeakGBps > 0 {
		peak.GBps = sourced(options.PeakGBps, enteredPeak)
	}
	return peak
}
