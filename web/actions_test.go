package web

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/advice"
	"stepscope/analyzer/replay"
	"stepscope/web/browsertest"
)

func TestWhatIfIsOneJointReplay(t *testing.T) {
	s := newSite(t)
	address := "api/datasets/" + s.sample("host-schedule-bound") + "/what-if?"
	gain := func(query string) float64 { return decoded[replay.Prediction](t, s.get(address+query)).Gain }
	graphs, matmul := gain("launches=100"), gain("faster.matmul=2")
	assert.Zero(t, gain(""))
	assert.InDelta(t, 40, graphs, 3)
	assert.Less(t, matmul, 3.0, "the host is the limit")
	assert.Greater(t, gain("launches=100&faster.matmul=2"), graphs+matmul+5, "once launches are free, kernels matter")
	for _, query := range []string{"launches=101", "faster.matmul=0", "syncs=NaN", "overlap=yes"} {
		assert.Equal(t, http.StatusBadRequest, s.do(http.MethodGet, address+query, "").status, query)
	}
}

func TestTheLaunchCommandIsStoredAndExportedMasked(t *testing.T) {
	s := newSite(t)
	id := s.sample("quickstart")
	address := "api/datasets/" + id + "/launch"
	saved := s.do(http.MethodPut, address, `{"command": "vllm serve m --api-key hunter2 --enforce-eager", "version": "0.13.0"}`)
	require.Equal(t, http.StatusOK, saved.status, saved.body)
	assert.Contains(t, decoded[advice.Result](t, saved.body).Launch.Revised, "--api-key REDACTED --compilation-config")
	assert.Contains(t, s.get("api/datasets/"+id+"/analysis"), "REDACTED")

	refused := s.do(http.MethodPut, address, `{"command": "vllm serve m --api-key 'hunter2"}`)
	assert.Equal(t, http.StatusBadRequest, refused.status)
	assert.NotContains(t, refused.body, "hunter2")
	require.NoError(t, filepath.WalkDir(s.data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			assert.NotContains(t, string(content), "hunter2", path)
		}
		return err
	}))

	cleared := s.do(http.MethodPut, address, `{}`)
	assert.Nil(t, decoded[advice.Result](t, cleared.body).Launch)
}

func TestActionsInTheBrowser(t *testing.T) {
	s := newSite(t)
	id := s.sample("host-schedule-bound")
	tab := s.tab()
	tab.Open("datasets/" + id)
	assert.Len(t, tab.Texts(".top-actions li"), 3)
	tab.Follow(`.top-actions a[href$="#remove-sync"]`)
	tab.WaitText("#remove-sync[open] .chain", "aten::")
	assert.Equal(t, []string{"Bottleneck", "Evidence", "Cause", "Action", "Expected gain"}, tab.Texts("#graph-mode .chain dt"))
	assert.Equal(t, `--compilation-config '{"cudagraph_mode":"FULL_DECODE_ONLY"}'`,
		browsertest.Eval[string](tab, `document.querySelector("#graph-mode [data-copy]").dataset.copy`))

	tab.Click("[name=launches]")
	tab.WaitText("[data-answer]", "less time per step")
	answer := tab.Text(".what-if-gain")
	assert.Contains(t, browsertest.Eval[string](tab, "location.search"), "launches=100")

	tab.Expect("400")
	tab.Type("[name=command]", "python train.py")
	tab.Click("#launch [type=submit]")
	tab.WaitText("#launch [data-alert]", "No server command")
	tab.Type("[name=command]", "TASK_QUEUE_ENABLE=2 vllm serve '<b>' --enforce-eager --async-scheduling")
	tab.Follow("#launch [type=submit]")
	tab.WaitText(".launch-review pre", `TASK_QUEUE_ENABLE=1 vllm serve '<b>' --async-scheduling --compilation-config`)
	assert.Empty(t, tab.Texts("#async-scheduling"))
	assert.Equal(t, answer, tab.Text(".what-if-gain"), "the what-if lives in the URL")

	tab.Follow(".action[open] .evidence")
	assert.Contains(t, browsertest.Eval[string](tab, "location.href"), "/timeline?")
}

func TestActionsSayWhenToCaptureAgainOrDoNothing(t *testing.T) {
	s := newSite(t)
	page := s.get("datasets/" + s.sample("truncated-host-only") + "/actions")
	assert.Contains(t, page, "<h1>Capture again with device activity on.</h1>")
	assert.Contains(t, page, "A replay needs a device timeline")

	id := s.sample("prefill-compute-bound")
	require.NoError(t, s.store.SetOptions(id, func(options *analyzer.Options) {
		options.Advice.Thresholds = advice.Thresholds{"least_gain_percent": 90}
	}))
	assert.Contains(t, s.get("datasets/"+id+"/actions"), "Nothing here is worth changing.")
}
