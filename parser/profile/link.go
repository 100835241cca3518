package profile

import (
	"slices"
	"sort"
)

// nest gives each host slice the one around it as Caller.
func (b *Builder) nest() {
	b.Slices.Caller = make([]SliceID, b.Slices.Len())
	Each(len(b.Lanes), func(lane int) { b.nestLane(&b.Lanes[lane]) })
	Each(len(b.Lanes), func(lane int) {
		if b.Lanes[lane].Kind != LaneRuntime {
			return
		}
		if operators := b.Sibling(lane, LaneOperators); operators != nil {
			b.nestInOperators(&b.Lanes[lane], operators)
		}
	})
}

// surrounding walks up from id to the slice of lane that holds the middle of
// inner. The middle decides because rounding lets neighbours overlap by a
// nanosecond, and children outlast their parent by as much.
func (s *Slices) surrounding(lane *Lane, id, inner SliceID) SliceID {
	middle := s.Start[inner] + s.Dur[inner]/2
	for ; id >= lane.First; id = s.Caller[id] {
		if s.End(id) > middle {
			return id
		}
	}
	return NoSlice
}

func (b *Builder) nestLane(lane *Lane) {
	s := &b.Slices
	for id := lane.First; id < lane.End; id++ {
		s.Caller[id] = NoSlice
		if lane.Kind.OnHost() {
			s.Caller[id] = s.surrounding(lane, id-1, id)
		}
	}
}

func (b *Builder) nestInOperators(calls, operators *Lane) {
	s := &b.Slices
	next, open := operators.First, NoSlice
	for id := calls.First; id < calls.End; id++ {
		if s.Caller[id] != NoSlice {
			continue
		}
		for ; next < operators.End && s.Start[next] <= s.Start[id]; next++ {
			open = next
		}
		open = s.surrounding(operators, open, id)
		s.Caller[id] = open
	}
}

// linkKeys joins device slices to runtime calls, and dequeues to enqueues.
func (b *Builder) linkKeys(keys []uint64) {
	byProcess := map[string][]*Lane{}
	for i := range b.Lanes {
		lane := &b.Lanes[i]
		byProcess[lane.Process] = append(byProcess[lane.Process], lane)
	}
	kinds := make([]Kind, len(b.Symbols))
	for i := range kinds {
		kinds[i] = b.Symbols[i].Kind
	}
	s := &b.Slices
	for _, lanes := range byProcess {
		var calls, enqueues keyIndex
		Together(
			func() { calls = indexKeys(lanes, LaneRuntime, keys, func(SliceID) bool { return true }) },
			func() {
				enqueues = indexKeys(lanes, LaneOperators, keys, func(id SliceID) bool { return kinds[s.Symbol[id]] == KindEnqueue })
			},
		)
		Each(len(lanes), func(i int) {
			lane, calls, enqueues := lanes[i], calls, enqueues
			for id := lane.First; id < lane.End && lane.Kind != LaneRuntime; id++ {
				switch {
				case keys[id] == 0:
				case !lane.Kind.OnHost():
					s.Caller[id] = calls.find(keys[id])
				case kinds[s.Symbol[id]] == KindDequeue:
					// Only an earlier enqueue, so that no chain of callers can loop.
					if from := enqueues.find(keys[id]); from != NoSlice && s.Start[from] < s.Start[id] {
						s.Caller[id] = from
					}
				}
			}
		})
	}
}

// keyIndex finds slices by key. Copies share the data and search on their own.
type keyIndex struct {
	keys []uint64
	ids  []SliceID
	last int
}

func indexKeys(lanes []*Lane, kind LaneKind, keys []uint64, wanted func(SliceID) bool) keyIndex {
	var index keyIndex
	for _, lane := range lanes {
		if lane.Kind != kind {
			continue
		}
		for id := lane.First; id < lane.End; id++ {
			if keys[id] != 0 && wanted(id) {
				if len(index.ids) == cap(index.ids) {
					index.ids = slices.Grow(index.ids, int(lane.End-id))
					index.keys = slices.Grow(index.keys, int(lane.End-id))
				}
				index.keys, index.ids = append(index.keys, keys[id]), append(index.ids, id)
			}
		}
	}
	if order := orderOf(index.keys, nil); order != nil {
		permute(index.keys, order)
		permute(index.ids, order)
	}
	return index
}

