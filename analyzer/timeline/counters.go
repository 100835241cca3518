package timeline

import "math"

// samplesPerBound keeps a counter's bounds to one level: even a hundred million
// samples leave few enough to scan.
const samplesPerBound = 256

// Bounds are the least and greatest of some values.
type Bounds struct{ Min, Max float64 }

var noBounds = Bounds{Min: math.Inf(1), Max: math.Inf(-1)}

func (b Bounds) with(other Bounds) Bounds {
	return Bounds{Min: min(b.Min, other.Min), Max: max(b.Max, other.Max)}
}

func boundsOf(count int, value func(int) float64) []Bounds {
	bounds := make([]Bounds, count/samplesPerBound)
	for i := range bounds {
		bounds[i] = noBounds
		for at := i * samplesPerBound; at < (i+1)*samplesPerBound; at++ {
			sample := value(at)
			bounds[i] = bounds[i].with(Bounds{sample, sample})
		}
	}
	return bounds
}
