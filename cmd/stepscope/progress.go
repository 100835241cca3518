package main

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"stepscope/analyzer/dataset"
)

// A small capture is done before the first tick, and so shows no bar.
const progressTick = 150 * time.Millisecond

// showProgress draws a bar until stop is called, if standard error is a terminal.
func (c *console) showProgress(progress func() dataset.Progress) (stop func()) {
	terminal, isFile := c.stderr.(*os.File)
	if !isFile || !term.IsTerminal(int(terminal.Fd())) {
		return func() {}
	}
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		var bar *progressbar.ProgressBar
		var shown dataset.Progress
		for ticks := time.Tick(progressTick); ; {
			select {
			case <-stopped:
				if bar != nil {
					_ = bar.Clear()
				}
				return
			case <-ticks:
			}
			now := progress()
			if bar == nil || now.Total != shown.Total {
				// One more than the total keeps the bar alive through the later stages.
				bar = progressbar.NewOptions64(now.Total+1, progressbar.OptionSetWriter(terminal), progressbar.OptionShowBytes(true),
					progressbar.OptionFullWidth(), progressbar.OptionSetPredictTime(true))
			}
			bar.Describe(c.locale.T("stage." + string(now.Stage)))
			_ = bar.Set64(now.Done) // a bar that cannot be drawn harms nothing
			shown = now
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
