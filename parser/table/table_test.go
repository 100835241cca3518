package table_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"stepscope/parser/profile"
	"stepscope/parser/table"
)

const (
	name = iota
	duration
	count
)

var columns = []table.Column{
	name:     {Names: []string{"Name", "Op Name"}, Required: true, Text: true},
	duration: table.Need("Duration(us)", "Total Duration"),
	count:    table.Want("Count"),
}

type kernel struct {
	name     string
	duration profile.Time
	count    int64
}

func read(in io.Reader) (kernels []kernel, warnings []profile.Message, err error) {
	rows, err := table.Open(in, "k.csv", columns)
	if err != nil {
		return nil, nil, err
	}
	for rows.Next() {
		k := kernel{name: rows.Text(name)}
		k.duration, _ = rows.Time(duration)
		k.count, _ = rows.Int(count)
		kernels = append(kernels, k)
	}
	return kernels, rows.Warnings(), rows.Err()
}

const clean = "Name,Duration(us),Count\nAdd,1234.5,2000\nMul,1.25,N/A\n"

func TestEveryWayOfSavingGivesTheSameRows(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for form, text := range map[string]string{
		"clean":            clean,
		"utf-16":           utf16,
		"bom and crlf":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"cr, lf in a cell": "Name,Duration(us),Count,Stack\rAdd,1234.5,2000,\"a;\r\nb\"\rMul,1.25,,\"c\nd\"\r",
		"no final newline": strings.TrimSpace(clean),
		"tabs":             strings.ReplaceAll(clean, ",", "\t"),
		"title":            "sep=,\nName of \"run\n,,\n\n" + clean + ",,\nTotal,1235.75,2000\n# end\n",
		"trailing tabs":    "Name,Duration(us),Count,\nAdd,\"1234.5\t\",2000.0,\nMul, 1.25\t,,\n",
		"milliseconds":     "op_name,DURATION （ms）,count\nAdd,1.2345,2e3\nMul,0.00125,-\n",
		"glued unit":       "NAME,TOTALDURATIONNS,COUNT\nAdd,1234500,2000\nMul,1250,\n",
		"unit in cell":     "Name,Total Duration,Count\nAdd,1.2345 ms,2000\nMul,1.25µs,\n",
		"decimal comma":    "Name;Duration(us);Count\nAdd;1.234,5;2.000\nMul;1,250;\n",
		"thousands":        "Name,Duration(us),Count\nAdd,\"1,234.5\",\"2,000\"\nMul,1.250,\n",
		"thousands spaces": "Name,Duration(us),Count\nAdd,1\u00a0234.5,2 000\nMul,1.25,\n",
		"markdown":         "| Name | Duration(us) | Count |\n|---|--:|---|\n| Add | 1234.5 | 2000 |\n| Mul | 1.25 | |\n",
		"joined files":     "Name,Duration(us),Count\nAdd,1234.5,2000\nDuration(ns),Name\n1250,Mul\n",
	} {
		got, warnings, err := read(strings.NewReader(text))
		require.NoError(t, err, form)
		assert.Equal(t, []kernel{{"Add", 1234500, 2000}, {"Mul", 1250, 0}}, got, form)
		assert.Empty(t, warnings, form)
		assert.True(t, table.Matches([]byte(text), columns), form)
	}
}

func TestUnreadableCellsNameTheirLineAndValue(t *testing.T) {
	for row, want := range map[string][2]string{
		"Add;1,234;1":   {"table.ambiguous_number", "1,234"},
		"Add;#DIV/0!;1": {"table.not_number", "#DIV/0!"},
		"Add;1;2.5":     {"table.not_whole", "2.5"},
	} {
		_, _, err := read(strings.NewReader("title\nName;Duration(us);Count\n\"two\nlines\";1;1\n" + row + "\n"))
		message, ok := errors.AsType[profile.Message](err)
		require.True(t, ok, row)
		assert.Equal(t, want, [2]string{message.ID(), message.Args["value"]})
		assert.Equal(t, "5", message.Args["line"])
	}
}

func TestForgiveCarriesOn(t *testing.T) {
	rows, err := table.Open(strings.NewReader("Name,Duration(us)\nA,x\nB,2\n"), "k.csv", columns)
	require.NoError(t, err)
	var bad []bool
	for rows.Next() {
		rows.Float(duration)
		_, failed := rows.Forgive()
		bad = append(bad, failed)
	}
	assert.Equal(t, []bool{true, false}, bad)
	assert.NoError(t, rows.Err())
}

func TestCutOffRowIsReported(t *testing.T) {
	for form, in := range map[string]io.Reader{
		"short":     strings.NewReader(clean + "Sub,12"),
		"in quotes": strings.NewReader(clean + "\"Sub\nmore\n"),
		"in gzip":   io.MultiReader(strings.NewReader(clean+"Sub,12,3"), iotest.ErrReader(io.ErrUnexpectedEOF)),
	} {
		got, warnings, err := read(in)
		require.NoError(t, err, form)
		assert.Len(t, got, 2, form)
		assert.Equal(t, []profile.Message{profile.Say("truncated.table", "file", "k.csv", "line", 4)}, warnings, form)
	}
}

func TestMisshapenRowsAreCounted(t *testing.T) {
	got, warnings, err := read(strings.NewReader(clean + "Sub,1,5,2\nS\"b,1,1\nDiv,3,1\n"))
	require.NoError(t, err)
	assert.Len(t, got, 3)
	assert.Equal(t, []profile.Message{profile.Say("table.skipped_rows", "file", "k.csv", "count", 2, "line", 4, "cells", 3)}, warnings)
}

func TestOtherFilesDoNotMatch(t *testing.T) {
	for _, text := range []string{"", "Name,Count\n", "Name,Duration(%)\n", "Name,Duration(Not Overlapped)\n", `{"Name":1,"Duration":2}`} {
		assert.False(t, table.Matches([]byte(text), columns), text)
		_, _, err := read(strings.NewReader(text))
		assert.ErrorContains(t, err, "table.no_header", text)
	}
}

func TestRoundedTellsLostDigits(t *testing.T) {
	for cell, want := range map[string]bool{"5.42118E+14": true, "5,42118E+14": true, "1.25e2": false, "1e-05": false, "1736412474730135.222": false} {
		rows, err := table.Open(strings.NewReader("Name;Duration(us)\nA;"+cell), "k.csv", columns)
		require.NoError(t, err)
		require.True(t, rows.Next())
		assert.Equal(t, want, rows.Rounded(duration), cell)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(clean)
	f.Add("NAme,DurAtion\r,0")
	f.Add("x\nName;Duration(us);Count\n\"a\nb\";1.234,5;2 000\nCount;Name;Duration ms\n1;a;5E+3 s\n\"")
	f.Fuzz(func(t *testing.T, text string) {
		got, _, err := read(strings.NewReader(text))
		assert.LessOrEqual(t, len(got), strings.Count(text, "\n")+strings.Count(text, "\r"))
		if err == nil {
			assert.True(t, table.Matches([]byte(text), columns))
		}
	})
}

func BenchmarkWideRows(b *testing.B) {
	text := "Name,Duration(us),Count" + strings.Repeat(",x", 42) + "\n" +
		strings.Repeat(`MatMul,55.161,32,"""32,3,224,224"""`+strings.Repeat(",0.188", 41)+"\n", 20000)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		_, _, err := read(strings.NewReader(text))
		require.NoError(b, err)
	}
}
