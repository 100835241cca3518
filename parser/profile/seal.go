package profile

import (
	"cmp"
	"slices"
)

// Seal finishes a rank once its symbols have their final kinds. It returns one
// rank per device that did work, or the rank itself if there is at most one.
func (r *Rank) Seal() []*Rank {
	r.symbolsByHash, r.Strings.byHash = nil, nil
	slices.SortFunc(r.Measures, func(a, b Measure) int { return cmp.Compare(a.Slice, b.Slice) })
	owners := r.listWork()
	if len(owners) < 2 {
		return []*Rank{r}
	}
	ranks := make([]*Rank, len(owners))
	Each(len(owners), func(i int) { ranks[i] = r.partFor(owners[i], i == 0) })
	return ranks
}

// owner is one device as used by one process.
type owner struct {
	process string
	device  int
}

// listWork fills Work and returns whose it is.
func (r *Rank) listWork() []owner {
	isWork := make([]bool, len(r.Symbols))
	for i := range isWork {
		isWork[i] = r.Symbols[i].Kind.IsWork()
	}
	var owners []owner
	deviceLanes := slices.DeleteFunc(slices.Clone(r.Lanes), func(lane Lane) bool { return lane.Kind.OnHost() })
	if len(deviceLanes) == 0 {
		return nil
	}
	work := make([]SliceID, 0, r.Slices.Len()-int(deviceLanes[0].First))
	busyLanes := 0
	for _, lane := range deviceLanes {
		before := len(work)
		for id := lane.First; id < lane.End; id++ {
			if isWork[r.Slices.Symbol[id]] {
				work = append(work, id)
			}
		}
		if len(work) > before {
			owners = append(owners, owner{lane.Process, lane.Device})
			busyLanes++
		}
	}
	if busyLanes > 1 {
		starts := make([]Time, len(work))
		for i, id := range work {
			starts[i] = r.Slices.Start[id]
		}
		permute(work, orderOf(starts, nil))
	}
	r.Work = work
	return slices.Compact(owners)
}

// partFor copies one device's lanes and the host lanes of its process. Tables
// that name no device stay with the first part.
func (r *Rank) partFor(device owner, first bool) *Rank {
	part := &Rank{ID: UnknownRank, Vendor: r.Vendor, Facts: r.Facts, Strings: r.Strings, Symbols: r.Symbols, StepWindows: r.StepWindows}
	if first {
		*part = *r
		part.Lanes, part.Slices, part.Flows, part.Measures, part.CompleteEvents = nil, Slices{}, nil, nil, 0
	}
	part.Counters = slices.DeleteFunc(slices.Clone(r.Counters), func(c Counter) bool { return c.Device != device.device })
	part.Samples = r.Samples

	moved := slices.Repeat([]SliceID{NoSlice}, r.Slices.Len())
	from, to := &r.Slices, &part.Slices
	for _, lane := range r.Lanes {
		if lane.Process != device.process || !lane.Kind.OnHost() && lane.Device != device.device {
			continue
		}
		first, end := lane.First, lane.End
		lane.First = SliceID(to.Len())
		lane.End = lane.First + end - first
		part.Lanes = append(part.Lanes, lane)
		for id := first; id < end; id++ {
			moved[id] = lane.First + id - first
			if r.SymbolOf(id).Kind != KindInstant {
				part.CompleteEvents++
			}
		}
		to.Start, to.Dur = append(to.Start, from.Start[first:end]...), append(to.Dur, from.Dur[first:end]...)
		to.Symbol, to.Caller = append(to.Symbol, from.Symbol[first:end]...), append(to.Caller, from.Caller[first:end]...)
		if from.Args != nil {
			to.Args = append(to.Args, from.Args[first:end]...)
		}
	}
	for id, caller := range to.Caller {
		if caller != NoSlice {
			to.Caller[id] = moved[caller]
		}
	}
	for _, flow := range r.Flows {
		if flow.From, flow.To = moved[flow.From], moved[flow.To]; flow.From != NoSlice && flow.To != NoSlice {
			part.Flows = append(part.Flows, flow)
		}
	}
	for _, measure := range r.Measures {
		if measure.Slice = moved[measure.Slice]; measure.Slice != NoSlice {
			part.Measures = append(part.Measures, measure)
		}
	}
	part.listWork()
	return part
}
