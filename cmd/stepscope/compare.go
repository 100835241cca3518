package main

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"stepscope/analyzer/compare"
	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/report"
)

// exitSlower is the code of a check that failed.
const exitSlower = 3

type compareCommand struct {
	Before       string         `arg:"" help:"The capture or sweep from before the change: a folder, an archive or a file."`
	After        string         `arg:"" help:"The one from after it."`
	FailIfSlower *amount        `placeholder:"PERCENT" help:"Exit with 3 if any phase is slower by more than this, or if the two are not comparable."`
	Focus        *profile.Phase `placeholder:"PHASE" help:"Explain this phase (prefill, decode or mixed) instead of the one that changed most."`
	outputFlags
	analysisFlags
}

// amount is a finite number that is not negative. It may end in a percent sign or "ms".
type amount float64

func (a *amount) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSuffix(string(text), "%"), "ms"), 64)
	if usable := err == nil && value >= 0 && !math.IsInf(value, 1); !usable {
		return fmt.Errorf("%q is not a number of 0 or more", text)
	}
	*a = amount(value)
	return nil
}

func (a *compareCommand) Run(ctx context.Context, c *console) error {
	var sides [2]report.Side
	for i, path := range []string{a.Before, a.After} {
		outcome, err := c.analyze(ctx, []string{path}, a.analysisFlags)
		if err != nil {
			return err
		}
		sides[i] = report.Side{Name: outcome.Name, Sweep: sweep.Analyze(outcome.Benchmarks, sweep.Options{})}
		if outcome.Analysis != nil {
			sides[i].Result = outcome.Analysis.Result
		}
	}
	var options compare.Options
	if a.Focus != nil {
		options.Phase = profile.Some(*a.Focus)
	}
	compared := report.Compare(sides[0], sides[1], options, c.locale)
	if err := c.write(compared.Report, a.outputFlags, a.Before, a.After); err != nil || a.FailIfSlower == nil {
		return err
	}
	if reason := compared.Gate(float64(*a.FailIfSlower)); !reason.IsZero() {
		return exitError{exitSlower, reason}
	}
	return nil
}
