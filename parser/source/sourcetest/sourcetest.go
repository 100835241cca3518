// Package sourcetest gives tests the files of an input in one line.
package sourcetest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stepscope/parser/source"
)

// Files lists files, archives and folders on disk.
func Files(t testing.TB, paths ...string) []*source.File {
	t.Helper()
	tree := newTree(t)
	require.NoError(t, tree.AddPaths(paths...))
	return tree.Files()
}

// Memory lists files that are given as path and content.
func Memory(t testing.TB, contents map[string]string) []*source.File {
	t.Helper()
	tree := newTree(t)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		require.NoError(t, tree.AddContent(name, strings.NewReader(contents[name]), int64(len(contents[name]))))
	}
	return tree.Files()
}

func newTree(t testing.TB) *source.Tree {
	tree := source.NewTree(t.Context(), source.Options{})
	t.Cleanup(func() { require.NoError(t, tree.Close()) })
	return tree
}
