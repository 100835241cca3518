// Package databasetest makes small SQLite files for tests.
package databasetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/require"
)

// Content returns the bytes of a new database after running the statements.
func Content(t testing.TB, statements string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	conn, err := sqlite3.Open(path)
	require.NoError(t, err)
	require.NoError(t, conn.Exec("BEGIN;"+statements+";COMMIT"))
	require.NoError(t, conn.Close())
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
