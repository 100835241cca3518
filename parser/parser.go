// Package parser finds the captures among files, whatever their format, and
// reads them into finished ranks.
package parser

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"stepscope/parser/ascend"
	"stepscope/parser/benchmark"
	"stepscope/parser/hipprof"
	"stepscope/parser/kineto"
	"stepscope/parser/profile"
	"stepscope/parser/source"
	"stepscope/parser/vocabulary"
)

// families are asked in order, each about the files that are still unclaimed.
var families = []func(files []*source.File) source.Found{
	kineto.Find,
	hipprof.Find,
	ascend.Find,
}

// Input is what a tree of files holds.
type Input struct {
	source.Found
	// Others are the files that no capture reads.
	Others []*source.File
}

// Find asks every family of formats for its captures.
func Find(files []*source.File) Input {
	input := Input{Others: slices.Clone(files)}
	for _, find := range families {
		found := find(input.Others)
		claimed := map[*source.File]bool{}
		for _, capture := range found.Captures {
			for _, file := range capture.Files {
				claimed[file] = true
			}
		}
		input.Others = slices.DeleteFunc(slices.Clone(input.Others), func(file *source.File) bool { return claimed[file] })
		input.Captures, input.Notes = append(input.Captures, found.Captures...), append(input.Notes, found.Notes...)
	}
	return input
}

// Benchmarks reads the benchmark results that lie beside the captures.
func (in Input) Benchmarks() profile.Benchmarks { return benchmark.Read(in.Others) }

// Read returns a capture's ranks, labelled and sealed: none if it proves to be
// of a process that drives no device. args may be nil.
func Read(ctx context.Context, capture source.Capture, args profile.ArgsStore) ([]*profile.Rank, error) {
	built, err := capture.Read(ctx, args)
	// A file's own fault explains whatever its reader made of it.
	for _, file := range capture.Files {
		err = cmp.Or(file.Release(), err)
	}
	if err = cmp.Or(ctx.Err(), err); errors.Is(err, io.ErrUnexpectedEOF) {
		err = profile.Say("unusable.cut", "label", capture.Label)
	}
	if err != nil {
		return nil, err
	}
	var ranks []*profile.Rank
	for _, rank := range built {
		rank.Facts.Label = cmp.Or(rank.Facts.Label, capture.Label)
		vocabulary.Label(rank)
		ranks = append(ranks, rank.Seal()...)
	}
	return ranks, nil
}

// Unrecognised is the refusal for files among which no family found anything.
func Unrecognised(files []*source.File) profile.Message {
	if len(files) == 0 {
		return profile.Say("unusable.no_files")
	}
	if len(files) == 1 && len(files[0].Head()) == 0 {
		return profile.Say("unusable.empty", "file", files[0].Path)
	}
	const shown = 5
	largest := slices.SortedStableFunc(slices.Values(files), func(a, b *source.File) int { return cmp.Compare(b.Size, a.Size) })
	var names []string
	for _, file := range largest[:min(shown, len(largest))] {
		names = append(names, path.Base(file.Path))
	}
	if len(files) > shown {
		names = append(names, "…")
	}
	return profile.Say("unusable.unrecognised", "count", len(files), "files", strings.Join(names, ", "))
}
