package kernels

import (
	"slices"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Filter narrows an attribution. The zero Filter keeps everything.
type Filter struct {
	// Steps chooses among the rank's steps. Nil keeps all time, also that before the first.
	Steps func(*steps.Step) bool
	// Class and Kernel (a Stat's Name) choose device work and, on the host, the calls that launched it.
	Class  profile.Optional[profile.Class]
	Kernel string
	// From and To keep the calls that begin in that range, on the capture's clock.
	From, To profile.Optional[profile.Time]
}

func (f *Filter) byTime() bool { return f.Steps != nil || f.From.Known || f.To.Known }
func (f *Filter) byWork() bool { return f.Class.Known || f.Kernel != "" }

// Query asks for one table.
type Query struct {
	Filter
	Side    Side
	ByShape bool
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
	s := query.selectSide(rank, found, query.Side)
	g := s.group(query.ByShape)
	table := Table{FromTotals: s.fromTotals}
	table.Rows, table.Classes = s.describe(g, func(rows []Stat) {
		if s.side == Host && !s.fromTotals {
			s.addDeviceTime(g, rows, &query.Filter)
		}
	})
	return table
}

// PhaseTable is a Table over the steps of one phase, with counts and totals only.
type PhaseTable struct {
	Phase profile.Phase
	Steps int
	Rows  []Stat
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
			s := narrowed.selectSide(rank, found, query.Side)
			table.Rows = s.totals(s.group(query.ByShape))
			tables = append(tables, table)
		}
	}
	return tables
}

func (f *Filter) selectSide(rank *profile.Rank, found []steps.Step, side Side) *selection {
	var s *selection
	switch hasSlices := len(wholeLanes(rank, side)) > 0; {
	case side == Host && f.byWork():
		return selectRuns(rank, Host, launchersOf(f.selectSide(rank, found, Device)))
	case hasSlices && f.byTime():
		s = selectRuns(rank, side, f.runs(rank, found, side))
	default:
		s = selectAll(rank, side)
	}
	if f.byWork() {
		s.keep(func(symbol *profile.Symbol) bool { return f.keepsWork(rank, symbol) })
	}
	return s
}

func (f *Filter) keepsWork(rank *profile.Rank, symbol *profile.Symbol) bool {
	return symbol.Class == f.Class.Or(symbol.Class) && (f.Kernel == "" || string(rank.Strings.Bytes(symbol.Type)) == f.Kernel)
}

func (f *Filter) runs(rank *profile.Rank, found []steps.Step, side Side) []run {
	runs := wholeLanes(rank, side)
	if f.Steps != nil {
		starts, chosen := deviceStarts(found), make([]bool, len(found))
		if side == Host {
			starts = hostStarts(rank, found)
		}
		for i := range found {
			chosen[i] = f.Steps(&found[i])
		}
		runs = runsIn(rank, side, starts, chosen)
	}
	for i, r := range runs {
		starts := rank.Slices.Start[r.first:r.end]
		first, _ := slices.BinarySearch(starts, f.From.Or(-profile.MaxTime))
		end, _ := slices.BinarySearch(starts, f.To.Or(profile.MaxTime))
		runs[i] = run{r.first + profile.SliceID(first), r.first + profile.SliceID(max(first, end))}
	}
	return runs
}

// launchersOf returns every host call in the chains that launched some work.
func launchersOf(work *selection) (runs []run) {
	rank := work.rank
	launchers := newSliceSet(rank.Slices.Len())
	work.each(func(id profile.SliceID) {
		for caller := range rank.Callers(id) {
			if launchers.has(caller) {
				break
			}
			launchers.add(caller)
		}
	})
	for _, lane := range wholeLanes(rank, Host) {
		for id := lane.first; id < lane.end; id++ {
			first := id
			for id < lane.end && launchers.has(id) {
				id++
			}
			if id > first {
				runs = append(runs, run{first, id})
			}
		}
	}
	return runs
}

// addDeviceTime gives each host row the device time that its calls launched,
// whenever that work ran.
func (s *selection) addDeviceTime(g *grouping, rows []Stat, filter *Filter) {
	work := selectRuns(s.rank, Device, wholeLanes(s.rank, Device))
	work.keep(func(symbol *profile.Symbol) bool { return filter.keepsWork(s.rank, symbol) })
	selected := newSliceSet(s.rank.Slices.Len())
	for _, r := range s.runs {
		selected.addRun(r)
	}
	all := &s.rank.Slices
	launched := make([]profile.Time, len(rows))
	// An operator nested in another of its name must not count the same work twice.
	counted := slices.Repeat([]profile.SliceID{profile.NoSlice}, len(rows))
	linked := false
	work.each(func(id profile.SliceID) {
		for caller := range s.rank.Callers(id) {
			linked = true
			if row := g.rowOf[all.Symbol[caller]]; row != noRow && counted[row] != id && selected.has(caller) {
				launched[row] += all.Dur[id]
				counted[row] = id
			}
		}
	})
	for row := range rows {
		rows[row].Device = profile.Optional[profile.Time]{Value: launched[row], Known: linked}
	}
}
