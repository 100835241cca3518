package web

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDamagedDatasetIsNotTheCallersFault(t *testing.T) {
	s := newSite(t)
	id := s.sample("host-schedule-bound")
	stored, err := filepath.Glob(filepath.Join(s.data, "*", id, "*.cols"))
	require.NoError(t, err)
	require.NotEmpty(t, stored)
	for _, path := range stored {
		require.NoError(t, os.Remove(path))
	}
	got := s.do(http.MethodGet, "api/datasets/"+id+"/what-if?launches=50", "")
	assert.Equal(t, http.StatusInternalServerError, got.status, got.body)
	assert.Contains(t, got.body, "damaged_dataset")
}
