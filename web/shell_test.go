package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"stepscope/web/browsertest"
)

func TestLanguageFollowsTheBrowserUntilItIsSwitched(t *testing.T) {
	s := newSite(t)
	assert.Contains(t, s.do("GET", "", "", "Accept-Language", "zh-CN,zh;q=0.9,en;q=0.8").body, `<html lang="zh-CN">`)

	overview := "datasets/" + s.sample("straggler") + "?rank=2"
	tab := s.tab()
	tab.Open(overview)
	tab.Follow("[data-language=zh]")
	assert.Contains(t, tab.Text("h1"), "通信瓶颈")
	assert.Equal(t, s.url+overview, browsertest.Eval[string](tab, "location.href"))
	tab.Follow(".brand")
	assert.Equal(t, "导入", tab.Text(".stepbar [aria-current]"))
}

func TestThemeFollowsTheSystemUntilItIsSwitched(t *testing.T) {
	tab := newSite(t).tab()
	const isDark = `getComputedStyle(document.documentElement).colorScheme === "dark"`
	tab.Open("")
	tab.Theme("dark")
	tab.Wait(isDark)
	tab.Click("[data-theme-switch]")
	browsertest.Run(tab, chromedp.Reload())
	assert.False(t, browsertest.Eval[bool](tab, isDark))
}

func TestTablesSortAndSearchThroughTheURL(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"straggler", "memory-growth", "truncated-host-only"} {
		s.sample(name)
	}
	for range 10 {
		s.sample("quickstart")
	}
	tab := s.tab()
	tab.Open("")
	names := func() []string { return tab.Texts("#datasets .name") }
	assert.Len(t, names(), 12)
	tab.Click("#datasets th:nth-child(5) button")
	assert.Equal(t, "memory-growth", names()[0], "most steps first")
	tab.Click("#datasets th:nth-child(5) button")
	tab.Click("[data-table-more]")
	assert.Equal(t, []string{"straggler", "memory-growth", "truncated-host-only"}, names()[10:], "no steps last")

	tab.Type(".table-search", "GR")
	tab.Open(browsertest.Eval[string](tab, "location.search"))
	tab.WaitFor("#datasets .name")
	assert.Equal(t, []string{"memory-growth"}, names())
}

func TestFilterShowsAsChipsAndCrossesPages(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	tab.Open("datasets/" + s.sample("host-schedule-bound") + "?steps=2-7&rank=1")
	assert.Len(t, tab.Texts(".column"), 6)
	assert.Contains(t, browsertest.Eval[string](tab, `document.querySelector(".stepbar [href*=attribution]").search`), "rank=1&steps=2-7")
	tab.Follow(".chip")
	assert.Len(t, tab.Texts(".column"), 20)
	assert.Equal(t, "?rank=1", browsertest.Eval[string](tab, "location.search"))
}

func TestKeyboardSkipsToTheContentAndReadsHelp(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	tab.Open("datasets/" + s.sample("quickstart"))
	tab.Press(kb.Tab + kb.Enter)
	assert.Equal(t, "main", browsertest.Eval[string](tab, "document.activeElement.id"))
	for presses := 0; presses < 20 && !browsertest.Eval[bool](tab, `document.activeElement.matches(".help")`); presses++ {
		tab.Press(kb.Tab)
	}
	assert.Contains(t, tab.Text("#tooltip"), "useful work")
	tab.Press(kb.Escape)
	assert.Empty(t, tab.Texts("#tooltip"))
}

func TestWarningsFollowTheUserToOtherPages(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	tab.Open("datasets/" + s.sample("truncated-host-only") + "/attribution")
	tab.Hover(".topbar .badge")
	assert.Contains(t, tab.Text("#tooltip"), "is cut off at byte")
	tab.Follow(".topbar .badge")
	assert.Len(t, tab.Texts("[data-warnings] .notice"), 2)
}

func TestReducedMotionStopsAnimations(t *testing.T) {
	tab := newSite(t).tab()
	tab.Open("")
	const spins = `getComputedStyle(document.querySelector(".loading"), "::before").animationName`
	assert.Equal(t, "spin", browsertest.Eval[string](tab, spins))
	browsertest.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: "reduce"}},
	})
	assert.Equal(t, "none", browsertest.Eval[string](tab, spins))
}

func TestWrongAddressesAreExplained(t *testing.T) {
	s := newSite(t)
	overview := "datasets/" + s.sample("quickstart")
	for address, want := range map[string]answer{
		"nothing/here":           {status: http.StatusNotFound, body: "nothing at this address"},
		"manual/nothing":         {status: http.StatusNotFound, body: "nothing at this address"},
		overview + "?rank=9":     {status: http.StatusBadRequest, body: "no rank 9"},
		overview + "?phase=%3Cb": {status: http.StatusBadRequest, body: "“&lt;b” is not a valid value for “phase”"},
	} {
		got := s.do("GET", address, "", "Accept", "text/html")
		assert.Equal(t, want.status, got.status, address)
		assert.Contains(t, got.body, want.body)
		assert.True(t, strings.HasPrefix(got.body, "<!doctype html>"), address)
	}
}
