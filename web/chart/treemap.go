package chart

import (
	"cmp"
	"slices"

	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
	"stepscope/web/locale"
)

// Tiles are made square for a treemap of about this many pixels, and then stretch with the page.
const (
	treemapWidth  = 900
	treemapHeight = 320
	// Kernels below this share of the whole merge into one tile per class.
	smallestTilePercent = 0.08
)

type box struct{ x, y, width, height float64 }

type tile struct {
	box
	class             profile.Class
	label, text, href string
	// detail follows the label and text in the tooltip.
	detail string
	value  float64
}

func (t tile) tip() string { return t.label + "\n" + t.text + "\n" + t.detail }

// caption is as much of the label as the tile holds on a page of common width.
func (t tile) caption() string {
	const margin, letter = 8, 6
	if letters, room := []rune(t.label), int(t.width-margin)/letter; len(letters) > room {
		return string(letters[:room-1]) + "…"
	}
	return t.label
}

// tilesOf lays out kernels, longest first, inside a box for each class.
func tilesOf(l *locale.Locale, stats []kernels.Stat, href func(*kernels.Stat) string) (tiles []tile) {
	whole := kernels.Sum(stats)
	spell := func(time profile.Time) string { return time.String() + " · " + locale.Percent(time.Percent(whole)) }
	var (
		byClass [profile.ClassCount][]tile
		small   [profile.ClassCount]kernels.Stat
		classes = make([]tile, profile.ClassCount)
	)
	for i := range stats {
		stat := &stats[i]
		classes[stat.Class].class = stat.Class
		classes[stat.Class].value += float64(stat.Total)
		if stat.Total.Percent(whole) < smallestTilePercent {
			small[stat.Class].Total += stat.Total
			small[stat.Class].Count++
			continue
		}
		t := tile{
			class: stat.Class, label: stat.Label(), text: spell(stat.Total), value: float64(stat.Total),
			detail: l.T("attribution.tile", "count", locale.Count(stat.Count), "mean", stat.Mean),
		}
		if stat.Inputs != "" {
			t.detail += "\n" + stat.Inputs
		}
		if href != nil {
			t.href = href(stat)
		}
		byClass[stat.Class] = append(byClass[stat.Class], t)
	}
	for _, class := range squarify(classes, box{0, 0, treemapWidth, treemapHeight}) {
		rest := small[class.class]
		tiles = append(tiles, squarify(append(byClass[class.class], tile{
			class: class.class, label: l.T("attribution.smaller", "count", locale.Count(rest.Count)), text: spell(rest.Total), value: float64(rest.Total),
		}), class.box)...)
	}
	return tiles
}

// squarify fills room with the tiles that have a value, largest first, in strips
// along its shorter side. A strip grows while that keeps its tiles nearer square.
func squarify(tiles []tile, room box) []tile {
	tiles = slices.DeleteFunc(tiles, func(t tile) bool { return t.value <= 0 })
	slices.SortStableFunc(tiles, func(a, b tile) int { return cmp.Compare(b.value, a.value) })
	var left float64
	for _, t := range tiles {
		left += t.value
	}
	for rest := tiles; len(rest) > 0; {
		side, across := min(room.width, room.height), max(room.width, room.height)
		stretch := func(last tile, sum float64) float64 {
			thickness := across * sum / left
			return max(side*rest[0].value/sum/thickness, thickness/(side*last.value/sum))
		}
		count, sum := 1, rest[0].value
		for count < len(rest) && stretch(rest[count], sum+rest[count].value) <= stretch(rest[count-1], sum) {
			count, sum = count+1, sum+rest[count].value
		}
		room = layStrip(rest[:count], sum, across*sum/left, room)
		rest, left = rest[count:], left-sum
	}
	return tiles
}

// layStrip places a strip along room's shorter side and returns the room that is left.
func layStrip(strip []tile, sum, thickness float64, room box) box {
	upright := room.width >= room.height
	var done float64
	for i := range strip {
		share := strip[i].value / sum
		if upright {
			strip[i].box = box{room.x, room.y + done*room.height, thickness, share * room.height}
		} else {
			strip[i].box = box{room.x + done*room.width, room.y, share * room.width, thickness}
		}
		done += share
	}
	if upright {
		return box{room.x + thickness, room.y, max(0, room.width-thickness), room.height}
	}
	return box{room.x, room.y + thickness, room.width, max(0, room.height-thickness)}
}
