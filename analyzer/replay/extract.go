package replay

import (
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

const (
	// launchWindow is how long a launch may take to reach an idle device.
	launchWindow = 15 * profile.Microsecond
	// clockSlack is how far the host's and the device's clocks may disagree.
	clockSlack    = 3 * profile.Microsecond
	shortestPause = 200 * profile.Microsecond
	// defaultDispatch serves when the host never ran ahead, so that no queued task was seen.
	defaultDispatch = profile.Microsecond
)

// traits is what extraction needs of a symbol.
type traits struct {
	op    op
	class profile.Class
	role  profile.Role
	// inModel marks the classes that only a forward pass runs.
	inModel bool
}

// extractor walks the work once, with the measured value of each clock that a replay keeps.
type extractor struct {
	*Graph
	rank   *profile.Rank
	traits []traits
	gaps   []idle.Gap

	holds               []hold
	nextMark, nextHold  int
	host                profile.Time
	clocks              [tracks + 1]profile.Time
	linkedTime, allTime profile.Time

	// Queued kernels that nothing else depends on commute, so those of one class
	// become one instruction. Positions from runStart on are open for that.
	runStart int
	byClass  [profile.ClassCount]int
}

// Extract builds a rank's graph.
func Extract(rank *profile.Rank, all []steps.Step, gaps *idle.Gaps) *Graph {
	if len(rank.Work) == 0 {
		return &Graph{}
	}
	first := rank.Slices.Start[rank.Work[0]]
	x := extractor{
		Graph: &Graph{Origin: first, Dispatch: usualDispatch(rank)},
		rank:  rank, traits: traitsOf(rank), gaps: gaps.List, holds: findHolds(rank, all),
		clocks: [...]profile.Time{first, first, first, first},
	}
	x.Program = make([]Instruction, 0, len(rank.Work)+2*len(x.holds)+2*len(all))
	x.startHost()
	for i := range all {
		x.addStep(&all[i], Counted(all, i))
	}
	x.Pauses = append(x.Pauses, Pause{x.frontier(), x.frontier(), x.frontier()})
	x.emit(Instruction{Op: opPause})
	x.Linked = x.linkedTime > x.allTime/2
	return x.Graph
}

// Counted reports whether a step counts in gains. Warm-up and cut-off steps say nothing of a running server.
func Counted(all []steps.Step, i int) bool {
	return len(all) < 3 || !all[i].Warmup && !all[i].Partial && (i > 0 || !all[i].Outlier)
}

func traitsOf(rank *profile.Rank) []traits {
	table := make([]traits, len(rank.Symbols))
	for i := range table {
		symbol := &rank.Symbols[i]
		table[i] = traits{op: op(breakdown.BucketOf(symbol.Kind)), class: symbol.Class, role: symbol.Role}
		switch symbol.Class {
		case profile.ClassMatmul, profile.ClassAttention, profile.ClassNorm, profile.ClassMoE:
			table[i].inModel = true
		default:
		}
	}
	return table
}

// usualDispatch is the median gap before tasks that were launched well ahead.
func usualDispatch(rank *profile.Rank) profile.Time {
	const enough = 4096
	var gaps []profile.Time
	s := &rank.Slices
	for i := 1; i < len(rank.Work); i += len(rank.Work)/enough + 1 {
		free, id := s.End(rank.Work[i-1]), rank.Work[i]
		if call := s.Caller[id]; s.Start[id] >= free && call != profile.NoSlice && s.End(call)+launchWindow < free {
			gaps = append(gaps, s.Start[id]-free)
		}
	}
	if len(gaps) == 0 {
		return defaultDispatch
	}
	return min(profile.Percentile(gaps, 50), launchWindow)
}

// startHost begins the host chain at the first launch.
func (x *extractor) startHost() {
	x.host = x.Origin
	for _, id := range x.rank.Work {
		if launch, linked := x.launchOf(id); linked {
			x.host = min(x.host, launch)
			break
		}
	}
	x.HostStart = x.host
	x.holds = slices.DeleteFunc(x.holds, func(h hold) bool { return h.end <= x.host })
}

// launchOf is when the device was told of a piece of work. A graph begins
// before its launch returns, and a copy call may go on to wait for its copy.
func (x *extractor) launchOf(id profile.SliceID) (at profile.Time, linked bool) {
	s := &x.rank.Slices
	call := s.Caller[id]
	if call == profile.NoSlice {
		return 0, false
	}
	if at = s.End(call); at > s.Start[id] || x.traits[s.Symbol[call]].role == profile.RoleCopyCall {
		at = s.Start[call]
	}
	return min(at, s.Start[id]), true
}

func (x *extractor) frontier() profile.Time {
	return max(x.clocks[opKernel], x.clocks[opCollective], x.clocks[opCopy])
}

// emit appends an instruction that later kernels must not be merged across.
func (x *extractor) emit(in Instruction) {
	x.Program = append(x.Program, in)
	x.runStart = len(x.Program)
}

func (x *extractor) addStep(step *steps.Step, counted bool) {
	opening := Instruction{Op: opStep, Detail: uint8(step.Phase)}
	if !counted {
		opening.Flags = uncounted
	}
	x.emit(opening)
	first, last := x.forwardPass(step)
	for at := step.FirstWork; at < step.EndWork; at++ {
		in := Instruction{Cause: breakdown.CauseBetweenSteps}
		if at >= first && at <= last {
			in.Cause = breakdown.CauseLaunch
		}
		if at == last {
			in.Flags = joins
		}
		x.addTask(at, in)
	}
}

// forwardPass bounds the work whose launches a graph would replace. What comes
// before it prepares input and what follows samples.
func (x *extractor) forwardPass(step *steps.Step) (first, last int) {
	s, work := &x.rank.Slices, x.rank.Work
	first, last = step.FirstWork, step.EndWork-1
	for first <= last && !x.traits[s.Symbol[work[first]]].inModel {
		first++
	}
	if first > last {
		return step.FirstWork + 1, last
	}
	for !x.traits[s.Symbol[work[last]]].inModel {
		last--
	}
	call := s.Caller[work[first]]
	if first == step.FirstWork || call != profile.NoSlice && x.traits[s.Symbol[call]].role == profile.RoleGraphLaunch {
		first++
	}
	return first, last
}

func (x *extractor) addTask(at int, in Instruction) {
	s, id := &x.rank.Slices, x.rank.Work[at]
	kind := x.traits[s.Symbol[id]]
	// Work that overlaps on one track is clipped, as it is in the buckets.
	start, end := max(s.Start[id], x.clocks[kind.op]), s.End(id)
	if end <= start {
		return
	}
	in.Op, in.Detail, in.Dur = kind.op, uint8(kind.class), float32(end-start)
	launch, linked := x.launchOf(id)
	x.allTime += end - start
	if !linked {
		launch = x.host
	}
	x.addMarks(kind.op, start, end, launch)
	gap := x.gapBefore(start)
	if linked {
		x.linkedTime += end - start
		x.addLaunch(&in, launch, gap)
	}

	after := x.followed(kind.op, start)
	in.Flags |= flags(after)
	ready := x.clocks[after]
	in.Lag = float32(start - ready)
	switch {
	case linked && start-ready > 2*x.Dispatch && x.host+launchWindow > ready:
		in.Flags, in.Lag = in.Flags|starved, float32(start-x.host)
	case !linked && gap != nil && gap.Cause != breakdown.CauseQueue:
		in.Flags |= unexplained
		if gap.Cause != breakdown.CauseUnknown {
			in.Cause = gap.Cause
		}
	}

	x.clocks[kind.op] = end
	switch kind.op {
	case opKernel:
		x.clocks[kernelStart] = start
	case opCollective:
		x.Arrivals = append(x.Arrivals, start)
	default:
	}
	overlapped := at+1 < len(x.rank.Work) && s.Start[x.rank.Work[at+1]] < end && x.traits[s.Symbol[x.rank.Work[at+1]]].op != opKernel
	if in.Op != opKernel || in.Flags != 0 || overlapped {
		x.emit(in)
	} else {
		x.merge(in)
	}
}

func (x *extractor) merge(in Instruction) {
	if in.Host > 0 {
		x.runStart = len(x.Program)
	}
	if at := x.byClass[in.Detail]; at >= x.runStart {
		// The first of a run may start with its launch, so the lag goes to the last.
		x.Program[at].Dur += in.Dur
		x.Program[len(x.Program)-1].Lag += in.Lag
		return
	}
	if len(x.Program) > x.runStart {
		x.byClass[in.Detail] = len(x.Program)
	}
	x.Program = append(x.Program, in)
}

// followed picks the clock that a task waited for: the last to have run out when it began.
func (x *extractor) followed(own op, start profile.Time) int {
	latest := int(own)
	for clock, at := range x.clocks {
		if at <= start && at > x.clocks[latest] {
			latest = clock
		}
	}
	return latest
}

// gapBefore returns the idle gap that ends at start, if there is one.
func (x *extractor) gapBefore(start profile.Time) *idle.Gap {
	for len(x.gaps) > 0 && x.gaps[0].End < start {
		x.gaps = x.gaps[1:]
	}
	if len(x.gaps) > 0 && x.gaps[0].End == start {
		return &x.gaps[0]
	}
	return nil
}
