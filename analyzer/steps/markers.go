package steps

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// markers are the step markers of one kind on one lane, by start.
type markers struct {
	kind profile.Marker
	ids  []profile.SliceID
}

func (m markers) signal() string {
	return [...]string{ByNothing, ByEngineMarker, ByScope, ByFrame, ByProfilerStep}[m.kind]
}

// findMarkers returns the best markers of the host and of the device. Of nested ones the outermost counts.
func findMarkers(rank *profile.Rank) (host, device markers) {
	kinds := make([]profile.Marker, len(rank.Symbols))
	for i := range kinds {
		kinds[i] = rank.Symbols[i].Marker
	}
	for _, lane := range rank.Lanes {
		if lane.Kind == profile.LaneRuntime || lane.Kind == profile.LaneStream || lane.Kind == profile.LaneCollectives {
			continue
		}
		var found [profile.MarkerEmpty][]profile.SliceID
		for i, symbol := range rank.Slices.Symbol[lane.First:lane.End] {
			kind, id := kinds[symbol], lane.First+profile.SliceID(i)
			if kind == profile.MarkerNone || kind == profile.MarkerEmpty {
				continue
			}
			if list := found[kind]; len(list) == 0 || rank.Slices.Start[id]+rank.Slices.Dur[id]/2 >= rank.Slices.End(list[len(list)-1]) {
				found[kind] = append(list, id)
			}
		}
		best := &device
		if lane.Kind.OnHost() {
			best = &host
		}
		for kind, ids := range found {
			kind := profile.Marker(kind)
			if len(ids) > 0 && (best.ids == nil || kind < best.kind || kind == best.kind && len(ids) > len(best.ids)) {
				*best = markers{kind, ids}
			}
		}
	}
	return host, device
}

// Origin returns the call with which the program asked for some work: the
// enqueue if the work went through a launch queue, and else the launching call.
func Origin(rank *profile.Rank, work profile.SliceID) profile.SliceID {
	for id := range rank.Callers(work) {
		switch rank.SymbolOf(id).Kind {
		case profile.KindEnqueue:
			return id
		case profile.KindRuntime, profile.KindDequeue:
		default:
			return rank.Slices.Caller[work]
		}
	}
	return rank.Slices.Caller[work]
}

// cutByLaunch gives work to the last marker that began before its launch, so
// sampling that follows a marker's end stays in its step. It returns nil without links.
func cutByLaunch(rank *profile.Rank, host markers) []cut {
	if len(host.ids) == 0 {
		return nil
	}
	starts := rank.Slices.Start
	var cuts []cut
	next := 0
	// A copy on a side stream can overtake the previous step, so only a kernel settles a cut.
	settled, settledNext := 0, 0
	for at, work := range rank.Work {
		call := rank.Slices.Caller[work]
		if call == profile.NoSlice {
			continue
		}
		if len(cuts) == settled && (next == len(host.ids) || starts[call] < starts[host.ids[next]]) {
			continue
		}
		launched := starts[Origin(rank, work)]
		isCopy := rank.SymbolOf(work).Kind == profile.KindCopy
		if !isCopy && len(cuts) > settled && launched < starts[host.ids[next-1]] {
			cuts, next = cuts[:settled], settledNext
		}
		before := next
		for next < len(host.ids) && starts[host.ids[next]] <= launched {
			next++
		}
		if next > before {
			cuts = append(cuts, cut{work: at, marker: host.ids[next-1]})
		}
		if !isCopy {
			settled, settledNext = len(cuts), next
		}
	}
	return tidy(rank, cuts)
}

func cutByTime(rank *profile.Rank, found markers) []cut {
	var cuts []cut
	for _, id := range found.ids {
		cuts = append(cuts, cut{work: rank.FirstWorkFrom(rank.Slices.Start[id]), marker: id})
	}
	return tidy(rank, cuts)
}

func cutByWindows(rank *profile.Rank) []cut {
	var cuts []cut
	for _, window := range rank.StepWindows {
		cuts = append(cuts, cut{work: rank.FirstWorkFrom(window.Start), marker: profile.NoSlice})
	}
	slices.SortFunc(cuts, func(a, b cut) int { return cmp.Compare(a.work, b.work) })
	return tidy(rank, cuts)
}

// strayShare is how many times smaller than a step stray work must be to join it.
const strayShare = 10

// tidy drops the steps without a kernel or collective, and accounts for the work
// before the first cut: a little joins the first step, and more is a partial step.
func tidy(rank *profile.Rank, cuts []cut) []cut {
	hasKernel := func(first, end int) bool {
		return slices.ContainsFunc(rank.Work[first:end], func(id profile.SliceID) bool { return rank.SymbolOf(id).Kind != profile.KindCopy })
	}
	var kept []cut
	for i, at := range cuts {
		end := len(rank.Work)
		if i+1 < len(cuts) {
			end = cuts[i+1].work
		}
		if hasKernel(at.work, end) {
			kept = append(kept, at)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	lead := kept[0].work
	if lead*strayShare > (len(rank.Work)-lead)/len(kept) && hasKernel(0, lead) {
		return slices.Insert(kept, 0, cut{marker: profile.NoSlice, partial: true})
	}
	kept[0].work = 0
	return kept
}
