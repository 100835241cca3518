package dataset

import (
	"context"
	"os"

	"stepscope/analyzer"
	"stepscope/analyzer/dataset/columns"
	"stepscope/parser/profile"
)

// SetOptions changes a dataset's options and analyses it again from its stored
// events, or redoes only the advice if nothing else has changed. edit gets a copy
// whose maps are shared: it replaces them rather than writing to them. Viewers
// see the earlier analysis until this returns.
func (s *Store) SetOptions(id string, edit func(*analyzer.Options)) error {
	e, err := s.hold(id)
	if err != nil {
		return err
	}
	defer s.release(e)
	e.opening.Lock()
	defer e.opening.Unlock()
	before, err := s.openHeld(e)
	if err != nil {
		return err
	}
	defer before.Close()
	options := before.Options
	edit(&options)
	made, err := s.makeSnapshot(e, options, before.snapshot)
	if err != nil {
		return err
	}
	err = s.change(id, func(changed *settings) { changed.Options, changed.Summary = options, made.summary() })
	if err != nil {
		made.leave()
		return err
	}
	s.publish(e, made)
	e.folder.pruneCaches(options)
	return nil
}

// makeSnapshot opens the cached analysis, or computes it if that is missing,
// stale or damaged. earlier, if given, may have everything but the advice.
func (s *Store) makeSnapshot(e *entry, options analyzer.Options, earlier *snapshot) (_ *snapshot, err error) {
	s.lock.Lock()
	e.holders++
	writtenAt := e.writtenAt
	s.lock.Unlock()
	p := &snapshot{
		store: s, entry: e, options: options, users: 1,
		trusted: func(file os.FileInfo) bool { return file.ModTime().Before(writtenAt) },
	}
	defer func() {
		if err != nil {
			p.leave()
		}
	}()
	defer contain(&err)
	if p.context, err = columns.Load[inputContext](e.folder.file(contextFile)); err != nil {
		return nil, damaged(contextFile, err)
	}
	if len(p.context.Ranks) == 0 {
		return p, nil
	}
	p.ranks = make([]openRank, len(p.context.Ranks))
	if p.loadAnalysis() == nil || earlier != nil && p.adviseAgain(earlier) {
		return p, nil
	}
	return p, p.analyseAgain()
}

func (p *snapshot) summary() Summary {
	if p.analysis == nil {
		return summarise(nil, p.context.Benchmarks)
	}
	return summarise(p.analysis.Result, p.context.Benchmarks)
}

func (p *snapshot) loadAnalysis() error {
	resultPath, _ := p.entry.folder.analysis(p.options)
	stored, err := columns.Load[storedResult](resultPath)
	if err != nil {
		return err
	}
	return p.adopt(stored)
}

// adopt joins a result with the cached details for the snapshot's options.
func (p *snapshot) adopt(stored *storedResult) error {
	_, detailsPath := p.entry.folder.analysis(p.options)
	details, err := mapInto[[]*analyzer.Detail](p, detailsPath)
	if err == nil {
		p.analysis, p.order = &analyzer.Analysis{Result: stored.Result, Details: *details}, stored.Order
	}
	return err
}

// adviseAgain reports whether the earlier analysis needed only new advice.
func (p *snapshot) adviseAgain(earlier *snapshot) bool {
	resultPath, details := p.entry.folder.analysis(p.options)
	_, earlierDetails := p.entry.folder.analysis(earlier.options)
	stored := &storedResult{new(*earlier.analysis.Result), earlier.order}
	if details != earlierDetails || p.adopt(stored) != nil {
		return false
	}
	p.analysis.Advise(p.options)
	_ = writeColumns(resultPath, stored) // without the cache it is only slower
	return true
}

func (p *snapshot) analyseAgain() error {
	folder := p.entry.folder
	examined := make([]analyzer.Examined, len(p.context.Ranks))
	err := p.store.budget.each(p.store.ctx, len(examined), func(int) int64 { return memoryPerRank }, func(_ context.Context, i int) error {
		path := folder.events(p.context.Ranks[i])
		rank, mapping, err := columns.Map[profile.Rank](path, p.trusted)
		if err != nil {
			return damaged(path, err)
		}
		defer mapping.Close()
		// The copy shares no memory with the rank, whatever an analysis keeps.
		examined[i], err = columns.Clone(analyzer.Examine(rank, p.options))
		return err
	})
	if err != nil {
		return err
	}
	p.analysis, p.order = p.context.combine(examined, p.options)
	// On a full disk the analysis is served from memory.
	if folder.keepAnalysis(p.analysis, p.order, p.options) == nil {
		_ = p.adopt(&storedResult{p.analysis.Result, p.order})
	}
	return nil
}
