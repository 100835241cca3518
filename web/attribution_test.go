package web

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/kernels"
	"stepscope/fixtures"
	"stepscope/parser/profile"
)

func TestAttributionFollowsTheFilter(t *testing.T) {
	s := newSite(t)
	path, truth := fixtures.Capture(t, fixtures.Healthy(fixtures.DCU))
	api := "api/datasets/" + s.load(path) + "/attribution"
	rows := func(query string) []kernels.Stat { return decoded[kernels.Table](t, s.get(api+query)).Rows }

	matmuls := truth.Ranks[0].Classes["matmul"]
	assert.EqualValues(t, matmuls.Time, kernels.Sum(rows("?class=matmul")))
	assert.EqualValues(t, matmuls.Count/4, rows("?class=matmul&steps=2-3")[0].Count)
	assert.Equal(t, kernels.Sum(rows("")), kernels.Sum(rows("?by=shape&from=0")))
	assert.Equal(t, profile.KindOperator, rows("?side=host&kernel=aten::mm")[0].Kind)
	assert.Empty(t, rows("?phase=prefill"))
	for _, query := range []string{"?by=colour", "?side=left", "?focus=x"} {
		assert.Equal(t, http.StatusBadRequest, s.do(http.MethodGet, api+query, "").status, query)
	}
}

func TestKernelPagesExplainWhatIsMissing(t *testing.T) {
	s := newSite(t)
	page := "datasets/" + s.sample("truncated-host-only")
	assert.Contains(t, s.get(page+"/attribution"), "This capture holds no kernels")
	assert.Contains(t, s.get(page+"/attribution?side=host"), "aten::linear")
	assert.Contains(t, s.get(page+"/kernels"), "This capture holds no kernels")
	assert.Contains(t, s.get(page+"/memory"), "torch_profiler_with_memory")
}

func TestAttributionInBrowser(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	tab.Open("datasets/" + s.sample("quickstart") + "/attribution")
	tab.WaitText("h1", "Matmul takes")
	assert.Equal(t, "MatMulV2", tab.Text("#calls tbody td"))

	tab.Type("#calls input", "swiglu")
	tab.WaitText("#calls tbody tr:not([hidden]) td", "SwiGlu")
	assert.Len(t, tab.Texts("#calls tbody tr"), 1)
	tab.Open("datasets/" + s.sample("quickstart") + "/attribution")
	tab.Follow(`#attribution-split .legend a[href*="class=attention"]`)
	assert.Equal(t, []string{"FusedInferAttentionScore"}, tab.Texts("#calls tbody td:first-child"))
	tab.Follow(`#attribution-view a[href*="side=host"]`)
	assert.Contains(t, tab.Texts("#calls tbody td:first-child"), "vllm::unified_attention_with_output")
	assert.NotContains(t, tab.Texts("#calls tbody td:first-child"), "aten::linear")
	tab.Follow(".chip")
	assert.Contains(t, tab.Texts("#calls tbody td:first-child"), "aten::linear")

	tab.Follow(`#attribution-view a[href*="by=caller"]`)
	tab.Follow(`.flame a[aria-label="aten::linear"] rect`)
	assert.Equal(t, []string{"All device work", "aten::linear", "aten::matmul", "aclnnMatmul", "MatMulV2"}, tab.Texts(".flame text"))

	tab.Follow(`#attribution-view a[href*="by=phase"]`)
	tab.WaitText("#calls th", "Decode: per step")
	tab.Follow(`#attribution-view a[href*="by=shape"]`)
	tab.WaitText("#calls th", "Input shapes")

	tab.Follow(`#attribution-view [aria-label="Side"] a`)
	tab.Follow(`#attribution-view a[href*="per=call"]`)
	tab.WaitText(".card-title", "mean time of one call")
	tab.Follow(`.treemap a[aria-label^="MatMulV2"] rect`)
	tab.Wait(`location.pathname.endsWith("/timeline") && new URLSearchParams(location.search).get("kernel") === "MatMulV2"`)
}

func TestKernelsTabInBrowser(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	scenario := fixtures.PrefillComputeBound()
	scenario.Ranks, scenario.Layers, scenario.AICPU = 1, 2, 300*time.Microsecond
	scenario.Throttle = fixtures.Throttle{FromStep: 4, MHz: 1400}
	path, _ := fixtures.Capture(t, scenario)
	page := "datasets/" + s.load(path) + "/kernels"
	tab.Open(page)
	tab.WaitText("h1", "arithmetic-bound")
	tab.WaitText("#fallbacks td", "IndexPut")
	tab.WaitText(".notice", "1,400 MHz")
	tab.WaitText(".peak-form", "cube cores")
	assert.Equal(t, "–", tab.Text("#matmuls tbody td:last-child"))

	tab.Type("#peak-gbps", "1600")
	tab.Follow(".peak-form button")
	tab.WaitText(".peak-form", "Entered by you")
	assert.Contains(t, tab.Text("#matmuls tbody td:last-child"), "%")

	refused := s.do(http.MethodPost, page, "tflops=NaN", "Content-Type", "application/x-www-form-urlencoded")
	require.Equal(t, http.StatusBadRequest, refused.status)
	assert.Contains(t, s.get(page), `value="1600"`)
}

func TestMemoryTabInBrowser(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	tab.Open("datasets/" + s.sample("memory-growth") + "/memory")
	tab.WaitText("h1", "grows by 48.0 MiB a step")
	assert.Equal(t, []string{fixtures.LeakOperator}, tab.Texts("#kept tbody td:first-child"))

	tab.Type("#card-size input", "64")
	tab.Follow("#card-size button")
	tab.WaitText(".heading p", "full within 173 more steps")
	tab.Follow("#kept tbody a")
	tab.Wait(`location.pathname.endsWith("/timeline") && location.search.includes("from=")`)
}
