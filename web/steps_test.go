package web

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"stepscope/fixtures"
)

func TestThePhaseIsOverriddenAndRestored(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	tab.Open("datasets/" + s.sample("dcu-decode") + "/steps")
	tab.WaitText("h1", "24 decode steps, 1 prefill step")
	tab.WaitText(".figures", "Engine markers")

	tab.Type("#phase-override input", "0")
	tab.Follow("#phase-override button")
	tab.WaitText("h1", "25 decode steps.")
	tab.WaitText(".figures", "Your override")

	tab.Follow("#phase-override [name=reset]")
	tab.WaitText("h1", "1 prefill step")
	tab.Follow("#step-list tbody a")
	tab.Wait(`location.pathname.endsWith("/timeline") && location.search.includes("from=")`)
}

func TestABadOverrideIsRefused(t *testing.T) {
	s := newSite(t)
	address := "datasets/" + s.sample("quickstart") + "/steps"
	for _, form := range []string{"steps=0-999999999&phase=decode", "steps=-1&phase=decode", "steps=x&phase=decode", "steps=1", "phase=lunch"} {
		got := s.do(http.MethodPost, address, form, "Content-Type", "application/x-www-form-urlencoded")
		assert.Equal(t, http.StatusBadRequest, got.status, form)
		assert.Contains(t, got.body, "from 0 to 1", form)
	}
}

func TestManyStepsComeInPagesWithTheUnusualOnesApart(t *testing.T) {
	scenario := fixtures.HostBound(fixtures.DCU)
	scenario.Mode, scenario.Steps = fixtures.FullGraph, fixtures.Decode(450, 12)
	scenario.Steps[321].GraphMiss = true
	path, _ := fixtures.Capture(t, scenario)
	s := newSite(t)
	tab := s.tab()
	tab.Open("datasets/" + s.load(path) + "/steps")
	assert.Equal(t, []string{"321"}, tab.Texts("#unusual tbody td:first-child"))
	tab.WaitText("#unusual", "Graph miss")
	tab.WaitText("#unusual", "Idle: Launch")
	tab.Follow("#step-pages [rel=next]")
	assert.Equal(t, "200", tab.Text("#step-list tbody td"))
}

func TestTheIdleTabNamesCausesAndFollowsTheFilter(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	address := "datasets/" + s.sample("host-schedule-bound") + "/idle"
	tab.Open(address)
	tab.WaitText("h1", "waiting for the host to launch")
	tab.WaitText(".figures", "Eager")
	tab.Click("#culprits [data-table-more]")
	tab.WaitText("#culprits", "aten::item")

	tab.Open(address + "?steps=7")
	for _, step := range tab.Texts("#gaps tbody td:nth-child(3)") {
		assert.Equal(t, "7", step)
	}
	tab.Follow("#gaps tbody td:last-child a")
	tab.Wait(`location.pathname.endsWith("/timeline")`)
}

func TestTheRanksTabNamesTheStraggler(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	tab.Open("datasets/" + s.sample("straggler") + "/ranks")
	tab.WaitText("h1", "Rank 2 is late")
	tab.WaitText("#late", "Its kernels take")
	tab.WaitText("#collectives", "all_reduce")
	tab.Wait(`document.querySelectorAll("#heat .heat a").length === 4 * 16`)
	tab.Wait(`document.querySelectorAll("#link-matrix .heat a").length === 4 * 3`)
	tab.Follow(`#heat a[href*="heat=compute"]`)
	tab.WaitText("#heat [aria-current]", "Compute")
	tab.Follow("#late .evidence")
	tab.Wait(`location.pathname.endsWith("/timeline") && location.search.includes("rank=2")`)
}

func TestTheTabsCopeWithoutSteps(t *testing.T) {
	s := newSite(t)
	hostOnly, straggler := "datasets/"+s.sample("truncated-host-only"), "datasets/"+s.sample("straggler")
	assert.Contains(t, s.get(hostOnly+"/steps"), "No steps to show")
	assert.Contains(t, s.get(hostOnly+"/idle"), "No steps to show")
	assert.Contains(t, s.get(hostOnly+"/ranks"), "Nothing to compare")
	for _, tab := range []string{"/steps", "/idle", "/ranks"} {
		assert.Contains(t, s.get(straggler+tab+"?phase=prefill&steps=99&page=7&heat=x"), "</html>")
	}
}
