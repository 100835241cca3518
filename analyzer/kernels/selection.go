package kernels

import (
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

func selectAll(rank *profile.Rank, side Side) *selection {
	s := selectRuns(rank, side, wholeLanes(rank, side))
	if slices.ContainsFunc(s.bySymbol, func(t tally) bool { return t.count > 0 }) {
		return s
	}
	s.runs, s.fromTotals = nil, true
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

// runsIn returns the slices that begin in the chosen stretches. Stretch i lasts
// from starts[i] to the next start, and the last one has no end.
func runsIn(rank *profile.Rank, side Side, starts []profile.Time, chosen []bool) (runs []run) {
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

func deviceStarts(found []steps.Step) []profile.Time {
	starts := make([]profile.Time, len(found))
	for i := range found {
		starts[i] = found[i].Start
	}
	return starts
}

// hostStarts returns when the host began each step, which is earlier than the
// device did: at the outermost call behind the step's first launch that began
// after the previous step's first launch.
func hostStarts(rank *profile.Rank, found []steps.Step) []profile.Time {
	starts := deviceStarts(found)
	previous := -profile.MaxTime
	for i := range found {
		work := rank.Work[found[i].FirstWork:found[i].EndWork]
		if at := slices.IndexFunc(work, func(id profile.SliceID) bool { return rank.Slices.Caller[id] != profile.NoSlice }); at >= 0 {
			launched := previous
			for caller := range rank.Callers(work[at]) {
				if start := rank.Slices.Start[caller]; start > previous {
					starts[i] = start
					if kind := rank.SymbolOf(caller).Kind; launched == previous || kind == profile.KindEnqueue {
						launched = start
					}
				}
			}
			previous = launched
		}
	}
	for i := len(starts) - 2; i >= 0; i-- {
		starts[i] = min(starts[i], starts[i+1])
	}
	return starts
}
