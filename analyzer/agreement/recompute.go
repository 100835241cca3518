package agreement

import "stepscope/parser/profile"

// tally is the recomputed figures of one window.
type tally struct {
	Figures
	intervals int
	// before and after are the free time at the window's edges. Whether the
	// vendor counts them depends on its version and on events that a kernel
	// table does not hold, so either reading is accepted.
	before, after profile.Time
	// open marks the first and last window of a capture without those events.
	open bool
}

func (t *tally) freeNearest(vendor profile.Time) profile.Time {
	if t.open && vendor > t.Free+t.after {
		return vendor
	}
	nearest := t.Free
	for _, free := range [...]profile.Time{t.Free + t.before, t.Free + t.after, t.Free + t.before + t.after} {
		if (free - vendor).Abs() < (nearest - vendor).Abs() {
			nearest = free
		}
	}
	return nearest
}

type interval struct{ start, end profile.Time }

// union is ordered, disjoint intervals.
type union []interval

// with adds an interval that starts no earlier than the last.
func (u union) with(next interval) union {
	if last := len(u) - 1; last >= 0 && next.start <= u[last].end {
		u[last].end = max(u[last].end, next.end)
		return u
	}
	return append(u, next)
}

// lanes are the vendor's Computing and Communication, and the two together.
type lanes struct{ computing, communication, busy union }

// recompute follows one of the vendor's two rules. The text export builds its
// lanes for the whole capture and gives each piece to the window that holds its
// start. The database builds them per window, from the tasks that start there.
func recompute(rank *profile.Rank, windows []profile.StepWindow, fromDatabase bool) []tally {
	sums := sums{windows: windows, tallies: make([]tally, len(windows))}
	var open lanes
	window, finder := -1, finder{windows: windows}
	first, last := profile.MaxTime, -profile.MaxTime
	eachTask(rank, fromDatabase, func(task interval, collective bool) {
		at := finder.find(task.start)
		if fromDatabase && at != window {
			sums.add(&open, window)
			open, window = lanes{open.computing[:0], open.communication[:0], open.busy[:0]}, at
		}
		if at >= 0 {
			sums.tallies[at].intervals++
		}
		if collective {
			open.communication = open.communication.with(task)
		} else {
			open.computing = open.computing.with(task)
		}
		open.busy, first, last = open.busy.with(task), min(first, task.start), max(last, task.end)
	})
	if fromDatabase {
		sums.add(&open, window)
	} else if len(open.busy) > 0 {
		sums.add(&open, byStart)
		sums.addEdges(rank, first, last)
	}
	return sums.tallies
}

// byStart stands for the window that holds each piece's start.
const byStart = -2

type sums struct {
	windows []profile.StepWindow
	tallies []tally
}

// add sums the lanes into a window.
func (s *sums) add(l *lanes, window int) {
	var outside tally
	var find finder
	of := func(start profile.Time) *tally {
		at := window
		if at == byStart {
			at = find.find(start)
		}
		if at < 0 {
			return &outside
		}
		return &s.tallies[at]
	}
	find = finder{windows: s.windows}
	for _, piece := range l.computing {
		of(piece.start).Computing += piece.end - piece.start
	}
	find = finder{windows: s.windows}
	kernels := l.computing
	for _, piece := range l.communication {
		of(piece.start).Communication += piece.end - piece.start
		for at := piece.start; at < piece.end; {
			for len(kernels) > 0 && kernels[0].end <= at {
				kernels = kernels[1:]
			}
			next := interval{piece.end, piece.end}
			if len(kernels) > 0 && kernels[0].start < piece.end {
				next = kernels[0]
			}
			of(at).Exposed += max(next.start-at, 0)
			at = next.end
		}
	}
	find = finder{windows: s.windows}
	for i := 1; i < len(l.busy); i++ {
		start, end := l.busy[i-1].end, l.busy[i].start
		// A table's starts can be a nanosecond off the trace's, so ask inside the work.
		if from := of(max(start-slack, l.busy[i-1].start)); from == of(end) {
			from.Free += end - start
		} else {
			from.after += end - start
		}
	}
}

// addEdges notes the tasks before the first work and after the last, which
// exporters since late 2025 count as free time.
func (s *sums) addEdges(rank *profile.Rank, first, last profile.Time) {
	earliest, latest, traced := first, last, false
	for _, lane := range rank.Lanes {
		for id := lane.First; id < lane.End && lane.Kind == profile.LaneStream; id++ {
			if kind := rank.SymbolOf(id).Kind; kind == profile.KindCopy || kind == profile.KindControl {
				earliest, latest = min(earliest, rank.Slices.Start[id]), max(latest, rank.Slices.End(id))
			}
			traced = traced || rank.Slices.Caller[id] != profile.NoSlice
		}
	}
	head, tail := &s.tallies[0], &s.tallies[len(s.tallies)-1]
	head.before, tail.after = first-earliest, max(tail.after, latest-last)
	head.open, tail.open = !traced, !traced
}

// slack allows for windows that come from a table and tasks that come from a trace.
const slack = 2 * profile.Nanosecond

// finder finds the windows of times that mostly rise.
type finder struct {
	windows []profile.StepWindow
	next    int
}

// find returns the last window that starts by t, or -1 if that has ended.
func (f *finder) find(t profile.Time) int {
	for f.next < len(f.windows) && f.windows[f.next].Start <= t+slack {
		f.next++
	}
	if f.next == 0 || t > f.windows[f.next-1].End {
		return -1
	}
	return f.next - 1
}
