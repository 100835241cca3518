//go:build unix

package main

import (
	"fmt"
	"time"

	"stepscope/parser/profile"
)

func heading(format string, args ...any) { fmt.Printf("\n"+format+"\n", args...) }

func show(name string, value float64, unit string) {
	fmt.Printf("  %-52s %9.2f %s\n", name, value, unit)
}

func (b *bench) atLeast(name string, value, target float64, unit string) {
	b.judge(name, value, unit, "at least", target, value >= target)
}

func (b *bench) atMost(name string, value, target float64, unit string) {
	b.judge(name, value, unit, "at most", target, value <= target)
}

func (b *bench) judge(name string, value float64, unit, bound string, target float64, holds bool) {
	verdict := "ok"
	if !holds {
		verdict = "MISSED"
		b.missed++
	}
	fmt.Printf("  %-52s %9.2f %-3s %-14s %s\n", name, value, unit, fmt.Sprintf("%s %g", bound, target), verdict)
}

// cost is what one run of a program took.
type cost struct{ seconds, peakMB, diskGB float64 }

// typical gives the median time and the highest memory of several runs.
func (b *bench) typical(run func() cost) (typical cost) {
	var times []float64
	for range b.Runs {
		one := run()
		times = append(times, one.seconds)
		typical.peakMB, typical.diskGB = max(typical.peakMB, one.peakMB), one.diskGB
	}
	typical.seconds = profile.Percentile(times, 50)
	return typical
}

func millisecondsOf(do func()) float64 {
	start := time.Now()
	do()
	return time.Since(start).Seconds() * 1000
}
