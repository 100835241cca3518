// Package dataset takes inputs through the readers and the analyses, and keeps
// the outcome on disk. It is the only part of analyzer that touches files.
package dataset

import (
	"cmp"
	"context"
	"path/filepath"

	"stepscope/analyzer"
	"stepscope/parser/benchmark"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// Limits bound one input.
type Limits = source.Limits

// Request says how to read an input once, without a store. The zero value is usable.
type Request struct {
	Options analyzer.Options
	// MemoryBytes bounds the ranks in flight; zero means DefaultMemory.
	MemoryBytes int64
	// Meter, if given, follows the progress.
	Meter *Meter
}

// Outcome is what an input turned out to hold.
type Outcome struct {
	Name string
	// Analysis is nil for an input that holds only benchmark results.
	Analysis   *analyzer.Analysis
	Benchmarks profile.Benchmarks
}

// Analyze reads files, archives and folders as one dataset, and stores nothing.
func Analyze(ctx context.Context, paths []string, request Request) (*Outcome, error) {
	read, err := request.reading().run(ctx, func(tree *source.Tree) error { return tree.AddPaths(paths...) })
	if err != nil {
		return nil, err
	}
	return &Outcome{Name: NameOf(paths), Analysis: read.analysis, Benchmarks: read.context.Benchmarks}, nil
}

func (r Request) reading() *reading {
	return &reading{options: r.Options, budget: newBudget(r.MemoryBytes), meter: cmp.Or(r.Meter, new(Meter))}
}

// ReadBenchmarks reads the benchmark results and plans in an input, and leaves
// any capture beside them alone.
func ReadBenchmarks(ctx context.Context, paths []string) (profile.Benchmarks, error) {
	tree := source.NewTree(ctx, source.Options{})
	defer tree.Close()
	if err := tree.AddPaths(paths...); err != nil {
		return profile.Benchmarks{}, err
	}
	files := tree.Files()
	if len(files) == 0 && len(tree.Notes) > 0 {
		return profile.Benchmarks{}, refuse(tree.Notes)
	}
	found, err := benchmark.Require(files)
	found.Warnings = append(found.Warnings, tree.Notes...)
	return found, cmp.Or(ctx.Err(), err)
}

// NameOf names a dataset after its paths: the one path, or the folder of the first.
func NameOf(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	place, err := filepath.Abs(paths[0])
	if err != nil {
		place = paths[0]
	}
	if len(paths) > 1 {
		place = filepath.Dir(place)
	}
	return source.Stem(filepath.Base(place))
}
