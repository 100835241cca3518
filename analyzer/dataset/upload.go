package dataset

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// Upload gathers the files of one dataset on disk as they arrive.
type Upload struct {
	store  *Store
	folder string
	// names are the sender's. On disk a file goes by its position.
	names   []string
	bytes   int64
	started bool
}

// NewUpload begins an upload of expected bytes, or of unknown size if that is
// not positive. The caller defers Discard.
func (s *Store) NewUpload(expected int64) (*Upload, error) {
	if expected > s.config.Limits.UploadBytes {
		return nil, s.uploadTooLarge()
	}
	place, err := os.MkdirTemp(s.scratch(), "upload-")
	if err != nil {
		return nil, writeFailed(err)
	}
	return &Upload{store: s, folder: place}, nil
}

func (s *Store) uploadTooLarge() error {
	return profile.Say("limit.upload", "limit", humanize.Bytes(uint64(s.config.Limits.UploadBytes)))
}

func (u *Upload) place(i int) string { return filepath.Join(u.folder, strconv.Itoa(i)) }

// Add streams one file to disk. name may have folders in it, as in a dropped folder.
func (u *Upload) Add(name string, content io.Reader) error {
	limits := u.store.config.Limits
	if len(u.names) >= limits.Files {
		return limits.TooManyFiles()
	}
	file, err := os.Create(u.place(len(u.names)))
	if err != nil {
		return writeFailed(err)
	}
	size, err := io.CopyBuffer(struct{ io.Writer }{file}, io.LimitReader(content, limits.UploadBytes-u.bytes+1), make([]byte, 256<<10))
	err = cmp.Or(err, file.Close())
	u.bytes += size
	switch _, onDisk := errors.AsType[*fs.PathError](err); {
	case onDisk:
		return writeFailed(err)
	case err != nil:
		return profile.Say("upload.dropped", "file", name, "received", humanize.Bytes(uint64(size)))
	case u.bytes > limits.UploadBytes:
		return u.store.uploadTooLarge()
	}
	u.names = append(u.names, strings.ReplaceAll(name, `\`, "/"))
	return nil
}

// Start imports what was added, and returns the dataset's id.
func (u *Upload) Start() (id string, err error) {
	if len(u.names) == 0 {
		return "", profile.Say("upload.no_files")
	}
	// A dropped folder names the dataset, and otherwise the first file does.
	first, _, _ := strings.Cut(path.Clean("/" + u.names[0])[1:], "/")
	id, err = u.store.start(input{name: source.Stem(first), source: first, cleanUp: u.remove, fill: func(tree *source.Tree) error {
		for i, name := range u.names {
			if err := tree.AddAs(name, u.place(i)); err != nil {
				return err
			}
		}
		return nil
	}})
	u.started = err == nil
	return id, err
}

// Discard removes the files, unless their import has started.
func (u *Upload) Discard() {
	if !u.started {
		u.remove()
	}
}

func (u *Upload) remove() { _ = os.RemoveAll(u.folder) } // or else at the next start
