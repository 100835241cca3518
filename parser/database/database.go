// Package database reads the SQLite files that profilers export. Their tables
// and columns come and go between versions, so callers name the columns they
// want and get NULL for those that are missing:
//
//	err := db.Scan("TASK", []string{"startNs", "blockNum|blockDim"}, func(row database.Row) {
//		start, blocks := row.Int(0), row.Int(1)
//	})
//
// Only real tables are read, never views, so a file cannot make us run its SQL.
package database

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// Is reports whether the first bytes of a file are those of an SQLite database.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) }

// DB is one connection. It is not safe for concurrent use: open one per goroutine.
type DB struct {
	ctx  context.Context
	file string
	conn *sqlite3.Conn
	// tables holds the names as written, by their lower case.
	tables map[string]string
}

// Open opens a file without ever writing to it or beside it.
func Open(ctx context.Context, file *source.File) (*DB, error) {
	place, err := file.Local()
	if err == nil {
		place, err = filepath.Abs(place)
	}
	if err != nil {
		return nil, err
	}
	db := &DB{ctx: ctx, file: file.Path, tables: map[string]string{}}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(place), "/"), RawQuery: "mode=ro&immutable=1"}
	if db.conn, err = sqlite3.OpenFlags(address.String(), sqlite3.OPEN_READONLY|sqlite3.OPEN_URI); err != nil {
		return nil, db.explain(err)
	}
	db.conn.SetInterrupt(ctx)
	err = db.Query("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0", func(row Row) {
		db.tables[strings.ToLower(row.Text(0))] = row.Text(0)
	})
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Close ends the connection.
func (db *DB) Close() { _ = db.conn.Close() } // nothing was written, so nothing can be lost

// Has reports whether the table exists. Case is ignored, as it is for columns.
func (db *DB) Has(table string) bool { return db.tables[strings.ToLower(table)] != "" }

// Columns lists a table's columns, and nothing for a missing table.
func (db *DB) Columns(table string) ([]string, error) {
	if !db.Has(table) {
		return nil, nil
	}
	var names []string
	err := db.Query("SELECT name FROM pragma_table_info("+sqlite3.Quote(table)+")", func(row Row) { names = append(names, row.Text(0)) })
	return names, err
}

// Scan visits every row of a table, or none if it is missing. A column may have
// several names, best first, between bars.
func (db *DB) Scan(table string, columns []string, visit func(Row)) error {
	return db.ScanPart(table, columns, 0, 1, visit)
}

// ScanPart is Scan for one of some consecutive parts of a table, so that several
// connections can share it.
func (db *DB) ScanPart(table string, columns []string, part, parts int, visit func(Row)) error {
	present, err := db.Columns(table)
	if len(present) == 0 {
		return err
	}
	list := make([]string, len(columns))
	for i, names := range columns {
		list[i] = choose(names, present)
	}
	table = sqlite3.QuoteIdentifier(table)
	query := "SELECT " + strings.Join(list, ", ") + " FROM " + table + " NOT INDEXED WHERE TRUE"
	edge := func(part int) string {
		return fmt.Sprintf("(SELECT max(max(rowid), 0) / %d * %d FROM %s)", parts, part, table)
	}
	if part > 0 {
		query += " AND rowid > " + edge(part)
	}
	if part < parts-1 {
		query += " AND rowid <= " + edge(part+1)
	}
	return db.Query(query, visit)
}

func choose(names string, present []string) string {
	for name := range strings.SplitSeq(names, "|") {
		for _, column := range present {
			if strings.EqualFold(column, name) {
				return sqlite3.QuoteIdentifier(column)
			}
		}
	}
	return "NULL"
}

// Query visits the rows of a statement. Check its tables with Has first.
func (db *DB) Query(sql string, visit func(Row)) (err error) {
	// The library panics when a value does not fit its memory.
	defer func() {
		if cause := recover(); cause != nil {
			failure, ok := cause.(error)
			if !ok || !strings.HasPrefix(failure.Error(), "sqlite3:") {
				panic(cause)
			}
			err = db.explain(failure)
		}
	}()
	statement, _, err := db.conn.Prepare(sql)
	if err != nil {
		return db.explain(err)
	}
	defer statement.Close()
	for statement.Step() {
		visit(Row{statement})
	}
	return db.explain(statement.Err())
}

func (db *DB) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case db.ctx.Err() != nil:
		return context.Cause(db.ctx)
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		return profile.Say("database.damaged", "file", db.file)
	}
	return profile.Say("database.unreadable", "file", db.file, "reason", err)
}

// Row is the current row of a Scan or Query, valid during the visit.
type Row struct{ statement *sqlite3.Stmt }

// Null reports whether the value is NULL or its column is missing.
func (r Row) Null(column int) bool { return r.statement.ColumnType(column) == sqlite3.NULL }

// Int reads a whole number, also one stored as text. NULL is 0.
func (r Row) Int(column int) int64 { return r.statement.ColumnInt64(column) }

// IntOr is Int with another answer for NULL.
func (r Row) IntOr(column int, null int64) int64 {
	if r.Null(column) {
		return null
	}
	return r.Int(column)
}

// Time reads nanoseconds, bounded so that sums of two cannot overflow.
func (r Row) Time(column int) profile.Time {
	return min(max(profile.Time(r.Int(column)), -profile.MaxTime), profile.MaxTime)
}

// Float reads a number. NULL is 0.
func (r Row) Float(column int) float64 { return r.statement.ColumnFloat(column) }

// Text reads a value as valid UTF-8. NULL is "".
func (r Row) Text(column int) string {
	return strings.ToValidUTF8(r.statement.ColumnText(column), "\uFFFD")
}

// Bytes is Text without the copy or the repair, valid during the visit.
func (r Row) Bytes(column int) []byte { return r.statement.ColumnRawText(column) }
