package idle

import (
	"math"

	"stepscope/parser/profile"
)

// latencyShift keeps seven bits of a float32's fraction, so a histogram of
// latencies is right to 1% and needs no memory per launch.
const latencyShift = 16

// measureLatency takes the first work of every launch.
func measureLatency(rank *profile.Rank) profile.Optional[Latency] {
	s := &rank.Slices
	var histogram []int32
	launches, prompt := 0, 0
	for _, lane := range rank.Lanes {
		latest := profile.NoSlice
		for id := lane.First; id < lane.End && !lane.Kind.OnHost(); id++ {
			call := s.Caller[id]
			if call == latest || call == profile.NoSlice || !rank.SymbolOf(id).Kind.IsWork() {
				continue
			}
			if latest = call; histogram == nil {
				histogram = make([]int32, 1<<(31-latencyShift))
			}
			// The two clocks disagree a little, and some work begins before its call returns.
			latency := max(s.Start[id]-s.End(call), 0)
			histogram[math.Float32bits(float32(latency))>>latencyShift]++
			if launches++; latency <= PromptWithin {
				prompt++
			}
		}
	}
	if launches == 0 {
		return profile.Optional[Latency]{}
	}
	percentile := func(percent int) profile.Time {
		bucket := 0
		for below := int(histogram[0]); 100*below < percent*launches; below += int(histogram[bucket]) {
			bucket++
		}
		return profile.Time(math.Float32frombits(uint32(bucket) << latencyShift))
	}
	return profile.Some(Latency{P50: percentile(50), P95: percentile(95), PromptPercent: 100 * float64(prompt) / float64(launches)})
}
