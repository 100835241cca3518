package samples_test

import (
	"bytes"
	"io/fs"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/fixtures"
	"stepscope/samples"
)

func TestSamplesAreWhatTheSimulatorWrites(t *testing.T) {
	require.ElementsMatch(t, slices.Collect(maps.Keys(fixtures.Samples)), samples.Names())
	total := 0
	for _, name := range samples.Names() {
		shipped, err := fs.ReadFile(samples.FS, name+".zip")
		require.NoError(t, err)
		fresh, err := fixtures.SampleZip(name)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(shipped, fresh), "%s is out of date: run make samples", name)
		total += len(shipped)
	}
	assert.Less(t, total, 6_000_000)
}
