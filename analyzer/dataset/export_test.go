package dataset

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/fixtures"
)

func TestSeparateRunsFormOneTable(t *testing.T) {
	_, truth := fixtures.Capture(t, smallScenario(fixtures.DCU))
	out := filepath.Join(t.TempDir(), "tables")
	var want strings.Builder
	for _, rank := range truth.Ranks {
		for range 2 {
			_, err := Export(t.Context(), []string{rank.Path}, ExportRequest{Folder: out, Args: true})
			require.NoError(t, err)
		}
		gaps, err := parquet.ReadFile[struct {
			Dur int64 `parquet:"dur_ns"`
		}](filepath.Join(out, "idle_gaps", fmt.Sprint("rank=", rank.Rank), "data.parquet"))
		require.NoError(t, err)
		var idle int64
		for _, gap := range gaps {
			idle += gap.Dur
		}
		assert.EqualValues(t, rank.Idle, idle)
		fmt.Fprintf(&want, "%d,%d,%d,%d,%d,0,0\n", rank.Rank, rank.Slices, len(rank.Steps), rank.Compute, rank.Idle)
	}

	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not installed")
	}
	query := exec.CommandContext(t.Context(), "duckdb", "-csv", "-noheader", "-c", `
		select rank,
			(select count(*) from 'slices/*/*.parquet' x where x.rank = s.rank and kind != 'instant'), count(*), sum(compute_ns),
			(select sum(dur_ns) from 'idle_gaps/*/*.parquet' x where x.rank = s.rank),
			(select count(*) from 'kernels/*/*.parquet' k join 'steps/*/*.parquet' x using (rank, step) where k.start_ns not between x.start_ns and x.start_ns + x.wall_ns),
			(select count(*) from 'kernels/*/*.parquet' k join 'args/*/*.parquet' a using (rank, slice_id) join 'args/*/*.parquet' b on b.rank = k.rank and b.slice_id = k.launch_id
				where (a.args->>'correlation') is distinct from (b.args->>'correlation'))
		from 'steps/*/*.parquet' s group by rank order by rank`)
	query.Dir = out
	got, err := query.CombinedOutput()
	require.NoError(t, err, string(got))
	assert.Equal(t, want.String(), strings.ReplaceAll(string(got), "\r", ""))
}

func TestAnExportNeverSilentlyReplacesAnotherCapture(t *testing.T) {
	out := t.TempDir()
	export := func(path string, request ExportRequest) (rank int, refusal string) {
		request.Folder = out
		exported, err := Export(t.Context(), []string{path}, request)
		if err != nil {
			return -1, idOf(err)
		}
		return exported.Ranks[0].Rank, ""
	}
	scenario := smallScenario(fixtures.DCU)
	_, first := fixtures.Capture(t, scenario)
	scenario.Slowdown = 2
	_, second := fixtures.Capture(t, scenario)
	_, refusal := export(first.Ranks[0].Path, ExportRequest{Args: true})
	require.Empty(t, refusal)
	_, refusal = export(second.Ranks[0].Path, ExportRequest{})
	assert.Equal(t, "export.taken", refusal)
	_, refusal = export(second.Ranks[0].Path, ExportRequest{Replace: true})
	assert.Empty(t, refusal)
	assert.Empty(t, names(t, out, "args", "*", "*"), "the other capture's arguments are gone")

	unnumbered := filepath.Join(t.TempDir(), "trace.json")
	require.NoError(t, os.WriteFile(unnumbered, []byte(`{"schemaVersion":1,"deviceProperties":[],"traceEvents":[{"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":10,"dur":5}]}`), 0o600))
	for range 2 {
		rank, refusal := export(unnumbered, ExportRequest{})
		assert.Empty(t, refusal)
		assert.Equal(t, 1, rank)
	}
	assert.Empty(t, names(t, out, ".staging*"))
}
