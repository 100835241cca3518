package source

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/s2"
)

const spoolBlockBytes = 64 << 10

// spooled is a stream that has been made readable at any offset. It is kept in
// S2 blocks, which take a tenth of the disk and less time than writing it plainly.
type spooled struct {
	file *os.File
	// Block i lies between bounds[i] and bounds[i+1].
	bounds []int64
	// recent holds *spoolBlock. Each core tends to get back the one it used last.
	recent sync.Pool
}

type spoolBlock struct {
	index           int64
	stored, content []byte
}

// keep copies a stream to scratch. After an error it still returns what came before.
func (t *Tree) keep(content io.Reader) (kept *io.SectionReader, err error) {
	if t.spool == nil {
		if t.spool, err = t.scratchFile(); err != nil {
			return nil, err
		}
		t.held = append(t.held, t.spool)
	}
	s := &spooled{file: t.spool, bounds: []int64{t.spoolSize}}
	out := bufio.NewWriterSize(t.spool, 4*spoolBlockBytes)
	block, packed := make([]byte, spoolBlockBytes), make([]byte, s2.MaxEncodedLen(spoolBlockBytes))
	var size int64
	for err == nil {
		var n int
		n, err = Fill(content, block)
		written, writeErr := out.Write(s2.Encode(packed, block[:n]))
		size, t.spoolSize, err = size+int64(n), t.spoolSize+int64(written), cmp.Or(writeErr, err)
		s.bounds = append(s.bounds, t.spoolSize)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return io.NewSectionReader(s, 0, size), cmp.Or(out.Flush(), err)
}

// ReadAt relies on the section around it to stay within the content.
func (s *spooled) ReadAt(into []byte, offset int64) (n int, err error) {
	block, _ := s.recent.Get().(*spoolBlock)
	if block == nil {
		block = &spoolBlock{index: -1, stored: make([]byte, s2.MaxEncodedLen(spoolBlockBytes)), content: make([]byte, spoolBlockBytes)}
	}
	for n < len(into) {
		at := offset + int64(n)
		if index := at / spoolBlockBytes; index != block.index {
			stored := block.stored[:s.bounds[index+1]-s.bounds[index]]
			if _, err := s.file.ReadAt(stored, s.bounds[index]); err != nil {
				return n, err
			}
			if _, err := s2.Decode(block.content, stored); err != nil {
				return n, err
			}
			block.index = index
		}
		n += copy(into[n:], block.content[at%spoolBlockBytes:])
	}
	s.recent.Put(block)
	return n, nil
}
