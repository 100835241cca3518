package timeline

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// Launched is the device work that a host slice led to.
type Launched struct {
	Count int
	Time  profile.Time
	// First lists the earliest of it.
	First []Place
}

// listed bounds the kernels and flows that one slice shows. More arrows than
// this cannot be told apart.
const listed = 64

// descendants is a growing set of slices, closed under "was called by" once
// spread returns.
type descendants struct {
	rank       *profile.Rank
	members    profile.SliceSet
	start, end profile.Time
}

func (d *descendants) add(id profile.SliceID) {
	d.members.Add(id)
	d.start, d.end = min(d.start, d.rank.Slices.Start[id]), max(d.end, d.rank.Slices.End(id))
}

// candidates returns the slices of a lane whose caller could be in the set. The
// model links only upward, and this window is what spares a scan of everything.
func (d *descendants) candidates(lane *profile.Lane, band Band) (first, end profile.SliceID) {
	return d.rank.FirstFrom(lane, d.start-band.Lead), d.rank.FirstFrom(lane, d.end+band.Lag+1)
}

// spread passes over the host lanes until nothing joins: once per hop to an
// earlier lane, which real chains take once or twice.
func (d *descendants) spread(bands []Band) {
	for grew := true; grew; {
		grew = false
		for i := range d.rank.Lanes {
			lane := &d.rank.Lanes[i]
			if !lane.Kind.OnHost() {
				break
			}
			for id, end := d.candidates(lane, bands[i]); id < end; id++ {
				if d.members.Has(d.rank.Slices.Caller[id]) && !d.members.Has(id) {
					d.add(id)
					grew = true
				}
			}
		}
	}
}

// launchedBy finds the work that a host slice led to. A Python frame leads to
// what the operators and calls that start during it do.
func (v *View) launchedBy(root profile.SliceID) (launched Launched) {
	rank, s := v.Rank, &v.Rank.Slices
	set := descendants{rank: rank, members: s.NewSet(), start: s.Start[root], end: s.End(root)}
	set.add(root)
	if lane := rank.LaneOf(root); rank.Lanes[lane].Kind == profile.LaneFrames {
		for _, kind := range []profile.LaneKind{profile.LaneOperators, profile.LaneRuntime} {
			sibling := rank.Sibling(lane, kind)
			if sibling == nil {
				continue
			}
			for id := rank.FirstFrom(sibling, s.Start[root]); id < sibling.End && s.Start[id] < s.End(root); id++ {
				if s.End(id) <= s.End(root)+rounding {
					set.add(id)
				}
			}
		}
	}
	set.spread(v.Index.Lanes)

	var earliest []profile.SliceID
	for i := range rank.Lanes {
		if rank.Lanes[i].Kind.OnHost() {
			continue
		}
		before := launched.Count
		for id, end := set.candidates(&rank.Lanes[i], v.Index.Lanes[i]); id < end; id++ {
			if set.members.Has(s.Caller[id]) && rank.SymbolOf(id).Kind.IsWork() {
				launched.Count++
				launched.Time += s.Dur[id]
				if launched.Count-before <= listed {
					earliest = append(earliest, id)
				}
			}
		}
	}
	slices.SortStableFunc(earliest, func(a, b profile.SliceID) int { return cmp.Compare(s.Start[a], s.Start[b]) })
	for _, id := range earliest[:min(len(earliest), listed)] {
		launched.First = append(launched.First, v.Place(id))
	}
	return launched
}

// Arrow joins two slices.
type Arrow struct{ From, To Place }

// arrows collects links, each once.
type arrows struct {
	view *View
	list []Arrow
}

func (a *arrows) has(from, to profile.SliceID) bool {
	return slices.ContainsFunc(a.list, func(arrow Arrow) bool { return arrow.From.Slice == from && arrow.To.Slice == to })
}

func (a *arrows) add(from, to profile.SliceID) {
	if !a.has(from, to) {
		a.list = append(a.list, Arrow{From: a.view.Place(from), To: a.view.Place(to)})
	}
}

// addChain follows the callers of id as far as stop. It leaves out the links
// that nesting on one lane already shows.
func (a *arrows) addChain(id, stop profile.SliceID) {
	rank := a.view.Rank
	for caller := range rank.Callers(id) {
		if rank.LaneOf(caller) != rank.LaneOf(id) || rank.Slices.End(caller) < rank.Slices.Start[id] {
			a.add(caller, id)
		}
		if id = caller; id == stop {
			return
		}
	}
}

// flowsOf returns the capture's own arrows into and out of a slice.
func (v *View) flowsOf(id profile.SliceID) []Arrow {
	flows := arrows{view: v}
	for _, flow := range v.Rank.Flows {
		if (flow.From == id || flow.To == id) && flow.From != flow.To && len(flows.list) < listed {
			flows.add(flow.From, flow.To)
		}
	}
	return flows.list
}
