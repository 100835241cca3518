package ascend

import (
	"sort"

	"stepscope/parser/profile"
)

// join gives device slices the type, shapes and counters of their rows in the
// kernel table. Having a row is also the surest sign that a task is work.
func join(rank *profile.Rank, t *tasks) {
	if len(t.calls) == 0 {
		return
	}
	j := joiner{rank: rank, calls: t.calls, taken: make([]bool, len(t.calls)), listed: t.symbolsIn(rank)}
	j.refined = make([]refinement, len(t.distinct))
	hasRows := make([]bool, rank.Strings.Len())
	for i := range j.listed {
		hasRows[j.listed[i].Name] = true
	}
	wanted := make([]bool, len(rank.Symbols))
	for i := range wanted {
		wanted[i] = hasRows[rank.Symbols[i].Name] || rank.Symbols[i].Kind == profile.KindKernel
	}
	for _, lane := range lanesOf(rank, profile.LaneStream, profile.LaneCollectives) {
		j.next = 0
		for id := lane.First; id < lane.End; id++ {
			if !wanted[rank.Slices.Symbol[id]] {
				continue
			}
			if at := j.find(id); at >= 0 {
				j.apply(id, &t.calls[at])
				j.taken[at] = true
			}
		}
	}
}

type joiner struct {
	rank   *profile.Rank
	calls  []call
	taken  []bool
	listed []profile.Symbol
	// refined remembers, per task of the table, the last symbol that it refined.
	refined []refinement
	next    int
}

type refinement struct {
	known    bool
	from, to profile.SymbolID
}

// nearby bounds the rows tried for one slice, so that no table takes quadratic time.
const nearby = 64

// find returns the free row of the same name that is closest in start and length, or -1.
func (j *joiner) find(id profile.SliceID) int {
	s := &j.rank.Slices
	start, name := s.Start[id], j.rank.SymbolOf(id).Name
	rest := j.calls[j.next:]
	if len(rest) > nearby && rest[nearby].start >= start-sameStart {
		rest = rest[:nearby]
	}
	j.next += sort.Search(len(rest), func(i int) bool { return rest[i].start >= start-sameStart })
	for j.next < len(j.calls) && j.taken[j.next] && j.calls[j.next].start <= start+sameStart {
		j.next++
	}
	best, least := -1, profile.MaxTime
	for at := j.next; at < min(j.next+nearby, len(j.calls)) && j.calls[at].start <= start+sameStart; at++ {
		c := &j.calls[at]
		off := (c.start - start).Abs() + (c.dur - s.Dur[id]).Abs()
		named := j.listed[c.task].Name == name
		// The same times under another name will do, but only if nothing else does.
		if !named && off <= 2 && j.listed[c.task].Kind == profile.KindKernel {
			named, off = true, profile.Second
		}
		if named && !j.taken[at] && off < least {
			best, least = at, off
		}
	}
	return best
}

func (j *joiner) apply(id profile.SliceID, c *call) {
	rank, last := j.rank, &j.refined[c.task]
	if from := rank.Slices.Symbol[id]; !last.known || last.from != from {
		*last = refinement{known: true, from: from, to: from}
		if refined := refine(rank.Symbols[from], j.listed[c.task]); refined != rank.Symbols[from] {
			last.to = rank.AddSymbol(refined)
		}
	}
	rank.Slices.Symbol[id] = last.to
	if p := c.pipes; p != noPipes || c.args != 0 {
		if rank.Measures == nil {
			rank.Measures = make([]profile.Measure, 0, len(j.calls))
		}
		rank.Measures = append(rank.Measures, profile.Measure{Slice: id, Args: c.args, Matrix: p.matrix, Vector: p.vector, Load: p.load, Store: p.store})
	}
}

func refine(traced, listed profile.Symbol) profile.Symbol {
	listed.Bytes, listed.InGraph, listed.Carrier = traced.Bytes, traced.InGraph || listed.InGraph, traced.Carrier
	if traced.Group != 0 {
		listed.Group = traced.Group
	}
	if traced.Kind == profile.KindCollective {
		listed.Kind = traced.Kind
	}
	// Without a core in the table, the trace's "AI_CORE" may be a vector core too.
	if listed.Core == profile.CoreUnknown && traced.Core != profile.CoreCube {
		listed.Core = traced.Core
	}
	return listed
}
