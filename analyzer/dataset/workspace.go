package dataset

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stepscope/parser"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// The folder browser must answer at once in any folder, so it looks only so far.
const (
	listedEntries = 1000
	probedFiles   = 300
	probeTime     = 300 * time.Millisecond
	browseTime    = 1500 * time.Millisecond
)

// Mark tells what a file or folder holds. Its catalog id is "mark." and the value.
type Mark string

// An entry without a mark holds nothing of these, or was too large to look through.
const (
	MarkCapture   Mark = "capture"
	MarkBenchmark Mark = "benchmark"
	MarkArchive   Mark = "archive"
	// MarkUnready is for a capture that needs a step first; importing it tells which.
	MarkUnready Mark = "unready"
)

// Listing is one folder of the workspace. Paths are relative to the workspace
// and slash-separated, with "." for the workspace itself.
type Listing struct {
	Workspace string `json:"workspace"`
	Path      string `json:"path"`
	// Parent is empty for the workspace itself.
	Parent string `json:"parent,omitempty"`
	// Entries has folders first, and no hidden names. More counts those left off.
	Entries []Entry `json:"entries"`
	More    int     `json:"more,omitempty"`
}

// Entry is a file or folder in a Listing.
type Entry struct {
	Name     string    `json:"name"`
	Path     string    `json:"path"`
	Folder   bool      `json:"folder"`
	Bytes    int64     `json:"bytes,omitempty"`
	Modified time.Time `json:"modified"`
	Mark     Mark      `json:"mark,omitempty"`
}

func openWorkspace(given string) (root *os.Root, err error) {
	place, err := filepath.Abs(cmp.Or(given, "."))
	if err == nil {
		root, err = os.OpenRoot(place)
	}
	if err != nil {
		return nil, profile.Say("workspace.open", "folder", given, "error", withoutPath(err))
	}
	return root, nil
}

// Workspace is the absolute path of the folder that ImportPath and Browse can reach.
func (s *Store) Workspace() string { return s.workspace.Name() }

// confine turns a typed path into one relative to the workspace. It is os.Root
// that keeps reading inside; this gives the early and clear answer.
func (s *Store) confine(typed string) (string, error) {
	outside := profile.Say("workspace.outside", "path", typed, "folder", s.Workspace())
	place := filepath.FromSlash(typed)
	if _, err := s.workspace.Lstat(place); err != nil {
		// Paths are pasted with the spaces and quotes that were around them.
		place = strings.Trim(place, " \t\r\n\"'")
	}
	if place == "" {
		return "", profile.Say("workspace.no_path")
	}
	resolved, err := filepath.EvalSymlinks(s.Workspace())
	if err != nil {
		return "", profile.Say("workspace.open", "folder", s.Workspace(), "error", withoutPath(err))
	}
	within := func(place string) (string, bool) {
		for _, root := range []string{s.Workspace(), resolved} {
			if relative, err := filepath.Rel(root, place); err == nil && filepath.IsLocal(relative) {
				return relative, true
			}
		}
		return "", false
	}
	if !filepath.IsAbs(place) {
		place = filepath.Join(s.Workspace(), place)
	}
	relative, inside := within(place)
	if !inside {
		return "", outside
	}
	switch _, err := s.workspace.Stat(relative); {
	case err == nil:
		return relative, nil
	case errors.Is(err, fs.ErrNotExist):
		return "", profile.Say("source.missing", "file", typed)
	case errors.Is(err, fs.ErrPermission):
		return "", profile.Say("source.unreadable", "file", typed, "error", withoutPath(err))
	}
	// os.Root follows no absolute link, not even one that stays inside.
	if target, err := filepath.EvalSymlinks(place); err == nil {
		if relative, inside := within(target); inside {
			return relative, nil
		}
	}
	return "", outside
}

// Browse lists a folder of the workspace, "" being the workspace itself, and
// marks the captures in it. It recognises them as an import would.
func (s *Store) Browse(ctx context.Context, typed string) (Listing, error) {
	relative, err := s.confine(cmp.Or(typed, "."))
	if err != nil {
		return Listing{}, err
	}
	if info, err := s.workspace.Stat(relative); err == nil && !info.IsDir() {
		relative = filepath.Dir(relative)
	}
	listing := Listing{Workspace: s.Workspace(), Path: filepath.ToSlash(relative), Entries: []Entry{}}
	if listing.Path != "." {
		listing.Parent = path.Dir(listing.Path)
	}
	found, err := fs.ReadDir(s.workspace.FS(), listing.Path)
	if err != nil {
		return Listing{}, profile.Say("source.unreadable", "file", typed, "error", withoutPath(err))
	}
	var files []Entry
	for _, item := range found {
		entry := Entry{Name: item.Name(), Path: path.Join(listing.Path, item.Name())}
		info, err := s.workspace.Stat(entry.Path)
		if err != nil || strings.HasPrefix(entry.Name, ".") {
			continue
		}
		if entry.Folder, entry.Modified = info.IsDir(), info.ModTime(); entry.Folder {
			listing.Entries = append(listing.Entries, entry)
		} else if entry.Bytes = info.Size(); info.Mode().IsRegular() {
			files = append(files, entry)
		}
	}
	listing.Entries = slices.Concat(listing.Entries, files)
	listing.More = max(0, len(listing.Entries)-listedEntries)
	listing.Entries = append([]Entry{}, listing.Entries[:len(listing.Entries)-listing.More]...)

	ctx, cancel := context.WithTimeout(ctx, browseTime)
	defer cancel()
	profile.Each(len(listing.Entries), func(i int) { listing.Entries[i].Mark = s.probe(ctx, listing.Entries[i].Path) })
	return listing, nil
}

func (s *Store) probe(ctx context.Context, place string) Mark {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	limits := s.config.Limits
	limits.Files = probedFiles
	tree := source.NewTree(ctx, source.Options{Limits: limits, Scratch: s.scratch(), Shallow: true})
	defer tree.Close()
	_ = tree.AddConfined(s.workspace, place) // what came before a limit is enough to judge by
	return markOf(ctx, tree)
}

// HoldsResults reports whether a path is a file of a capture or a benchmark.
func HoldsResults(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	tree := source.NewTree(context.Background(), source.Options{Shallow: true})
	defer tree.Close()
	return tree.AddPaths(path) == nil && markOf(context.Background(), tree) != ""
}

func markOf(ctx context.Context, tree *source.Tree) Mark {
	switch input := parser.Find(tree.Files()); {
	case len(input.Captures) > 0:
		return MarkCapture
	case len(input.Notes) > 0 && ctx.Err() == nil:
		return MarkUnready
	case !input.Benchmarks().IsZero():
		return MarkBenchmark
	case tree.Archives > 0:
		return MarkArchive
	}
	return ""
}
