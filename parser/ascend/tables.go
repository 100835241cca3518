package ascend

import (
	"io"
	"sync/atomic"

	"stepscope/parser/profile"
	"stepscope/parser/table"
)

// withTable opens a table for read, and keeps its warnings.
func (r *reading) withTable(in *input, columns []table.Column, read func(*table.Reader) error) error {
	return withContent(in, func(content io.Reader) error {
		rows, err := table.Open(content, in.Path, columns)
		if err != nil {
			return err
		}
		err = read(rows)
		r.warnings[in.kind] = append(r.warnings[in.kind], rows.Warnings()...)
		return err
	})
}

// collect parses every row of a table on all cores. It keeps those that parse
// finds complete, and counts the others.
func collect[T any](r *reading, in *input, columns []table.Column, parse func(*table.Reader) (T, bool), keep func(T)) error {
	incomplete := 0
	err := r.withTable(in, columns, func(rows *table.Reader) error {
		return table.Scan(r.ctx, rows, func(block *table.Reader) []profile.Optional[T] {
			values := make([]profile.Optional[T], 0, block.Expected())
			for block.Next() {
				value, complete := parse(block)
				values = append(values, profile.Optional[T]{Value: value, Known: complete})
			}
			return values
		}, func(values []profile.Optional[T]) {
			for _, value := range values {
				if value.Known {
					keep(value.Value)
				} else {
					incomplete++
				}
			}
		})
	})
	r.warnIncomplete(in, incomplete)
	return err
}

// collectTimed is collect for a table that is of no use once a spreadsheet has rounded its times.
func collectTimed[T any](r *reading, in *input, columns []table.Column, times int, parse func(*table.Reader) (T, bool), keep func(T)) error {
	var rounded atomic.Bool
	err := collect(r, in, columns, func(rows *table.Reader) (T, bool) {
		if rows.Rounded(times) {
			rounded.Store(true)
		}
		return parse(rows)
	}, keep)
	if err == nil && rounded.Load() {
		return profile.Say("rounded_times.left_out", "file", in.Path)
	}
	return err
}

func (r *reading) warnIncomplete(in *input, rows int) {
	if rows > 0 {
		r.warn(in, "repaired.incomplete_rows", "count", rows)
	}
}

func withContent(in *input, read func(io.Reader) error) error {
	content, err := in.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return read(content)
}

// deviceOf reads a device column, which may also say "host" or "NPU:3".
func deviceOf(rows *table.Reader, column int) int {
	return trailingNumber(rows.Text(column), anyDevice)
}
