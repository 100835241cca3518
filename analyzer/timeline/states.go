package timeline

import (
	"sort"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/parser/profile"
)

// State is what a device was doing: a busy bucket, or idle for one cause.
type State uint8

// StateCount is the number of states.
const StateCount = int(breakdown.Idle) + breakdown.CauseCount

// IdleState is the state of a device that is idle for that cause.
func IdleState(cause breakdown.Cause) State { return State(breakdown.Idle) + State(cause) }

// Bucket returns the state's bucket.
func (s State) Bucket() breakdown.Bucket { return min(breakdown.Bucket(s), breakdown.Idle) }

// Cause returns the cause of an idle state.
func (s State) Cause() breakdown.Cause { return breakdown.Cause(s - State(breakdown.Idle)) }

// StateTimes splits a stretch of the wall, indexed by State.
type StateTimes [StateCount]profile.Time

// StateMark is the time in one state between Start and End.
type StateMark struct {
	Start, End, Time profile.Time
	State            State
	// Whole tells a piece of the wall from the share of a column.
	Whole bool
}

// gapsPerCheckpoint trades memory against the cost of a column.
const gapsPerCheckpoint = 128

// StateTile returns the pieces of the wall that touch the window or, where they
// are too many to tell apart, the split of each column.
func (v *View) StateTile(window Window) []StateMark {
	if marks, few := v.pieces(window); few {
		return marks
	}
	var marks []StateMark
	for start := window.Start; start < window.end(); start += window.Column {
		for state, time := range v.States(start, start+window.Column) {
			if time > 0 {
				marks = append(marks, StateMark{Start: start, End: start + window.Column, Time: time, State: State(state)})
			}
		}
	}
	return marks
}

func (v *View) pieces(window Window) (marks []StateMark, few bool) {
	gap := v.gapAfter(window.Start)
	for piece := range v.Cover.Pieces(window.Start, window.end()) {
		if len(marks) >= 2*Columns {
			return nil, false
		}
		if piece.Bucket != breakdown.Idle {
			marks = append(marks, StateMark{Start: piece.Start, End: piece.End, Time: piece.End - piece.Start, State: State(piece.Bucket), Whole: true})
			continue
		}
		for ; gap < len(v.Gaps.List) && v.Gaps.List[gap].Start < min(piece.End, window.end()); gap++ {
			one := &v.Gaps.List[gap]
			marks = append(marks, StateMark{Start: one.Start, End: one.End, Time: one.Length(), State: IdleState(one.Cause), Whole: true})
		}
	}
	return marks, true
}

// States splits the part of the wall from start to end, in logarithmic time.
func (v *View) States(start, end profile.Time) (times StateTimes) {
	buckets := v.Cover.Between(start, end)
	for bucket := range breakdown.Idle {
		times[bucket] = buckets.In(bucket)
	}
	if buckets.Idle > 0 {
		before, through := v.idleBefore(start), v.idleBefore(end)
		for cause := range through {
			times[IdleState(breakdown.Cause(cause))] = through[cause] - before[cause]
		}
	}
	return times
}

// gapAfter returns the first gap that ends after t.
func (v *View) gapAfter(t profile.Time) int {
	return sort.Search(len(v.Gaps.List), func(i int) bool { return v.Gaps.List[i].End > t })
}

func (v *View) idleBefore(t profile.Time) breakdown.CauseTimes {
	v.causesOnce.Do(func() { v.causesBefore = checkpointsOf(v.Gaps.List) })
	gaps, last := v.Gaps.List, v.gapAfter(t)
	times := v.causesBefore[last/gapsPerCheckpoint]
	for i := last - last%gapsPerCheckpoint; i <= last && i < len(gaps); i++ {
		times[gaps[i].Cause] += max(min(gaps[i].End, t)-gaps[i].Start, 0)
	}
	return times
}

func checkpointsOf(gaps []idle.Gap) []breakdown.CauseTimes {
	checkpoints := make([]breakdown.CauseTimes, len(gaps)/gapsPerCheckpoint+1)
	profile.Each(len(checkpoints)-1, func(i int) {
		var times breakdown.CauseTimes
		for _, gap := range gaps[i*gapsPerCheckpoint:][:gapsPerCheckpoint] {
			times[gap.Cause] += gap.Length()
		}
		checkpoints[i+1] = times
	})
	for i := 1; i < len(checkpoints); i++ {
		checkpoints[i] = checkpoints[i].Plus(checkpoints[i-1])
	}
	return checkpoints
}

// LongestGap returns the position of the longest gap that touches the time from
// start to end, if there is one.
func (v *View) LongestGap(start, end profile.Time) (position int, found bool) {
	longest := profile.Time(0)
	for i := v.gapAfter(start); i < len(v.Gaps.List) && v.Gaps.List[i].Start < end; i++ {
		if length := v.Gaps.List[i].Length(); length > longest {
			longest, position = length, i
		}
	}
	return position, longest > 0
}

// GapNear returns the position of the gap that holds t or follows it, or else the last.
func (v *View) GapNear(t profile.Time) int { return min(v.gapAfter(t), len(v.Gaps.List)-1) }
