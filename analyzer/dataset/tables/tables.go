// Package tables writes one rank as Parquet tables; docs/export.md lists the columns.
package tables

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go"

	"stepscope/analyzer"
	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
)

// The tables. Args is written only on request.
const (
	Steps   = "steps"
	Slices  = "slices"
	Kernels = "kernels"
	Gaps    = "idle_gaps"
	Args    = "args"
)

const (
	identityKey = "stepscope.capture"
	batchRows   = 1024
	// groupRows bounds the memory of a writer.
	groupRows = 250_000
)

// Rank is one rank with its analysis.
type Rank struct {
	Events *profile.Rank
	Result *analyzer.Rank
	Detail *analyzer.Detail
	// Args is needed for the table of that name.
	Args func(profile.ArgsID) ([]byte, error)

	spelling sync.Once
	texts    []string
}

// Identity is the same whenever one capture is read, by whatever path.
func Identity(rank *analyzer.Rank) string {
	work := kernels.Sum(rank.Kernels)
	return fmt.Sprint(rank.Vendor, " ", int64(rank.Origin), int64(rank.End), rank.Slices, int64(work), int64(rank.Time.Value.Wall))
}

// IdentityOf returns the Identity that a table was written with, if any.
func IdentityOf(file io.ReaderAt, size int64) string {
	opened, err := parquet.OpenFile(file, size)
	if err != nil {
		return ""
	}
	identity, _ := opened.Lookup(identityKey)
	return identity
}

// Write writes one table, and returns the number of its rows. Different tables
// may be written at the same time.
func (r *Rank) Write(ctx context.Context, table string, out io.Writer) (rows int, err error) {
	r.spelling.Do(func() {
		r.texts = make([]string, r.Events.Strings.Len())
		for id := range r.texts {
			r.texts[id] = validText(r.Events.Text(profile.StringID(id)))
		}
	})
	options := []parquet.WriterOption{
		parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows), parquet.KeyValueMetadata(identityKey, Identity(r.Result)),
	}
	switch table {
	case Steps:
		return write(ctx, out, options, r.stepRows)
	case Slices:
		return write(ctx, out, options, r.sliceRows)
	case Kernels:
		return write(ctx, out, options, r.kernelRows)
	case Gaps:
		return write(ctx, out, options, r.gapRows)
	}
	return write(ctx, out, options, r.argsRows)
}

func write[Row any](ctx context.Context, out io.Writer, options []parquet.WriterOption, produce func(add func(Row)) error) (rows int, err error) {
	writer := parquet.NewGenericWriter[Row](out, options...)
	batch := make([]Row, 0, batchRows)
	flush := func() {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			_, err = writer.Write(batch)
		}
		rows, batch = rows+len(batch), batch[:0]
	}
	failure := produce(func(row Row) {
		if batch = append(batch, row); len(batch) == batchRows {
			flush()
		}
	})
	flush()
	return rows, cmp.Or(failure, err, writer.Close())
}
