package replay

import (
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Kind is a kind of change.
type Kind string

// The kinds. Overlap and LateRanks are all or nothing.
const (
	// Launches shortens the host's time inside the forward pass, as a graph does.
	Launches Kind = "launches"
	// Syncs removes the read-backs inside the forward pass, and shortens the host's time after them.
	Syncs Kind = "syncs"
	// StepGap lets the host begin a step while the previous one runs, and shortens its wait for the scheduler.
	StepGap Kind = "step_gap"
	// Host shortens all of the host's regular work.
	Host      Kind = "host"
	GC        Kind = "gc"
	Compile   Kind = "compile"
	Allocator Kind = "allocator"
	// Overlap lets kernels run beside collectives until the forward pass ends.
	Overlap Kind = "overlap"
	// LateRanks stops the others from waiting for late ranks, and for those that were not captured.
	LateRanks Kind = "late_ranks"
	// Turns shortens the waits for other pipeline stages.
	Turns Kind = "turns"
	// Work shortens the device work of one class. Of a collective, only the transfer gets shorter.
	Work Kind = "work"
)

// Kinds lists the kinds that need no class.
var Kinds = []Kind{Launches, Syncs, StepGap, Host, GC, Compile, Allocator, Overlap, LateRanks, Turns}

// Change is one thing that a replay does differently.
type Change struct {
	Kind  Kind          `json:"kind"`
	Class profile.Class `json:"class,omitzero"`
	// Keep is the share of the time that remains: 0.5 is twice as fast, and 0 is gone.
	Keep float64 `json:"keep"`
	// Phases limits the change to some steps. Empty is all.
	Phases []profile.Phase `json:"phases,omitempty"`
}

// effect is what a set of changes does to the steps of one phase.
type effect struct {
	host                       [breakdown.CauseCount]float64
	work                       [profile.ClassCount]float64
	turns, scheduler, readBack float64
	noSyncs, noGap, overlap    bool
	lateOnTime                 bool
}

// effectOn takes the strongest of the changes to one thing, since two remedies for it do not multiply.
func effectOn(phase profile.Phase, changes []Change) effect {
	e := effect{turns: 1, scheduler: 1, readBack: 1}
	for i := range e.host {
		e.host[i] = 1
	}
	for i := range e.work {
		e.work[i] = 1
	}
	for _, change := range changes {
		if len(change.Phases) == 0 || slices.Contains(change.Phases, phase) {
			e.add(change)
		}
	}
	return e
}

func (e *effect) add(change Change) {
	shorten := func(share *float64) { *share = min(*share, change.Keep) }
	switch change.Kind {
	case Launches:
		shorten(&e.host[breakdown.CauseLaunch])
	case Host:
		shorten(&e.host[breakdown.CauseLaunch])
		shorten(&e.host[breakdown.CauseBetweenSteps])
	case GC:
		shorten(&e.host[breakdown.CauseGC])
	case Compile:
		shorten(&e.host[breakdown.CauseCompile])
	case Allocator:
		shorten(&e.host[breakdown.CauseAllocator])
	case Turns:
		shorten(&e.turns)
	case Work:
		shorten(&e.work[change.Class])
	case Syncs:
		e.noSyncs = true
		shorten(&e.readBack)
	case StepGap:
		e.noGap = true
		shorten(&e.scheduler)
	case Overlap:
		e.overlap = true
	case LateRanks:
		e.lateOnTime = true
	}
}

// removes tells whether a sync, met while the host was busy with the given cause, is gone.
func (e *effect) removes(sync *Instruction) bool {
	if role := profile.Role(sync.Detail); role != profile.RoleSync && role != profile.RoleCopyCall {
		return false
	}
	if sync.Cause == breakdown.CauseLaunch {
		return e.noSyncs
	}
	return e.noGap
}

// idleKept is the share that remains of a gap whose launch is unknown. Nothing
// shows what else would limit the device, so the gap shrinks as its cause does.
func (e *effect) idleKept(cause breakdown.Cause) float64 {
	switch {
	case cause == breakdown.CauseBetweenSteps && e.noGap, cause == breakdown.CauseSync && e.noSyncs:
		return 0
	case cause == breakdown.CausePeerWait:
		return e.turns
	}
	return e.host[cause]
}
