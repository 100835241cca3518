package timeline

import (
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Slice is everything known about one slice.
type Slice struct {
	Place
	Name, Type string
	Lane       profile.Lane
	Core       profile.Core
	InGraph    bool
	Blocks     int
	Bytes      int64
	// The shapes and group are written as in profile.Symbol.
	Inputs, InputTypes, InputFormats, Outputs, Group string

	// Self is the time of a host slice outside the slices nested in it.
	Self profile.Optional[profile.Time]
	// Latency runs from the start of the launching call to the start of device work.
	Latency profile.Optional[profile.Time]
	Measure profile.Optional[profile.Measure]
	// Arguments come from the trace, and Columns from the kernel's table row.
	Arguments, Columns []Argument

	// Callers is the launch chain and Stack the Python frames around it, both nearest first.
	Callers, Stack []Place
	// CallStack is the stack as text, from captures that give it with each operator.
	CallStack []string
	Launched  Launched
	// Chain holds the links up to the callers and down to the launched work,
	// and Flows the other arrows that the capture draws to and from the slice.
	Chain, Flows []Arrow
}

// Argument is a named value, as the capture wrote it.
type Argument struct{ Name, Value string }

// deepest bounds the callers and frames that are listed.
const deepest = 256

// Slice describes a slice. It fails only if its arguments cannot be read.
func (v *View) Slice(id profile.SliceID) (*Slice, error) {
	rank, s, symbol := v.Rank, &v.Rank.Slices, v.Rank.SymbolOf(id)
	slice := &Slice{
		Place: v.Place(id), Name: rank.Text(symbol.Name), Type: rank.Text(typeOf(symbol)), Lane: rank.Lanes[rank.LaneOf(id)],
		Core: symbol.Core, InGraph: symbol.InGraph, Blocks: int(symbol.Blocks), Bytes: symbol.Bytes,
		Inputs: rank.Text(symbol.Inputs), InputTypes: rank.Text(symbol.InputTypes), InputFormats: rank.Text(symbol.InputFormats),
		Outputs: rank.Text(symbol.Outputs), Group: rank.Text(symbol.Group),
		Callers: v.callersOf(id), Stack: v.stackOf(id),
	}
	if slice.Lane.Kind.OnHost() {
		slice.Self, slice.Launched = profile.Some(selfTime(s, &slice.Lane, id)), v.launchedBy(id)
	} else if caller := s.Caller[id]; caller != profile.NoSlice {
		slice.Latency = profile.Some(s.Start[id] - s.Start[caller])
	}
	chain := arrows{view: v}
	chain.addChain(id, profile.NoSlice)
	for _, work := range slice.Launched.First {
		chain.addChain(work.Slice, id)
	}
	slice.Chain = chain.list
	slice.Flows = slices.DeleteFunc(v.flowsOf(id), func(flow Arrow) bool { return chain.has(flow.From.Slice, flow.To.Slice) })

	var err error
	if measure := rank.MeasureOf(id); measure != nil {
		slice.Measure = profile.Some(*measure)
		slice.Columns, err = v.arguments(measure.Args)
	}
	if err == nil && len(s.Args) > 0 {
		err = v.readArguments(slice)
	}
	return slice, err
}

// stackWithin is how far up the launch chain an operator's call stack is looked for.
const stackWithin = 8

// readArguments fills in a slice's own arguments, and the nearest call stack.
func (v *View) readArguments(slice *Slice) error {
	for _, place := range append([]Place{slice.Place}, slice.Callers[:min(len(slice.Callers), stackWithin)]...) {
		arguments, err := v.arguments(v.Rank.Slices.Args[place.Slice])
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(arguments, func(a Argument) bool { return a.Name == profile.StackArgument }); at >= 0 {
			for frame := range strings.Lines(arguments[at].Value) {
				slice.CallStack = append(slice.CallStack, strings.TrimRight(frame, ";\r\n"))
			}
			arguments = slices.Delete(arguments, at, at+1)
		}
		if place.Slice == slice.Slice {
			slice.Arguments = arguments
		}
		if len(slice.CallStack) > 0 {
			break
		}
	}
	return nil
}

func selfTime(s *profile.Slices, lane *profile.Lane, id profile.SliceID) profile.Time {
	self := s.Dur[id]
	for inner := id + 1; inner < lane.End && s.Start[inner] < s.End(id); inner++ {
		if s.Caller[inner] == id {
			self -= s.Dur[inner]
		}
	}
	return max(self, 0)
}

func (v *View) callersOf(id profile.SliceID) (callers []Place) {
	for caller := range v.Rank.Callers(id) {
		if callers = append(callers, v.Place(caller)); len(callers) == deepest {
			break
		}
	}
	return callers
}

// stackOf returns the frames running when the slice began or, if its thread has
// none, when the nearest of its callers did.
func (v *View) stackOf(id profile.SliceID) []Place {
	rank := v.Rank
	for ; id != profile.NoSlice; id = rank.Slices.Caller[id] {
		frames := rank.Sibling(rank.LaneOf(id), profile.LaneFrames)
		if frames == nil || frames.Holds(id) {
			continue
		}
		if frame := rank.Innermost(frames, rank.Slices.Start[id]); frame != profile.NoSlice {
			return append([]Place{v.Place(frame)}, v.callersOf(frame)...)
		}
	}
	return nil
}

func (v *View) arguments(id profile.ArgsID) ([]Argument, error) {
	if id == 0 {
		return nil, nil
	}
	object, err := v.Args(id)
	if err != nil {
		return nil, err
	}
	return listArguments(object), nil
}

// listArguments orders an object's members by name. One that its exporter did
// not write as valid JSON is shown whole.
func listArguments(object []byte) (arguments []Argument) {
	var values map[string]json.RawMessage
	if json.Unmarshal(object, &values) != nil {
		return []Argument{{Name: "args", Value: string(object)}}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var text string
		if json.Unmarshal(values[name], &text) != nil {
			text = string(values[name])
		}
		arguments = append(arguments, Argument{Name: name, Value: text})
	}
	return arguments
}

// Gap is everything known about one idle gap.
type Gap struct {
	Start, End profile.Time
	Cause      breakdown.Cause
	// Name names the culprit, which need not be a slice of this rank.
	Name string
	// Culprit is what the host was running, and Next the work that ended the gap.
	Culprit, Next profile.Optional[Place]
	// Stack holds the frames around the culprit, and Chain the launch of Next.
	Stack []Place
	Chain []Arrow
}

// Gap describes the gap at a position in Gaps.List.
func (v *View) Gap(position int) *Gap {
	found := v.Gaps.List[position]
	gap := &Gap{Start: found.Start, End: found.End, Cause: found.Cause}
	if found.Name >= 0 && int(found.Name) < len(v.Gaps.Names) {
		gap.Name = v.Gaps.Names[found.Name]
	}
	if found.Culprit != profile.NoSlice {
		gap.Culprit, gap.Stack = profile.Some(v.Place(found.Culprit)), v.stackOf(found.Culprit)
	}
	if found.Next != profile.NoSlice {
		chain := arrows{view: v}
		chain.addChain(found.Next, profile.NoSlice)
		gap.Next, gap.Chain = profile.Some(v.Place(found.Next)), chain.list
	}
	return gap
}
