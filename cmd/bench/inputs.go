//go:build unix

package main

import (
	"archive/zip"
	"bufio"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// made returns the input of that name, which write makes unless an earlier run has.
func (b *bench) made(name string, write func(path string)) string {
	path := filepath.Join(b.Dir, name)
	if _, err := os.Stat(path); err != nil {
		write(path + ".partial")
		check(os.Rename(path+".partial", path))
	}
	return path
}

// simulated runs the simulator as a process of its own, since on Linux a child's
// peak memory starts from its parent's.
func (b *bench) simulated(flags string) string {
	return b.made(strings.NewReplacer("--", "", " ", "-").Replace(flags), func(path string) {
		simulator := exec.Command("go", append([]string{"run", "stepscope/fixtures/cmd/capture", path}, strings.Fields(flags)...)...)
		simulator.Stderr = os.Stderr
		check(simulator.Run())
	})
}

func (b *bench) given(path, flags string) string {
	if path != "" {
		return path
	}
	return b.simulated(flags)
}

func (b *bench) ascend() string { return b.given(b.Ascend, "--format ascend --size 1GB") }
func (b *bench) dcu() string    { return b.given(b.DCU, "--format kineto --size 1GB") }

// sizes gives the bytes of every file under a path.
func sizes(root string) map[string]int64 {
	all := map[string]int64{}
	check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all[path] = must(entry.Info()).Size()
		}
		return err
	}))
	return all
}

func gigabytesIn(root string) (total float64) {
	for _, size := range sizes(root) {
		total += float64(size) / 1e9
	}
	return total
}

func largestFile(root string) (largest string) {
	all := sizes(root)
	for path, size := range all {
		if size > all[largest] {
			largest = path
		}
	}
	return largest
}

func (b *bench) packed(name string, write func(io.Writer) io.Closer) string {
	return b.made(name, func(path string) {
		file := must(os.Create(path))
		check(write(file).Close())
		check(file.Close())
	})
}

func (b *bench) zipped(folder string) string {
	return b.packed(filepath.Base(folder)+".zip", func(file io.Writer) io.Closer {
		archive := zip.NewWriter(file)
		check(archive.AddFS(os.DirFS(folder)))
		return archive
	})
}

func (b *bench) gzipped(folder string) string {
	return b.packed(filepath.Base(folder)+".json.gz", func(file io.Writer) io.Closer {
		trace := must(os.Open(largestFile(folder)))
		defer trace.Close()
		stream := gzip.NewWriter(file)
		must(io.Copy(stream, trace))
		return stream
	})
}

// baseline is the yardstick: the seconds that encoding/json takes to decode
// each event of a trace and keep nothing.
func baseline(folder string) float64 {
	file := must(os.Open(largestFile(folder)))
	defer file.Close()
	must(io.Copy(io.Discard, io.NewSectionReader(file, 0, 1<<62))) // into the page cache
	return millisecondsOf(func() {
		events := json.NewDecoder(bufio.NewReaderSize(file, 1<<20))
		for inObject := must(events.Token()) == json.Delim('{'); inObject; {
			if inObject = must(events.Token()) != "traceEvents"; inObject {
				check(events.Decode(&json.RawMessage{}))
			} else {
				must(events.Token())
			}
		}
		for events.More() {
			check(events.Decode(&struct {
				Name, Cat, Ph               string
				Ts, Dur, Pid, Tid, ID, Args json.RawMessage
			}{}))
		}
	}) / 1000
}
