package profile

import (
	"cmp"
	"slices"
)

// Median returns the middle time, or the mean of the middle two. It sorts its
// argument, which is not empty.
func Median(times []Time) Time {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}

// Percentile returns the value that has percent of all, from 0 to 99, before it
// in order. It sorts its argument, which is not empty.
func Percentile[T cmp.Ordered](values []T, percent int) T {
	slices.Sort(values)
	return values[len(values)*percent/100]
}
