package source

import (
	"context"
	"errors"
	"io/fs"

	"github.com/dustin/go-humanize"

	"stepscope/parser/profile"
)

// Limits bound one input, well above what real captures need.
type Limits struct {
	// UploadBytes is for whoever receives the input.
	UploadBytes int64
	// ExpandedBytes bounds everything that is unpacked. One file may expand to
	// Ratio times its size, or to RatioFloor if that is more.
	ExpandedBytes, Ratio, RatioFloor int64
	// Files counts those in folders and in archives.
	Files int
	// Nesting counts the archives and compressions around a file.
	Nesting int
}

// DefaultLimits allow for traces of tens of GB that compress 50 times.
var DefaultLimits = Limits{UploadBytes: 200e9, ExpandedBytes: 2e12, Ratio: 500, RatioFloor: 1e9, Files: 200_000, Nesting: 8}

// expand accounts for more unpacked bytes.
func (o *origin) expand(bytes int64) error {
	limits := &o.tree.limits
	if bytes < 0 || bytes > limits.ExpandedBytes || o.tree.expanded.Add(bytes) > limits.ExpandedBytes {
		return profile.Say("limit.expanded", "file", o.name, "limit", humanize.Bytes(uint64(limits.ExpandedBytes)))
	}
	if o.expanded.Add(bytes) > max(limits.RatioFloor, o.size*limits.Ratio) {
		return profile.Say("limit.ratio", "file", o.name, "limit", limits.Ratio)
	}
	return nil
}

func (t *Tree) count(entries int) error {
	if t.entries += entries; t.entries > t.limits.Files {
		return t.limits.TooManyFiles()
	}
	return t.ctx.Err()
}

// TooManyFiles is the refusal of an input that exceeds Files.
func (l Limits) TooManyFiles() error {
	return profile.Say("limit.files", "limit", humanize.Comma(int64(l.Files)))
}

// explain words an error met while reading the named file.
func explain(name string, err error) error {
	if message, ok := errors.AsType[profile.Message](err); ok {
		return message
	}
	failed, onDisk := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case onDisk && failed.Op == "write":
		return profile.Say("scratch_failed", "file", name, "error", err)
	case errors.Is(err, fs.ErrNotExist):
		return profile.Say("source.missing", "file", name)
	case onDisk:
		return profile.Say("source.unreadable", "file", name, "error", failed.Err)
	}
	return profile.Say("source.damaged", "file", name, "error", err)
}

// tolerate turns the fault of one file into a note, so that the others still
// load. Limits, a full disk and cancellation end the listing.
func (t *Tree) tolerate(name string, err error) error {
	if err == nil {
		return nil
	}
	err = explain(name, err)
	if message, ok := errors.AsType[profile.Message](err); ok && message.Code == "source" {
		t.Notes = append(t.Notes, message)
		return nil
	}
	return err
}
