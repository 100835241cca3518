package ascend

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"stepscope/parser/source"
)

// run is the files to read for one profiled process.
type run struct {
	label string
	// rank is what the names of its files and folders say.
	rank   int
	inputs [kindCount][]*input
}

// runs returns the folder's one run, or one per tag when files were put side by
// side, such as before_op_summary.csv and after_op_summary.csv.
func (f *folder) runs() []*run {
	byTag := map[string][]*input{}
	f.tagLooseExports()
	mixed := f.mixesRuns()
	for _, in := range f.inputs {
		tag := ""
		if mixed {
			tag = in.tag
		}
		byTag[tag] = append(byTag[tag], in)
	}
	var runs []*run
	for _, tag := range slices.Sorted(maps.Keys(byTag)) {
		inputs := byTag[tag]
		main := slices.MinFunc(inputs, func(a, b *input) int { return cmp.Compare(a.kind, b.kind) })
		if !main.kind.standsAlone() || slices.ContainsFunc(runs, func(r *run) bool { return r.hasCopyOf(main) }) {
			continue
		}
		r := &run{label: path.Base(f.path), rank: rankIn(path.Base(main.Path), path.Base(f.path), path.Base(path.Dir(f.path)))}
		if main.kind == mainDatabase && !main.fromMsprof {
			r.rank = trailingNumber(main.tag, r.rank)
		}
		if mixed || f.path == "." {
			r.label = path.Base(main.Path)
		}
		r.choose(inputs)
		runs = append(runs, r)
	}
	return runs
}

// tagLooseExports tells runs apart by the order of their stamps. Only inside
// msprof's own folder do two stamps mean one run that was exported twice.
func (f *folder) tagLooseExports() {
	loose := func(in *input) bool {
		return in.stamp != "" && in.part == "" && in.tag == "" && !innerFolder.MatchString(path.Dir(in.Path))
	}
	var stamps [kindCount][]string
	for _, in := range f.inputs {
		if loose(in) {
			stamps[in.kind] = append(stamps[in.kind], in.stamp)
		}
	}
	for k := range stamps {
		slices.Sort(stamps[k])
	}
	for _, in := range f.inputs {
		if at, _ := slices.BinarySearch(stamps[in.kind], in.stamp); loose(in) && at > 0 {
			in.tag = "export" + strconv.Itoa(at)
		}
	}
}

func (f *folder) mixesRuns() bool {
	// The two exports of one run may have been renamed apart.
	type export struct {
		kind       kind
		fromMsprof bool
	}
	tags, number := map[export]string{}, ""
	for _, in := range f.inputs {
		if !in.kind.standsAlone() {
			continue
		}
		if tag, seen := tags[export{in.kind, in.fromMsprof}]; seen && tag != in.tag {
			return true
		}
		tags[export{in.kind, in.fromMsprof}] = in.tag
		if isNumber(in.tag) {
			if number != "" && number != in.tag {
				return true
			}
			number = in.tag
		}
	}
	return false
}

// choose keeps one export of each kind, and drops the files that would add nothing.
func (r *run) choose(inputs []*input) {
	for _, in := range inputs {
		if in.kind < rawFramework {
			r.inputs[in.kind] = append(r.inputs[in.kind], in)
		}
	}
	for k := range r.inputs {
		r.inputs[k] = bestExport(r.inputs[k])
	}
	drop := func(kinds ...kind) {
		for _, k := range kinds {
			r.inputs[k] = nil
		}
	}
	if r.has(traceFile) && r.has(mainDatabase) {
		if r.inputs[traceFile][0].fromMsprof && !r.inputs[mainDatabase][0].fromMsprof {
			drop(traceFile)
		} else {
			drop(mainDatabase)
		}
	}
	if r.has(mainDatabase) {
		drop(kernelTable, memoryTable, allocationTable)
	}
	if r.has(mainDatabase) || r.has(traceFile) {
		drop(taskTable, callStatistics, operatorTable)
	}
	switch {
	case r.has(mainDatabase) && r.has(analysisDatabase) && r.inputs[analysisDatabase][0].word != "communication_analyzer":
		drop(stepTable, transferFile, linkFile)
	case r.has(stepTable) && r.has(transferFile) && r.has(linkFile):
		drop(analysisDatabase)
	}
}

// bestExport picks among files of one kind: the framework's over msprof's, a
// whole timeline over its pieces, and of each slice the one exported last.
func bestExport(inputs []*input) []*input {
	if len(inputs) < 2 {
		return inputs
	}
	preference := func(in *input) int {
		inner := in.stamp != "" || in.part != "" || in.fromMsprof || in.word == "communication_analyzer" ||
			strings.EqualFold(path.Base(path.Dir(in.Path)), "analyze")
		switch {
		case !inner:
			return 0
		case in.kind != traceFile || in.word == "msprof":
			return 1
		}
		return 2
	}
	best := preference(slices.MinFunc(inputs, func(a, b *input) int { return cmp.Compare(preference(a), preference(b)) }))
	latest := map[string]*input{}
	for _, in := range inputs {
		key := in.part
		if best == 2 {
			key = in.word + in.part
		}
		if in.word == "step_trace" {
			key = in.word // every iteration's copy lists them all
		}
		if known := latest[key]; preference(in) == best && (known == nil || in.stamp > known.stamp) {
			latest[key] = in
		}
	}
	// An export that was not sliced repeats one that was.
	if whole := latest[""]; whole != nil {
		return []*input{whole}
	}
	return slices.SortedFunc(maps.Values(latest), compareParts)
}

// hasCopyOf recognises a second download, such as "kernel_details (1).csv". The
// first bytes of a timeline hold times, which no two runs share.
func (r *run) hasCopyOf(in *input) bool {
	return (in.kind == traceFile || in.kind == kernelTable) && !isNumber(in.tag) && slices.ContainsFunc(r.inputs[in.kind], func(own *input) bool {
		return own.Size == in.Size && bytes.Equal(own.Head(), in.Head())
	})
}

func (r *run) has(k kind) bool { return len(r.inputs[k]) > 0 }

func (r *run) files() []*source.File {
	var files []*source.File
	for _, in := range slices.Concat(r.inputs[:]...) {
		files = append(files, in.File)
	}
	return files
}