// find looks near the last answer first, since keys mostly rise along a lane.
func (x *keyIndex) find(key uint64) SliceID {
	const nearby = 64
	first, end := 0, len(x.keys)
	if near := x.last + nearby; near < end && x.keys[x.last] <= key && key <= x.keys[near] {
		if x.keys[x.last] == key {
			return x.ids[x.last]
		}
		first, end = x.last, near+1
	}
	at, found := slices.BinarySearch(x.keys[first:end], key)
	x.last = first + at
	if !found {
		return NoSlice
	}
	return x.ids[x.last]
}

// bindArrows turns arrows into Flows, and into Callers of unlinked device work.
func (b *Builder) bindArrows() {
	if len(b.arrows) == 0 {
		return
	}
	s := &b.Slices
	unlinked := func(id SliceID) bool { return s.Caller[id] == NoSlice && b.SymbolOf(id).Kind.IsWork() }
	if !b.KeepsAll() && !b.anyOnDevice(unlinked) {
		return
	}
	var flows []Flow
	for _, list := range b.arrows {
		shares := shareOut(list())
		bound := make([][]Flow, len(shares))
		Each(len(shares), func(i int) {
			bound[i] = make([]Flow, 0, len(shares[i]))
			for _, arrow := range shares[i] {
				flow := Flow{From: b.bind(arrow.From), To: b.bind(arrow.To), Category: arrow.Category}
				if flow.From != NoSlice && flow.To != NoSlice {
					bound[i] = append(bound[i], flow)
				}
			}
		})
		flows = append(flows, slices.Concat(bound...)...)
	}
	var launches []Flow
	for _, flow := range flows {
		if unlinked(flow.To) && b.Lanes[b.LaneOf(flow.From)].Kind.OnHost() {
			launches = append(launches, flow)
		}
	}
	// Of several arrows into one kernel, the latest comes from nearest in the chain.
	for _, flow := range launches {
		if known := s.Caller[flow.To]; known == NoSlice || s.Start[flow.From] > s.Start[known] {
			s.Caller[flow.To] = flow.From
		}
	}
	if b.KeepsAll() {
		b.Flows = flows
	}
}

func (b *Builder) anyOnDevice(test func(SliceID) bool) bool {
	for i := range b.Lanes {
		lane := &b.Lanes[i]
		for id := lane.First; id < lane.End && !lane.Kind.OnHost(); id++ {
			if test(id) {
				return true
			}
		}
	}
	return false
}

// bind finds the slice at an anchor. A runtime call that was not recorded gives
// way to the operator around it.
func (b *Builder) bind(anchor Anchor) SliceID {
	index := int(b.sites[anchor.Site].lane)
	if index < 0 {
		return NoSlice
	}
	lane := &b.Lanes[index]
	if !lane.Kind.OnHost() {
		starts := b.Slices.Start[lane.First:lane.End]
		// Exporters round the two ends separately, so allow a nanosecond.
		at := sort.Search(len(starts), func(i int) bool { return starts[i] >= anchor.At-1 })
		if at+1 < len(starts) && starts[at] < anchor.At && starts[at+1] == anchor.At {
			at++
		}
		if at == len(starts) || starts[at] > anchor.At+1+b.ArrowSlack {
			return NoSlice
		}
		return lane.First + SliceID(at)
	}
	id := b.Innermost(lane, anchor.At)
	if id == NoSlice && lane.Kind == LaneRuntime {
		if operators := b.Sibling(index, LaneOperators); operators != nil {
			return b.Innermost(operators, anchor.At)
		}
	}
	return id
}
