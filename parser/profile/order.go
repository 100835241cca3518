package profile

import "slices"

// orderOf returns the stable order by key and then by longer duration, or nil
// if that is the order already. durs may be nil.
//
// Profilers write long ordered stretches, so this merges the stretches it
// finds, and skips the parts of two stretches that do not interleave: near
// linear on real lanes, n log n at worst.
func orderOf[K Time | uint64](keys []K, durs []Time) []int32 {
	before := func(i, j int32) bool {
		return keys[i] < keys[j] || keys[i] == keys[j] && durs != nil && durs[i] > durs[j]
	}
	var edges []int32
	for i := int32(1); int(i) < len(keys); i++ {
		if before(i, i-1) {
			edges = append(edges, i)
		}
	}
	if edges == nil {
		return nil
	}
	order := identity(len(keys))
	var spare []int32
	var mergeAll func(first, end int32, edges []int32)
	mergeAll = func(first, end int32, edges []int32) {
		if len(edges) == 0 {
			return
		}
		half := len(edges) / 2
		middle := edges[half]
		mergeAll(first, middle, edges[:half])
		mergeAll(middle, end, edges[half+1:])

		settled, _ := slices.BinarySearchFunc(order[first:middle], order[middle], func(left, right int32) int {
			if before(right, left) {
				return 1
			}
			return -1
		})
		out, right := first+int32(settled), middle
		spare = append(spare[:0], order[out:middle]...)
		for _, left := range spare {
			for ; right < end && before(order[right], left); right++ {
				order[out] = order[right]
				out++
			}
			order[out] = left
			out++
		}
	}
	mergeAll(0, int32(len(keys)), edges)
	return order
}

func identity(count int) []int32 {
	order := make([]int32, count)
	for i := range order {
		order[i] = int32(i)
	}
	return order
}

// permute moves column[order[i]] to column[i]. It works through the closed
// stretches of order one at a time, so a nearly ordered column needs no copy.
func permute[T any](column []T, order []int32) {
	var spare []T
	first, reach := int32(0), int32(0)
	for i, from := range order {
		if reach = max(reach, from); int(reach) > i {
			continue
		}
		if reach > first {
			spare = append(spare[:0], column[first:reach+1]...)
			for at := first; at <= reach; at++ {
				column[at] = spare[order[at]-first]
			}
		}
		first = reach + 1
	}
}
