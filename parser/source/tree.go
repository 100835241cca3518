package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"hash"
	"hash/fnv"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"stepscope/parser/profile"
)

// keptHeadBytes bounds the heads that stay in memory; the rest are read again.
const keptHeadBytes = 16 << 20

// Options adjust a Tree. The zero value is usable.
type Options struct {
	// Limits are DefaultLimits when zero.
	Limits Limits
	// Scratch is the folder for what must be unpacked, by default the system's.
	Scratch string
	// Shallow leaves archives closed and only counts them, for a quick look.
	Shallow bool
}

// Tree is the files of one input. It is filled from one goroutine; its files
// may then be read from many, until it is closed.
type Tree struct {
	// Notes tell of files that were left out.
	Notes []profile.Message
	// Archives counts those that a shallow tree left closed.
	Archives int

	ctx       context.Context // files are read through io interfaces
	limits    Limits
	shallow   bool
	files     []*File
	entries   int
	headBytes int
	expanded  atomic.Int64
	unpacking atomic.Pointer[File]
	held      []io.Closer
	// walked holds the folders on disk that were listed, with links resolved.
	walked map[string]bool
	stamp  hash.Hash64

	scratchParent string
	scratchLock   sync.Mutex
	scratch       string
	spool         *os.File
	spoolSize     int64
}

// origin is an outermost file: one on disk, or content that was handed over.
type origin struct {
	tree *Tree
	name string
	size int64
	// place is its path on disk, if it has one.
	place    string
	changed  func() bool
	expanded atomic.Int64
}

// NewTree returns an empty tree. Cancelling ctx stops listing and all reading.
func NewTree(ctx context.Context, options Options) *Tree {
	return &Tree{
		ctx: ctx, limits: cmp.Or(options.Limits, DefaultLimits), scratchParent: options.Scratch, shallow: options.Shallow,
		walked: map[string]bool{}, stamp: fnv.New64a(),
	}
}

// AddContent adds a file or archive that is not a file on disk.
func (t *Tree) AddContent(name string, content io.ReaderAt, size int64) error {
	name = cleanName(name)
	from := &origin{tree: t, name: name, size: size, changed: func() bool { return false }}
	return t.add(&File{Path: name, Size: size, origin: from, stored: sectionOpener(content, 0, size)}, 0)
}

// add looks inside a file, and adds it or its members. depth counts the layers around it.
func (t *Tree) add(file *File, depth int) error {
	if depth > t.limits.Nesting {
		return profile.Say("limit.nesting", "file", file.origin.name, "limit", t.limits.Nesting)
	}
	head, err := file.readHead()
	if err != nil {
		return t.tolerate(file.Path, err)
	}
	if c := codecOf(head); c != nil {
		file.codecs = append(file.codecs, c)
		file.Path, file.beside = withoutSuffix(file.Path, c.suffixes...), withoutSuffix(file.beside, c.suffixes...)
		return t.add(file, depth+1)
	}
	switch format := otherArchive(head); {
	case t.shallow && (isZip(head) || isTar(head)):
		t.Archives++
		return nil
	case isZip(head):
		return t.tolerate(file.Path, t.addZip(file, depth+1))
	case isTar(head):
		return t.tolerate(file.Path, t.addTar(file, depth+1))
	case format != "":
		return t.tolerate(file.Path, profile.Say("source.archive_format", "file", file.Path, "format", format))
	}
	if t.headBytes+len(head) <= keptHeadBytes {
		t.headBytes += len(head)
		file.head = bytes.Clone(head)
	}
	t.files = append(t.files, file)
	return nil
}

// Files returns what was added, ordered by Path. An archive or compressed file
// that lies beside its own unpacked content counts once.
func (t *Tree) Files() []*File {
	packing := func(f *File) int {
		if f.archived {
			return 1 + len(f.codecs)
		}
		return len(f.codecs)
	}
	files := slices.Clone(t.files)
	slices.SortStableFunc(files, func(a, b *File) int { return cmp.Compare(packing(a), packing(b)) })
	byPath, copies := map[string]*File{}, map[string]int{}
	files = slices.DeleteFunc(files, func(file *File) bool {
		unpacked := func(other *File) bool {
			return other != nil && packing(other) < packing(file) &&
				(other.Size == file.Size || len(file.codecs) != len(other.codecs)) && bytes.Equal(other.Head(), file.Head())
		}
		if unpacked(byPath[file.Path]) || unpacked(byPath[file.beside]) {
			return true
		}
		// Files of one name are different captures' files, so each gets a folder.
		for own := file.Path; byPath[file.Path] != nil; {
			copies[own]++
			file.Path = path.Join("("+strconv.Itoa(copies[own]+1)+")", own)
		}
		byPath[file.Path] = file
		return false
	})
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// Unpacking tells how far the archive that is being unpacked has been read. It
// may be called while the tree is filled.
func (t *Tree) Unpacking() (done, total int64) {
	if file := t.unpacking.Load(); file != nil {
		return file.Progress(), file.Size
	}
	return 0, 0
}

// Close closes the archives and removes whatever was unpacked.
func (t *Tree) Close() error {
	var errs []error
	for _, held := range slices.Backward(t.held) {
		errs = append(errs, held.Close())
	}
	t.held = nil
	if t.scratch != "" {
		errs = append(errs, os.RemoveAll(t.scratch))
	}
	return errors.Join(errs...)
}

func (t *Tree) scratchFile() (file *os.File, err error) {
	t.scratchLock.Lock()
	defer t.scratchLock.Unlock()
	if t.scratch == "" {
		t.scratch, err = os.MkdirTemp(t.scratchParent, "stepscope-")
	}
	if err == nil {
		file, err = os.CreateTemp(t.scratch, "unpacked-")
	}
	if err != nil {
		return nil, profile.Say("scratch_failed.create", "error", err)
	}
	return file, nil
}

// cleanName makes any name a relative, slash-separated one.
func cleanName(name string) string {
	name = path.Clean("/" + strings.ReplaceAll(strings.ToValidUTF8(name, "\uFFFD"), `\`, "/"))
	return cmp.Or(name[1:], "_")
}

// isLitter recognises what archivers, editors and desktops leave among files.
func isLitter(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.HasPrefix(part, "._") || slices.Contains([]string{"__MACOSX", ".DS_Store", ".git", ".ipynb_checkpoints"}, part) {
			return true
		}
	}
	return false
}
