package dataset

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"stepscope/analyzer"
	"stepscope/parser/source"
)

const (
	// runningImports bounds what the budget cannot see: unpacked archives on
	// disk, and the findings about ranks that have been let go.
	runningImports = 4
	// largeImportBytes is the input size after which memory is handed back.
	largeImportBytes = 20 << 20
)

// input is one of the ways in.
type input struct {
	name, source string
	// stamp, if given, tells whether the same input comes again.
	stamp string
	fill  func(*source.Tree) error
	// cleanUp, if given, runs when the files are no longer needed.
	cleanUp func()
}

// ImportPath starts importing paths in the workspace as one dataset, and returns
// its id. They are relative to the workspace, or absolute and within it.
func (s *Store) ImportPath(paths ...string) (string, error) {
	relative, whole := make([]string, len(paths)), make([]string, len(paths))
	for i, given := range paths {
		var err error
		if relative[i], err = s.confine(given); err != nil {
			return "", err
		}
		whole[i] = filepath.Join(s.workspace.Name(), relative[i])
	}
	return s.start(input{name: NameOf(whole), source: strings.Join(relative, ", "), fill: func(tree *source.Tree) error {
		return tree.AddConfined(s.workspace, relative...)
	}})
}

// ImportAnywhere is ImportPath without the confinement. It is for paths on the
// server's own command line, never for one that came in a request.
func (s *Store) ImportAnywhere(paths ...string) (string, error) { return s.start(anywhere(paths)) }

func anywhere(paths []string) input {
	return input{name: NameOf(paths), source: strings.Join(paths, ", "), fill: func(tree *source.Tree) error { return tree.AddPaths(paths...) }}
}

// ImportOnce is ImportAnywhere, unless it has already stored these very files under
// the same options. Then it gives that dataset, so that restarts pile up no copies.
func (s *Store) ImportOnce(paths ...string) (string, error) {
	in := anywhere(paths)
	tree := source.NewTree(s.ctx, source.Options{Limits: s.config.Limits, Shallow: true})
	defer tree.Close()
	if err := in.fill(tree); err != nil {
		return "", err
	}
	in.stamp = cacheKey(tree.Stamp(), s.config.Options, s.config.Version)
	if id := s.stamped(in.stamp); id != "" {
		return id, nil
	}
	return s.start(in)
}

func (s *Store) stamped(stamp string) string {
	s.lock.Lock()
	defer s.lock.Unlock()
	for id, e := range s.entries {
		if e.state == Ready && e.description.Stamp == stamp {
			return id
		}
	}
	return ""
}

// ImportContent starts importing one file or archive that is in memory, such as a sample.
func (s *Store) ImportContent(name string, content []byte) (string, error) {
	return s.start(input{name: source.Stem(name), source: name, fill: func(tree *source.Tree) error {
		return tree.AddContent(name, bytes.NewReader(content), int64(len(content)))
	}})
}

// Cancel stops an import, which then has failed with the code "cancelled". A
// dataset that is already ready stays so.
func (s *Store) Cancel(id string) error {
	e, err := s.hold(id)
	if err != nil {
		return err
	}
	defer s.release(e)
	e.cancel()
	<-e.done
	return nil
}

// Wait returns when an import has ended, with its refusal if it failed.
func (s *Store) Wait(ctx context.Context, id string) (Info, error) {
	e, err := s.hold(id)
	if err != nil {
		return Info{}, err
	}
	defer s.release(e)
	select {
	case <-ctx.Done():
		return Info{}, ctx.Err()
	case <-e.done:
	}
	info, err := s.Get(id)
	return info, cmp.Or(err, refuse(info.Reasons))
}

func (s *Store) start(in input) (string, error) {
	if in.cleanUp == nil {
		in.cleanUp = func() {}
	}
	var random [6]byte
	_, _ = rand.Read(random[:]) // it never fails
	e := s.newEntry(hex.EncodeToString(random[:]))
	e.state, e.description = Importing, description{Format: FormatVersion, Source: in.source, Stamp: in.stamp, Created: time.Now().UTC()}
	e.settings = settings{Name: cmp.Or(cleanTitle(in.name), e.id), Options: s.config.Options}
	var ctx context.Context
	ctx, e.cancel = context.WithCancel(s.ctx)

	s.lock.Lock()
	defer s.lock.Unlock()
	if err := s.ctx.Err(); err != nil {
		return "", err
	}
	s.entries[e.id] = e
	s.jobs.Go(func() {
		defer e.cancel()
		err := s.runImport(ctx, e, in)
		if err != nil {
			s.lock.Lock()
			e.state, e.reasons = Failed, Reasons(err)
			s.lock.Unlock()
		}
		close(e.done)
		if e.meter.Progress().Total > largeImportBytes {
			debug.FreeOSMemory()
		}
	})
	return e.id, nil
}

// runImport builds the dataset in scratch and publishes it with one rename.
func (s *Store) runImport(ctx context.Context, e *entry, in input) (err error) {
	defer contain(&err)
	defer in.cleanUp()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	}
	building := folder(filepath.Join(s.scratch(), e.id))
	if err := os.Mkdir(string(building), 0o700); err != nil {
		return writeFailed(err)
	}
	defer os.RemoveAll(string(building))

	options := s.config.Options
	read := reading{options: options, source: source.Options{Limits: s.config.Limits, Scratch: s.scratch()}, budget: s.budget, meter: &e.meter, keeper: building}
	found, err := read.run(ctx, in.fill)
	if err != nil {
		return err
	}
	e.meter.follow(StageSaving, nil)
	kind := KindSweep
	var result *analyzer.Result
	if found.analysis != nil {
		kind, result = KindCapture, found.analysis.Result
		err = building.keepAnalysis(found.analysis, found.order, options)
	}
	contextPath := building.file(contextFile)
	if err = cmp.Or(err, writeColumns(contextPath, &found.context), syncFiles(contextPath), ctx.Err()); err != nil {
		return err
	}
	return s.finishImport(e, building, kind, summarise(result, found.context.Benchmarks))
}

func (s *Store) finishImport(e *entry, building folder, kind Kind, summary Summary) error {
	e.changing.Lock()
	defer e.changing.Unlock()
	described, set := e.description, e.settings
	described.Kind, set.Summary = kind, summary
	err := cmp.Or(writeJSON(building.file(settingsFile), set), writeJSON(building.file(descriptionFile), described), syncFolder(string(building)))
	if err != nil {
		return err
	}
	last, err := os.Stat(building.file(descriptionFile))
	if err == nil {
		err = os.Rename(string(building), string(e.folder))
	}
	if err != nil {
		return writeFailed(err)
	}
	if err := syncFolder(s.datasets()); err != nil {
		s.erase(e)
		return err
	}
	size := e.folder.size()
	s.lock.Lock()
	defer s.lock.Unlock()
	e.state, e.description, e.settings, e.diskBytes, e.writtenAt = Ready, described, set, size, last.ModTime()
	return nil
}
