//go:build unix

// Command bench times a built stepscope as users run it, and prints each figure beside its target.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"

	"github.com/alecthomas/kong"
)

type bench struct {
	Parts  []string `arg:"" optional:"" enum:"speed,kinds,pages,scale" help:"Which of ${enum} to run, if not all. scale needs 30 GB of disk."`
	Binary string   `default:"./stepscope" type:"existingfile" help:"The program to time."`
	Dir    string   `type:"path" help:"Keep the simulated inputs here for the next run."`
	Ascend string   `type:"path" help:"An Ascend capture of about 1 GB, in place of the simulated one."`
	DCU    string   `type:"path" help:"A folder with a Kineto trace of about 1 GB, in place of the simulated one."`
	Ranks  string   `type:"path" help:"A capture of eight ranks, in place of the simulated one."`
	Runs   int      `default:"3" help:"Each time is the median of this many runs."`

	scratch string
	browser *browser
	missed  int
}

func main() {
	log.SetFlags(0)
	var b bench
	kong.Parse(&b)
	b.scratch = must(os.MkdirTemp(b.Dir, "stepscope-bench-"))
	if b.Dir == "" {
		b.Dir = b.scratch
	}
	b.run()
	if b.missed > 0 {
		log.Fatalf("\n%d figures missed their target", b.missed)
	}
}

func (b *bench) run() {
	defer os.RemoveAll(b.scratch)
	b.browser = &browser{}
	defer b.browser.Close()
	fmt.Printf("%s/%s, %d cores\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, part := range []struct {
		name string
		run  func()
	}{{"speed", b.speed}, {"kinds", b.kinds}, {"pages", b.pages}, {"scale", b.scale}} {
		if len(b.Parts) == 0 || slices.Contains(b.Parts, part.name) {
			part.run()
		}
	}
}

// check panics, so that deferred calls still stop servers and remove gigabytes.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
