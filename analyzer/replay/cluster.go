package replay

import (
	"cmp"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/analyzer/ranks"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Member is one rank of a dataset, after the ranks have been compared.
type Member struct {
	Rank    int
	Graph   *Graph
	Steps   []steps.Step
	Gaps    *idle.Gaps
	Traffic *ranks.Traffic
}

// Cluster is the graphs of a dataset, joined. It is safe for concurrent use.
type Cluster struct {
	ranks []*linkedRank
	// meetings counts the members of each matched collective.
	meetings []int32
	baseline outcome
}

// linkedRank is a graph with its edges to other ranks.
type linkedRank struct {
	*Graph
	late bool
	// calls and turns run parallel to Arrivals and Pauses.
	calls []call
	turns []turn
	// noLoad is the measured time without requests in the counted steps of each phase.
	noLoad [profile.PhaseCount]profile.Time
}

type call struct {
	wait  float32
	match int32
}

// turn says whether a pause was a wait for a peer, and which pause of which rank ended it.
type turn struct {
	forPeer, handedOver bool
	rank, pause         int32
}

// Join links the ranks through their collectives and pipeline stages. It returns nil if none has a timeline.
func Join(members []Member, comparison ranks.Result) *Cluster {
	c, position := &Cluster{}, map[int]int{}
	for _, member := range members {
		if member.Graph == nil || len(member.Graph.Program) == 0 {
			continue
		}
		rank := &linkedRank{Graph: member.Graph}
		rank.late = slices.ContainsFunc(comparison.Late, func(late ranks.Late) bool { return late.Rank == member.Rank })
		for i := range member.Steps {
			if step := &member.Steps[i]; Counted(member.Steps, i) {
				rank.noLoad[step.Phase] += step.Causes[breakdown.CauseNoLoad]
			}
		}
		c.linkCalls(rank, member.Traffic.Collectives)
		rank.findTurns(member.Gaps.List)
		position[member.Rank] = len(c.ranks)
		c.ranks = append(c.ranks, rank)
	}
	if len(c.ranks) == 0 {
		return nil
	}
	c.linkStages(comparison.Stages, position)
	c.baseline = c.run(nil)
	return c
}

// Linked reports whether every rank has its launches. If not, gains are upper bounds.
func (c *Cluster) Linked() bool {
	return !slices.ContainsFunc(c.ranks, func(rank *linkedRank) bool { return !rank.Linked })
}

func (c *Cluster) linkCalls(rank *linkedRank, collectives []ranks.Collective) {
	rank.calls = make([]call, len(rank.Arrivals))
	for i, start := range rank.Arrivals {
		for len(collectives) > 0 && collectives[0].Start < start {
			collectives = collectives[1:]
		}
		rank.calls[i].match = -1
		if len(collectives) == 0 || collectives[0].Start != start {
			continue
		}
		match := collectives[0].Match
		rank.calls[i] = call{float32(collectives[0].Wait), match}
		for int(match) >= len(c.meetings) {
			c.meetings = append(c.meetings, 0)
		}
		if match >= 0 {
			c.meetings[match]++
		}
	}
}

func (r *linkedRank) findTurns(gaps []idle.Gap) {
	r.turns = make([]turn, len(r.Pauses))
	for i, pause := range r.Pauses {
		at, found := slices.BinarySearchFunc(gaps, pause.Start, func(gap idle.Gap, start profile.Time) int { return cmp.Compare(gap.Start, start) })
		r.turns[i].forPeer = found && gaps[at].Cause == breakdown.CausePeerWait
	}
}

// longWaits lists the pauses in which another stage had its turn, and the end of the capture.
func (r *linkedRank) longWaits() []int {
	var total profile.Time
	count := 0
	for i, pause := range r.Pauses {
		if r.turns[i].forPeer {
			total, count = total+pause.End-pause.Start, count+1
		}
	}
	var long []int
	for i, pause := range r.Pauses {
		if r.turns[i].forPeer && pause.End-pause.Start > total/profile.Time(4*count) {
			long = append(long, i)
		}
	}
	return append(long, len(r.Pauses)-1)
}

// linkStages ends each long wait of a stage where the previous stage, on its first punctual rank, fell idle.
func (c *Cluster) linkStages(stages [][]int, position map[int]int) {
	for stage, members := range stages {
		source := -1
		for _, id := range stages[(stage+len(stages)-1)%len(stages)] {
			if at, present := position[id]; present && (source < 0 || c.ranks[source].late) {
				source = at
			}
		}
		for _, id := range members {
			if at, present := position[id]; present && source >= 0 && len(stages) > 1 {
				c.ranks[at].follow(c.ranks[source], source)
			}
		}
	}
}

func (r *linkedRank) follow(source *linkedRank, position int) {
	handOvers, waits := source.longWaits(), r.longWaits()
	for _, i := range waits[:len(waits)-1] {
		pause := r.Pauses[i]
		distance := func(at int) profile.Time { return (source.Pauses[handOvers[at]].Start - pause.End).Abs() }
		for len(handOvers) > 1 && distance(1) <= distance(0) {
			handOvers = handOvers[1:]
		}
		if distance(0) < (pause.End-pause.Start)/2 {
			r.turns[i] = turn{true, true, int32(position), int32(handOvers[0])}
		}
	}
}
