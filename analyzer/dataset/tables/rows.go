package tables

import (
	"cmp"
	"slices"
	"strings"

	"stepscope/parser/profile"
)

// Times are nanoseconds on the capture's clock. The rank is no column: it is the
// partition. An optional column is null where its Go value is zero.

type sliceRow struct {
	ID     int32  `parquet:"slice_id,delta"`
	Start  int64  `parquet:"start_ns,delta"`
	Dur    int64  `parquet:"dur_ns"`
	Name   string `parquet:"name,dict"`
	Kind   string `parquet:"kind,dict"`
	Group  string `parquet:"lane_group,dict"`
	Lane   string `parquet:"lane,dict"`
	OnHost bool   `parquet:"on_host"`
	Caller *int32 `parquet:"caller_id,optional"`
	Inputs string `parquet:"input_shapes,optional,dict"`
}

func (r *Rank) sliceRows(add func(sliceRow)) error {
	events := &r.Events.Slices
	for _, lane := range r.Events.Lanes {
		group, name := validText(lane.Group), validText(lane.Name)
		for id := lane.First; id < lane.End; id++ {
			symbol := r.Events.SymbolOf(id)
			add(sliceRow{
				ID: int32(id), Start: int64(events.Start[id]), Dur: int64(events.Dur[id]), Name: r.texts[symbol.Name], Kind: symbol.Kind.String(),
				Group: group, Lane: name, OnHost: lane.Kind.OnHost(), Caller: reference(&events.Caller[id]), Inputs: r.texts[symbol.Inputs],
			})
		}
	}
	return nil
}

type kernelRow struct {
	ID         int32    `parquet:"slice_id"`
	Step       *int32   `parquet:"step,optional"`
	Start      int64    `parquet:"start_ns,delta"`
	Dur        int64    `parquet:"dur_ns"`
	Name       string   `parquet:"name,dict"`
	Type       string   `parquet:"type,dict"`
	Short      string   `parquet:"short_name,dict"`
	Class      string   `parquet:"class,dict"`
	Kind       string   `parquet:"kind,dict"`
	Stream     string   `parquet:"stream,dict"`
	Launch     *int32   `parquet:"launch_id,optional"`
	Inputs     string   `parquet:"input_shapes,optional,dict"`
	InputTypes string   `parquet:"input_types,optional,dict"`
	Outputs    string   `parquet:"output_shapes,optional,dict"`
	Group      string   `parquet:"communicator,optional,dict"`
	Bytes      int64    `parquet:"bytes,optional"`
	Matrix     *float32 `parquet:"matrix_ratio,optional"`
	Vector     *float32 `parquet:"vector_ratio,optional"`
	Load       *float32 `parquet:"load_ratio,optional"`
	Store      *float32 `parquet:"store_ratio,optional"`
}

func (r *Rank) kernelRows(add func(kernelRow)) error {
	events, steps := &r.Events.Slices, r.Result.Steps
	step := 0
	for position, id := range r.Events.Work {
		symbol := r.Events.SymbolOf(id)
		row := kernelRow{
			ID: int32(id), Start: int64(events.Start[id]), Dur: int64(events.Dur[id]),
			Name: r.texts[symbol.Name], Type: r.texts[symbol.Type], Short: r.texts[symbol.Short], Class: symbol.Class.String(), Kind: symbol.Kind.String(),
			Stream: validText(r.Events.Lanes[r.Events.LaneOf(id)].Name), Launch: reference(&events.Caller[id]),
			Inputs: r.texts[symbol.Inputs], InputTypes: r.texts[symbol.InputTypes], Outputs: r.texts[symbol.Outputs],
			Group: r.texts[symbol.Group], Bytes: symbol.Bytes,
		}
		for step < len(steps) && steps[step].EndWork <= position {
			step++
		}
		if step < len(steps) {
			row.Step = new(int32(steps[step].Index))
		}
		if m := r.Events.MeasureOf(id); m != nil {
			row.Matrix, row.Vector, row.Load, row.Store = ratio(&m.Matrix), ratio(&m.Vector), ratio(&m.Load), ratio(&m.Store)
		}
		add(row)
	}
	return nil
}

