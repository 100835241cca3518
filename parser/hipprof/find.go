// Package hipprof reads what hipprof and rocprof v1 record: timelines, databases and statistics.
package hipprof

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"stepscope/parser/chrometrace"
	"stepscope/parser/database"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// process is one traced process. A container gives the same pid to one run
// after another, so the time at which recording began is part of it.
type process struct {
	address, pid string
	began        profile.Time
	usesDevice   bool
	// key and rank come from a database.
	key  string
	rank int
}

// recording is a database, or the timeline files of one run.
type recording struct {
	files     []*source.File
	processes []process
}

func (r *recording) sameRun(other *recording) bool {
	return slices.ContainsFunc(r.processes, func(a process) bool {
		return slices.ContainsFunc(other.processes, func(b process) bool {
			return a.address == b.address && a.pid == b.pid && (a.began-b.began).Abs() < profile.Second
		})
	})
}

// survey sorts the files of a tree by what they are.
type survey struct {
	databases, timelines []*recording
	rocprof              []*source.File
	tables               []*statistics
	// refused are captures whose Read only says what is wrong with them.
	refused []source.Capture
	// lastResort is said only when nothing else can be read.
	lastResort []profile.Message
}

func (s *survey) refuse(file *source.File, err error) {
	s.refused = append(s.refused, source.Capture{
		Label: file.Path, Files: []*source.File{file},
		Read: func(context.Context, profile.ArgsStore) ([]*profile.Rank, error) { return nil, err },
	})
}

// Find counts each run once, from the best form that was kept: its database,
// which is always complete, then its timeline, then its statistics.
func Find(files []*source.File) source.Found {
	var s survey
	for _, file := range files {
		s.add(file)
	}
	s.dropRepeatedProcesses()
	s.dropHelperProcesses()

	var found source.Found
	add := func(files []*source.File, read func(context.Context, profile.ArgsStore) ([]*profile.Rank, error)) {
		found.Captures = append(found.Captures, source.Capture{Label: files[0].Path, Files: files, Read: read})
	}
	for _, db := range s.databases {
		add(db.files, func(ctx context.Context, args profile.ArgsStore) ([]*profile.Rank, error) {
			return readDatabase(ctx, db, s.tables, args)
		})
	}
	for _, timeline := range s.timelines {
		add(timeline.files, func(ctx context.Context, args profile.ArgsStore) ([]*profile.Rank, error) {
			return readTimeline(ctx, timeline.files, args)
		})
	}
	for _, file := range s.rocprof {
		add([]*source.File{file}, func(ctx context.Context, args profile.ArgsStore) ([]*profile.Rank, error) {
			return readRocprof(ctx, file, args)
		})
	}
	runs, leftOut := statisticsRuns(s.tables, files, found.Captures)
	for _, run := range runs {
		add(run.files(), run.read)
	}
	if len(leftOut) > 0 {
		found.Notes = append(found.Notes, profile.Say("hipprof.statistics_left_out", "files", strings.Join(leftOut, ", ")))
	}
	found.Captures = append(found.Captures, s.refused...)
	if len(found.Captures) == 0 && len(s.lastResort) > 0 {
		found.Notes = append(found.Notes, s.lastResort[0])
	}
	return found
}

func (s *survey) add(file *source.File) {
	head := file.Head()
	if note, known := unsupported(file); known {
		s.lastResort = slices.Insert(s.lastResort, 0, note)
	} else if bytes.Contains(head, []byte("HIP_PROF")) && !database.Is(head) && !bytes.Contains(head, []byte(`"ph"`)) {
		s.lastResort = append(s.lastResort, profile.Say("hipprof.console", "file", file.Path))
	} else if looksLikeDatabase(head) {
		s.addDatabase(file)
	} else if _, events, isTrace := chrometrace.Sniff(head); isTrace {
		s.addTimeline(file, events)
	} else if table, err := readStatistics(file); err != nil {
		s.refuse(file, err)
	} else if table != nil {
		s.tables = append(s.tables, table)
	}
}

// addTimeline joins the segments and the repeated exports of one run.
func (s *survey) addTimeline(file *source.File, events []chrometrace.Event) {
	if isRocprof(events) {
		s.rocprof = append(s.rocprof, file)
		return
	}
	added := &recording{files: []*source.File{file}, processes: processesIn(events)}
	if at := slices.IndexFunc(s.timelines, added.sameRun); at >= 0 {
		known := s.timelines[at]
		known.files, known.processes = append(known.files, file), append(known.processes, added.processes...)
	} else if len(added.processes) > 0 {
		s.timelines = append(s.timelines, added)
	}
}

// dropRepeatedProcesses prefers a merged database to its parts, and any to a timeline.
func (s *survey) dropRepeatedProcesses() {
	s.timelines = slices.DeleteFunc(s.timelines, func(timeline *recording) bool {
		return slices.ContainsFunc(s.databases, timeline.sameRun)
	})
	slices.SortStableFunc(s.databases, func(a, b *recording) int { return cmp.Compare(len(b.processes), len(a.processes)) })
	seen := map[string]bool{}
	for _, db := range s.databases {
		db.processes = slices.DeleteFunc(db.processes, func(p process) bool {
			repeated := seen[p.key]
			seen[p.key] = true
			return repeated
		})
	}
}

// dropHelperProcesses leaves out a server's front end and schedulers, which
// are traced too but are not ranks.
func (s *survey) dropHelperProcesses() {
	all := slices.Concat(s.databases, s.timelines)
	works := func(p process) bool { return p.usesDevice }
	if slices.ContainsFunc(all, func(r *recording) bool { return slices.ContainsFunc(r.processes, works) }) {
		for _, r := range all {
			r.processes = slices.DeleteFunc(r.processes, func(p process) bool { return !works(p) })
		}
	}
	isEmpty := func(r *recording) bool { return len(r.processes) == 0 }
	s.databases, s.timelines = slices.DeleteFunc(s.databases, isEmpty), slices.DeleteFunc(s.timelines, isEmpty)
}

func newBuilder(vendor profile.Vendor, file *source.File, format string, args profile.ArgsStore) *profile.Builder {
	b := profile.NewBuilder(vendor, args)
	b.Facts.Label, b.Facts.Formats = path.Base(file.Path), []string{format}
	return b
}
