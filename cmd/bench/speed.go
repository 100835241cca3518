//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"stepscope/parser/profile"
)

func (b *bench) speed() {
	b.speedOf("Ascend", b.ascend(), "zip", b.zipped(b.ascend()))
	b.speedOf("DCU", b.dcu(), "gzip", b.gzipped(b.dcu()))
	heading("A 2 MB capture")
	for _, format := range []string{"ascend", "kineto"} {
		b.atMost("analyze, "+format, 1000*b.analyze(b.simulated("--format "+format+" --size 2MB")).seconds, 50, "ms")
	}
}

func (b *bench) speedOf(vendor, folder, packing, packed string) {
	heading("%s, %.2f GB", vendor, gigabytesIn(folder))
	yardstick := baseline(folder)
	show("baseline", yardstick, "s")
	ratio := func(name string, spent cost, target float64) {
		b.atLeast(fmt.Sprintf("%s (%.2f s), against the baseline", name, spent.seconds), yardstick/spent.seconds, target, "x")
	}
	analysis := b.analyze(folder)
	ratio("analyze", analysis, 8)
	b.atMost("analyze, peak memory", analysis.peakMB, 300, "MB")
	imported := b.importOnly(folder)
	ratio("import", imported, 6)
	b.atMost("import, peak memory", imported.peakMB, 400, "MB")
	b.atMost("import, on disk", imported.diskGB, 0.2, "GB")
	ratio("analyze from "+packing, b.analyze(packed), 5)
	ratio("import from "+packing, b.importOnly(packed), 5)
	// In pairs, so that a change in the machine's own speed falls on both sides.
	gains := make([]float64, 2*b.Runs+1)
	for i := range gains {
		gains[i] = b.analyzeOnce(folder, "GOMAXPROCS=1").seconds / b.analyzeOnce(folder, "GOMAXPROCS=2").seconds
	}
	b.atLeast("two cores against one", profile.Percentile(gains, 50), 1.7, "x")
}

func (b *bench) kinds() {
	heading("%-34s %9s %22s %22s", "Other inputs", "size", "analyze", "import")
	for _, size := range []string{"2MB", "300MB"} {
		sized := func(flags string) string { return b.simulated(flags + " --size " + size) }
		b.showKind("Ascend database", sized("--format ascend-db"))
		b.showKind("Ascend CSV alone", tableOf(sized("--format ascend")))
		b.showKind("Ascend with Python stacks", sized("--format ascend --stacks"))
		b.showKind("Kineto with Python stacks", sized("--format kineto --stacks"))
		b.showKind("hipprof timeline", sized("--format hipprof"))
		b.showKind("hipprof database", sized("--format hipprof-db"))
	}
	b.showKind("128 small gzipped ranks", b.simulated("--format kineto --ranks 128 --size 4MB --gzip"))
}

func (b *bench) showKind(name, path string) {
	analysis, imported := b.analyze(path), b.importOnly(path)
	fmt.Printf("  %-32s %6.1f MB %11.3f s %5.0f MB %11.3f s %5.0f MB\n",
		name, 1000*gigabytesIn(path), analysis.seconds, analysis.peakMB, imported.seconds, imported.peakMB)
}

func tableOf(capture string) string {
	for path := range sizes(capture) {
		if filepath.Base(path) == "kernel_details.csv" {
			return path
		}
	}
	panic(os.ErrNotExist)
}
