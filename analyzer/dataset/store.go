package dataset

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"stepscope/analyzer"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// maxNameLength is in characters.
const maxNameLength = 200

// idPattern also keeps the store's hands off folders that it did not make.
var idPattern = regexp.MustCompile(`^[0-9a-f]{12}$`)

// Config sets up a Store. Only Data is required.
type Config struct {
	// Data is the folder that holds the datasets. It is made if need be.
	Data string
	// Workspace confines ImportPath and Browse. It defaults to the current folder.
	Workspace string
	// MemoryBytes bounds the ranks in flight, over all imports.
	MemoryBytes int64
	Limits      Limits
	// Options are those that a new dataset starts with.
	Options analyzer.Options
	// Version is the program's. ImportOnce reads again what another version has read.
	Version string
}

// Store keeps datasets on disk and runs their imports. It is safe for concurrent
// use. Its errors are messages (see Reasons); the code is "not_found" for an
// unknown id and "not_ready" for a dataset that is still importing.
type Store struct {
	config    Config
	workspace *os.Root
	claim     *flock.Flock
	budget    *budget
	// turns bounds the imports that are past the queue.
	turns chan struct{}
	ctx   context.Context // imports outlive the requests that start them
	stop  context.CancelFunc
	jobs  sync.WaitGroup

	// lock is never held across disk access.
	lock    sync.Mutex
	entries map[string]*entry
	// opened lists the entries with a current snapshot, the latest used last.
	opened []*entry
}

// entry is one dataset. Store.lock guards the fields below the two mutexes.
type entry struct {
	id     string
	folder folder
	meter  Meter
	cancel context.CancelFunc
	// done is closed when the import has ended, one way or the other.
	done chan struct{}
	// changing orders changes to the folder, and opening the making of snapshots.
	changing, opening sync.Mutex

	description description
	settings    settings
	state       State
	reasons     []profile.Message
	diskBytes   int64
	// writtenAt is the time of the last file, if this process did the import.
	writtenAt time.Time
	current   *snapshot
	// holders counts the snapshots and calls that need the folder to stay.
	holders int
	deleted bool
}

// OpenStore takes over a data folder, and clears away what a crash left there.
func OpenStore(config Config) (_ *Store, err error) {
	config.Limits = cmp.Or(config.Limits, source.DefaultLimits)
	s := &Store{config: config, budget: newBudget(config.MemoryBytes), turns: make(chan struct{}, runningImports), entries: map[string]*entry{}}
	if s.workspace, err = openWorkspace(config.Workspace); err != nil {
		return nil, err
	}
	s.claim = flock.New(filepath.Join(config.Data, "stepscope.lock"))
	s.ctx, s.stop = context.WithCancel(context.Background())
	if err := s.takeOver(); err != nil {
		s.stop()
		_, _ = s.claim.Close(), s.workspace.Close() // the first error is the one to tell
		if _, worded := errors.AsType[profile.Message](err); !worded {
			err = profile.Say("store.open", "folder", config.Data, "error", withoutPath(err))
		}
		return nil, err
	}
	return s, nil
}

func (s *Store) datasets() string { return filepath.Join(s.config.Data, "datasets") }

// scratch is emptied at every start, so its name must be no user's.
func (s *Store) scratch() string { return filepath.Join(s.config.Data, "stepscope-scratch") }

func (s *Store) takeOver() error {
	if err := os.MkdirAll(s.datasets(), 0o700); err != nil {
		return err
	}
	if claimed, err := s.claim.TryLock(); err != nil || !claimed {
		return cmp.Or[error](err, profile.Say("store.in_use", "folder", s.config.Data))
	}
	if err := cmp.Or(os.RemoveAll(s.scratch()), os.Mkdir(s.scratch(), 0o700)); err != nil {
		return err
	}
	listed, err := os.ReadDir(s.datasets())
	for _, item := range listed {
		if !idPattern.MatchString(item.Name()) {
			continue
		}
		e := s.newEntry(item.Name())
		close(e.done)
		if _, err := os.Stat(e.folder.file(deletedFile)); err == nil {
			s.erase(e)
			continue
		}
		if err := e.load(); err != nil {
			e.state, e.reasons = Failed, Reasons(err)
		}
		s.entries[e.id] = e
	}
	return err
}

func (s *Store) newEntry(id string) *entry {
	return &entry{id: id, folder: folder(filepath.Join(s.datasets(), id)), cancel: func() {}, done: make(chan struct{})}
}

func (e *entry) load() error {
	e.settings.Name, e.diskBytes = e.id, e.folder.size()
	// The version is read alone, since a newer format may have changed the rest.
	var versioned struct {
		Format int `json:"format"`
	}
	if err := readJSON(e.folder.file(descriptionFile), &versioned); err != nil {
		return err
	}
	err := cmp.Or(readJSON(e.folder.file(descriptionFile), &e.description), readJSON(e.folder.file(settingsFile), &e.settings))
	if versioned.Format > FormatVersion {
		return profile.Say("newer_format", "name", e.settings.Name, "found", versioned.Format, "supported", FormatVersion)
	}
	if err == nil {
		e.state = Ready
		e.folder.pruneCaches(e.settings.Options)
		e.folder.remove(func(name string) bool { return strings.HasSuffix(name, partSuffix) })
	}
	return err
}

