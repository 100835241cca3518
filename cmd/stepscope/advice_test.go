package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLaunchAndThresholdFiles(t *testing.T) {
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	analyse := func(flags ...string) (code int, output string) {
		var out bytes.Buffer
		code = run(t.Context(), append([]string{"analyze", "../../samples/quickstart.zip", "--lang", "en"}, flags...), &out, &out)
		return code, out.String()
	}
	script := file("\ufeffexport HF_TOKEN=hunter2\r\nvllm serve m \\\r\n  --enforce-eager\r\n")
	for _, format := range []string{"text", "json", "md", "html"} {
		code, output := analyse("--launch", script, "--launch-version", "0.13.0", "--format", format)
		assert.Zero(t, code)
		assert.Contains(t, output, "HF_TOKEN=REDACTED", format)
		assert.NotContains(t, output, "hunter2", format)
	}

	_, output := analyse("--thresholds", file("idle_percent = 99"), "--format", "json")
	assert.NotContains(t, output, "graph-mode")
	code, output := analyse("--thresholds", file("idle = 99"))
	assert.Equal(t, 1, code)
	assert.Contains(t, output, "no threshold named idle")
}
