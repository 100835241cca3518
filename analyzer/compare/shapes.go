package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"stepscope/parser/profile"
)

// Two models with as many layers run the same kernels equally often. Only the
// shapes tell them apart, where both captures recorded those.

// widths sums the time of matrix products by each dimension of their weights. Nearly
// all have the hidden size as one, whatever the batch, the fusion or the parallel size.
func (s *side) widths() map[int64]profile.Time {
	times := map[int64]profile.Time{}
	for _, row := range s.first().Limits.Shapes {
		if product := row.Product.Value; row.Product.Known {
			for _, size := range slices.Compact([]int64{product.N, product.K}) {
				times[size] += row.Total
			}
		}
	}
	return times
}

// otherWidth refuses two sides if the hidden size of each plays little part in the other.
func otherWidth(sides Pair[*side]) profile.Message {
	times := both(sides, (*side).widths)
	if len(times.Before) == 0 || len(times.After) == 0 {
		return profile.Message{}
	}
	width := both(times, func(times map[int64]profile.Time) int64 {
		return slices.MaxFunc(slices.Sorted(maps.Keys(times)), func(a, b int64) int { return cmp.Compare(times[a], times[b]) })
	})
	if 2*times.Before[width.After] < times.Before[width.Before] && 2*times.After[width.Before] < times.After[width.After] {
		return profile.Say("not_comparable.width", "before", width.Before, "after", width.After)
	}
	return profile.Message{}
}

// shapes lists the sizes that each kernel type worked on. A product's size does not depend on its layout.
func (s *side) shapes() map[string][]string {
	sizes := map[string][]string{}
	for _, row := range s.first().Limits.Shapes {
		size := row.Inputs
		if product := row.Product.Value; row.Product.Known {
			size = fmt.Sprint(product.M, product.N, product.K)
		}
		sizes[row.Name] = append(sizes[row.Name], size)
	}
	return sizes
}

// otherShapes stands in for token counts where there are no steps: it refuses two
// sides whose common kernels never work on the same sizes.
func otherShapes(sides Pair[*side]) (reason profile.Message) {
	sizes := both(sides, (*side).shapes)
	for name, before := range sizes.Before {
		for _, size := range sizes.After[name] {
			if slices.Contains(before, size) {
				return profile.Message{}
			}
			reason = profile.Say("not_comparable.shapes")
		}
	}
	return reason
}
