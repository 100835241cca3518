package kernels

import (
	"math"
	"slices"

	"stepscope/parser/profile"
)

// grouping assigns symbols to the rows of a table.
type grouping struct {
	// rowOf is indexed by symbol, and is noRow for those not selected.
	rowOf []int32
	// symbols holds the first symbol of each row.
	symbols []*profile.Symbol
	byShape bool
}

const noRow = -1

// group makes a row per type, or per type and shape. Rows of one class are neighbours.
func (s *selection) group(byShape bool) *grouping {
	g := &grouping{rowOf: slices.Repeat([]int32{noRow}, len(s.bySymbol)), byShape: byShape}
	var byClass [profile.ClassCount][]int32
	for i := range s.bySymbol {
		if class := s.rank.Symbols[i].Class; s.bySymbol[i].count > 0 {
			byClass[class] = append(byClass[class], int32(i))
		}
	}
	for _, members := range byClass {
		rows := make(map[[3]profile.StringID]int32, len(members))
		for _, i := range members {
			symbol := &s.rank.Symbols[i]
			key := [3]profile.StringID{symbol.Type}
			if byShape {
				key[1], key[2] = symbol.Inputs, symbol.InputTypes
			}
			row, known := rows[key]
			if !known {
				row = int32(len(g.symbols))
				rows[key], g.symbols = row, append(g.symbols, symbol)
			}
			g.rowOf[i] = row
		}
	}
	return g
}

func (s *selection) tallies(g *grouping) []tally {
	tallies := make([]tally, len(g.symbols))
	for symbol, row := range g.rowOf {
		if row != noRow && s.bySymbol[symbol].count > 0 {
			tallies[row].add(s.bySymbol[symbol])
		}
	}
	return tallies
}

func (s *selection) figures(t tally) Stat {
	stat := Stat{Count: t.count, Total: t.sum, Mean: (t.sum + profile.Time(t.count/2)) / profile.Time(t.count)}
	if !s.fromTotals {
		stat.Longest = profile.Span{Rank: s.rank.ID, Start: s.rank.Slices.Start[t.longest], End: s.rank.Slices.End(t.longest)}
	}
	if !s.fromTotals || t.max > 0 {
		stat.Max = profile.Some(t.max)
	}
	return stat
}

func (s *selection) stat(symbol *profile.Symbol, t tally, withShape bool) Stat {
	stat := s.figures(t)
	stat.Name, stat.Class, stat.Kind, stat.Role = s.rank.Text(symbol.Type), symbol.Class, symbol.Kind, symbol.Role
	stat.Fused = symbol.Role == profile.RoleFusedCollective
	if s.fromTotals && symbol.Kind == profile.KindOperator {
		stat.Self = profile.Some(t.sum) // tables of operators are read by self time
	}
	if symbol.Short != symbol.Type {
		stat.Short = s.rank.Text(symbol.Short)
	}
	if withShape {
		stat.Inputs, stat.InputTypes = s.rank.Text(symbol.Inputs), s.rank.Text(symbol.InputTypes)
	}
	return stat
}

// totals lists the rows that have calls, without the figures that need a second pass.
func (s *selection) totals(g *grouping) []Stat {
	tallies, called := s.tallies(g), 0
	for _, t := range tallies {
		called += int(min(t.count, 1))
	}
	stats := make([]Stat, 0, called)
	for row, t := range tallies {
		if t.count > 0 {
			stats = append(stats, s.stat(g.symbols[row], t, g.byShape))
		}
	}
	return longestFirst(stats, itself)
}

// describe lists the rows of the selection's own grouping in full and, on the
// device, their classes. Each amend sees the rows in the grouping's order.
func (s *selection) describe(g *grouping, amend ...func(rows []Stat)) (rows, classes []Stat) {
	tallies := s.tallies(g)
	rows = make([]Stat, len(tallies))
	var byClass [profile.ClassCount]tally
	var all tally
	for row, t := range tallies {
		rows[row] = s.stat(g.symbols[row], t, g.byShape)
		byClass[rows[row].Class].add(t)
		all.add(t)
	}
	classes = []Stat{}
	for class, t := range byClass {
		if t.count > 0 && s.side == Device {
			stat := s.figures(t)
			stat.Class = profile.Class(class)
			stat.Name, stat.Kind = stat.Class.String(), rows[slices.IndexFunc(g.symbols, isOf(stat.Class))].Kind
			classes = append(classes, stat)
		}
	}
	switch {
	case s.fromTotals:
	case all.max <= math.MaxUint32:
		addQuantiles(s, g, make([]uint32, all.count), rows, classes)
	default:
		addQuantiles(s, g, make([]profile.Time, all.count), rows, classes)
	}
	if s.side == Host && !s.fromTotals {
		s.addSelfTime(g, rows)
	}
	for _, change := range amend {
		change(rows)
	}
	return longestFirst(rows, itself), longestFirst(classes, itself)
}

func isOf(class profile.Class) func(*profile.Symbol) bool {
	return func(symbol *profile.Symbol) bool { return symbol.Class == class }
}

// addQuantiles deals all durations out by row, so that each row and each class is one stretch of room.
func addQuantiles[T duration](s *selection, g *grouping, room []T, rows, classes []Stat) {
	next := make([]int32, len(rows))
	for row := 1; row < len(rows); row++ {
		next[row] = next[row-1] + int32(rows[row-1].Count)
	}
	symbols, durations := s.rank.Slices.Symbol, s.rank.Slices.Dur
	for _, r := range s.runs {
		for id := r.first; id < r.end; id++ {
			if row := g.rowOf[symbols[id]]; row != noRow {
				room[next[row]] = T(durations[id])
				next[row]++
			}
		}
	}
	for _, stats := range [][]Stat{rows, classes} {
		rest := room
		for i := range stats {
			setQuantiles(&stats[i], rest[:stats[i].Count])
			rest = rest[stats[i].Count:]
		}
	}
}

// addSelfTime takes from each call the part of it that its listed children cover.
// A child counts whether or not it is selected itself.
func (s *selection) addSelfTime(g *grouping, rows []Stat) {
	all := &s.rank.Slices
	listed := make([]bool, len(s.rank.Symbols))
	for i := range listed {
		listed[i] = Host.lists(&s.rank.Symbols[i])
	}
	selected := s.members()
	nested := make([]profile.Time, len(rows))
	for _, r := range wholeLanes(s.rank, Host) {
		for id := r.first; id < r.end; id++ {
			parent := all.Caller[id]
			if !selected.Has(parent) || !listed[all.Symbol[id]] {
				continue
			}
			if row := g.rowOf[all.Symbol[parent]]; row != noRow {
				nested[row] += max(0, min(all.End(id), all.End(parent))-max(all.Start[id], all.Start[parent]))
			}
		}
	}
	for row := range rows {
		rows[row].Self = profile.Some(max(0, rows[row].Total-nested[row]))
	}
}