// Close cancels the imports, waits for them and gives up the data folder.
// Datasets that are still open stay usable until they are closed.
func (s *Store) Close() error {
	s.lock.Lock()
	s.stop()
	opened := slices.Clone(s.opened)
	s.lock.Unlock()
	s.jobs.Wait()
	for _, e := range opened {
		s.publish(e, nil)
	}
	return errors.Join(os.RemoveAll(s.scratch()), s.claim.Close(), s.workspace.Close())
}

// List returns every dataset, the newest first.
func (s *Store) List() []Info {
	s.lock.Lock()
	defer s.lock.Unlock()
	infos := make([]Info, 0, len(s.entries))
	for _, e := range s.entries {
		infos = append(infos, e.info())
	}
	slices.SortFunc(infos, func(a, b Info) int { return cmp.Or(b.Created.Compare(a.Created), strings.Compare(a.ID, b.ID)) })
	return infos
}

// Get returns one dataset's line of the list.
func (s *Store) Get(id string) (Info, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if e := s.entries[id]; e != nil {
		return e.info(), nil
	}
	return Info{}, notFound()
}

func notFound() error { return profile.Say("not_found.dataset") }

func (e *entry) info() Info {
	info := Info{
		ID: e.id, Name: e.settings.Name, State: e.state, Kind: e.description.Kind, Source: e.description.Source,
		Created: e.description.Created, Reasons: e.reasons, Summary: e.settings.Summary, DiskBytes: e.diskBytes,
	}
	if e.state == Importing {
		info.Progress = new(e.meter.Progress())
	}
	return info
}

// hold finds an entry and keeps its folder in place until release.
func (s *Store) hold(id string) (*entry, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	e := s.entries[id]
	if e == nil {
		return nil, notFound()
	}
	e.holders++
	return e, nil
}

func (s *Store) release(e *entry) {
	s.lock.Lock()
	e.holders--
	last := e.holders == 0 && e.deleted
	s.lock.Unlock()
	if last {
		s.erase(e)
	}
}

// erase moves the folder out first, so that a crash leaves no part of a dataset.
// Whatever fails here is done at the next start.
func (s *Store) erase(e *entry) {
	moved := filepath.Join(s.scratch(), "deleted-"+e.id)
	if os.Rename(string(e.folder), moved) == nil {
		_ = os.RemoveAll(moved)
	}
}

// Delete removes a dataset, cancelling its import if need be. Whoever has it
// open can go on reading; its files go when the last of them closes it.
func (s *Store) Delete(id string) error {
	e, err := s.hold(id)
	if err != nil {
		return err
	}
	defer s.release(e)
	e.cancel()
	<-e.done
	e.changing.Lock()
	defer e.changing.Unlock()
	// A rename needs no free space, and a full disk is when users delete.
	err = os.Rename(e.folder.file(descriptionFile), e.folder.file(deletedFile))
	if err == nil {
		err = syncFolder(string(e.folder))
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return writeFailed(err)
	}
	s.lock.Lock()
	e.deleted = true
	delete(s.entries, id)
	s.lock.Unlock()
	s.publish(e, nil)
	return nil
}

// Rename changes a dataset's name, also while it is importing.
func (s *Store) Rename(id, name string) error {
	if name = cleanTitle(name); name == "" {
		return profile.Say("bad_name")
	}
	return s.change(id, func(changed *settings) { changed.Name = name })
}

// SetLabels replaces the user's labels of the benchmark runs, by run name.
func (s *Store) SetLabels(id string, labels map[string]profile.RunLabels) error {
	return s.change(id, func(changed *settings) { changed.Labels = labels })
}

func cleanTitle(name string) string {
	letters := []rune(strings.Join(strings.Fields(name), " "))
	return string(letters[:min(len(letters), maxNameLength)])
}

// change edits a dataset's settings and saves them.
func (s *Store) change(id string, edit func(*settings)) error {
	e, err := s.hold(id)
	if err != nil {
		return err
	}
	defer s.release(e)
	e.changing.Lock()
	defer e.changing.Unlock()
	s.lock.Lock()
	changed, state, reasons := e.settings, e.state, e.reasons
	s.lock.Unlock()
	if state == Failed {
		return refuse(reasons)
	}
	if edit(&changed); state == Ready {
		if err := writeJSON(e.folder.file(settingsFile), changed); err != nil {
			return err
		}
		if err := syncFolder(string(e.folder)); err != nil {
			return err
		}
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	e.settings = changed
	return nil
}
