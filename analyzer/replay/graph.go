// Package replay computes step time under a change from a capture's dependency graph.
//
// A rank is one host chain and three device tracks: compute, communication and
// copy. A task starts when it has been launched, its track is free and the work
// it followed on another track is done. The host stops at each sync, and ranks
// meet in collectives and pipeline hand-overs. The graph is stored as a program
// in the measured order, which is a topological one, so a replay is one linear
// pass over 16-byte instructions with a handful of clocks and no per-task state.
//
// Tracks stand in for streams because captures do not record which event a
// stream waited for: two streams that never overlapped must be taken as ordered.
package replay

import (
	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Graph is what a replay needs of one rank once its slices are gone.
type Graph struct {
	Program []Instruction
	// Origin is the first device work. Clocks count from it.
	Origin profile.Time
	// HostStart is the first launch.
	HostStart profile.Time
	// Dispatch is the usual gap between two queued tasks.
	Dispatch profile.Time
	// Linked tells whether most of the work has its launch in the capture.
	Linked bool
	// Arrivals holds the measured start of each opCollective, and Pauses each opPause.
	Arrivals []profile.Time
	Pauses   []Pause
}

// Pause is a long idle gap, in which the rank may have waited for another stage.
type Pause struct {
	Start, Launch, End profile.Time
}

// Instruction is one node of the graph with its incoming edges. Lengths are
// nanoseconds; a float32 holds them exactly up to 16 ms, and hours to seven digits.
type Instruction struct {
	// Host is the host's time since the previous instruction, spent on Cause.
	Host float32
	// Lag is the delay on the edge that decided the measured start.
	Lag float32
	Dur float32

	Op    op
	Flags flags
	Cause breakdown.Cause
	// Detail is a task's Class, a stall's Cause or a step's Phase.
	Detail uint8
}

type op uint8

const (
	// The tasks come first, numbered as their tracks.
	opKernel op = iota
	opCollective
	opCopy
	// opMark notes when the work so far is done, for the next opSync that has no mark yet.
	opMark
	// opSync holds the host until its mark, and then for Dur.
	opSync
	// opStall holds the host for Dur.
	opStall
	opPause
	opStep

	tracks = int(opCopy) + 1
	// kernelStart numbers the clock beside the tracks that holds when the running kernel began.
	kernelStart = tracks
)

type flags uint8

const (
	// follows holds the number of the clock that a task waits for, beside its own track.
	follows flags = 3
	// starved puts Lag on the edge from the launch.
	starved flags = 4
	// unexplained says that Lag is the host's doing, although the launch is not in the capture.
	unexplained flags = 8
	// joins marks the work that needs the results of all the step's collectives.
	joins flags = 16
	// kernelsOnly makes a mark ignore the other tracks.
	kernelsOnly flags = 32
	// aside marks a sync that held up no launch.
	aside flags = 64
	// uncounted marks a step that is replayed but not measured.
	uncounted flags = 128
)