type stepRow struct {
	Step          int32  `parquet:"step"`
	Start         int64  `parquet:"start_ns"`
	Phase         string `parquet:"phase,dict"`
	Tokens        int32  `parquet:"tokens,optional"`
	Requests      int32  `parquet:"requests,optional"`
	Typical       bool   `parquet:"typical"`
	Warmup        bool   `parquet:"warmup"`
	Outlier       bool   `parquet:"outlier"`
	GraphMiss     bool   `parquet:"graph_miss"`
	Wall          int64  `parquet:"wall_ns"`
	Compute       int64  `parquet:"compute_ns"`
	Communication int64  `parquet:"communication_ns"`
	Copy          int64  `parquet:"copy_ns"`
	Idle          int64  `parquet:"idle_ns"`
	Launches      *int32 `parquet:"launches,optional"`
	Syncs         *int32 `parquet:"syncs,optional"`
}

func (r *Rank) stepRows(add func(stepRow)) error {
	for i := range r.Result.Steps {
		step := &r.Result.Steps[i]
		time := step.Time
		row := stepRow{
			Step: int32(step.Index), Start: int64(step.Start), Phase: step.Phase.String(), Tokens: int32(step.Tokens), Requests: int32(step.Requests),
			Typical: step.Typical(), Warmup: step.Warmup, Outlier: step.Outlier, GraphMiss: step.GraphMiss,
			Wall: int64(time.Wall), Compute: int64(time.Compute), Communication: int64(time.Communication), Copy: int64(time.Copy), Idle: int64(time.Idle),
		}
		if r.Result.Has.Links {
			row.Launches, row.Syncs = new(int32(step.Launches)), new(int32(step.Syncs))
		}
		add(row)
	}
	return nil
}

type gapRow struct {
	Step      int32  `parquet:"step"`
	Start     int64  `parquet:"start_ns,delta"`
	Dur       int64  `parquet:"dur_ns"`
	Cause     string `parquet:"cause,dict"`
	Culprit   string `parquet:"culprit,optional,dict"`
	CulpritID *int32 `parquet:"culprit_id,optional"`
	Next      *int32 `parquet:"next_id,optional"`
}

func (r *Rank) gapRows(add func(gapRow)) error {
	gaps, steps := r.Detail.Gaps, r.Result.Steps
	step := 0
	for i := range gaps.List {
		gap := &gaps.List[i]
		for step < len(steps)-1 && steps[step].End <= gap.Start {
			step++
		}
		add(gapRow{
			Step: int32(step), Start: int64(gap.Start), Dur: int64(gap.Length()), Cause: gap.Cause.String(),
			Culprit: validText(gaps.Names[gap.Name]), CulpritID: reference(&gap.Culprit), Next: reference(&gap.Next),
		})
	}
	return nil
}

type argsRow struct {
	ID     int32  `parquet:"slice_id"`
	Source string `parquet:"source,dict"`
	Args   string `parquet:"args"`
}

// argsRows goes by id, the order in which arguments are stored.
func (r *Rank) argsRows(add func(argsRow)) error {
	type owned struct {
		args      profile.ArgsID
		slice     profile.SliceID
		fromTable bool
	}
	var all []owned
	for slice, args := range r.Events.Slices.Args {
		all = append(all, owned{args, profile.SliceID(slice), false})
	}
	for _, measure := range r.Events.Measures {
		all = append(all, owned{measure.Args, measure.Slice, true})
	}
	all = slices.DeleteFunc(all, func(one owned) bool { return one.args == 0 })
	slices.SortFunc(all, func(a, b owned) int { return cmp.Compare(a.args, b.args) })
	for _, one := range all {
		text, err := r.Args(one.args)
		if err != nil {
			return err
		}
		row := argsRow{ID: int32(one.slice), Source: "event", Args: validText(string(text))}
		if one.fromTable {
			row.Source = "table"
		}
		add(row)
	}
	return nil
}

// validText matters because DuckDB refuses a whole file for one bad byte.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func reference(id *profile.SliceID) *int32 {
	if *id == profile.NoSlice {
		return nil
	}
	return (*int32)(id)
}

func ratio(value *float32) *float32 {
	if *value < 0 {
		return nil
	}
	return value
}
