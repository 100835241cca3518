package replay

import (
	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// runner replays one rank. Its clocks are nanoseconds from the graph's Origin.
type runner struct {
	*linkedRank
	session *session
	effect  *effect

	next, nextCall, nextPause int
	host                      float64
	clocks                    [tracks + 1]float64
	// done is when all work so far is done.
	done  float64
	marks []float64
	// shifts holds, for each pause reached, how much later than measured it began.
	shifts []float64

	// previousDone is when the device finished the step before the last.
	previousDone float64
	stepStart    float64
	opening      *Instruction
	tally        *tally
	tallies      [profile.PhaseCount]tally
	leftOut      tally
	waitsForPeer bool

	// arrival is the start of the collective that the runner is blocked in.
	arrival  float64
	blocked  bool
	released bool
	// fellow is the next runner blocked in the same collective.
	fellow *runner
}

// tally adds up the steps of one phase.
type tally struct {
	steps                                 int
	wall, compute, copying, host, queuing float64
}

// run goes on until the program ends or must wait for another rank.
func (r *runner) run() {
	for program := r.Program; r.next < len(program); r.next++ {
		switch in := &program[r.next]; in.Op {
		case opKernel, opCopy:
			r.runTask(in)
		case opCollective:
			if !r.runCollective(in) {
				return
			}
		case opMark:
			r.mark(in)
		case opSync:
			r.sync(in)
		case opStall:
			r.stall(in)
		case opPause:
			if !r.pause(in) {
				return
			}
		case opStep:
			r.openStep(in)
		}
	}
	r.tally.wall += r.done - r.stepStart
}

// begin launches a task and returns its start.
func (r *runner) begin(in *Instruction) float64 {
	e := r.effect
	r.host += float64(in.Host) * e.host[in.Cause]
	ready, after := r.clocks[in.Op], in.Flags&follows
	if e.overlap && in.Op == opKernel && after == flags(opCollective) {
		after = flags(opKernel)
	}
	ready = later(ready, r.clocks[after])
	if e.overlap && (in.Flags&joins != 0 || r.opening != nil) {
		ready = r.done
	}
	launched, lag := r.host, float64(in.Lag)
	switch {
	case in.Flags&starved != 0:
		launched += lag * e.host[in.Cause]
		ready += float64(r.Dispatch)
	case in.Flags&unexplained != 0:
		launched = ready + lag*e.idleKept(in.Cause)
		r.waitsForPeer = in.Cause == breakdown.CausePeerWait
	default:
		ready += lag
	}
	start := later(ready, launched)
	if start > r.done {
		r.bookIdle(ready, start)
	}
	if r.opening != nil {
		r.closeStep(start)
	}
	return start
}

// later is max without the care for NaN, which costs a third of a replay.
func later(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func (r *runner) bookIdle(ready, start float64) {
	switch {
	case r.waitsForPeer:
		r.waitsForPeer = false
	case start > ready:
		r.tally.host += start - r.done
	default:
		r.tally.queuing += start - r.done
	}
}

func (r *runner) runTask(in *Instruction) {
	start := r.begin(in)
	end := start + float64(in.Dur)*r.effect.work[in.Detail]
	if in.Op == opKernel {
		r.clocks[kernelStart] = start
		r.tally.compute += end - start
	} else {
		r.tally.copying += later(end-later(start, r.done), 0)
	}
	r.clocks[in.Op], r.done = end, later(r.done, end)
}

// runCollective reports false if other ranks have yet to arrive.
func (r *runner) runCollective(in *Instruction) bool {
	if !r.blocked {
		r.arrival = r.begin(in)
	}
	c := r.calls[r.nextCall]
	wait := min(float64(c.wait), float64(in.Dur))
	// Measured, the transfer began at one moment on all ranks, which spares aligning their clocks.
	transferStart := float64(r.Arrivals[r.nextCall]-r.Origin) + wait
	shift, complete := r.session.meet(r, c.match, r.arrival-transferStart, wait)
	if r.blocked = !complete; r.blocked {
		return false
	}
	end := later(transferStart+shift, r.arrival) + (float64(in.Dur)-wait)*r.effect.work[profile.ClassCommunication]
	r.clocks[opCollective], r.done = end, later(r.done, end)
	r.nextCall++
	return true
}

func (r *runner) mark(in *Instruction) {
	if in.Flags&kernelsOnly != 0 {
		r.marks = append(r.marks, r.clocks[opKernel])
	} else {
		r.marks = append(r.marks, r.done)
	}
}

func (r *runner) sync(in *Instruction) {
	done := r.marks[0]
	r.marks = r.marks[1:]
	r.host += float64(in.Host) * r.effect.host[in.Cause]
	switch {
	case in.Flags&aside != 0:
	case !r.effect.removes(in):
		r.host = later(r.host, done) + float64(in.Dur)
	case in.Cause == breakdown.CauseLaunch:
		r.host += float64(in.Dur) * r.effect.readBack
	}
}

func (r *runner) stall(in *Instruction) {
	e, cause := r.effect, breakdown.Cause(in.Detail)
	r.host += float64(in.Host) * e.host[in.Cause]
	kept := e.host[cause]
	if cause == breakdown.CauseBetweenSteps {
		kept = min(kept, e.scheduler)
	}
	r.host += float64(in.Dur) * kept
}

// pause reports false if the stage that hands over has not got that far.
func (r *runner) pause(in *Instruction) bool {
	pause, turn := r.Pauses[r.nextPause], r.turns[r.nextPause]
	if !r.blocked {
		r.host += float64(in.Host) * r.effect.host[in.Cause]
		r.shifts = append(r.shifts, r.done-float64(pause.Start-r.Origin))
	}
	switch source := &r.session.runners[turn.rank]; {
	case turn.forPeer && r.effect.turns < 1:
		r.host = r.done + float64(pause.Launch-pause.Start)*r.effect.turns
	case turn.handedOver && int(turn.pause) < len(source.shifts):
		r.host = float64(pause.Launch-r.Origin) + source.shifts[turn.pause]
	case turn.handedOver && !r.released:
		r.blocked = true
		return false
	}
	r.blocked, r.released, r.waitsForPeer = false, false, turn.forPeer
	r.nextPause++
	return true
}

// openStep comes before the host's work on a step. The step itself begins with its first task.
func (r *runner) openStep(in *Instruction) {
	r.opening, r.effect = in, &r.session.effects[in.Detail]
	if r.effect.noGap && r.tally != &r.leftOut {
		// An asynchronous scheduler runs one step ahead, and no further.
		r.host = later(r.host, r.previousDone)
	}
	r.previousDone = r.done
}

func (r *runner) closeStep(nextStart float64) {
	r.tally.wall += nextStart - r.stepStart
	if r.tally = &r.tallies[r.opening.Detail]; r.opening.Flags&uncounted != 0 {
		r.tally = &r.leftOut
	}
	r.tally.steps++
	r.stepStart, r.opening = nextStart, nil
}
