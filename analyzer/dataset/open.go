package dataset

import (
	"os"
	"slices"
	"sync"

	"stepscope/analyzer"
	"stepscope/analyzer/dataset/columns"
	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
)

// keptOpen is how many datasets stay mapped between requests.
const keptOpen = 8

// Dataset is a ready dataset, open for reading. All of it is shared and must not
// be changed. Result and Benchmarks may be kept; Details, ranks and views are
// mapped from disk, and touching them after Close ends the process.
type Dataset struct {
	Info Info
	// Analysis is nil for a sweep.
	*analyzer.Analysis
	Options    analyzer.Options
	Benchmarks profile.Benchmarks
	// Labels are the user's, by run name.
	Labels map[string]profile.RunLabels

	snapshot *snapshot
	closing  sync.Once
}

// snapshot is a dataset under one set of options. It is unmapped when the store
// and every Dataset have let go of it.
type snapshot struct {
	store    *Store
	entry    *entry
	options  analyzer.Options
	context  *inputContext
	analysis *analyzer.Analysis
	order    []int
	ranks    []openRank
	// trusted spares the checksums of files that this process has just written.
	trusted func(os.FileInfo) bool
	// users is guarded by Store.lock.
	users int

	lock     sync.Mutex
	mappings []*columns.Mapping
}

// openRank is filled on first use.
type openRank struct {
	lock sync.Mutex
	rank *profile.Rank
	args *argsReader
	view *timeline.View
}

// Open opens a ready dataset without parsing it again. The caller must close it.
func (s *Store) Open(id string) (*Dataset, error) {
	e, err := s.hold(id)
	if err != nil {
		return nil, err
	}
	defer s.release(e)
	if opened, err := s.share(e); opened != nil || err != nil {
		return opened, err
	}
	e.opening.Lock()
	defer e.opening.Unlock()
	return s.openHeld(e)
}

// openHeld needs e.opening.
func (s *Store) openHeld(e *entry) (*Dataset, error) {
	if opened, err := s.share(e); opened != nil || err != nil {
		return opened, err
	}
	s.lock.Lock()
	options := e.settings.Options
	s.lock.Unlock()
	made, err := s.makeSnapshot(e, options, nil)
	if err != nil {
		return nil, err
	}
	s.lock.Lock()
	e.settings.Summary = made.summary()
	opened := made.handle()
	s.lock.Unlock()
	s.publish(e, made)
	return opened, nil
}

// share returns a handle on the current snapshot, or nil if there is no sound one.
func (s *Store) share(e *entry) (*Dataset, error) {
	opened, err := s.shareUnchecked(e)
	if opened != nil && opened.snapshot.overwritten() {
		opened.Close()
		opened = nil
	}
	return opened, err
}

func (p *snapshot) overwritten() bool {
	p.lock.Lock()
	mappings := p.mappings
	p.lock.Unlock()
	return slices.ContainsFunc(mappings, (*columns.Mapping).Overwritten)
}

func (s *Store) shareUnchecked(e *entry) (*Dataset, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	switch {
	case e.state == Importing:
		return nil, profile.Say("not_ready")
	case e.state == Failed:
		return nil, refuse(e.reasons)
	case e.current == nil:
		return nil, nil // the caller makes one
	}
	s.opened = append(slices.DeleteFunc(s.opened, func(other *entry) bool { return other == e }), e)
	return e.current.handle(), nil
}

// handle needs Store.lock.
func (p *snapshot) handle() *Dataset {
	p.users++
	return &Dataset{
		Info: p.entry.info(), Analysis: p.analysis, Options: p.options, Benchmarks: p.context.Benchmarks,
		Labels: p.entry.settings.Labels, snapshot: p,
	}
}

// publish makes a snapshot, or none, the one that Open hands out. It takes over
// the use that the snapshot was made with.
func (s *Store) publish(e *entry, made *snapshot) {
	s.lock.Lock()
	dropped := []*snapshot{e.current}
	e.current, s.opened = nil, slices.DeleteFunc(s.opened, func(other *entry) bool { return other == e })
	if made == nil || e.deleted || s.ctx.Err() != nil {
		dropped = append(dropped, made)
	} else {
		e.current, s.opened = made, append(s.opened, e)
	}
	if len(s.opened) > keptOpen {
		dropped = append(dropped, s.opened[0].current)
		s.opened[0].current, s.opened = nil, s.opened[1:]
	}
	s.lock.Unlock()
	for _, one := range dropped {
		if one != nil {
			one.leave()
		}
	}
}

func (p *snapshot) leave() {
	p.store.lock.Lock()
	p.users--
	last := p.users == 0
	p.store.lock.Unlock()
	if last {
		for _, mapping := range p.mappings {
			_ = mapping.Close() // nothing was written through it
		}
		p.store.release(p.entry)
	}
}

// mapInto maps a file for as long as the snapshot lasts.
func mapInto[T any](p *snapshot, path string) (*T, error) {
	value, mapping, err := columns.Map[T](path, p.trusted)
	if err != nil {
		return nil, damaged(path, err)
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	p.mappings = append(p.mappings, mapping)
	return value, nil
}

// Close lets go of the dataset. Calling it again does nothing.
func (d *Dataset) Close() { d.closing.Do(d.snapshot.leave) }

// Rank returns the events of Result.Ranks[position].
func (d *Dataset) Rank(position int) (*profile.Rank, error) {
	open := &d.snapshot.ranks[position]
	open.lock.Lock()
	defer open.lock.Unlock()
	if open.rank == nil {
		rank, err := mapInto[profile.Rank](d.snapshot, d.snapshot.entry.folder.events(d.snapshot.ref(position)))
		if err != nil {
			return nil, err
		}
		rank.ID, open.rank = d.Result.Ranks[position].Rank, rank
	}
	return open.rank, nil
}

func (p *snapshot) ref(position int) rankRef { return p.context.Ranks[p.order[position]] }

func (p *snapshot) args(position int, id profile.ArgsID) ([]byte, error) {
	open := &p.ranks[position]
	open.lock.Lock()
	defer open.lock.Unlock()
	if open.args == nil {
		var err error
		if open.args, err = p.entry.folder.openArgs(p.ref(position).Capture); err != nil {
			return nil, err
		}
	}
	return open.args.get(id)
}

// Timeline returns the view of Result.Ranks[position], the same one each time.
func (d *Dataset) Timeline(position int) (*timeline.View, error) {
	rank, err := d.Rank(position)
	if err != nil {
		return nil, err
	}
	p, open := d.snapshot, &d.snapshot.ranks[position]
	open.lock.Lock()
	defer open.lock.Unlock()
	if open.view == nil {
		path := p.entry.folder.index(p.ref(position))
		index, err := mapInto[timeline.Index](p, path)
		if err != nil {
			index = timeline.Build(rank)
			_ = writeColumns(path, index) // without the cache it is only slower
		}
		detail := d.Details[position]
		open.view = &timeline.View{
			Rank: rank, Index: index, Cover: detail.Cover, Gaps: detail.Gaps,
			Args: func(id profile.ArgsID) ([]byte, error) { return p.args(position, id) },
		}
	}
	return open.view, nil
}
