package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"

	"stepscope/parser/profile"
)

// blockSize is the share of a table that one core parses at a time.
const blockSize = 1 << 20

// block is a run of whole rows.
type block struct {
	text []byte
	// lines counts the lines of the file before it, and end is set on the last block.
	lines int
	end   error
	// own counts its own lines.
	own int
}

// Scan reads the rows of a freshly opened table on all cores. parse is given a
// Reader for each block of rows and must have no lasting effect; accept is given
// the results in file order. Afterwards Warnings covers the whole table.
func Scan[T any](ctx context.Context, table *Reader, parse func(*Reader) T, accept func(T)) error {
	return scanBlocks(ctx, table, blockSize, parse, accept)
}

func scanBlocks[T any](ctx context.Context, table *Reader, size int, parse func(*Reader) T, accept func(T)) error {
	width := min(2*runtime.GOMAXPROCS(0), 32)
	cutter := &cutter{table: table, size: size, lines: table.header.line}
	wave, spare := cutter.fill(make([]block, width)), make([]block, width)
	for len(wave) > 0 {
		parts, results := make([]*Reader, len(wave)), make([]T, len(wave))
		read := func(i int) {
			parts[i] = table.part(wave[i])
			results[i] = parse(parts[i])
		}
		profile.Each(1+len(wave), func(i int) {
			if i == 0 {
				spare = cutter.fill(spare[:width])
			} else {
				read(i - 1)
			}
		})
		assumed := table.header.cells
		for i := range wave {
			// Joined files can bring their columns in another order.
			if !slices.Equal(table.header.cells, assumed) {
				read(i)
			}
			if err := cmp.Or(context.Cause(ctx), parts[i].Err()); err != nil {
				return err
			}
			table.absorb(parts[i])
			accept(results[i])
		}
		wave, spare = spare, wave
	}
	return nil
}

func (r *Reader) part(b block) *Reader {
	part := &Reader{file: r.file, columns: r.columns, header: r.header, width: r.width, mark: r.mark, line: b.lines, expected: b.own}
	part.header.line, part.header.end = b.lines, 0
	part.input = &meter{in: io.MultiReader(bytes.NewReader(b.text), failing{b.end})}
	part.csv, part.continues = newCSV(part.input, r.header.separator), b.end == nil
	// Trimming costs a tenth of the time, and matters only before a quote.
	part.csv.TrimLeadingSpace = part.csv.TrimLeadingSpace && (len(b.text) < headSize || bytes.Contains(b.text, []byte(` "`)))
	if errors.Is(b.end, io.EOF) && len(b.text) > 0 {
		// A row learns that it is the last only once the input is known to have ended.
		part.csv = newCSV(bytes.NewReader(b.text), r.header.separator)
		part.input = &meter{size: int64(len(b.text)), last: b.text[len(b.text)-1], err: io.EOF}
	}
	return part
}

// Expected estimates the rows of a block in Scan, for sizing a slice. It may be zero.
func (r *Reader) Expected() int { return r.expected }

// failing ends an input with an error, or cleanly without one.
type failing struct{ err error }

func (f failing) Read([]byte) (int, error) {
	if f.err == nil {
		return 0, io.EOF
	}
	return 0, f.err
}

func (r *Reader) absorb(part *Reader) {
	r.header.cells, r.header.places, r.width = part.header.cells, part.header.places, part.width
	if r.skipped == 0 {
		r.firstSkipped = part.firstSkipped
	}
	r.skipped, r.cutLine = r.skipped+part.skipped, part.cutLine
}

// cutter cuts a table at line ends that lie outside quotes.
type cutter struct {
	table *Reader
	size  int
	rest  []byte
	lines int
	ended bool
}

// fill reads the next blocks into the buffers of earlier ones.
func (c *cutter) fill(blocks []block) []block {
	for i := range blocks {
		if c.ended {
			return blocks[:i]
		}
		blocks[i] = c.next(blocks[i].text[:0])
	}
	return blocks
}

func (c *cutter) next(buffer []byte) block {
	// A stray quote leaves no line end outside quotes, and no real cell is this long.
	const patience = 4
	b := block{text: append(buffer, c.rest...), lines: c.lines}
	c.table.input.sinceRow = 0
	for grown := 1; ; grown++ {
		text := bytes.NewBuffer(b.text)
		text.Grow(int(min(int64(c.size), c.table.input.size)))
		_, b.end = io.CopyN(text, c.table.rest, int64(c.size))
		if b.text, c.ended = text.Bytes(), b.end != nil; c.ended {
			return b
		}
		cut := lastRowEnd(b.text)
		if cut == 0 && grown*c.size >= patience*blockSize {
			cut = bytes.LastIndexByte(b.text, '\n') + 1
		}
		if cut > 0 {
			b.text, c.rest = b.text[:cut], append(c.rest[:0], b.text[cut:]...)
			b.own = bytes.Count(b.text, []byte("\n"))
			c.lines += b.own
			return b
		}
	}
}

// lastRowEnd returns the position after the last line end with an even number
// of quotes before it, or 0.
func lastRowEnd(text []byte) int {
	quotes := bytes.Count(text, []byte(`"`))
	for {
		at := bytes.LastIndexByte(text, '\n')
		if quotes -= bytes.Count(text[at+1:], []byte(`"`)); at < 0 || quotes%2 == 0 {
			return at + 1
		}
		text = text[:at]
	}
}
