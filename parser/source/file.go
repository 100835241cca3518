// Package source presents folders, archives and loose files as one tree.
package source

import (
	"errors"
	"io"
)

// File is one file of a tree, seen through any compression around it.
type File struct {
	// Path is slash-separated and relative, with archives as folders and
	// without a compression suffix. It is a name, never a place on disk.
	Path string
	// Size is the number of bytes that progress counts for this file.
	Size int64
}

// Head returns up to the first 64 KB, for recognising the format.
func (f *File) Head() []byte { return nil }

// Open reads the content from the start. For a file that is stored plainly the
// reader also has ReadAt and Size, which lets a trace be read on all cores. A
// compressed stream that is cut off ends with io.ErrUnexpectedEOF.
func (f *File) Open() (io.ReadCloser, error) { return nil, errors.ErrUnsupported }
