package dataset

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sort"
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

	cached *argsBlock
	text   []byte
	// bounds[i] and bounds[i+1] enclose the cached block's i-th object.
	bounds []int
}

func (f folder) openArgs(capture int) (*argsReader, error) {
	path, indexPath := f.args(capture)
	blocks, err := columns.Load[[]argsBlock](indexPath)
	if err != nil {
		return nil, damaged(indexPath, err)
	}
	return &argsReader{path: path, blocks: *blocks}, nil
}

func (r *argsReader) get(id profile.ArgsID) ([]byte, error) {
	at := sort.Search(len(r.blocks), func(i int) bool { return r.blocks[i].First > id }) - 1
	if at >= 0 {
		if err := r.load(&r.blocks[at]); err != nil {
			return nil, damaged(r.path, err)
		}
		if i := int(id - r.cached.First); i+1 < len(r.bounds) && r.bounds[i+1] <= len(r.text) {
			return slices.Clone(r.text[r.bounds[i]:r.bounds[i+1]]), nil
		}
	}
	return nil, damaged(r.path, fmt.Errorf("it has no entry %d", id))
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
	lengths, err := s2.Decode(nil, stored[:block.LengthsSize])
	if err != nil {
		return err
	}
	if r.text, err = s2.Decode(r.text[:cap(r.text)], stored[block.LengthsSize:]); err != nil {
		return err
	}
	r.cached, r.bounds = block, append(r.bounds[:0], 0)
	for length, size := binary.Uvarint(lengths); size > 0; length, size = binary.Uvarint(lengths) {
		r.bounds, lengths = append(r.bounds, r.bounds[len(r.bounds)-1]+int(length)), lengths[size:]
	}
	return nil
}
