package web

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stepscope/fixtures/captures"
	"stepscope/web/browsertest"
)

func TestEverySampleLeadsWithItsVerdict(t *testing.T) {
	tab := newSite(t).tab()
	for sample, sentence := range map[string]string{
		"quickstart":                    `^Host-bound: .* [\d.]+ ms of `,
		"host-schedule-bound":           `^Host-bound: .* [\d.]+ ms of an average [\d.]+ ms decode step\.$`,
		"host-schedule-bound-optimized": `^Host-bound: `,
		"decode-comm-bound":             `^Communication-bound: `,
		"prefill-compute-bound":         `^Compute-bound: .* prefill step\.$`,
		"truncated-host-only":           `^No verdict\. .*no device events`,
	} {
		tab.Open("")
		tab.Follow(".samples [data-sample=" + sample + "]")
		assert.Regexp(t, sentence, tab.Text("h1"), sample)
	}
}

func TestOverviewLinksStepsToTheTimeline(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	tab.Open("datasets/" + s.sample("straggler"))
	assert.Contains(t, tab.Text(".verdict p"), "Rank 2 arrives late.")
	tab.Resize(1280, 400, 1)
	_, before := tab.Centre("[aria-label=Rank]")
	tab.Follow("[aria-label=Rank] a[href$='rank=2']")
	assert.InDelta(t, before, browsertest.Eval[float64](tab, `document.querySelector("[aria-label=Rank]").getBoundingClientRect().y`), 30, "the switch stays put")
	tab.Hover(".column:nth-of-type(4)")
	assert.Regexp(t, `^Step 3 · Decode · [\d.]+ ms\nCompute`, tab.Text("#tooltip"))
	tab.Follow(".column:nth-of-type(4)")
	assert.Regexp(t, `/timeline\?.*from=\d+.*rank=2`, browsertest.Eval[string](tab, "location.href"))
}

func TestOverviewSaysWhatIsMissingAndHowToGetIt(t *testing.T) {
	s := newSite(t)
	page := s.get("datasets/" + s.sample("truncated-host-only"))
	assert.Contains(t, page, "<dt>Device timeline</dt>")
	assert.Contains(t, page, "ProfilerActivity.NPU")
	assert.NotContains(t, page, "Time per step")

	page = s.get("datasets/" + s.sample("dcu-decode"))
	assert.Contains(t, page, "torch_profiler_with_memory")
	assert.NotContains(t, page, "aic_metrics")
}

func TestOverviewOfRealCaptures(t *testing.T) {
	s := newSite(t)
	for capture, wanted := range map[string][]string{
		"ascend/alexnet-text-level2":        {"Communication-bound: ", "waiting for another rank to arrive", "Reproduced within"},
		"dcu/torch-bw-vllm-qwen35-27b/4-8K": {"Compute-bound: ", "of an average 69.8 ms decode step", "69.76 ms", "▲"},
		"dcu/torch-k100ai-vllm-hy3-8rank":   {"Communication-bound: ", "2 pipeline stages take turns", "Ranks 2, 7 arrive late"},
	} {
		page := s.get("datasets/" + s.load(captures.Path(t, capture)))
		for _, text := range wanted {
			assert.Contains(t, page, text, capture)
		}
	}
}
