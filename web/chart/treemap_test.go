package chart

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTilesFillTheirRoomInProportion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tiles []tile
		var whole float64
		for _, value := range rapid.SliceOfN(rapid.IntRange(0, 100_000), 1, 40).Draw(t, "values") {
			tiles, whole = append(tiles, tile{value: float64(value)}), whole+float64(value)
		}
		const slack = 1e-4
		tiles = squarify(tiles, box{0, 0, treemapWidth, treemapHeight})
		for i, a := range tiles {
			require.InDelta(t, a.value/whole*treemapWidth*treemapHeight, a.width*a.height, slack)
			require.LessOrEqual(t, a.x+a.width, treemapWidth+slack)
			require.LessOrEqual(t, a.y+a.height, treemapHeight+slack)
			for _, b := range tiles[:i] {
				across := math.Min(a.x+a.width, b.x+b.width) - math.Max(a.x, b.x)
				down := math.Min(a.y+a.height, b.y+b.height) - math.Max(a.y, b.y)
				require.Less(t, math.Min(across, down), slack)
			}
		}
	})
}
