package ascend

import (
	"math"
	"slices"

	"stepscope/parser/profile"
	"stepscope/parser/table"
)

// The hardware counters that analyses use. The ratios come first.
const (
	macRatio = iota
	vectorRatio
	cubeLoadRatio
	vectorLoadRatio
	fixpipeRatio
	cubeStoreRatio
	vectorStoreRatio
	cubeMicros
	vectorMicros
	cubeCycles
	cubeOccupancy
	counterCount
)

// Chips without separate vector cores write no prefix.
var counterColumns = [counterCount]table.Column{
	macRatio:         table.Want("aic_mac_ratio", "mac_ratio", "mac_exe_ratio"),
	vectorRatio:      table.Want("aiv_vec_ratio", "vec_ratio", "vec_exe_ratio"),
	cubeLoadRatio:    table.Want("aic_mte2_ratio", "mte2_ratio", "mte2_exe_ratio"),
	vectorLoadRatio:  table.Want("aiv_mte2_ratio"),
	fixpipeRatio:     table.Want("aic_fixpipe_ratio", "fixpipe_ratio", "fixpipe_exe_ratio"),
	cubeStoreRatio:   table.Want("aic_mte3_ratio", "mte3_ratio", "mte3_exe_ratio"),
	vectorStoreRatio: table.Want("aiv_mte3_ratio"),
	cubeMicros:       table.Want("aicore_time(us)", "aic_total_time"),
	vectorMicros:     table.Want("aiv_time(us)", "aiv_total_time"),
	cubeCycles:       table.Want("aic_total_cycles", "total_cycles"),
	cubeOccupancy:    table.Want("cube_utilization(%)"),
}

// counters holds one call's counters, negative where there is none.
type counters [counterCount]float32

var noCounters = counters(slices.Repeat([]float32{-1}, counterCount))

func countersIn(rows *table.Reader) counters {
	read := noCounters
	for i := range read {
		if value, ok := rows.Float(colCounters + i); ok {
			read[i] = float32(value)
			if value < 0 {
				read[i] = math.MaxFloat32 // out of range, not missing
			}
		}
	}
	return read
}

// pipes are the ratios of a profile.Measure.
type pipes struct{ matrix, vector, load, store float32 }

var noPipes = pipes{-1, -1, -1, -1}

// pipes returns false, and no ratios, for counters that cannot be this call's.
// Under graph replay the exporter sometimes gives a kernel another's.
func (c *counters) pipes(dur profile.Time) (pipes, bool) {
	const slack, slackMicros = 1.5, 2
	if slices.Max(c[:cubeMicros]) > slack || c[cubeOccupancy] > 100*slack ||
		float64(max(c[cubeMicros], c[vectorMicros])) > slack*dur.Micros()+slackMicros {
		return noPipes, false
	}
	return pipes{
		matrix: min(c[macRatio], 1), vector: min(c[vectorRatio], 1),
		load:  min(max(c[cubeLoadRatio], c[vectorLoadRatio]), 1),
		store: min(max(c[fixpipeRatio], c[cubeStoreRatio], c[vectorStoreRatio]), 1),
	}, true
}

// clockSamples recover the clock and the number of cube cores, which no text
// file states, from the formulas behind two columns:
//
//	aicore_time      = cycles / (MHz × blocks), while the blocks fit the cores
//	cube_utilization = cycles / (MHz × cores × duration)
//
// A database lacks the second. There the most blocks that ran at once stand in.
type clockSamples struct {
	megahertz, capacity []float64
	blocks              []int32
}

const (
	enoughSamples = 256
	// The data-centre chips have from 20 to 32 cube cores.
	fewestCores, mostCores = 20, 32
)

func (s *clockSamples) add(c *counters, dur profile.Time, blocks int32) {
	if len(s.megahertz) >= enoughSamples || c[cubeCycles] <= 0 || c[cubeMicros] < 1 || blocks < 1 || blocks > mostCores {
		return
	}
	s.megahertz, s.blocks = append(s.megahertz, float64(c[cubeCycles]/c[cubeMicros])/float64(blocks)), append(s.blocks, blocks)
	if c[cubeOccupancy] >= 1 && dur > 0 {
		s.capacity = append(s.capacity, float64(100*c[cubeCycles]/c[cubeOccupancy])/dur.Micros())
	}
}

func (s *clockSamples) absorb(other clockSamples) {
	if len(s.megahertz) < enoughSamples {
		s.megahertz, s.capacity = append(s.megahertz, other.megahertz...), append(s.capacity, other.capacity...)
		s.blocks = append(s.blocks, other.blocks...)
	}
}

// chip returns zero for what the samples do not agree on.
func (s *clockSamples) chip() (megahertz, cores int) {
	const clockStep = 10
	megahertz = clockStep * int(math.Round(consensus(s.megahertz)/clockStep))
	if megahertz <= 0 {
		return 0, 0
	}
	if len(s.capacity) > 0 {
		return megahertz, int(math.Round(consensus(s.capacity) / float64(megahertz)))
	}
	for i, blocks := range s.blocks {
		if s.megahertz[i] > 0.99*float64(megahertz) && blocks >= fewestCores {
			cores = max(cores, int(blocks))
		}
	}
	return megahertz, cores
}

// consensus is the median, if at least half of the values lie within 1% of it.
func consensus(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	values = slices.Sorted(slices.Values(values))
	median := values[len(values)/2]
	first, _ := slices.BinarySearch(values, 0.99*median)
	end, _ := slices.BinarySearch(values, 1.01*median)
	if 2*(end-first) < len(values) {
		return 0
	}
	return median
}
