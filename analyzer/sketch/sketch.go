// Package sketch keeps a small picture of a typical step, so that a report can
// draw swimlanes after the rank's slices are gone.
package sketch

import (
	"cmp"
	"slices"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Columns is how finely a step is divided. With the limits on lanes it bounds a
// sketch to a few tens of kilobytes, whatever the capture.
const (
	Columns     = 800
	hostLanes   = 4
	deviceLanes = 5
	// Shades is the number of degrees of Mark.Busy.
	Shades = 4
)

// Step is the picture of one step.
type Step struct {
	Index  int
	Phase  profile.Phase
	Length profile.Time
	Lanes  []Lane
}

// Lane is one swimlane.
type Lane struct {
	Kind  profile.LaneKind
	Name  string
	Marks []Mark
}

// Mark is a run of columns that look alike.
type Mark struct {
	From, To uint16
	Look
}

// Look is that of the slice which fills most of a column. Busy, from 1 to Shades,
// keeps a column that is mostly idle from looking full.
type Look struct {
	Class profile.Class
	Sync  bool
	Busy  uint8
}

// Draw sketches the median step of each phase.
func Draw(rank *profile.Rank, all []steps.Step) (sketches []Step) {
	if len(rank.Work) == 0 {
		return nil
	}
	for phase := range profile.Phase(profile.PhaseCount) {
		step := medianStep(all, phase)
		if step == nil || step.End <= step.Start {
			continue
		}
		sketch := Step{Index: step.Index, Phase: phase, Length: step.End - step.Start}
		for _, lane := range busiestLanes(rank, step) {
			if marks := marksOf(rank, lane, step); len(marks) > 0 {
				sketch.Lanes = append(sketch.Lanes, Lane{lane.Kind, lane.Name, marks})
			}
		}
		sketches = append(sketches, sketch)
	}
	return sketches
}

func medianStep(all []steps.Step, phase profile.Phase) *steps.Step {
	var typical, others []*steps.Step
	for i := range all {
		switch step := &all[i]; {
		case step.Phase != phase:
		case step.Typical():
			typical = append(typical, step)
		default:
			others = append(others, step)
		}
	}
	if len(typical) == 0 {
		typical = others
	}
	if len(typical) == 0 {
		return nil
	}
	return steps.Middle(typical)
}

// busiestLanes picks the lanes with most slices in the step, in display order.
func busiestLanes(rank *profile.Rank, step *steps.Step) []*profile.Lane {
	busiest := func(most int, kinds ...profile.LaneKind) (lanes []*profile.Lane) {
		counts := map[*profile.Lane]profile.SliceID{}
		for i := range rank.Lanes {
			if lane := &rank.Lanes[i]; slices.Contains(kinds, lane.Kind) {
				lanes, counts[lane] = append(lanes, lane), rank.FirstFrom(lane, step.End)-rank.FirstFrom(lane, step.Start)
			}
		}
		slices.SortStableFunc(lanes, func(a, b *profile.Lane) int { return cmp.Compare(counts[b], counts[a]) })
		return lanes[:min(most, len(lanes))]
	}
	lanes := slices.Concat(busiest(hostLanes, profile.LaneOperators, profile.LaneRuntime), busiest(deviceLanes, profile.LaneStream, profile.LaneCollectives))
	slices.SortFunc(lanes, func(a, b *profile.Lane) int { return cmp.Compare(a.First, b.First) })
	return lanes
}

type column struct {
	busy, longest float64
	look          Look
}

func marksOf(rank *profile.Rank, lane *profile.Lane, step *steps.Step) (marks []Mark) {
	columns := make([]column, Columns)
	scale, coveredTo := Columns/float64(step.End-step.Start), step.Start
	paint := func(id profile.SliceID) {
		symbol, from, to := rank.SymbolOf(id), max(rank.Slices.Start[id], coveredTo), min(rank.Slices.End(id), step.End)
		if from >= to || symbol.Kind < profile.KindOperator || symbol.Kind > profile.KindCopy {
			return
		}
		coveredTo = to
		left, right := float64(from-step.Start)*scale, float64(to-step.Start)*scale
		for at := int(left); at < Columns && float64(at) < right; at++ {
			part := min(right, float64(at+1)) - max(left, float64(at))
			if columns[at].busy += part; part > columns[at].longest {
				columns[at].longest, columns[at].look = part, Look{Class: symbol.Class, Sync: symbol.Role == profile.RoleSync}
			}
		}
	}
	if running := rank.Innermost(lane, step.Start); running != profile.NoSlice {
		paint(running)
	}
	for id := rank.FirstFrom(lane, step.Start); id < lane.End && rank.Slices.Start[id] < step.End; id++ {
		paint(id)
	}
	for at, column := range columns {
		column.look.Busy = uint8(min(column.busy*Shades+0.9, Shades))
		switch last := len(marks) - 1; {
		case column.look.Busy == 0:
		case last >= 0 && int(marks[last].To) == at && marks[last].Look == column.look:
			marks[last].To++
		default:
			marks = append(marks, Mark{uint16(at), uint16(at + 1), column.look})
		}
	}
	return marks
}
