package chrometrace

import (
	"errors"
	"io"
	"slices"

	"stepscope/parser/source"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// run is a stretch of the input that probably holds whole events.
type run struct {
	offset int64
	// content has room for the padding.
	content []byte
	last    bool
}

// cutter deals the input out as runs. Calls to next take turns; calls to load do not.
type cutter interface {
	next(into *run) error
	load(into *run) error
}

type sizedReaderAt interface {
	io.ReaderAt
	Size() int64
}

func newCutter(input io.Reader, runBytes int) cutter {
	// Only a file that starts as JSON does, with no byte order mark, can be read in place.
	if file, ok := input.(sizedReaderAt); ok {
		var first [1]byte
		if _, err := file.ReadAt(first[:], 0); err == nil && first[0] < 0x80 {
			return &fileCutter{file: file, runBytes: runBytes}
		}
	}
	return &streamCutter{input: decoded(input), runBytes: runBytes}
}

// decoded drops a byte order mark and converts the UTF-16 that it announces.
func decoded(input io.Reader) io.Reader {
	return transform.NewReader(input, unicode.BOMOverride(encoding.Nop.NewDecoder()))
}

func sized(buffer []byte, length int) []byte {
	return slices.Grow(buffer[:0], length+padding)[:length]
}

// fileCutter only peeks to find each cut, so the reading itself is on all cores.
type fileCutter struct {
	file     sizedReaderAt
	runBytes int
	offset   int64
	peek     []byte
}

func (c *fileCutter) next(into *run) error {
	end := min(c.offset+int64(c.runBytes), c.file.Size())
	for window := 2048; ; window *= 8 {
		c.peek = sized(c.peek, int(min(int64(window), int64(c.runBytes), c.file.Size()-end)))
		if err := c.read(c.peek, end); err != nil {
			return err
		}
		if cut := nextEventStart(c.peek, 0); cut >= 0 || len(c.peek) < window {
			end += int64(max(cut, 0))
			break
		}
	}
	into.offset, into.content, into.last = c.offset, sized(into.content, int(end-c.offset)), end == c.file.Size()
	c.offset = end
	return nil
}

func (c *fileCutter) load(into *run) error { return c.read(into.content, into.offset) }

func (c *fileCutter) read(into []byte, offset int64) error {
	if n, err := c.file.ReadAt(into, offset); n < len(into) {
		return err
	}
	return nil
}

// streamCutter reads in turn, and carries the end of each run over to the next.
type streamCutter struct {
	input    io.Reader
	runBytes int
	offset   int64
	carried  []byte
	// cutOff records that a compressed stream ended early.
	cutOff bool
}

func (c *streamCutter) next(into *run) error {
	content := sized(into.content, len(c.carried)+c.runBytes)
	fresh, err := source.Fill(c.input, content[copy(content, c.carried):])
	length := len(c.carried) + fresh
	c.cutOff = errors.Is(err, io.ErrUnexpectedEOF)
	into.last = c.cutOff || errors.Is(err, io.EOF)
	if err != nil && !into.last {
		return err
	}
	end := length
	for window := 2048; end == length && window < 4*length && !into.last; window *= 8 {
		if cut := nextEventStart(content[:length], max(length-window, 1)); cut >= 0 {
			end = cut
		}
	}
	c.carried = append(c.carried[:0], content[end:length]...)
	into.offset, into.content = c.offset, content[:end]
	c.offset += int64(end)
	return nil
}

func (*streamCutter) load(*run) error { return nil }
