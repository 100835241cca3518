package ascend

import (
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
	traced := slices.ContainsFunc(b.Symbols, func(s profile.Symbol) bool { return s.Kind == profile.KindKernel })

	if len(r.kernels.calls) > 0 {
		r.tasks.calls = slices.DeleteFunc(r.tasks.calls, func(c call) bool {
			kind := r.tasks.distinct[c.task].kind()
			return kind == profile.KindKernel || kind == profile.KindCollective
		})
	}
	addCalls(b, &r.tasks, nil)
	r.kernels.sort()
	switch {
	case !traced:
		addCalls(b, &r.kernels, nil)
	case len(b.Warnings) > 0:
		if added := addCalls(b, &r.kernels, b.WorkStarts()); added > 0 {
			r.warn(r.run.inputs[kernelTable][0], "repaired.from_table", "count", added)
		}
	}

	launchers := graphLaunchers(b.Rank)
	setKind(b.Rank, launchers, profile.KindKernel) // only work is linked through flows
	rank := b.Build()
	setKind(rank, launchers, profile.KindControl)

	unifyDevices(rank)
	if strays := join(rank, &r.kernels); strays > 0 && traced && r.run.has(kernelTable) {
		r.warn(r.run.inputs[kernelTable][0], "unmatched_kernels", "count", strays, "rows", len(r.kernels.calls))
	}
	markRepeats(rank)
	linkGraphKernels(rank, launchers)
	rank.StepWindows = mergeWindows(r.kernels.windows)
	if len(rank.StepWindows) == 0 {
		rank.StepWindows = markedWindows(rank)
	}
	return rank
}

// keepOnlyDurations turns a table whose start times are lost into statistics.
func (r *reading) keepOnlyDurations(k kind, t *tasks) {
	if !t.lostStarts() {
		return
	}
	rows := make([]statistic, len(t.distinct))
	for _, c := range t.calls {
		of := &t.distinct[c.task]
		rows[c.task].add(statistic{task: *of, device: of.device, Total: profile.Total{Count: 1, Sum: c.dur, Min: c.dur, Max: c.dur}})
	}
	r.statistics[k] = slices.DeleteFunc(rows, func(row statistic) bool { return !row.task.kind().IsWork() })
	r.warn(r.run.inputs[k][0], "rounded_times", "count", len(t.calls))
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

// addCalls makes slices of the calls that do not start at a known time.
func addCalls(b *profile.Builder, t *tasks, known []profile.Time) (added int) {
	slices.Sort(known)
	sites := make([]profile.Optional[profile.SiteID], len(t.distinct))
	for _, c := range t.calls {
		for len(known) > 0 && known[0] < c.start-sameStart {
			known = known[1:]
		}
		if len(known) > 0 && known[0] <= c.start+sameStart {
			known = known[1:]
			continue
		}
		if of := &t.distinct[c.task]; !sites[c.task].Known {
			sites[c.task] = profile.Some(b.Site(of.lane(), of.symbol(b.Rank)))
		}
		b.Add(profile.Row{Start: c.start, Dur: c.dur, Site: sites[c.task].Value, Args: c.args})
		added++
	}
	b.CompleteEvents += added
	return added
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
