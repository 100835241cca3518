package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/fixtures"
)

const quickstart = "../../samples/quickstart.zip"

// asProgram makes the test binary the program, for tests that kill or limit it.
const asProgram = "STEPSCOPE_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestExitCodesAndStreams(t *testing.T) {
	t.Setenv("LC_ALL", "C")
	for _, c := range []struct {
		arguments      string
		code           int
		stdout, stderr string
	}{
		{"--version", exitResult, "stepscope dev", ""},
		{"analyze --help", exitResult, "--format", ""},
		{"analyze " + quickstart, exitResult, "Host-bound", ""},
		{"analyze " + quickstart + " --lang zh", exitResult, "昇腾", ""},
		{"analyze " + quickstart + " --format json --phase mixed --phase 1=Prefill", exitResult, `"prefill"`, ""},
		{"analyze ../../samples/truncated-host-only.zip --format json", exitResult, `"truncated"`, ""},
		{"analyze ../../samples/sweep.zip --format json", exitResult, `"saturates_at"`, ""},
		{"export " + quickstart + " -o " + t.TempDir(), exitResult, "idle_gaps", ""},
		{"analyze absent", exitUnusable, "", "absent does not exist"},
		{"analyze absent --lang zh", exitUnusable, "", "不存在"},
		{"analyze ../../go.sum", exitUnusable, "", "No capture or benchmark result was recognised in: go.sum"},
		{"analyze " + quickstart + " -o absent/report.md", exitUnusable, "", "could not be written"},
		{"", exitUsage, "", "--help"},
		{"analyze", exitUsage, "", "<path>"},
		{"analyze x --format pdf", exitUsage, "", "--format"},
		{"analyze x --phase 3-1=decode", exitUsage, "", "range of steps"},
		{"analyze x --memory lots", exitUsage, "", "4GiB"},
	} {
		var stdout, stderr strings.Builder
		assert.Equal(t, c.code, run(t.Context(), strings.Fields(c.arguments), &stdout, &stderr), c.arguments)
		for got, want := range map[*strings.Builder]string{&stdout: c.stdout, &stderr: c.stderr} {
			assert.Contains(t, got.String(), want, c.arguments)
			assert.Equal(t, want == "", got.Len() == 0, "%s: %s", c.arguments, got)
		}
	}
}

func TestTheReportFileFollowsItsNameAndTheLocale(t *testing.T) {
	t.Setenv("LC_ALL", "")
	t.Setenv("LC_MESSAGES", "")
	t.Setenv("LANG", "zh_CN.UTF-8")
	var streams strings.Builder
	report := filepath.Join(t.TempDir(), "report.HTML")
	require.Equal(t, exitResult, run(t.Context(), []string{"analyze", quickstart, "-o", report}, &streams, &streams))
	assert.Empty(t, streams.String())
	content, err := os.ReadFile(report)
	require.NoError(t, err)
	assert.Contains(t, string(content), `<html lang="zh-CN"`)
}

func TestAReportNeverReplacesAnInput(t *testing.T) {
	content, err := os.ReadFile(quickstart)
	require.NoError(t, err)
	input := filepath.Join(t.TempDir(), "capture.zip")
	require.NoError(t, os.WriteFile(input, content, 0o600))
	var streams strings.Builder
	assert.Equal(t, exitUsage, run(t.Context(), []string{"analyze", input, "-o", input}, &streams, &streams))
	after, err := os.ReadFile(input)
	require.NoError(t, err)
	assert.Len(t, after, len(content))
}

func TestAReportReplacesAReportButNoFileOfACapture(t *testing.T) {
	folder, truth := fixtures.Capture(t, fixtures.Quickstart())
	var streams strings.Builder
	assert.Equal(t, exitUsage, run(t.Context(), []string{"analyze", folder, "-o", truth.Ranks[0].Path}, &streams, &streams))
	for _, name := range []string{"r.csv", "r.json", "r.md", "r.html", "r.txt"} {
		report := filepath.Join(t.TempDir(), name)
		for _, command := range [][]string{{"analyze", folder}, {"compare", folder, folder}, {"sweep", "../../samples/sweep.zip"}, {"analyze", folder}} {
			assert.Equal(t, exitResult, run(t.Context(), append(command, "-o", report), &streams, &streams), "%s over %s", command[0], name)
		}
	}
}
