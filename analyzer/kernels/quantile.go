package kernels

import (
	"math/rand/v2"
	"slices"

	"stepscope/parser/profile"
)

// duration is nanoseconds. Nearly all captures fit the narrow form, which halves the memory.
type duration interface{ uint32 | profile.Time }

// setQuantiles gives stat the exact nearest-rank quantiles of values, which it reorders.
func setQuantiles[T duration](stat *Stat, values []T) {
	position := func(percent int) int { return (len(values)*percent+99)/100 - 1 }
	wanted := [...]int{position(25), position(50), position(75), position(95)}
	place(values, 0, wanted[:])
	for i, quantile := range [...]*profile.Optional[profile.Time]{&stat.P25, &stat.P50, &stat.P75, &stat.P95} {
		*quantile = profile.Some(profile.Time(values[wanted[i]]))
	}
}

// place moves into each wanted position the value that sorting would, in
// expected linear time. values begins at position offset, and wanted is ordered.
func place[T duration](values []T, offset int, wanted []int) {
	const short = 24
	for len(wanted) > 0 {
		if len(values) <= short {
			slices.Sort(values)
			return
		}
		a, b, c := values[rand.IntN(len(values))], values[rand.IntN(len(values))], values[rand.IntN(len(values))]
		pivot := max(min(a, b), min(max(a, b), c))
		cut := partition(values, pivot)
		allEqual := cut == 0
		if allEqual {
			// Nothing is less, so split off the pivot's equals, of which there can be millions.
			if pivot+1 < pivot {
				return
			}
			cut = partition(values, pivot+1)
		}
		left, _ := slices.BinarySearch(wanted, offset+cut)
		if !allEqual {
			place(values[:cut], offset, wanted[:left])
		}
		values, offset, wanted = values[cut:], offset+cut, wanted[left:]
	}
}

// partition moves the values below pivot to the front and counts them. It swaps
// on every turn, because a branch here would be mispredicted half the time.
func partition[T duration](values []T, pivot T) (below int) {
	for i, value := range values {
		values[i], values[below] = values[below], value
		var step int
		if value < pivot {
			step = 1
		}
		below += step
	}
	return below
}
