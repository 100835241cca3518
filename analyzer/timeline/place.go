package timeline

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// NoRow stands for a missing row.
const NoRow = -1

// Place says what a slice is called and where it is drawn.
type Place struct {
	Slice      profile.SliceID
	Start, End profile.Time
	Label      string
	// Row is on its lane. Device work has an OperatorRow too.
	Row, OperatorRow int
}

// Label returns the readable name of a symbol.
func (v *View) Label(id profile.SymbolID) string {
	symbol := &v.Rank.Symbols[id]
	if symbol.Kind.IsWork() {
		return v.Rank.Text(cmp.Or(symbol.Short, symbol.Name))
	}
	return v.Rank.Text(symbol.Name)
}

// TypeLabel returns the readable name of a symbol's operator type.
func (v *View) TypeLabel(id profile.SymbolID) string {
	symbol := &v.Rank.Symbols[id]
	return v.Rank.Text(cmp.Or(symbol.Short, typeOf(symbol)))
}

// Busy returns the time that the top row of a band covers.
func (v *View) Busy(band Band) profile.Time {
	t := v.Index.track(v.Rank, int(band.FirstRow))
	busy, _ := t.sum(0, t.count)
	return busy
}

// Place finds a slice's rows.
func (v *View) Place(id profile.SliceID) Place {
	s, symbol := &v.Rank.Slices, v.Rank.SymbolOf(id)
	place := Place{
		Slice: id, Start: s.Start[id], End: s.End(id), Label: v.Label(s.Symbol[id]),
		Row: v.rowIn(v.Index.Lanes[v.Rank.LaneOf(id)], id), OperatorRow: NoRow,
	}
	if operators := v.Index.Operators; symbol.Kind.IsWork() && len(operators) > 0 {
		lane := slices.IndexFunc(operators, func(o Operator) bool { return o.Types > 1 || typeOf(&v.Rank.Symbols[o.Symbol]) == typeOf(symbol) })
		if lane >= 0 {
			place.OperatorRow = v.rowIn(operators[lane].Band, id)
		}
	}
	return place
}

func (v *View) rowIn(band Band, id profile.SliceID) int {
	for row := int(band.FirstRow); row < int(band.FirstRow+band.Rows); row++ {
		if _, found := v.Index.track(v.Rank, row).positionOf(id); found {
			return row
		}
	}
	return NoRow
}

func (t *track) positionOf(id profile.SliceID) (position int, found bool) {
	start := t.slices.Start[id]
	for position = t.firstFrom(0, start); position < t.count && t.start(position) == start; position++ {
		if t.at(position) == id {
			return position, true
		}
	}
	return 0, false
}

// Beside returns the slice so many places after another in a row, stopping at
// the ends. For a slice of another row it returns the one nearest in time.
func (v *View) Beside(row int, id profile.SliceID, places int) profile.SliceID {
	t := v.Index.track(v.Rank, row)
	position, found := t.positionOf(id)
	if !found {
		return v.Nearest(row, t.slices.Start[id]+t.slices.Dur[id]/2)
	}
	return t.at(min(max(position+places, 0), t.count-1))
}

// Nearest returns the slice of a row that is running at when, or else the closest.
func (v *View) Nearest(row int, when profile.Time) profile.SliceID {
	t := v.Index.track(v.Rank, row)
	after := t.firstFrom(0, when+1)
	if after == 0 || after < t.count && t.start(after)-when < when-t.slices.End(t.at(after-1)) {
		return t.at(after)
	}
	return t.at(after - 1)
}

// WorkFrom returns the device work that runs from start to end, or NoSlice.
func (v *View) WorkFrom(start, end profile.Time) profile.SliceID {
	s, work := &v.Rank.Slices, v.Rank.Work
	for at := v.Rank.FirstWorkFrom(start); at < len(work) && s.Start[work[at]] == start; at++ {
		if s.End(work[at]) == end {
			return work[at]
		}
	}
	return profile.NoSlice
}
