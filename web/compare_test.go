package web

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/fixtures"
	"stepscope/fixtures/captures"
	"stepscope/web/browsertest"
)

func TestCompareAPI(t *testing.T) {
	s := newSite(t)
	pair := "?before=" + s.sample("host-schedule-bound") + "&after=" + s.sample("host-schedule-bound-optimized")
	answer := decoded[struct {
		Schema   int
		Verdict  string
		Change   float64    `json:"change_percent"`
		Interval [2]float64 `json:"interval_percent"`
		Summary  struct{ Message string }
	}](t, s.get("api/compare"+pair+"&lang=zh"))
	assert.Equal(t, []any{1, "faster"}, []any{answer.Schema, answer.Verdict})
	assert.InDeltaSlice(t, []float64{-45, -45, -45}, []float64{answer.Change, answer.Interval[0], answer.Interval[1]}, 2)
	assert.Contains(t, answer.Summary.Message, "变快了")
	assert.Regexp(t, "^\ufeffPart,Before \\(us\\),After \\(us\\),Change \\(us\\)\nTotal before,9", s.get("compare/report.csv"+pair+"&table=waterfall"))

	for address, status := range map[string]int{
		"api/compare": http.StatusBadRequest, "api/compare?before=000000000000&after=000000000000": http.StatusNotFound,
		"api/compare" + pair + "&phase=x": http.StatusBadRequest, "compare/report.exe" + pair: http.StatusBadRequest,
		"compare/report.csv" + pair + "&table=x": http.StatusBadRequest,
	} {
		assert.Equal(t, status, s.do(http.MethodGet, address, "").status, address)
	}
}

func TestCompareTheSamplePairInTheBrowser(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	tab.Open("datasets/" + s.sample("host-schedule-bound"))
	tab.Click("[data-reports] summary")
	name, content := tab.Download(`[data-reports] a[href*="report.md"]`)
	assert.Equal(t, "host-schedule-bound.md", name)
	assert.Contains(t, string(content), "**Host-bound")

	tab.Follow(`.stepbar a[href^="compare"]`)
	after, err := filepath.Abs("../samples/host-schedule-bound-optimized.zip")
	require.NoError(t, err)
	tab.Drop(".dropzone", after)
	tab.WaitText("h1", "Faster: the time per decode step fell by 4")
	tab.WaitText(`[data-section="metrics"]`, "only because the step got shorter")
	tab.WaitText(`[data-section="follow_up"]`, "achieved")
	assert.Len(t, tab.Texts(".treemap"), 2)

	tab.Wait(`document.querySelectorAll('.timeline[data-sharp="true"]').length === 2`)
	opening := tab.Texts(".timeline-length")
	assert.Equal(t, opening[0], opening[1], "one scale")
	browsertest.Eval[bool](tab, `document.querySelectorAll(".timeline-lanes")[1].focus(), true`)
	tab.Press("w")
	tab.Wait(`(([a, b]) => a.innerText === b.innerText && a.innerText !== "` + opening[0] + `")(document.querySelectorAll(".timeline-length"))`)

	browsertest.Eval[bool](tab, "scrollTo(0, 0), true")
	tab.Click("[data-reports] summary")
	name, content = tab.Download(`[data-reports] a[href*="report.html"][href*="lang=zh"]`)
	assert.Equal(t, "host-schedule-bound-vs-host-schedule-bound-optimized.html", name)
	assert.Contains(t, string(content), "变快了")

	tab.Follow("[data-swap]")
	tab.WaitText("h1", "Slower")
}

func TestSweepInTheBrowser(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	s.sample("sweep-optimized")
	tab.Open("datasets/" + s.sample("sweep"))
	tab.WaitText(`[data-section="curves"]`, "concurrency 64")
	tab.WaitText(`[data-section="oddities"]`, "Service Unavailable")
	assert.Len(t, tab.Texts(".plot"), 8)

	tab.Type(`input[name="tpot"]`, "30")
	tab.Follow(".sweep-limits button")
	tab.WaitText(`[data-section="curves"]`, "concurrency 16 (546.61)")
	_, matrix := tab.Download("[data-missing]")
	assert.Contains(t, string(matrix), ";2;256;2048;512;")

	tab.Type(`input[name="parallel1"]`, "8")
	tab.Follow(".sweep-labels button")
	tab.WaitText(`[data-section="scaling"]`, "2 → 8")
	tab.WaitText(`[data-section="coverage"]`, "which the matrix does not plan")
	tab.WaitText(`[data-section="curves"]`, "(546.61)")

	tab.Follow(`.stepbar a[href^="compare"]`)
	tab.Follow("#candidates tr:last-child a")
	tab.WaitText("h1", "Faster, over the 28 points")
}

func TestOverviewSetsTheStepBesideTPOT(t *testing.T) {
	s := newSite(t)
	page := s.get("datasets/" + s.load(captures.Path(t, "dcu/torch-bw-vllm-qwen35-27b/4-8K")))
	assert.Regexp(t, `(?s)data-service.*?Decode step.*?69\.\d\d ms.*?Measured TPOT.*?69\.76 ms`, page)
}

func TestANamedCaptureFindsItsPointInAStoredSweep(t *testing.T) {
	s := newSite(t)
	dir, truth := fixtures.Capture(t, fixtures.HostBound(fixtures.DCU))
	named := filepath.Join(dir, "16-512-256-2_dcu.json")
	require.NoError(t, os.Rename(truth.Ranks[0].Path, named))
	overview := "datasets/" + s.load(named)
	assert.NotContains(t, s.get(overview), "data-service")
	s.sample("sweep")
	assert.Regexp(t, `(?s)data-service.*?28\.72 ms`, s.get(overview))
}
