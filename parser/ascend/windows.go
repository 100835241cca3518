package ascend

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strconv"

	"stepscope/parser/profile"
	"stepscope/parser/table"
)

// mergeWindows returns one window per step, by start.
func mergeWindows(pieces []profile.StepWindow) []profile.StepWindow {
	slices.SortFunc(pieces, func(a, b profile.StepWindow) int { return cmp.Compare(a.Number, b.Number) })
	var windows []profile.StepWindow
	for _, piece := range pieces {
		windows = widen(windows, piece)
	}
	slices.SortStableFunc(windows, func(a, b profile.StepWindow) int { return cmp.Compare(a.Start, b.Start) })
	return windows
}

// markers lists the slices that are named by a prefix and a step's number.
func markers(rank *profile.Rank, lanes profile.LaneKind, prefix string) []profile.StepWindow {
	numbers := make([]profile.Optional[int64], len(rank.Symbols))
	some := false
	for i := range rank.Symbols {
		if digits, ok := bytes.CutPrefix(rank.Strings.Bytes(rank.Symbols[i].Name), []byte(prefix)); ok {
			number, err := strconv.ParseInt(string(digits), 10, 64)
			numbers[i], some = profile.Optional[int64]{Value: number, Known: err == nil}, true
		}
	}
	var found []profile.StepWindow
	for _, lane := range lanesOf(rank, lanes) {
		for id := lane.First; id < lane.End && some; id++ {
			if number := numbers[rank.Slices.Symbol[id]]; number.Known {
				found = append(found, profile.StepWindow{Number: number.Value, Start: rank.Slices.Start[id], End: rank.Slices.End(id)})
			}
		}
	}
	return mergeWindows(found)
}

// markedWindows derives the exporter's windows where no table gives them: a step
// spans the kernels and collectives that were launched inside its marker.
func markedWindows(rank *profile.Rank) []profile.StepWindow {
	steps := markers(rank, profile.LaneOperators, stepMarker)
	if len(steps) == 0 {
		return markers(rank, profile.LaneDeviceOther, "Iteration ")
	}
	s := &rank.Slices
	var pieces []profile.StepWindow
	for _, lane := range lanesOf(rank, profile.LaneStream, profile.LaneCollectives) {
		for id := lane.First; id < lane.End; id++ {
			if kind := rank.SymbolOf(id).Kind; s.Caller[id] == profile.NoSlice || kind != profile.KindKernel && kind != profile.KindCollective {
				continue
			}
			launched := s.Start[launchOf(rank, id)]
			at := sort.Search(len(steps), func(i int) bool { return steps[i].Start > launched }) - 1
			if at >= 0 && launched <= steps[at].End {
				pieces = widen(pieces, profile.StepWindow{Number: steps[at].Number, Start: s.Start[id], End: s.End(id)})
			}
		}
	}
	return mergeWindows(pieces)
}

// launchOf returns the enqueue of linked work, or without a task queue its call.
func launchOf(rank *profile.Rank, id profile.SliceID) profile.SliceID {
	for caller := range rank.Callers(id) {
		if rank.SymbolOf(caller).Kind == profile.KindEnqueue {
			return caller
		}
	}
	return rank.Slices.Caller[id]
}

const (
	iterationNumber = iota
	iterationEnd
	iterationLength
)

// iterationColumns are those of msprof's step_trace.csv.
var iterationColumns = []table.Column{
	iterationNumber: table.Need("Iteration ID"),
	iterationEnd:    table.Need("Iteration End(us)"),
	iterationLength: table.Need("Iteration Time(us)"),
}

func (r *reading) readIterations(in *input) error {
	err := collectTimed(r, in, iterationColumns, iterationEnd, func(rows *table.Reader) (profile.StepWindow, bool) {
		number, hasNumber := rows.Int(iterationNumber)
		end, hasEnd := rows.Time(iterationEnd)
		length, hasLength := rows.Time(iterationLength)
		return profile.StepWindow{Number: number, Start: end - length, End: end}, hasNumber && hasEnd && hasLength
	}, func(window profile.StepWindow) { r.iterations = append(r.iterations, window) })
	slices.SortStableFunc(r.iterations, func(a, b profile.StepWindow) int { return cmp.Compare(a.Start, b.Start) })
	return err
}
