package kernels

import (
	"slices"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Query asks for one table.
type Query struct {
	Filter
	Side    Side
	ByShape bool
}

// IsSummary reports whether Summarise has already answered the query.
func (q *Query) IsSummary() bool {
	return q.Side == Device && !q.ByShape && !q.byTime() && len(q.Classes) == 0 && q.Name == ""
}

// Table answers a Query. It holds none of the rank's memory.
type Table struct {
	Rows []Stat `json:"rows"`
	// Classes is given for the device.
	Classes []Stat `json:"classes,omitempty"`
	// FromTotals says that the capture has only statistics, which steps and time cannot filter.
	FromTotals bool `json:"from_totals,omitzero"`
}

// Attribute tabulates the calls of a rank that pass a filter.
func Attribute(rank *profile.Rank, found []steps.Step, query Query) Table {
	scope := query.on(rank, found)
	s := scope.selectSide(query.Side)
	if len(rank.Totals) > 0 && query.Side == Device && !query.ByShape && !scope.byTime() && !scope.namesCaller {
		s = selectFullest(rank, Device)
		s.keep(scope.keepsWork)
	}
	g := s.group(query.ByShape)
	table := Table{FromTotals: s.fromTotals}
	table.Rows, table.Classes = s.describe(g, func(rows []Stat) {
		if s.side == Host && !s.fromTotals {
			s.addDeviceTime(g, rows, scope)
		}
	})
	return table
}

// PhaseTable is a Table over the steps of one phase, with counts and totals only.
type PhaseTable struct {
	Phase profile.Phase `json:"phase"`
	Steps int           `json:"steps"`
	Rows  []Stat        `json:"rows"`
}

// AttributePhases answers a query once for each phase that has a step left.
func AttributePhases(rank *profile.Rank, found []steps.Step, query Query) (tables []PhaseTable) {
	if len(rank.Work) == 0 {
		return nil
	}
	for phase := range profile.Phase(profile.PhaseCount) {
		narrowed, table := query, PhaseTable{Phase: phase}
		narrowed.Steps = func(step *steps.Step) bool {
			return step.Phase == phase && (query.Steps == nil || query.Steps(step)) &&
				step.End > query.From.Or(-profile.MaxTime) && step.Start < query.To.Or(profile.MaxTime)
		}
		for i := range found {
			if narrowed.Steps(&found[i]) {
				table.Steps++
			}
		}
		if table.Steps > 0 {
			s := narrowed.on(rank, found).selectSide(query.Side)
			table.Rows = s.totals(s.group(query.ByShape))
			tables = append(tables, table)
		}
	}
	return tables
}

// addDeviceTime gives each host row the device time that its calls launched,
// whenever that work ran, and the class that holds most of it, if one does.
func (s *selection) addDeviceTime(g *grouping, rows []Stat, scope *scope) {
	work := selectRuns(s.rank, Device, wholeLanes(s.rank, Device))
	work.keep(scope.keepsWork)
	selected := s.members()
	all := &s.rank.Slices
	launched := make([]profile.Time, len(rows))
	// An operator nested in another of its name must not count the same work twice.
	counted := slices.Repeat([]profile.SliceID{profile.NoSlice}, len(rows))
	// lead is by how much a row's class is ahead in a majority vote.
	lead := make([]profile.Time, len(rows))
	linked := false
	work.each(func(id profile.SliceID) {
		for caller := range s.rank.Callers(id) {
			linked = true
			if row := g.rowOf[all.Symbol[caller]]; row != noRow && counted[row] != id && selected.Has(caller) {
				launched[row] += all.Dur[id]
				counted[row] = id
				if class := s.rank.SymbolOf(id).Class; class == rows[row].Class {
					lead[row] += all.Dur[id]
				} else if lead[row] -= all.Dur[id]; lead[row] < 0 {
					rows[row].Class, lead[row] = class, -lead[row]
				}
			}
		}
	})
	for row := range rows {
		rows[row].Device = profile.Optional[profile.Time]{Value: launched[row], Known: linked}
	}
}
