package ascend

import (
	"bytes"
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// buildTimeline joins the kernel table to the trace or database. Rows for which
// those have no event become slices, so a table alone is a device timeline and
// one beside a cut-off trace completes it.
func (r *reading) buildTimeline() *profile.Rank {
	b := r.builder
	r.keepOnlyDurations(kernelTable, &r.kernels)
	r.keepOnlyDurations(taskTable, &r.tasks)

	if len(r.kernels.calls) > 0 {
		r.tasks.calls = slices.DeleteFunc(r.tasks.calls, func(c call) bool {
			kind := r.tasks.distinct[c.task].kind()
			return kind == profile.KindKernel || kind == profile.KindCollective
		})
	}
	b.CompleteEvents += addCalls(b, &r.tasks, r.tasks.calls)
	r.kernels.sort()
	switch {
	case !r.run.has(kernelTable):
	case !r.run.has(traceFile):
		b.CompleteEvents += addCalls(b, &r.kernels, r.kernels.calls)
		r.checkWhole()
	default:
		r.completeTrace()
	}

	launchers := graphLaunchers(b.Rank)
	setKind(b.Rank, launchers, profile.KindKernel) // only work is linked through flows
	rank := b.Build()
	setKind(rank, launchers, profile.KindControl)

	unifyDevices(rank)
	join(rank, &r.kernels)
	markRepeats(rank)
	linkGraphKernels(rank, launchers)
	checkCollectives(rank)
	rank.StepWindows = mergeWindows(r.kernels.windows)
	if len(rank.StepWindows) == 0 {
		rank.StepWindows = markedWindows(rank)
	}
	return rank
}

// keepOnlyDurations turns a table whose start times are lost into statistics.
func (r *reading) keepOnlyDurations(k kind, t *tasks) {
	why := "rounded_times"
	if t.startless {
		why = "no_start_times"
	} else if !t.lostStarts() {
		return
	}
	rows := make([]statistic, len(t.distinct))
	for _, c := range t.calls {
		of := t.distinct[c.task]
		rows[c.task].add(statistic{task: *of, device: of.device, Total: profile.Total{Count: 1, Sum: c.dur, Min: c.dur, Max: c.dur}})
	}
	r.statistics[k] = slices.DeleteFunc(rows, func(row statistic) bool { return !row.task.kind().IsWork() })
	r.warn(r.run.inputs[k][0], why, "count", len(t.calls))
	*t = tasks{}
}

func (t *tasks) sort() {
	byStart := func(a, b call) int { return cmp.Compare(a.start, b.start) }
	if !slices.IsSortedFunc(t.calls, byStart) {
		slices.SortStableFunc(t.calls, byStart)
	}
}

// sameStart is how far apart two exports may put the start of one task. Older
// ones pass it through a float64, which moves in steps of 250 ns.
const sameStart = 500 * profile.Nanosecond

// checkWhole notices a table from which rows were removed, as by a spreadsheet's
// filter. Its gaps would pass for idle time, but each row states the true gap before it.
func (r *reading) checkWhole() {
	t, files := &r.kernels, r.run.inputs[kernelTable]
	if len(t.calls) == 0 || t.silent || len(files) > 1 {
		return
	}
	var idle profile.Time
	first, end := t.calls[0].start, t.calls[0].start
	for _, c := range t.calls {
		idle, end = idle+max(c.start-end, 0), max(end, c.start+c.dur)
	}
	const shareOfWall = 10
	if idle-t.waited > (end-first)/shareOfWall {
		r.warn(files[0], "rows_removed", "gaps", idle, "waits", t.waited)
	}
}

// checkCollectives notices a trace that was cut off between its streams and its
// collectives, which newer exporters write one after the other.
func checkCollectives(rank *profile.Rank) {
	if !profile.HasCode(rank.Warnings, "truncated") {
		return
	}
	var called, computed, ran bool
	for i := range rank.Symbols {
		symbol := &rank.Symbols[i]
		called = called || symbol.Kind == profile.KindOperator && bytes.HasPrefix(rank.Strings.Bytes(symbol.Name), []byte("Hccl"))
		computed, ran = computed || symbol.Kind == profile.KindKernel, ran || symbol.Kind == profile.KindCollective
	}
	if called && computed && !ran {
		rank.Warn("unrecorded_work.collectives")
	}
}

// completeTrace adds the table's rows that the trace lacks, unless the two have
// so little in common that they must be of different runs.
func (r *reading) completeTrace() {
	b, file := r.builder, r.run.inputs[kernelTable][0]
	traced := slices.ContainsFunc(b.Symbols, func(s profile.Symbol) bool { return s.Kind == profile.KindKernel })
	missing := callsOutside(r.kernels.calls, b.DeviceRows())
	// A trace may name and time a collective's tasks otherwise than the table does.
	lacksKernels := slices.ContainsFunc(missing, func(c call) bool { return r.kernels.distinct[c.task].kind() != profile.KindCollective })
	switch {
	case len(missing) == 0, !lacksKernels && len(b.Warnings) == 0:
	case traced && len(missing) == len(r.kernels.calls):
		r.warn(file, "unmatched_kernels", "rows", len(missing))
		r.kernels = tasks{}
	default:
		r.warn(file, "repaired.from_table", "count", addCalls(b, &r.kernels, missing))
	}
}

// callsOutside returns the calls for which no row has the same start and length.
func callsOutside(calls []call, rows []*profile.Row) (missing []call) {
	const sameLength = 10 * profile.Nanosecond
next:
	for _, c := range calls {
		for len(rows) > 0 && rows[0].Start < c.start-sameStart {
			rows = rows[1:]
		}
		for i := 0; i < len(rows) && rows[i].Start <= c.start+sameStart; i++ {
			if i == nearby || (rows[i].Dur-c.dur).Abs() <= sameLength {
				continue next
			}
		}
		missing = append(missing, c)
	}
	return missing
}

// addCalls makes slices of some of a table's calls, and counts them.
func addCalls(b *profile.Builder, t *tasks, calls []call) int {
	sites := make([]profile.Optional[profile.SiteID], len(t.distinct))
	symbols := t.symbolsIn(b.Rank)
	for _, c := range calls {
		if !sites[c.task].Known {
			sites[c.task] = profile.Some(b.Site(t.distinct[c.task].lane(), symbols[c.task]))
		}
		b.Add(profile.Row{Start: c.start, Dur: c.dur, Site: sites[c.task].Value, Args: c.args})
	}
	return len(calls)
}

func setKind(rank *profile.Rank, symbols []profile.SymbolID, kind profile.Kind) {
	for _, id := range symbols {
		rank.Symbols[id].Kind = kind
	}
}

// unifyDevices gives everything the device of the streams, if they share one.
func unifyDevices(rank *profile.Rank) {
	var devices []int
	for _, lane := range rank.Lanes {
		if lane.Kind == profile.LaneStream {
			devices = append(devices, lane.Device)
		}
	}
	if devices = slices.Compact(devices); len(devices) != 1 {
		return
	}
	for i := range rank.Lanes {
		if !rank.Lanes[i].Kind.OnHost() {
			rank.Lanes[i].Device = devices[0]
		}
	}
	for i := range rank.Counters {
		rank.Counters[i].Device = devices[0]
	}
}

// lanesOf lists the lanes of the given kinds.
func lanesOf(rank *profile.Rank, kinds ...profile.LaneKind) []profile.Lane {
	return slices.DeleteFunc(slices.Clone(rank.Lanes), func(lane profile.Lane) bool { return !slices.Contains(kinds, lane.Kind) })
}
