package dataset

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"stepscope/analyzer"
	"stepscope/parser"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// reading is the one way from files to an analysis. Ranks are let go as soon as
// they are examined and kept, so memory follows the ranks in flight.
type reading struct {
	options analyzer.Options
	source  source.Options
	budget  *budget
	meter   *Meter
	// keeper is nil when only the analysis is wanted.
	keeper keeper
}

// keeper writes out the events that are read. It is called concurrently.
type keeper interface {
	// withArgs runs read with a store for one capture's arguments, or with nil.
	withArgs(capture int, read func(profile.ArgsStore) error) error
	keepRank(at rankRef, rank *profile.Rank) error
}

// rankRef tells where a rank came from, before the ranks are numbered.
type rankRef struct{ Capture, Part int }

// inputContext is all that an analysis needs besides the ranks' events.
type inputContext struct {
	Ranks      []rankRef
	Notes      []profile.Message
	Benchmarks profile.Benchmarks
}

// combine finishes the analysis. order leads from the result's ranks to c.Ranks.
func (c *inputContext) combine(examined []analyzer.Examined, options analyzer.Options) (analysis *analyzer.Analysis, order []int) {
	analysis, order = analyzer.Combine(examined, c.Notes, options)
	// A benchmark can show that the profiler slowed the run, which the advice must lead with.
	if analysis.Result.Attach(c.Benchmarks); analysis.Result.HasWarning("profiling_slowed") {
		analysis.Advise(options)
	}
	return analysis, order
}

// findings has no analysis when the input holds only benchmark results.
type findings struct {
	context  inputContext
	analysis *analyzer.Analysis
	order    []int
}

// captureRead is what became of one capture.
type captureRead struct {
	examined []analyzer.Examined
	unusable profile.Message
}

func (r *reading) run(ctx context.Context, fill func(*source.Tree) error) (found *findings, err error) {
	defer contain(&err)
	tree := source.NewTree(ctx, r.source)
	defer tree.Close()
	r.meter.follow(StageUnpacking, tree.Unpacking)
	defer r.meter.settle()
	if err := fill(tree); err != nil {
		return nil, err
	}
	files := tree.Files()
	input := parser.Find(files)
	r.meter.followCaptures(input.Captures)

	found = &findings{}
	reads := make([]captureRead, len(input.Captures))
	var beside errgroup.Group
	beside.Go(func() (err error) {
		defer contain(&err)
		found.context.Benchmarks = input.Benchmarks()
		return nil
	})
	err = r.budget.each(ctx, len(reads), func(i int) int64 { return captureCost(input.Captures[i]) }, func(ctx context.Context, i int) (err error) {
		reads[i], err = r.readCapture(ctx, i, input.Captures[i])
		return err
	})
	if err = cmp.Or(err, beside.Wait(), ctx.Err()); err != nil {
		return nil, err
	}

	var examined []analyzer.Examined
	var unusable []profile.Message
	for i, read := range reads {
		for part, one := range read.examined {
			examined, found.context.Ranks = append(examined, one), append(found.context.Ranks, rankRef{i, part})
		}
		if !read.unusable.IsZero() {
			unusable = append(unusable, read.unusable)
		}
	}
	unusable = append(unusable, input.Notes...)
	found.context.Notes = slices.Concat(unusable, tree.Notes)
	benchmarks := &found.context.Benchmarks
	switch {
	case len(examined) > 0:
		r.meter.follow(StageAnalysing, nil)
		found.analysis, found.order = found.context.combine(examined, r.options)
	case len(unusable) == 0 && !benchmarks.IsZero():
		benchmarks.Warnings = append(benchmarks.Warnings, tree.Notes...)
	case len(found.context.Notes)+len(benchmarks.Warnings) > 0:
		return nil, refuse(slices.Concat(found.context.Notes, benchmarks.Warnings))
	case len(input.Captures) > 0:
		return nil, profile.Say("unusable.no_events", "label", input.Captures[0].Label)
	default:
		return nil, parser.Unrecognised(files)
	}
	return found, nil
}

func (r *reading) readCapture(ctx context.Context, index int, capture source.Capture) (read captureRead, err error) {
	var ranks []*profile.Rank
	parse := func(args profile.ArgsStore) (err error) {
		ranks, err = parser.Read(ctx, capture, args)
		return err
	}
	if r.keeper == nil {
		err = parse(nil)
	} else {
		err = r.keeper.withArgs(index, parse)
	}
	if err != nil {
		if read.unusable = unusableBecause(capture, err); read.unusable.IsZero() {
			return read, err
		}
		return read, nil
	}
	read.examined = make([]analyzer.Examined, len(ranks))
	errs := make([]error, len(ranks))
	profile.Each(len(ranks), func(part int) {
		profile.Together(func() {
			if r.keeper != nil {
				errs[part] = r.keeper.keepRank(rankRef{index, part}, ranks[part])
			}
		}, func() { read.examined[part] = analyzer.Examine(ranks[part], r.options) })
	})
	return read, cmp.Or(errs...)
}

// unusableBecause words a fault that is the capture's own, so that the others
// can still load. It is zero for a fault that ends the whole reading.
func unusableBecause(capture source.Capture, err error) profile.Message {
	message, worded := errors.AsType[profile.Message](err)
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded),
		slices.Contains([]string{"limit", "source_changed", "scratch_failed", "store"}, message.Code):
		return profile.Message{}
	case worded:
		return message
	}
	return profile.Say("unusable.unreadable", "label", capture.Label, "error", err)
}
