//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"stepscope/parser/profile"
)

func (b *bench) scale() {
	b.tenTimes()

	heading("64 ranks of 200 MB")
	b.withDataset(b.simulated("--format kineto --ranks 64 --size 200MB"), func(s *server, id string, spent cost) {
		show("import", spent.seconds, "s")
		b.atMost("import, peak memory", spent.peakMB, 1500, "MB")
		b.slowestPage(s, id)
	})
	for _, shape := range [][2]string{
		{"100,000 steps", "--format kineto --steps 100000"},
		{"5,000 lanes", "--format kineto --size 200MB --lanes 5000"},
		{"A million kernel names", "--format kineto --size 1GB --names 1000000"},
	} {
		path := b.simulated(shape[1])
		heading("%s, %.2f GB", shape[0], gigabytesIn(path))
		analysis := b.analyze(path)
		show("analyze", analysis.seconds, "s")
		show("analyze, peak memory", analysis.peakMB, "MB")
		b.withDataset(path, func(s *server, id string, spent cost) {
			show("import", spent.seconds, "s")
			show("import, peak memory", spent.peakMB, "MB")
			b.slowestPage(s, id)
		})
	}
	b.crowd()
}

// withDataset imports a path and then serves it from a new process, with nothing cached.
func (b *bench) withDataset(path string, use func(s *server, id string, imported cost)) {
	data := b.newDataFolder()
	defer os.RemoveAll(data)
	id, spent := b.importInto(data, path)
	s := b.serve(data, path)
	defer s.stop()
	use(s, id, spent)
}

func (b *bench) slowestPage(s *server, id string) {
	var name string
	var slowest float64
	for _, page := range append([]string{"/timeline/outline"}, datasetPages...) {
		if took := s.millisecondsFor("datasets/" + id + page); took > slowest {
			name, slowest = page, took
		}
	}
	b.atMost(fmt.Sprintf("slowest page to serve (datasets/ID%s)", name), slowest, 300, "ms")
}

func (b *bench) tenTimes() {
	heading("10 GB against 1 GB")
	small, large := b.simulated("--format kineto --size 1GB"), b.simulated("--format kineto --size 10GB")
	analysis := b.analyze(large)
	b.atMost(fmt.Sprintf("analyze (%.1f s), against 1 GB", analysis.seconds), analysis.seconds/b.analyze(small).seconds, 12, "x")
	b.atMost("analyze, peak memory", analysis.peakMB, 2500, "MB")
	imported := b.importOnly(large)
	b.atMost(fmt.Sprintf("import (%.1f s), against 1 GB", imported.seconds), imported.seconds/b.importOnly(small).seconds, 12, "x")
	b.atMost("import, peak memory", imported.peakMB, 2500, "MB")
	b.withDataset(large, func(s *server, id string, _ cost) {
		b.slowestPage(s, id)
		b.timeline(s, id)
	})
}

// crowd has 50 viewers each open a page a second while eight imports run.
func (b *bench) crowd() {
	heading("Eight 1 GB imports at once, with 50 viewers")
	path := b.dcu()
	b.withDataset(path, func(s *server, id string, _ cost) {
		var (
			imports, viewers sync.WaitGroup
			failures         atomic.Int64
			done             atomic.Bool
			times            = make([][]float64, 50)
		)
		count := func(_ any, err error) {
			if err != nil {
				fmt.Fprintln(os.Stderr, err)
				failures.Add(1)
			}
		}
		for viewer := range times {
			viewers.Go(func() {
				time.Sleep(time.Second * time.Duration(viewer) / time.Duration(len(times)))
				for turn := viewer; !done.Load(); turn++ {
					page := "datasets/" + id + datasetPages[turn%len(datasetPages)]
					times[viewer] = append(times[viewer], millisecondsOf(func() { count(s.ask(page, nil)) }))
					time.Sleep(time.Second)
				}
			})
		}
		for range 8 {
			imports.Go(func() { count(s.load(path)) })
		}
		show("all imports", millisecondsOf(imports.Wait)/1000, "s")
		done.Store(true)
		viewers.Wait()
		b.atMost("errors", float64(failures.Load()), 0, "")
		b.atMost("pages, 95th percentile", profile.Percentile(slices.Concat(times...), 95), 300, "ms")
	})
}
