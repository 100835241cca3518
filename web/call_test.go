package web

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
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

func TestUnreadableFormChangesNothing(t *testing.T) {
	s := newSite(t)
	id := s.sample("host-schedule-bound")
	post := func(body string) int {
		return s.do(http.MethodPost, "datasets/"+id+"/kernels", body, "Content-Type", "application/x-www-form-urlencoded").status
	}
	require.Equal(t, http.StatusSeeOther, post("tflops=300"))
	assert.Equal(t, http.StatusBadRequest, post("tflops=%zz"))
	assert.Equal(t, http.StatusBadRequest, post("tflops=1&rest="+strings.Repeat("x", maxBody)))

	opened, err := s.store.Open(id)
	require.NoError(t, err)
	defer opened.Close()
	assert.InDelta(t, 300, opened.Options.Kernels.PeakTFLOPS, 0)
}
