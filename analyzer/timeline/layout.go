package timeline

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

const (
	// rounding is how far neighbours overlap when an exporter rounds start and
	// duration separately. It is no reason for another row.
	rounding = profile.Nanosecond
	// probes bounds the search for a free row, which would otherwise be
	// quadratic on a lane where everything overlaps.
	probes = 64
	// operatorLanes is how many swimlanes the operator types get.
	operatorLanes = 1000
)

// layout assigns a row to each slice of a swimlane, in order of start.
type layout struct {
	// The slices are ids or, without those, consecutive from first.
	ids   []profile.SliceID
	first profile.SliceID
	mixed bool

	rowOf  []int32
	counts []int32
	ends   []profile.Time
	cursor int
}

func (l *layout) isDirect() bool { return l.ids == nil && len(l.counts) == 1 }

// layOutLane puts each slice below the one around it.
func layOutLane(rank *profile.Rank, lane *profile.Lane, band *Band) layout {
	s := &rank.Slices
	l := layout{first: lane.First, mixed: lane.Kind == profile.LaneStream, rowOf: make([]int32, lane.End-lane.First)}
	var lead, lag profile.Time
	for id := lane.First; id < lane.End; id++ {
		floor, start := 0, s.Start[id]
		if caller := s.Caller[id]; caller != profile.NoSlice {
			lead, lag = max(lead, s.Start[caller]-start), max(lag, start-s.End(caller))
			if caller >= lane.First && caller < id {
				floor = int(l.rowOf[caller-lane.First]) + 1
			}
		}
		l.rowOf[id-lane.First] = l.place(floor, start, s.End(id))
	}
	band.Lead, band.Lag = lead, lag
	return l
}

func layOutList(rank *profile.Rank, ids []profile.SliceID) layout {
	l := layout{ids: ids, rowOf: make([]int32, len(ids))}
	for i, id := range ids {
		l.rowOf[i] = l.place(0, rank.Slices.Start[id], rank.Slices.End(id))
	}
	return l
}

func (l *layout) place(floor int, start, end profile.Time) int32 {
	row := l.freeRow(floor, start)
	if row == len(l.ends) {
		l.ends, l.counts = append(l.ends, end), append(l.counts, 0)
	}
	l.ends[row] = end
	l.counts[row]++
	return int32(row)
}

// freeRow looks just below floor, then goes round the deeper rows in turn.
func (l *layout) freeRow(floor int, start profile.Time) int {
	for row := floor; row < floor+probes; row++ {
		if row == len(l.ends) || l.ends[row] <= start+rounding {
			return row
		}
	}
	for range probes {
		l.cursor = (l.cursor + 1) % len(l.ends)
		if l.cursor >= floor && l.ends[l.cursor] <= start+rounding {
			return l.cursor
		}
	}
	return len(l.ends)
}

// scatter writes the slices into order, row by row.
func (l *layout) scatter(order []profile.SliceID, rows []Row) {
	if l.isDirect() {
		return
	}
	next := make([]int64, len(rows))
	for i := range rows {
		next[i] = rows[i].First
	}
	for i, row := range l.rowOf {
		id := l.first + profile.SliceID(i)
		if l.ids != nil {
			id = l.ids[i]
		}
		order[next[row]] = id
		next[row]++
	}
}

// typeOf is what a symbol's calls are grouped by.
func typeOf(symbol *profile.Symbol) profile.StringID { return cmp.Or(symbol.Type, symbol.Name) }

// groupByOperator returns the operator lanes and the work on each, by start.
func groupByOperator(rank *profile.Rank) ([]Operator, [][]profile.SliceID) {
	tallies := make([]tally, len(rank.Symbols))
	for _, id := range rank.Work {
		tallies[rank.Slices.Symbol[id]].add(rank.Slices.Dur[id], 1)
	}
	totals := totalsByType(rank, tallies)
	operators := make([]Operator, min(len(totals), operatorLanes))
	counts := make([]int, len(operators))
	laneOfType := make([]int32, rank.Strings.Len())
	for i, total := range totals {
		lane := min(i, operatorLanes-1)
		laneOfType[typeOf(&rank.Symbols[total.symbol])] = int32(lane)
		operators[lane].Symbol = total.symbol
		operators[lane].Total += total.time
		operators[lane].Types++
		counts[lane] += total.count
	}
	members := make([][]profile.SliceID, len(operators))
	for lane, count := range counts {
		members[lane] = make([]profile.SliceID, 0, count)
	}
	for _, id := range rank.Work {
		lane := laneOfType[typeOf(rank.SymbolOf(id))]
		members[lane] = append(members[lane], id)
	}
	return operators, members
}

// tally sums the calls of one symbol, or of the type that it stands for.
type tally struct {
	time   profile.Time
	count  int
	symbol profile.SymbolID
}

func (t *tally) add(time profile.Time, count int) { t.time, t.count = t.time+time, t.count+count }

// totalsByType merges tallies, which are indexed by symbol, most time first.
func totalsByType(rank *profile.Rank, tallies []tally) []tally {
	var totals []tally
	positions := make([]int32, rank.Strings.Len())
	for symbol, one := range tallies {
		if one.count == 0 {
			continue
		}
		position := &positions[typeOf(&rank.Symbols[symbol])]
		if *position == 0 {
			totals = append(totals, tally{symbol: profile.SymbolID(symbol)})
			*position = int32(len(totals))
		}
		totals[*position-1].add(one.time, one.count)
	}
	slices.SortFunc(totals, func(a, b tally) int {
		if a.time != b.time {
			return cmp.Compare(b.time, a.time)
		}
		return cmp.Compare(a.symbol, b.symbol)
	})
	return totals
}
