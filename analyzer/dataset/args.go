package dataset

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/s2"

	"stepscope/analyzer/dataset/columns"
	"stepscope/parser/profile"
)

// argsBlock locates the arguments with consecutive ids from First. A block is
// each one's length as a varint, compressed, then their text, compressed.
type argsBlock struct {
	Offset                int64
	First                 profile.ArgsID
	LengthsSize, TextSize uint32
	Checksum              uint32
}

// argsWriter is the profile.ArgsStore of one capture. Blocks are compressed on
// the reader's goroutines, with S2 because half of a trace is arguments and
// zstd would take as long as parsing them.
type argsWriter struct {
	reserved atomic.Uint64
	buffers  sync.Pool

	lock   sync.Mutex
	out    *bufio.Writer
	offset int64
	blocks []argsBlock
}

func newArgsWriter(out io.Writer) *argsWriter {
	return &argsWriter{out: bufio.NewWriterSize(out, 256<<10), buffers: sync.Pool{New: func() any { return new(argsBuffers) }}}
}

type argsBuffers struct{ lengths, block []byte }

func (w *argsWriter) Reserve(count int) profile.ArgsID {
	return profile.ArgsID(w.reserved.Add(uint64(count)) - uint64(count) + 1)
}

func (w *argsWriter) Put(first profile.ArgsID, text []byte, ends []uint32) {
	b, _ := w.buffers.Get().(*argsBuffers)
	defer w.buffers.Put(b)
	b.lengths = b.lengths[:0]
	var start uint32
	for _, end := range ends {
		b.lengths, start = binary.AppendUvarint(b.lengths, uint64(end-start)), end
	}
	room := s2.MaxEncodedLen(len(b.lengths)) + s2.MaxEncodedLen(len(text))
	b.block = slices.Grow(b.block[:0], room)[:room]
	lengthsSize := len(s2.Encode(b.block, b.lengths))
	textSize := len(s2.Encode(b.block[lengthsSize:], text))
	block := b.block[:lengthsSize+textSize]
	checksum := crc32.ChecksumIEEE(block)

	w.lock.Lock()
	defer w.lock.Unlock()
	w.blocks = append(w.blocks, argsBlock{w.offset, first, uint32(lengthsSize), uint32(textSize), checksum})
	w.offset += int64(len(block))
	_, _ = w.out.Write(block) // the buffer keeps its first error for finish
}

// finish returns the blocks in order of id.
func (w *argsWriter) finish() ([]argsBlock, error) {
	if w.reserved.Load() >= 1<<32 {
		return nil, profile.Say("limit.arguments")
	}
	slices.SortFunc(w.blocks, func(a, b argsBlock) int { return cmp.Compare(a.First, b.First) })
	return w.blocks, w.out.Flush()
}

// argsReader finds the arguments of one capture, for one goroutine at a time. It
// keeps the last block, since neighbouring slices are asked for together.
type argsReader struct {
	path   string
	blocks []argsBlock

	cached        *argsBlock
	lengths, text []byte
}

func (r *argsReader) get(id profile.ArgsID) ([]byte, error) {
	at, exact := slices.BinarySearchFunc(r.blocks, id, func(b argsBlock, id profile.ArgsID) int { return cmp.Compare(b.First, id) })
	if !exact {
		at--
	}
	if at < 0 {
		return nil, damaged(r.path, columns.ErrDamaged)
	}
	block := &r.blocks[at]
	if err := r.load(block); err != nil {
		return nil, damaged(r.path, err)
	}
	lengths, text := r.lengths, r.text
	for next := block.First; ; next++ {
		length, size := binary.Uvarint(lengths)
		if size <= 0 || length > uint64(len(text)) {
			return nil, damaged(r.path, columns.ErrDamaged)
		}
		if next == id {
			return slices.Clone(text[:length]), nil
		}
		lengths, text = lengths[size:], text[length:]
	}
}

func (r *argsReader) load(block *argsBlock) error {
	if r.cached == block {
		return nil
	}
	r.cached = nil
	file, err := os.Open(r.path)
	if err != nil {
		return err
	}
	defer file.Close()
	stored := make([]byte, block.LengthsSize+block.TextSize)
	if _, err := file.ReadAt(stored, block.Offset); err != nil {
		return err
	}
	if crc32.ChecksumIEEE(stored) != block.Checksum {
		return errors.New("a block fails its checksum")
	}
	if r.lengths, err = s2.Decode(r.lengths[:cap(r.lengths)], stored[:block.LengthsSize]); err != nil {
		return err
	}
	if r.text, err = s2.Decode(r.text[:cap(r.text)], stored[block.LengthsSize:]); err != nil {
		return err
	}
	r.cached = block
	return nil
}
