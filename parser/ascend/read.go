package ascend

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"stepscope/parser/profile"
)

// reading gathers one run. Its files are read at the same time, so each reader
// keeps to its own fields, and only the timeline's touches the builder.
type reading struct {
	ctx     context.Context
	run     *run
	store   profile.ArgsStore
	builder *profile.Builder

	kernels, tasks tasks
	statistics     [kindCount][]statistic
	steps          vendorSteps
	iterations     []profile.StepWindow
	memory         memory
	traffic        traffic
	settings       settings
	// exported is what the timeline's own file says about the capture.
	exported settings

	warnings [kindCount][]profile.Message
	failures [kindCount]error
}

// readerOf returns the function that reads files of a kind.
func (r *reading) readerOf(k kind) func(*input) error {
	return [kindCount]func(*input) error{
		traceFile: r.readTrace, mainDatabase: r.readDatabase, analysisDatabase: r.readAnalysis,
		kernelTable: r.readKernels, taskTable: r.readTasks,
		kernelStatistics: r.readStatistics, collectiveStatistics: r.readStatistics,
		callStatistics: r.readStatistics, operatorTable: r.readStatistics,
		stepTable: r.readSteps, iterationTable: r.readIterations,
		memoryTable: r.readMemory, allocationTable: r.readAllocations,
		transferFile: r.readTransfers, linkFile: r.readLinks,
		infoFile: r.readInfo, metadataFile: r.readMetadata, chipFile: r.readChip,
	}[k]
}

// shifts lists the kinds that one goroutine reads in turn, longest first.
var shifts = [][]kind{
	{traceFile, mainDatabase},
	{kernelTable},
	{operatorTable},
	{transferFile, linkFile, stepTable, analysisDatabase},
	{memoryTable},
	{allocationTable},
	{taskTable},
	{kernelStatistics, collectiveStatistics, callStatistics, iterationTable, chipFile, metadataFile, infoFile},
}

func (r *run) read(ctx context.Context, args profile.ArgsStore) ([]*profile.Rank, error) {
	all := &reading{ctx: ctx, run: r, store: args, builder: profile.NewBuilder(profile.Ascend, args)}
	profile.Each(len(shifts), func(i int) {
		for _, k := range shifts[i] {
			for _, in := range r.inputs[k] {
				all.failures[k] = cmp.Or(all.failures[k], all.readerOf(k)(in))
			}
		}
	})
	if err := all.settleFailures(); err != nil {
		return nil, err
	}
	ranks := all.assemble()
	if len(ranks) == 0 {
		return nil, profile.Say("unsupported.ascend_empty", "file", r.files()[0].Path)
	}
	return ranks, nil
}

// settleFailures lets a capture load without a lesser file that is unreadable.
func (r *reading) settleFailures() error {
	if r.ctx.Err() != nil {
		return context.Cause(r.ctx)
	}
	main := true
	for k, err := range r.failures {
		if err != nil {
			message, worded := errors.AsType[profile.Message](err)
			if main || !worded {
				return err
			}
			r.warnings[k] = []profile.Message{message}
			r.forget(kind(k))
		}
		main = main && !r.run.has(kind(k))
	}
	return nil
}

// forget drops the rows that were read before a file turned out to be unreadable.
func (r *reading) forget(k kind) {
	r.statistics[k] = nil
	switch k {
	case kernelTable:
		r.kernels = tasks{}
	case taskTable:
		r.tasks = tasks{}
	case memoryTable:
		r.memory.samples = nil
	case allocationTable:
		r.memory.allocations = nil
	case iterationTable:
		r.iterations = nil
	default:
	}
}

func (r *reading) assemble() []*profile.Rank {
	rank := r.buildTimeline()
	if len(rank.StepWindows) == 0 {
		rank.StepWindows = r.iterations
	}
	r.memory.addTo(rank)
	r.describe(rank)
	r.traffic.addTo(rank)
	rank.Warnings = append(rank.Warnings, slices.Concat(r.warnings[:]...)...)

	// Seal splits a timeline by device. Summaries of several devices are split here.
	ranks, devices := []*profile.Rank{rank}, r.summarisedDevices()
	if at := slices.IndexFunc(rank.Lanes, func(lane profile.Lane) bool { return !lane.Kind.OnHost() }); at >= 0 && len(devices) > 1 {
		devices = []int{rank.Lanes[at].Device}
	}
	for i, device := range devices {
		if i > 0 {
			rank = &profile.Rank{ID: profile.UnknownRank, Vendor: profile.Ascend, Facts: rank.Facts}
			ranks = append(ranks, rank)
		}
		rank.VendorSteps = slices.Concat(r.steps[device], r.steps[anyDevice])
		r.addStatistics(rank, func(of int) bool { return of == device || of == anyDevice && i == 0 })
	}
	return slices.DeleteFunc(ranks, func(rank *profile.Rank) bool {
		return rank.Slices.Len()+len(rank.Totals)+len(rank.VendorSteps)+len(rank.Memory)+len(rank.Allocations)+len(rank.Transfers) == 0
	})
}

// anyDevice is the device of a row that names none.
const anyDevice = -1

// summarisedDevices lists at least one device.
func (r *reading) summarisedDevices() []int {
	devices := map[int]bool{}
	for device := range r.steps {
		devices[device] = true
	}
	for _, rows := range r.statistics {
		for i := range rows {
			devices[rows[i].device] = true
		}
	}
	if delete(devices, anyDevice); len(devices) == 0 {
		return []int{0}
	}
	return slices.Sorted(maps.Keys(devices))
}

func (r *reading) warn(in *input, id string, pairs ...any) {
	r.warnings[in.kind] = append(r.warnings[in.kind], profile.Say(id, append(pairs, "file", in.Path)...))
}
