package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"stepscope/analyzer"
	"stepscope/analyzer/dataset"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// maxStep bounds a range of steps, each of which becomes an entry of a map.
const maxStep = 1_000_000

// analysisFlags are those of every command that analyses captures.
type analysisFlags struct {
	Phase      []phaseOverride `placeholder:"[STEPS=]PHASE" help:"Override the phase of all steps (decode) or of some (0-1=prefill)."`
	PeakTFLOPS float64         `name:"peak-tflops" placeholder:"N" help:"The device's peak for 16-bit matrix arithmetic."`
	PeakGBps   float64         `name:"peak-gbps" placeholder:"N" help:"The device's peak memory bandwidth in GB/s."`
	CardMemory byteSize        `placeholder:"SIZE" help:"One card's memory, such as 64GiB, for captures that do not record it."`
	adviceFlags
	Memory byteSize `default:"1GiB" placeholder:"SIZE" help:"Memory budget for the ranks that are read at once (default ${default})."`
}

func (f analysisFlags) request() (dataset.Request, error) {
	for _, peak := range []float64{f.PeakTFLOPS, f.PeakGBps} {
		if peak < 0 || math.IsNaN(peak) || math.IsInf(peak, 0) {
			return dataset.Request{}, exitError{exitUsage, profile.Say("cli.bad_peak", "value", peak)}
		}
	}
	options := analyzer.Options{Kernels: kernels.Options{PeakTFLOPS: f.PeakTFLOPS, PeakGBps: f.PeakGBps}}
	options.Memory.CardBytes = int64(f.CardMemory)
	if err := f.fill(&options.Advice); err != nil {
		return dataset.Request{}, err
	}
	for _, override := range f.Phase {
		if options.Steps.Phases == nil {
			options.Steps.Phases = map[int]profile.Phase{}
		}
		for step := override.first; step <= override.last; step++ {
			options.Steps.Phases[step] = override.phase
		}
	}
	return dataset.Request{Options: options, MemoryBytes: int64(f.Memory), Meter: new(dataset.Meter)}, nil
}

type phaseOverride struct {
	first, last int
	phase       profile.Phase
}

func (o *phaseOverride) UnmarshalText(text []byte) error {
	numbers, name, some := strings.Cut(strings.ToLower(string(text)), "=")
	if !some {
		o.first, o.last = steps.AllSteps, steps.AllSteps
		return o.phase.UnmarshalText([]byte(numbers))
	}
	from, to, isRange := strings.Cut(numbers, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if firstErr != nil || lastErr != nil || last < first || last > maxStep {
		return fmt.Errorf("%q is not a step, such as 3, or a range of steps, such as 0-1", numbers)
	}
	o.first, o.last = first, last
	return o.phase.UnmarshalText([]byte(name))
}

type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes < 1<<20 || bytes > math.MaxInt64 {
		return fmt.Errorf("%q is not a size of 1MiB or more, such as 4GiB", text)
	}
	*s = byteSize(bytes)
	return nil
}
