package timeline

import "stepscope/parser/profile"

// Columns is the number of columns in a tile. A column is about a pixel wide.
const Columns = 256

// Window is the time that one tile covers.
type Window struct{ Start, Column profile.Time }

func (w Window) end() profile.Time { return w.Start + Columns*w.Column }

// columnEnd returns the end of the column that holds t.
func (w Window) columnEnd(t profile.Time) profile.Time {
	return t + w.Column - (t-w.Start)%w.Column
}

// Mark is one slice, or all the slices narrower than a column that start in one.
type Mark struct {
	// Busy sums the durations, so its share of the mark is how solid to draw it.
	Start, End, Busy profile.Time
	Count            int
	// Slice is the longest of them.
	Slice profile.SliceID
	// Mix splits Busy on a stream, where there are several slices that are not dimmed.
	Mix *Mix
	// Dimmed marks are the whole row, to be drawn faintly behind those that match.
	Dimmed bool
}

// Tile returns the marks of a row that touch the window: at most two a column,
// and as many dimmed ones before them if match applies to the row. Without a
// match the cost follows columns; with one it adds a pass over the window's symbols.
func (v *View) Tile(row int, window Window, match *Match) []Mark {
	t := v.Index.track(v.Rank, row)
	wanted := match.on(&v.Rank.Lanes[v.Rank.LaneOf(t.at(0))])
	applies := wanted != nil
	var all, matching []Mark
	add := func(from, to int) {
		mark := t.mark(from, to)
		if mark.Dimmed = applies; !applies && t.mixed && mark.Count > 1 {
			mark.Mix = t.mix(from, to)
		}
		if all = append(all, mark); !applies {
			return
		}
		if mark := t.markMatching(from, to, wanted); mark.Count > 0 {
			matching = append(matching, mark)
		}
	}

	position := t.firstFrom(0, window.Start)
	if position > 0 {
		// A narrow slice that spills in belongs to a mark of the tile before.
		if id := t.at(position - 1); t.slices.End(id) > window.Start && t.slices.Dur[id] >= window.Column {
			add(position-1, position)
		}
	}
	for position < t.count && t.start(position) < window.end() {
		next := t.firstFrom(position, window.columnEnd(t.start(position)))
		if last := next - 1; last > position && t.slices.Dur[t.at(last)] >= window.Column {
			add(position, last)
			position = last
		}
		add(position, next)
		position = next
	}
	return append(all, matching...)
}

func (t *track) mark(from, to int) Mark {
	busy, longest := t.sum(from, to)
	return Mark{Start: t.start(from), End: t.slices.End(t.at(to - 1)), Busy: busy, Count: to - from, Slice: longest.Slice}
}

func (t *track) markMatching(from, to int, wanted []bool) Mark {
	symbols, durs := t.slices.Symbol, t.slices.Dur
	for from < to && !wanted[symbols[t.at(from)]] {
		from++
	}
	for from < to && !wanted[symbols[t.at(to-1)]] {
		to--
	}
	if from == to {
		return Mark{}
	}
	mark := Mark{Start: t.start(from), End: t.slices.End(t.at(to - 1))}
	if t.mixed && to-from > 1 {
		mark.Mix = &Mix{}
	}
	longest := profile.Time(-1)
	for position := from; position < to; position++ {
		if id := t.at(position); wanted[symbols[id]] {
			mark.Count++
			mark.Busy += durs[id]
			if mark.Mix != nil {
				mark.Mix.add(&t.symbols[symbols[id]], durs[id])
			}
			if durs[id] > longest {
				longest, mark.Slice = durs[id], id
			}
		}
	}
	return mark
}
