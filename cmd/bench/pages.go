//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"

	"stepscope/parser/profile"
	"stepscope/web/browsertest"
)

var datasetPages = []string{"", "/steps", "/idle", "/ranks", "/kernels", "/memory", "/timeline", "/attribution", "/actions"}

// sharpAfter does something to the timeline, and gives the milliseconds until all of it is drawn at full detail.
const sharpAfter = `new Promise((resolve) => {
	const root = document.querySelector(".timeline"), start = %s;
	%s;
	const settle = () => root.dataset.sharp === "true" && resolve(performance.now() - start);
	new MutationObserver(settle).observe(root, { attributes: true });
	settle();
})`

const pressKey = `for (const type of ["keydown", "keyup"])
	root.querySelector(".timeline-lanes").dispatchEvent(new KeyboardEvent(type, { key: %q, code: %q, bubbles: true }))`

func (b *bench) pages() {
	for _, capture := range [][2]string{
		{"1 GB Ascend", b.ascend()}, {"1 GB DCU", b.dcu()}, {"8 ranks", b.given(b.Ranks, "--format kineto --ranks 8 --size 50MB")},
	} {
		heading("Pages, %s", capture[0])
		b.withDataset(capture[1], func(s *server, id string, _ cost) {
			b.pagesInBrowser(s, id)
			b.timeline(s, id)
			other := must(s.load(capture[1]))
			b.atMost("compare two stored datasets", s.millisecondsFor("api/compare?before="+id+"&after="+other), 200, "ms")
		})
	}
}

func (b *bench) pagesInBrowser(s *server, id string) {
	b.withTab(s, func(tab *browsertest.Tab) {
		for _, page := range datasetPages {
			tab.Open("datasets/" + id + page)
			shown := `new Promise((resolve) => new PerformanceObserver((paints) => resolve(Math.max(paints.getEntries()[0].startTime,
				performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd))).observe({ type: "paint", buffered: true }))`
			if page == "/timeline" {
				shown = fmt.Sprintf(sharpAfter, "0", "")
			}
			b.atMost("datasets/ID"+page+" shows its content", browsertest.Eval[float64](tab, shown), 300, "ms")
		}
	})
}

// timeline zooms from the whole capture to single kernels and back, panning on the way.
func (b *bench) timeline(s *server, id string) {
	address := "datasets/" + id + "/timeline"
	b.withTab(s, func(tab *browsertest.Tab) {
		tab.Open(address)
		browsertest.Eval[float64](tab, fmt.Sprintf(sharpAfter, "0", ""))
		end := browsertest.Eval[float64](tab, `Number(document.querySelector(".timeline").dataset.to)`)
		var times []float64
		for key := range strings.SplitSeq(strings.Repeat("wwwddd", 11)+strings.Repeat("sssaaa", 11), "") {
			press := fmt.Sprintf(pressKey, key, "Key"+strings.ToUpper(key))
			times = append(times, browsertest.Eval[float64](tab, fmt.Sprintf(sharpAfter, "performance.now()", press)))
		}
		b.atMost("zoom or pan is sharp, 95th percentile", profile.Percentile(times, 95), 100, "ms")
		served := browsertest.Eval[[]float64](tab, `performance.getEntriesByType("resource")
			.filter((entry) => entry.name.includes("/tiles")).map((entry) => entry.responseStart - entry.requestStart)`)
		b.atMost("slowest tiles to serve", slices.Max(served), 50, "ms")
		b.atMost("JavaScript heap", browsertest.Eval[float64](tab, `performance.memory.totalJSHeapSize`)/1e6, 150, "MB")
		b.atMost("search", s.millisecondsFor(address+"/search?q=mm&move=1"), 200, "ms")
		b.atMost("range of nearly the whole capture", s.millisecondsFor(fmt.Sprintf("%s/range?at=%.0f&until=%.0f", address, end/50, end*0.97)), 200, "ms")
	})
}

func (b *bench) withTab(s *server, use func(*browsertest.Tab)) {
	tab := browsertest.New(b.browser, s.site)
	defer tab.Open("")
	tab.Resize(1920, 1080, 1)
	tab.Open("")
	use(tab)
}

// browser fails by panicking, as check does.
type browser struct{ browsertest.Program }

func (*browser) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (*browser) Skip(args ...any)                  { panic(fmt.Sprint(args...)) }
