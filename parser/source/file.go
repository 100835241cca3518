// Package source presents folders, archives and loose files as one tree.
package source

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"stepscope/parser/profile"
)

const (
	headBytes = 64 << 10
	// typicalRatio is how well traces compress, for estimates only.
	typicalRatio = 25
)

// File is one file of a tree, seen through any compression around it.
type File struct {
	// Path is slash-separated and relative, with archives as folders and
	// without a compression suffix. It is a name, never a place on disk.
	Path string
	// Size is the number of bytes that progress counts for this file. It is
	// the length of the content unless the file is a compressed stream.
	Size int64

	origin *origin
	// stored opens the Size bytes, and codecs turn those into the content.
	stored func() (io.ReadCloser, error)
	codecs []*codec
	// archived is set for a member of an archive, and beside is the Path it
	// would have if that were unpacked on the spot.
	archived bool
	beside   string
	head     []byte

	read     atomic.Int64
	expanded atomic.Int64
	fault    atomic.Pointer[error]

	extracting sync.Mutex
	extracted  string
}

// Head returns up to the first 64 KB, for recognising the format. The caller
// must not change it.
func (f *File) Head() []byte {
	if f.head != nil {
		return f.head
	}
	head, _ := f.readHead() // the listing has reported it
	return head
}

func (f *File) readHead() ([]byte, error) {
	stored, err := f.stored()
	if err != nil {
		return nil, err
	}
	content := f.decode(stored)
	defer content.Close()
	head := make([]byte, min(headBytes, f.Size))
	if len(f.codecs) > 0 {
		head = make([]byte, headBytes)
	}
	n, err := io.ReadFull(content, head)
	if n > 0 || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return head[:n], err
}

// Open reads the content from the start. For a file that is stored plainly the
// reader also has ReadAt and Size, which lets a trace be read on all cores. A
// compressed stream that is cut off ends with io.ErrUnexpectedEOF.
func (f *File) Open() (io.ReadCloser, error) {
	stored, err := f.stored()
	if err != nil {
		return nil, f.fail(err)
	}
	if plain, ok := stored.(*section); ok && len(f.codecs) == 0 {
		return &section{io.NewSectionReader(countedAt{plain, f}, 0, f.Size), plain.Close}, nil
	}
	var content io.ReadCloser = &guarded{ReadCloser: f.decode(counted{stored, f}), file: f}
	if f.Estimate() > aheadBlocks*aheadBlockBytes {
		content = readAhead(content)
	}
	return content, nil
}

// Local returns the path of a real file with the content, for a library that
// cannot read a stream. It may be the user's own file, so it must be opened
// read-only. It lasts until Release, or until the tree is closed.
func (f *File) Local() (string, error) {
	if !f.archived && len(f.codecs) == 0 && f.origin.place != "" {
		return f.origin.place, nil
	}
	f.extracting.Lock()
	defer f.extracting.Unlock()
	if f.extracted != "" {
		return f.extracted, nil
	}
	content, err := f.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	local, err := f.origin.tree.scratchFile()
	if err != nil {
		return "", f.fail(err)
	}
	_, err = io.Copy(local, content)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // the reader meets the cut as it would in a plain file
	}
	if err = errors.Join(err, local.Close()); err != nil {
		return "", f.fail(err)
	}
	f.extracted = local.Name()
	return f.extracted, nil
}

// Release ends the reading of a file. It reports what a reader may have missed
// or taken for a cut: damage, a limit, or a change on disk since the listing.
func (f *File) Release() error {
	f.extracting.Lock()
	defer f.extracting.Unlock()
	if f.extracted != "" {
		_ = os.Remove(f.extracted) // closing the tree tries again
		f.extracted = ""
	}
	f.read.Store(f.Size)
	if f.origin.changed() {
		return profile.Say("source_changed", "file", f.origin.name)
	}
	if fault := f.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

// Progress is how much of Size has been read.
func (f *File) Progress() int64 { return min(f.read.Load(), f.Size) }

// Estimate is the likely length of the content.
func (f *File) Estimate() int64 {
	if len(f.codecs) > 0 {
		return f.Size * typicalRatio
	}
	return f.Size
}

// fail words an error for the user and keeps it for Release. The end of the
// content, clean or cut, passes through.
func (f *File) fail(err error) error {
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	err = explain(f.Path, err)
	f.fault.CompareAndSwap(nil, &err)
	return err
}
