package source

import (
	"fmt"
	"io"
	"sync"
)

// section is content that can be read at any offset.
type section struct {
	*io.SectionReader
	release func() error
}

func (s *section) Close() error {
	if s.release == nil {
		return nil
	}
	return s.release()
}

func sectionOpener(content io.ReaderAt, offset, size int64) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) {
		return &section{SectionReader: io.NewSectionReader(content, offset, size)}, nil
	}
}

// countedAt and counted feed a file's progress.
type countedAt struct {
	io.ReaderAt
	file *File
}

func (c countedAt) ReadAt(into []byte, offset int64) (int, error) {
	if err := c.file.origin.tree.ctx.Err(); err != nil {
		return 0, c.file.fail(err)
	}
	n, err := c.ReaderAt.ReadAt(into, offset)
	c.file.read.Add(int64(n))
	return n, c.file.fail(err)
}

type counted struct {
	io.ReadCloser
	file *File
}

func (c counted) Read(into []byte) (int, error) {
	n, err := c.ReadCloser.Read(into)
	c.file.read.Add(int64(n))
	return n, err
}

// guarded stops a stream when the job is cancelled or it expands too far.
type guarded struct {
	io.ReadCloser
	file   *File
	offset int64
}

func (g *guarded) Read(into []byte) (int, error) {
	file := g.file
	if err := file.origin.tree.ctx.Err(); err != nil {
		return 0, file.fail(err)
	}
	n, err := g.ReadCloser.Read(into)
	g.offset += int64(n)
	// Bytes count once, however often the file is read.
	if fresh := g.offset - file.expanded.Load(); fresh > 0 && len(file.codecs) > 0 {
		file.expanded.Store(g.offset)
		if refusal := file.origin.expand(fresh); refusal != nil {
			return 0, file.fail(refusal)
		}
	}
	return n, file.fail(err)
}

const (
	aheadBlocks     = 4
	aheadBlockBytes = 1 << 20
)

// ahead inflates on a goroutine of its own, so that the reader parses meanwhile.
type ahead struct {
	source      io.ReadCloser
	free, ready chan []byte
	stop        chan struct{}
	closing     sync.Once
	// err is set before ready is closed.
	err           error
	block, unread []byte
}

func readAhead(source io.ReadCloser) *ahead {
	a := &ahead{source: source, free: make(chan []byte, aheadBlocks), ready: make(chan []byte, aheadBlocks), stop: make(chan struct{})}
	for range aheadBlocks {
		a.free <- make([]byte, aheadBlockBytes)
	}
	go a.run()
	return a
}

func (a *ahead) run() {
	defer close(a.ready)
	// A panic here would end the whole server, not just this import.
	defer func() {
		if cause := recover(); cause != nil {
			a.err = fmt.Errorf("inflating: %v", cause)
		}
	}()
	for a.err == nil {
		select {
		case <-a.stop:
			a.err = io.ErrClosedPipe
		case block := <-a.free:
			var filled int
			filled, a.err = Fill(a.source, block[:aheadBlockBytes])
			a.ready <- block[:filled]
		}
	}
}

func (a *ahead) Read(into []byte) (int, error) {
	for len(a.unread) == 0 {
		if a.block != nil {
			a.free <- a.block
		}
		if a.block = <-a.ready; a.block == nil {
			return 0, a.err
		}
		a.unread = a.block
	}
	n := copy(into, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

func (a *ahead) Close() (err error) {
	a.closing.Do(func() {
		close(a.stop)
		for <-a.ready != nil {
			continue
		}
		err = a.source.Close()
	})
	return err
}

// Fill is io.ReadFull, except that it does not turn a clean end into a cut.
func Fill(from io.Reader, into []byte) (filled int, err error) {
	for filled < len(into) && err == nil {
		var n int
		n, err = from.Read(into[filled:])
		filled += n
	}
	return filled, err
}
