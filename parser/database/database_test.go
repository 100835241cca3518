package database_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/parser/database"
	"stepscope/parser/database/databasetest"
	"stepscope/parser/source/sourcetest"
)

const schema = `
	CREATE TABLE Task (startNs TEXT, blockDim INTEGER, name TEXT);
	INSERT INTO Task VALUES ('1736410576398511141', 24, 'MatMul'), ('7', NULL, x'41ff');
	CREATE VIEW Endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n;`

func TestScanProbesTablesAndColumns(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "run #1 100%.db")
	require.NoError(t, os.WriteFile(path, []byte(databasetest.Content(t, schema)), 0o400))
	file := sourcetest.Files(t, path)[0]
	require.True(t, database.Is(file.Head()))
	db, err := database.Open(t.Context(), file)
	require.NoError(t, err)
	defer db.Close()

	var got [][]any
	require.NoError(t, db.Scan("TASK", []string{"STARTNS", "blockNum|blockDim", "gridDim", "name"}, func(row database.Row) {
		got = append(got, []any{row.Int(0), row.IntOr(1, -1), row.Null(2), row.Text(3)})
	}))
	assert.Equal(t, [][]any{{int64(1736410576398511141), int64(24), true, "MatMul"}, {int64(7), int64(-1), true, "A\uFFFD"}}, got)
	for _, absent := range []string{"missing", "Endless"} {
		require.NoError(t, db.Scan(absent, []string{"i"}, func(database.Row) { t.Fatal("visited a row of", absent) }))
	}
	assert.True(t, db.Has("task"))
	beside, _ := os.ReadDir(dir)
	assert.Len(t, beside, 1)
}

func TestCutOffDatabaseIsNamed(t *testing.T) {
	content := databasetest.Content(t, schema)
	_, err := database.Open(t.Context(), sourcetest.Memory(t, map[string]string{"cut.db": content[:len(content)/2]})[0])
	assert.EqualError(t, err, `database.damaged file="cut.db"`)
}

func TestCancelStopsAScan(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	db, err := database.Open(ctx, sourcetest.Memory(t, map[string]string{"run.db": databasetest.Content(t, schema)})[0])
	require.NoError(t, err)
	defer db.Close()
	assert.ErrorIs(t, db.Scan("Task", []string{"name"}, func(database.Row) { cancel() }), context.Canceled)
}

func TestPartsTogetherVisitEveryRowOnceInOrder(t *testing.T) {
	content := databasetest.Content(t, `CREATE TABLE T (n INTEGER PRIMARY KEY); INSERT INTO T VALUES (-3), (1), (2), (5), (9), (10), (11)`)
	db, err := database.Open(t.Context(), sourcetest.Memory(t, map[string]string{"t.db": content})[0])
	require.NoError(t, err)
	defer db.Close()
	for parts := 1; parts < 14; parts++ {
		var got []int64
		for part := range parts {
			require.NoError(t, db.ScanPart("T", []string{"n"}, part, parts, func(row database.Row) { got = append(got, row.Int(0)) }))
		}
		assert.Equal(t, []int64{-3, 1, 2, 5, 9, 10, 11}, got, parts)
	}
}
