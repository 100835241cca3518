package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFailIfSlower(t *testing.T) {
	for _, c := range []struct {
		before, after, limit, verdict, complaint string
		code                                     int
	}{
		{"host-schedule-bound", "host-schedule-bound-optimized", "0", "faster", "", exitResult},
		{"host-schedule-bound-optimized", "host-schedule-bound", "5%", "slower", "limit is 5%", exitSlower},
		{"host-schedule-bound-optimized", "host-schedule-bound", "100", "slower", "", exitResult},
		{"quickstart", "prefill-compute-bound", "100", "not_comparable", "not comparable", exitSlower},
		{"sweep", "sweep-optimized", "3", "faster", "", exitResult},
		{"sweep-optimized", "sweep", "3", "slower", "limit is 3%", exitSlower},
		{"quickstart", "sweep", "3", "not_comparable", "not comparable", exitSlower},
	} {
		var stdout, stderr strings.Builder
		arguments := []string{"compare", "../../samples/" + c.before + ".zip", "../../samples/" + c.after + ".zip", "--lang=en", "--format=json", "--fail-if-slower", c.limit}
		assert.Equal(t, c.code, run(t.Context(), arguments, &stdout, &stderr), c)
		var answer struct{ Verdict string }
		require.NoError(t, json.Unmarshal([]byte(stdout.String()), &answer))
		assert.Equal(t, c.verdict, answer.Verdict)
		assert.Contains(t, stderr.String(), c.complaint)
	}
	assert.Equal(t, exitUsage, run(t.Context(), []string{"compare", "a", "b", "--fail-if-slower=NaN"}, new(strings.Builder), new(strings.Builder)))
}

func TestSweepCommand(t *testing.T) {
	var stdout, stderr strings.Builder
	missing := filepath.Join(t.TempDir(), "todo.cfg")
	arguments := []string{"sweep", "../../samples/sweep.zip", "--format=json", "--max-tpot=30", "--hardware=BW1000", "--missing", missing}
	require.Equal(t, exitResult, run(t.Context(), arguments, &stdout, &stderr), stderr.String())
	var answer struct {
		Runs []struct {
			SaturatesAt int `json:"saturates_at"`
			Labels      struct{ Hardware string }
			Points      []struct {
				Concurrency int
				TPOT        float64 `json:"tpot_ms"`
			}
			Curves []struct {
				Best int `json:"best_point"`
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(stdout.String()), &answer))
	first := answer.Runs[0]
	best := first.Points[first.Curves[0].Best]
	assert.Equal(t, []any{64, "BW1000", 16, 28.72}, []any{first.SaturatesAt, first.Labels.Hardware, best.Concurrency, best.TPOT})
	matrix, err := os.ReadFile(missing)
	require.NoError(t, err)
	assert.Contains(t, string(matrix), ";4;1,4,16,32,64,128,256;4096;512;")

	assert.Equal(t, exitUnusable, run(t.Context(), []string{"sweep", "--lang=en", "../../samples/quickstart.zip"}, &stdout, &stderr))
	assert.Contains(t, stderr.String(), "No benchmark result")
}

func TestAReportBesideItsLogsIsNoInput(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a.csv"), []byte("concurrency,ttft_ms\n1,20\n2,30\n"), 0o600))
	sweep := func(arguments ...string) string {
		var out strings.Builder
		require.Equal(t, exitResult, run(t.Context(), append([]string{"sweep", folder}, arguments...), &out, &out))
		return out.String()
	}
	want := sweep("--format=json")
	for _, name := range []string{"en.csv", "en.md", "en.json", "en.html", "en.txt", "zh.csv", "zh.md", "zh.txt"} {
		sweep("--lang", name[:2], "-o", filepath.Join(folder, name))
		assert.Equal(t, want, sweep("--format=json"), name)
	}
}
