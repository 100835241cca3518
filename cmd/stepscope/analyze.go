package main

import (
	"context"

	"stepscope/analyzer/dataset"
	"stepscope/analyzer/sweep"
	"stepscope/web/report"
)

type analyzeCommand struct {
	Paths []string `arg:"" name:"path" help:"Folders, archives or files, read as one dataset."`
	outputFlags
	analysisFlags
}

func (a *analyzeCommand) Run(ctx context.Context, c *console) error {
	outcome, err := c.analyze(ctx, a.Paths, a.analysisFlags)
	if err != nil {
		return err
	}
	if outcome.Analysis == nil {
		return c.write(report.Sweep(outcome.Name, sweep.Analyze(outcome.Benchmarks, sweep.Options{}), c.locale), a.outputFlags, a.Paths...)
	}
	return c.write(report.Dataset(outcome.Name, outcome.Analysis.Result, c.locale), a.outputFlags, a.Paths...)
}

// analyze reads one dataset, with a progress bar on a terminal.
func (c *console) analyze(ctx context.Context, paths []string, flags analysisFlags) (*dataset.Outcome, error) {
	request, err := flags.request()
	if err != nil {
		return nil, err
	}
	defer c.showProgress(request.Meter.Progress)()
	return dataset.Analyze(ctx, paths, request)
}
