package kernels

import (
	"cmp"
	"slices"
	"sort"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Side is where time is spent.
type Side uint8

// The sides.
const (
	Device Side = iota
	Host
)

// lists reports whether a symbol gets a row on this side. Step markers do not,
// since each would be a row that holds everything.
func (s Side) lists(symbol *profile.Symbol) bool {
	if s == Device {
		return symbol.Kind.IsWork()
	}
	kind := symbol.Kind
	return (kind == profile.KindOperator || kind == profile.KindRuntime || kind == profile.KindAnnotation) && symbol.Role != profile.RoleStep
}

func (s Side) holds(lane *profile.Lane) bool {
	return lane.Kind.OnHost() == (s == Host) && lane.Kind != profile.LaneFrames
}

// run is a stretch of neighbouring slices on one lane.
type run struct{ first, end profile.SliceID }

// tally sums up calls.
type tally struct {
	count    int64
	sum, max profile.Time
	longest  profile.SliceID
}

func (t *tally) add(other tally) {
	if t.count == 0 || other.max > t.max {
		t.max, t.longest = other.max, other.longest
	}
	t.count, t.sum = t.count+other.count, t.sum+other.sum
}

// selection is some of one side's calls, tallied by symbol. The runs may hold
// other slices too: only symbols with a count belong to it.
type selection struct {
	rank     *profile.Rank
	side     Side
	runs     []run
	bySymbol []tally
	// fromTotals is set when the tallies come from a statistics table.
	fromTotals bool
}

func wholeLanes(rank *profile.Rank, side Side) (runs []run) {
	for i := range rank.Lanes {
		if lane := &rank.Lanes[i]; side.holds(lane) {
			runs = append(runs, run{lane.First, lane.End})
		}
	}
	return runs
}

// selectAll takes a side's slices or, where it has none, its statistics.
func selectAll(rank *profile.Rank, side Side) *selection {
	if s := selectRuns(rank, side, wholeLanes(rank, side)); len(rank.Totals) == 0 || !s.empty() {
		return s
	}
	return selectTotals(rank, side)
}

// selectFullest prefers the statistics, which a rank has beside slices only when those are an excerpt.
func selectFullest(rank *profile.Rank, side Side) *selection {
	if slices.ContainsFunc(rank.Totals, func(t profile.Total) bool { return side.lists(&rank.Symbols[t.Symbol]) }) {
		return selectTotals(rank, side)
	}
	return selectAll(rank, side)
}

func (s *selection) empty() bool {
	return !slices.ContainsFunc(s.bySymbol, func(t tally) bool { return t.count > 0 })
}

func selectTotals(rank *profile.Rank, side Side) *selection {
	s := &selection{rank: rank, side: side, bySymbol: make([]tally, len(rank.Symbols)), fromTotals: true}
	for _, total := range rank.Totals {
		if side.lists(&rank.Symbols[total.Symbol]) && total.Count > 0 {
			s.bySymbol[total.Symbol].add(tally{count: total.Count, sum: total.Sum, max: total.Max, longest: profile.NoSlice})
		}
	}
	return s
}

func selectRuns(rank *profile.Rank, side Side, runs []run) *selection {
	s := &selection{rank: rank, side: side, runs: runs, bySymbol: make([]tally, len(rank.Symbols))}
	symbols, durations := rank.Slices.Symbol, rank.Slices.Dur
	for _, r := range runs {
		for id := r.first; id < r.end; id++ {
			s.bySymbol[symbols[id]].add(tally{1, durations[id], durations[id], id})
		}
	}
	s.keep(side.lists)
	return s
}

// keep drops the symbols that fail the test.
func (s *selection) keep(test func(*profile.Symbol) bool) {
	for i := range s.bySymbol {
		if s.bySymbol[i].count > 0 && !test(&s.rank.Symbols[i]) {
			s.bySymbol[i] = tally{}
		}
	}
}

// each visits the selected slices, lane by lane.
func (s *selection) each(visit func(id profile.SliceID)) {
	symbols := s.rank.Slices.Symbol
	for _, r := range s.runs {
		for id := r.first; id < r.end; id++ {
			if s.bySymbol[symbols[id]].count > 0 {
				visit(id)
			}
		}
	}
}

// runsIn returns the slices that begin in the chosen steps. The last step has no end.
func runsIn(rank *profile.Rank, side Side, found []steps.Step, chosen []bool) (runs []run) {
	starts := stepStarts(found, side)
	for i := range rank.Lanes {
		lane := &rank.Lanes[i]
		for first := lane.First; first < lane.End && side.holds(lane); {
			next := sort.Search(len(starts), func(i int) bool { return starts[i] > rank.Slices.Start[first] })
			end := lane.End
			if next < len(starts) {
				end = rank.FirstFrom(lane, starts[next])
			}
			if next > 0 && chosen[next-1] {
				runs = append(runs, run{first, end})
			}
			first = end
		}
	}
	return runs
}

// stepStarts returns when one side began each step. The host runs ahead of the device.
func stepStarts(found []steps.Step, side Side) []profile.Time {
	starts := make([]profile.Time, len(found))
	next := profile.MaxTime
	for i := range slices.Backward(found) {
		start := found[i].Start
		if side == Host {
			start = cmp.Or(found[i].HostStart, start)
		}
		next = min(next, start)
		starts[i] = next
	}
	return starts
}

// runsWhere returns the slices of some runs that pass a test.
func runsWhere(among []run, test func(profile.SliceID) bool) (runs []run) {
	for _, r := range among {
		for id := r.first; id < r.end; id++ {
			first := id
			for id < r.end && test(id) {
				id++
			}
			if id > first {
				runs = append(runs, run{first, id})
			}
		}
	}
	return runs
}

// members returns every slice of the runs.
func (s *selection) members() profile.SliceSet {
	set := s.rank.Slices.NewSet()
	for _, r := range s.runs {
		set.AddRange(r.first, r.end)
	}
	return set
}
