package replay

import (
	"math"

	"stepscope/parser/profile"
)

// session is one replay of all ranks.
type session struct {
	effects  [profile.PhaseCount]effect
	runners  []runner
	members  []int32
	meetings map[int32]*meeting
	spare    []*meeting
	ready    []*runner
}

// meeting is a matched collective that some of its ranks are in.
type meeting struct {
	arrived, left int32
	// latest is the last arrival, counted from the measured start of the transfer.
	latest float64
	// absent is the wait that every member had, and so was for a rank outside the dataset.
	absent  float64
	open    bool
	waiting *runner
}

// outcome holds the tallies of each rank.
type outcome [][profile.PhaseCount]tally

func (c *Cluster) run(changes []Change) outcome {
	s := &session{runners: make([]runner, len(c.ranks)), members: c.meetings, meetings: map[int32]*meeting{}}
	for phase := range s.effects {
		s.effects[phase] = effectOn(profile.Phase(phase), changes)
	}
	for i, rank := range c.ranks {
		r := &s.runners[i]
		*r = runner{linkedRank: rank, session: s, effect: &s.effects[0], host: float64(rank.HostStart - rank.Origin)}
		r.tally = &r.leftOut
	}
	for s.advance() {
	}
	tallies := make(outcome, len(s.runners))
	for i := range s.runners {
		tallies[i] = s.runners[i].tallies
	}
	return tallies
}

// advance runs every rank as far as it can go, and reports whether any is unfinished.
func (s *session) advance() bool {
	moved := false
	for i := range s.runners {
		s.ready = append(s.ready, &s.runners[i])
	}
	for len(s.ready) > 0 {
		r := s.ready[len(s.ready)-1]
		s.ready = s.ready[:len(s.ready)-1]
		if from := r.next; from < len(r.Program) {
			wasBlocked := r.blocked
			r.run()
			moved = moved || r.next > from || !wasBlocked
		}
	}
	for i := range s.runners {
		if r := &s.runners[i]; r.next < len(r.Program) {
			// Ranks can wait for each other only if collectives were matched wrongly, or began
			// in different orders on concurrent streams. One of them then goes on alone.
			r.released = !moved
			return true
		}
	}
	return false
}

// meet enters a runner into a collective, or asks again. Once all have arrived
// it tells how much later than measured the transfer begins.
func (s *session) meet(r *runner, match int32, arrival, wait float64) (shift float64, complete bool) {
	if match < 0 || s.members[match] == 1 {
		return arrival + r.absentWait(wait), true
	}
	m := s.meetingFor(match)
	if !r.blocked {
		m.arrived++
		m.absent = min(m.absent, wait)
		if !r.late || !r.effect.lateOnTime {
			m.latest = later(m.latest, arrival)
		}
		r.fellow, m.waiting = m.waiting, r
	}
	if m.arrived < s.members[match] && !m.open && !r.released {
		return 0, false
	}
	if r.released {
		m.open, r.released = true, false
	}
	for ; m.waiting != nil; m.waiting = m.waiting.fellow {
		if m.waiting != r {
			s.ready = append(s.ready, m.waiting)
		}
	}
	if m.left++; m.left == s.members[match] {
		delete(s.meetings, match)
		s.spare = append(s.spare, m)
	}
	if m.open {
		return arrival + r.absentWait(wait), true
	}
	return m.latest + r.absentWait(m.absent), true
}

func (r *runner) absentWait(measured float64) float64 {
	if r.effect.lateOnTime {
		return 0
	}
	return measured
}

func (s *session) meetingFor(match int32) *meeting {
	m := s.meetings[match]
	if m != nil {
		return m
	}
	if last := len(s.spare) - 1; last >= 0 {
		m, s.spare = s.spare[last], s.spare[:last]
	} else {
		m = new(meeting)
	}
	*m = meeting{latest: math.Inf(-1), absent: math.Inf(1)}
	s.meetings[match] = m
	return m
}
