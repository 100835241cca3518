package hipprof

import (
	"context"
	"path"
	"slices"
	"strings"

	"stepscope/parser/internal/gfx"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// statisticsRun is the tables of one run, with that of its kernels first.
type statisticsRun []*statistics

// statisticsRuns groups the tables of folders without a timeline into runs. Of
// the others it names those that do not seem to be a timeline's own.
func statisticsRuns(tables []*statistics, files []*source.File, timelines []source.Capture) (runs []statisticsRun, leftOut []string) {
	timed, stems := map[string]bool{}, map[string]bool{}
	for _, capture := range timelines {
		timed[path.Dir(capture.Label)] = true
	}
	for _, file := range files {
		if extension := path.Ext(file.Path); extension == ".db" || extension == ".json" {
			stems[stemOf(file.Path)] = true
		}
	}
	ofKernels := func(t *statistics) bool { return t.kind == profile.KindKernel }
	kernelsFirst := slices.Concat(
		slices.DeleteFunc(slices.Clone(tables), func(t *statistics) bool { return !ofKernels(t) }),
		slices.DeleteFunc(slices.Clone(tables), ofKernels),
	)
	for _, t := range kernelsFirst {
		folder, stem := path.Dir(t.file.Path), stemOf(t.file.Path)
		if timed[folder] {
			// Exporting again from P.db writes Q-P.db.hipkernel.csv.
			exportedFrom := path.Join(folder, stem[strings.LastIndexByte(stem, '-')+1:])
			if !stems[stem] && !stems[exportedFrom] {
				leftOut = append(leftOut, t.file.Path)
			}
		} else if owner := ownerOf(t, runs); owner >= 0 {
			runs[owner] = append(runs[owner], t)
		} else if !slices.ContainsFunc(runs, func(run statisticsRun) bool { return slices.Equal(run[0].rows, t.rows) }) {
			runs = append(runs, statisticsRun{t})
		}
	}
	return runs, leftOut
}

// ownerOf finds the run of a table of calls or copies: the one with its prefix,
// or the only one in its folder unless that has a table of the same calls.
func ownerOf(t *statistics, runs []statisticsRun) int {
	if t.kind == profile.KindKernel {
		return -1
	}
	var beside []int
	for i, run := range runs {
		if stemOf(run[0].file.Path) == stemOf(t.file.Path) {
			return i
		}
		if path.Dir(run[0].file.Path) == path.Dir(t.file.Path) {
			beside = append(beside, i)
		}
	}
	if len(beside) != 1 || slices.ContainsFunc(runs[beside[0]], t.overlaps) {
		return -1
	}
	return beside[0]
}

func (s *statistics) overlaps(other *statistics) bool {
	return slices.ContainsFunc(other.rows, func(row statisticsRow) bool { return row.name == s.rows[0].name })
}

func (run statisticsRun) files() (files []*source.File) {
	for _, t := range run {
		files = append(files, t.file)
	}
	return files
}

func (run statisticsRun) read(_ context.Context, args profile.ArgsStore) ([]*profile.Rank, error) {
	if run[0].kind == profile.KindRuntime {
		return nil, profile.Say("hipprof.calls_only", "file", run[0].file.Path)
	}
	b := newBuilder(profile.DCU, run[0].file, "hipprof statistics", args)
	for _, t := range run {
		b.Warnings = append(b.Warnings, t.warnings...)
		for _, row := range t.rows {
			symbol := profile.Symbol{Name: b.Intern(row.name), Kind: t.kind}
			if t.kind == profile.KindCopy {
				symbol = copySymbol(b, row.name, 0)
			}
			b.Totals = append(b.Totals, profile.Total{
				Count: row.calls, Sum: row.total, Min: row.shortest, Max: row.longest, Symbol: b.AddSymbol(symbol),
			})
		}
	}
	if !run[0].hipprof {
		b.Vendor, _ = gfx.ByArchitecture(b.Strings.Data)
		b.Facts.Formats = []string{"rocprof statistics"}
	}
	return []*profile.Rank{b.Build()}, nil
}

// stemOf is the prefix that hipprof's -o option gave to all files of a run.
func stemOf(file string) string {
	for _, suffix := range []string{
		".csv", ".hipkernel", ".kernel", ".hiptrace", ".hsatrace", ".stats", ".hip_stats", ".hsa_stats", ".copy_stats",
		"_kernel_stats", "_hip_api_stats", "_memory_copy_stats", ".json", ".db",
	} {
		if strings.HasSuffix(strings.ToLower(file), suffix) {
			file = file[:len(file)-len(suffix)]
		}
	}
	return file
}
