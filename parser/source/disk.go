package source

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"stepscope/parser/profile"
)

// disk is the whole file system, or the part of it under an *os.Root.
type disk interface {
	Name() string
	Open(name string) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
}

type wholeDisk struct{}

func (wholeDisk) Name() string                          { return "" }
func (wholeDisk) Open(name string) (*os.File, error)    { return os.Open(name) }
func (wholeDisk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// AddPaths adds files, archives and folders from anywhere on disk. They are
// named from the deepest folder that holds them all.
func (t *Tree) AddPaths(paths ...string) error {
	places := make([]string, len(paths))
	for i, given := range paths {
		var err error
		// An empty path, as from an unset variable, must not stand for the current folder.
		if given == "" {
			return profile.Say("source.empty_path")
		}
		if places[i], err = filepath.Abs(given); err == nil {
			_, err = os.Stat(places[i])
		}
		if err != nil {
			return explain(given, err)
		}
	}
	return t.addPlaces(wholeDisk{}, places)
}

// AddConfined is AddPaths for paths relative to root. Nothing outside it is
// read, wherever a symbolic link points.
func (t *Tree) AddConfined(root *os.Root, paths ...string) error {
	places := make([]string, len(paths))
	for i, given := range paths {
		places[i] = filepath.Clean(given)
		if _, err := root.Stat(places[i]); err != nil {
			return explain(given, err)
		}
	}
	return t.addPlaces(root, places)
}

// AddAs adds the file at place under another name, as for an upload.
func (t *Tree) AddAs(name, place string) error {
	if name = cleanName(name); isLitter(name) {
		return nil
	}
	return t.addPlace(wholeDisk{}, place, name, true)
}

func (t *Tree) addPlaces(from disk, places []string) error {
	within := func(place, folder string) bool {
		relative, err := filepath.Rel(folder, place)
		return err == nil && filepath.IsLocal(relative)
	}
	whole := func(place string) string { return filepath.Join(from.Name(), place) }
	given := map[string]bool{}
	for _, place := range places {
		given[place] = true
	}
	// A path that is given twice, or within another, counts once.
	places = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(places))), func(place string) bool {
		for ; place != filepath.Dir(place); place = filepath.Dir(place) {
			if given[filepath.Dir(place)] {
				return true
			}
		}
		return false
	})
	if len(places) == 0 {
		return nil
	}
	base := filepath.Dir(whole(places[0]))
	for _, place := range places {
		for !within(whole(place), base) && base != filepath.Dir(base) {
			base = filepath.Dir(base)
		}
	}
	for _, place := range places {
		name := cleanName(strings.TrimPrefix(whole(place), base))
		if err := t.addPlace(from, place, name, true); err != nil {
			return err
		}
	}
	return nil
}

// addPlace adds a file or folder, which the user has given or a walk has met.
func (t *Tree) addPlace(from disk, place, name string, given bool) error {
	if err := t.count(1); err != nil {
		return err
	}
	info, err := from.Stat(place)
	switch {
	case err != nil:
		return t.tolerate(name, err)
	case info.Mode().IsRegular():
		return t.addFile(from, place, name, info)
	case info.IsDir():
		return t.addFolder(from, place, name)
	case given:
		return profile.Say("source.not_file", "file", name)
	}
	return nil
}

// addFolder walks a folder once, however many links such as "latest" lead to it.
func (t *Tree) addFolder(from disk, place, name string) error {
	resolved, err := filepath.EvalSymlinks(filepath.Join(from.Name(), place))
	if err != nil || t.walked[resolved] {
		return t.tolerate(name, err)
	}
	t.walked[resolved] = true
	folder, err := from.Open(place)
	if err != nil {
		return t.tolerate(name, err)
	}
	entries, err := folder.ReadDir(-1)
	_ = folder.Close() // it was only read
	if err != nil {
		return t.tolerate(name, err)
	}
	// Links come last, so that what they lead to keeps its own name.
	slices.SortFunc(entries, func(a, b fs.DirEntry) int {
		return cmp.Or(cmp.Compare(a.Type()&fs.ModeSymlink, b.Type()&fs.ModeSymlink), strings.Compare(a.Name(), b.Name()))
	})
	for _, entry := range entries {
		if isLitter(entry.Name()) || entry.Type()&fs.ModeSymlink != 0 && namesNeighbour(resolved, entry.Name()) {
			continue
		}
		if err := t.addPlace(from, filepath.Join(place, entry.Name()), path.Join(name, cleanName(entry.Name())), false); err != nil {
			return err
		}
	}
	return nil
}

// namesNeighbour reports whether a link is only a second name for an entry of its folder.
func namesNeighbour(folder, link string) bool {
	target, err := filepath.EvalSymlinks(filepath.Join(folder, link))
	return err == nil && filepath.Dir(target) == folder
}

func (t *Tree) addFile(from disk, place, name string, listed fs.FileInfo) error {
	size := listed.Size()
	onDisk := &origin{tree: t, name: name, size: size, place: filepath.Join(from.Name(), place), changed: func() bool {
		now, err := from.Stat(place)
		return err != nil || now.Size() != size || !now.ModTime().Equal(listed.ModTime()) || !os.SameFile(now, listed)
	}}
	fmt.Fprintln(t.stamp, onDisk.place, size, listed.ModTime().UnixNano())
	return t.add(&File{Path: name, Size: size, origin: onDisk, stored: func() (io.ReadCloser, error) {
		file, err := from.Open(place)
		if err != nil {
			return nil, err
		}
		return &section{io.NewSectionReader(file, 0, size), file.Close}, nil
	}}, 0)
}

// Stamp changes with the place, size or time of any file that was added from disk.
func (t *Tree) Stamp() uint64 { return t.stamp.Sum64() }
