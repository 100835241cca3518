package main

import (
	"context"

	"stepscope/analyzer/dataset"
	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/report"
)

type sweepCommand struct {
	Paths    []string `arg:"" name:"path" help:"Benchmark logs, result files, tables and model matrices, loose or in folders and archives."`
	MaxTTFT  amount   `name:"max-ttft" placeholder:"MS" help:"Find the best point whose time to the first token is within this."`
	MaxTPOT  amount   `name:"max-tpot" placeholder:"MS" help:"Find the best point whose time per output token is within this."`
	P99      bool     `name:"p99" help:"Apply those limits to the 99th percentile instead of the mean."`
	Model    string   `placeholder:"NAME" help:"The model of the runs that do not name one."`
	Hardware string   `placeholder:"NAME" help:"The hardware of the runs that do not name it."`
	Parallel uint16   `name:"tp" placeholder:"N" help:"The tensor-parallel size of the runs that do not give it."`
	Missing  string   `placeholder:"FILE" help:"Write the missing and failed cases of the model matrix to this file, as a matrix."`
	outputFlags
}

func (a *sweepCommand) Run(ctx context.Context, c *console) error {
	found, err := dataset.ReadBenchmarks(ctx, a.Paths)
	if err != nil {
		return err
	}
	result := sweep.Analyze(found, sweep.Options{
		Limits: sweep.Limits{TTFT: float64(a.MaxTTFT), TPOT: float64(a.MaxTPOT), P99: a.P99},
		Labels: map[string]profile.RunLabels{"": {Model: a.Model, Hardware: a.Hardware, Parallel: int(a.Parallel)}},
	})
	if a.Missing != "" {
		if !result.Coverage.Known {
			return profile.Say("benchmark.no_matrix")
		}
		if err := save(a.Missing, result.Coverage.Value.WriteMissing, a.Paths); err != nil {
			return err
		}
	}
	return c.write(report.Sweep(dataset.NameOf(a.Paths), result, c.locale), a.outputFlags, a.Paths...)
}
