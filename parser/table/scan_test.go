package table

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/parser/profile"
)

var scanColumns = []Column{Need("Name"), Need("Duration(us)")}

type scanned struct {
	name string
	line int
	took profile.Time
}

func rowsOf(rows *Reader) (found []scanned) {
	for rows.Next() {
		took, _ := rows.Time(1)
		_, _ = rows.Forgive()
		found = append(found, scanned{rows.Text(0), rows.Line(), took})
	}
	return found
}

// scanInBlocks reads a table whose input ends with the given error.
func scanInBlocks(t *testing.T, content string, end error, size int) (found []scanned, warnings []profile.Message) {
	rows, err := Open(io.MultiReader(strings.NewReader(content), iotest.ErrReader(end)), "t.csv", scanColumns)
	if err != nil {
		t.Skip("no header")
	}
	if size == 0 {
		return rowsOf(rows), rows.Warnings()
	}
	require.NoError(t, scanBlocks(t.Context(), rows, size, rowsOf, func(block []scanned) { found = append(found, block...) }))
	return found, rows.Warnings()
}

var scanSeeds = []string{
	"title\nName,Duration(us)\na,1\n\"b\r\n\"\"x\"\"\nc\",2\n\n,\nd,3",
	"Name,Duration(us)\na,1\nshort\nDuration(ms),Name\n2,b\n3,c\nName,Duration(us)\nd,4\n",
	"Name,Duration(us)\na,1\nb,2\n\"cut in a\nquote",
	"Name,Duration(us)\na,1\nb",
}

func TestScanEqualsReadingInOrderWhereverBlocksEnd(t *testing.T) {
	for _, content := range scanSeeds {
		for _, end := range []error{io.EOF, io.ErrUnexpectedEOF} {
			want, wantWarnings := scanInBlocks(t, content, end, 0)
			require.NotEmpty(t, want)
			for size := 1; size <= len(content); size++ {
				got, warnings := scanInBlocks(t, content, end, size)
				assert.Equal(t, want, got, "%q in blocks of %d", content, size)
				assert.Equal(t, wantWarnings, warnings, "%q in blocks of %d", content, size)
			}
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, content := range scanSeeds {
		f.Add(content, uint8(5))
	}
	f.Fuzz(func(t *testing.T, content string, size uint8) {
		want, wantWarnings := scanInBlocks(t, content, io.EOF, 0)
		got, warnings := scanInBlocks(t, content, io.EOF, int(size)+1)
		// A stray quote may cost other rows, but never silently.
		if len(wantWarnings) > 0 {
			assert.NotEmpty(t, warnings)
		} else {
			assert.Equal(t, want, got)
		}
	})
}
