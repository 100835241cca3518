package web

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/kernels"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/browsertest"
	"stepscope/web/locale"
)

func hostBoundLanes(t *testing.T, query string) *lanes {
	s := newSite(t)
	return openLanes(t, s, s.sample("host-schedule-bound"), query)
}

func (l *lanes) assertShows(span window) {
	l.t.Helper()
	view := l.window()
	assert.InDelta(l.t, span.middle(), view.middle(), span.length()/100)
	assert.InDelta(l.t, 1.3, view.length()/span.length(), 0.3)
}

func TestTimelineZoomsAndPans(t *testing.T) {
	l := hostBoundLanes(t, "rank=0")
	whole := l.window()
	l.assertShows(l.span(l.result.Ranks[0].Origin, l.result.Ranks[0].End))

	l.Press("w")
	l.sharp()
	assert.Less(t, l.window().length(), whole.length())
	l.press("0", "w", "w")
	zoomed := l.window()
	assert.InEpsilon(t, whole.length()/2.25, zoomed.length(), 1e-6)
	l.press("d")
	assert.InEpsilon(t, zoomed.From+zoomed.length()/10, l.window().From, 1e-6)
	l.press("a", "s")
	assert.InEpsilon(t, whole.length()/1.5, l.window().length(), 1e-6)

	time, y := l.step(8).From, l.y(l.laneTitled("Stream"))
	x, before := float64(int(l.x(time))), l.window()
	l.mouse(input.DispatchMouseEventParams{Type: "mouseWheel", X: x, Y: y, DeltaX: 1, DeltaY: -100, Modifiers: ctrlKey})
	l.Wait(fmt.Sprintf(`document.querySelector(".timeline").dataset.from > %f`, before.From+1))
	assert.InDelta(t, x, l.x(time), 2, "the time under the pointer stays there")
	l.drag(x, x+100, y, 0)
	assert.InDelta(t, x+100, l.x(time), 2)

	l.press(slices.Repeat([]string{"w"}, 42)...)
	assert.Equal(t, "10 ns", l.Text(".timeline-length"))
	assert.Contains(t, l.Text(".timeline-base"), "ms +")
	l.click("[data-command=whole]")
	assert.InDelta(t, whole.From, l.window().From, 1)

	strip := l.box(".timeline-overview")
	l.drag(strip.X+strip.Width/4, strip.X+strip.Width/2, strip.Y+20, 0)
	assert.InEpsilon(t, whole.length()/4, l.window().length(), 0.02)
	l.clickAt(strip.X+strip.Width*0.75, strip.Y+20)
	assert.InEpsilon(t, whole.From+whole.length()*0.75, l.window().middle(), 0.02)

	l.Press("?")
	l.WaitText("dialog", "Pan left and right")
	l.Press(kb.Escape)
	l.Wait(`!document.querySelector("dialog[open]")`)
}

func TestTimelineJumpsBetweenSteps(t *testing.T) {
	l := hostBoundLanes(t, "")
	l.press("n")
	l.assertShows(l.step(0))
	l.click("[data-command=next-step]")
	l.press("n", "p")
	l.assertShows(l.step(1))

	l.click("[data-command=slowest-step]")
	slowest := slices.MaxFunc(l.result.Ranks[0].Steps, func(a, b steps.Step) int { return int(a.Time.Wall - b.Time.Wall) })
	l.assertShows(l.step(slowest.Index))
	l.click("[data-command=typical-step]")
	assert.InEpsilon(t, float64(l.result.Ranks[0].Phases[0].Median), l.window().length()/1.06, 0.01)

	l.open("steps=4-5")
	l.assertShows(window{l.step(4).From, l.step(5).To})
	l.press("n", "n", "n")
	l.assertShows(l.step(5))
}

func TestTimelineFollowsALaunchChainBothWays(t *testing.T) {
	l := hostBoundLanes(t, "rank=0")
	l.search("MatMulV2")
	l.press("f")
	view, stream := l.window(), l.laneTitled("Stream")
	l.press("Escape")
	assert.Empty(t, l.Texts(".timeline-panel"))
	assert.Greater(t, l.coloured(l.y(stream)+6, "class-matmul"), 0.75)

	l.hover(l.x(view.middle()), l.y(stream))
	l.WaitText(".timeline-card", "MatMulV2\nMatmul\n"+profile.Time(view.length()/1.25+0.5).String())
	l.clickAt(l.x(view.middle()), l.y(stream))
	assert.Equal(t, "MatMulV2", l.selected())
	assert.Regexp(t, `Input shapes\s+\[\d+, \d+\]`, l.Text("[data-part=facts]"))
	assert.Contains(t, l.Text("[data-part=arguments]"), "Task Id")
	assert.Regexp(t, `(?s)Node@launch.*Dequeue.*Enqueue.*aten::`, l.Text("[data-part=callers]"))

	kernel := l.parameter("sel")
	l.press("c")
	between := l.box(laneHeader("0.x2")).Y + 10
	assert.Less(t, l.coloured(between, "surface-sunken"), 0.999, "an arrow crosses the row between host and device")
	l.press("[")
	assert.Equal(t, "Node@launch", l.selected())
	l.press("]")
	assert.Equal(t, kernel, l.parameter("sel"))

	l.click("[data-part=callers] li:nth-last-child(2) button")
	assert.Contains(t, l.selected(), "aten::")
	assert.Contains(t, l.Text("[data-part=launched]"), "MatMulV2")
	l.click("[data-part=launched] button")
	assert.Equal(t, kernel, l.parameter("sel"))

	l.press("ArrowRight")
	assert.NotEqual(t, kernel, l.parameter("sel"))
	l.press("ArrowLeft")
	assert.Equal(t, kernel, l.parameter("sel"))
	l.press("ArrowUp")
	assert.Equal(t, "Runtime call", l.Text(".timeline-panel .badge"))
}

func TestTimelineExplainsAGap(t *testing.T) {
	l := hostBoundLanes(t, "")
	gap := l.result.Ranks[0].Idle.Longest[0]
	span, cause := l.span(gap.Start, gap.End), locale.English.T("cause."+gap.Cause.String())
	l.open(fmt.Sprintf("rank=0&from=%.0f&to=%.0f", span.From, span.To))
	l.assertShows(span)
	assert.Equal(t, "Idle: "+cause, l.selected(), "evidence that is one gap opens on it")

	l.press("Escape")
	l.assertShows(span)
	assert.Greater(t, l.coloured(l.y("0.b0")-6, "cause-"+gap.Cause.String()), 0.6)
	l.clickAt(l.x(span.middle()), l.y("0.b0"))
	assert.Equal(t, "Idle: "+cause, l.selected())
	assert.Equal(t, (gap.End - gap.Start).String(), l.Text(".timeline-panel .badge"))
	assert.Contains(t, l.Text("[data-part=facts]"), gap.Culprit)
	l.WaitFor("[data-part=next] button")
}

func TestTimelineSumsUpARange(t *testing.T) {
	l := hostBoundLanes(t, "rank=0")
	step, canvas := l.result.Ranks[0].Steps[3], l.box(".timeline-lanes")
	l.clickAt(l.x(l.step(3).middle()), canvas.Y+30)
	assert.Equal(t, "Range of "+step.Time.Wall.String(), l.selected())
	assert.Regexp(t, `Compute\s+`+step.Time.Compute.String(), l.Text("[data-part=states]"))
	assert.Contains(t, l.Text("[data-part=kernels] tbody tr"), l.result.Ranks[0].Kernels[0].Name)
	l.WaitText(".chip", "Time: "+step.Time.Wall.String())

	for _, gesture := range []func(from, to float64){
		func(from, to float64) { l.drag(from, to, l.y("0.l0"), shiftKey) },
		func(from, to float64) { l.drag(to, from, l.box(".timeline-lanes").Y+8, 0) },
		func(from, to float64) { l.click("[data-select-range]"); l.drag(from, to, l.y("0.l0"), 0) },
	} {
		l.press("Escape", "0")
		assert.Empty(t, l.parameter("from"))
		gesture(l.x(l.step(5).From), l.x(l.step(9).To))
		l.WaitText(".timeline-panel h2", "Range of")
		l.press("f")
		l.assertShows(window{l.step(5).From, l.step(9).To})
	}
	l.Follow(`.stepbar a[href*="attribution"]`)
	l.WaitText(".chip", "Time: ")
}

func TestTimelineSearchCountsAndGoesRound(t *testing.T) {
	l := hostBoundLanes(t, "rank=0")
	l.press("/")
	l.Press("argmaxv")
	at := slices.IndexFunc(l.result.Ranks[0].Kernels, func(stat kernels.Stat) bool { return stat.Name == "ArgMaxV2" })
	count := l.result.Ranks[0].Kernels[at].Count
	l.WaitText("output", fmt.Sprint(count, " found"))
	l.press("Enter", "Enter")
	assert.Equal(t, fmt.Sprint("2 of ", count), l.Text("output"))
	assert.Equal(t, "ArgMaxV2", l.selected())
	assert.InDelta(t, l.step(1).middle(), l.window().middle(), l.step(1).length()/2)
	l.click("[data-search=previous]")
	l.click("[data-search=previous]")
	assert.Equal(t, fmt.Sprint(count, " of ", count), l.Text("output"))

	l.search("no such name")
	assert.Equal(t, "No match", l.Text("output"))
}

func TestTimelineFiltersByLegendAndChips(t *testing.T) {
	l := hostBoundLanes(t, "rank=0")
	l.press("t", "w", "w", "w")
	view, stream := l.window(), l.laneTitled("Stream")
	shown := func(class string) bool { return l.coloured(l.y(stream)+6, "class-"+class) > 0 }
	require.True(t, shown("matmul") && shown("attention"))

	l.click("[data-class=attention]")
	assert.Equal(t, []string{"Rank 0", "Class: Attention"}, l.Texts(".chip"))
	assert.True(t, !shown("matmul") && shown("attention"))
	l.click("[data-class=matmul]")
	assert.Equal(t, "matmul,attention", l.parameter("class"))
	assert.True(t, shown("matmul"))
	l.click(".chip:last-child")
	assert.Equal(t, []string{"Rank 0"}, l.Texts(".chip"))
	assert.Equal(t, view, l.window())

	l.search("MatMulV2")
	l.click(`[data-set^="kernel"]`)
	l.press("Escape")
	assert.Equal(t, []string{"Rank 0", "Name: MatMulV2"}, l.Texts(".chip"))
	assert.True(t, shown("matmul") && !shown("attention"))
}

func TestTimelineKeepsItsViewInTheAddress(t *testing.T) {
	l := hostBoundLanes(t, "rank=0")
	stream := l.laneTitled("Stream")
	open := l.box(laneHeader("0.l0")).Height
	l.toggle("0.l0", "fold")
	assert.Less(t, l.box(laneHeader("0.l0")).Height, open)
	l.toggle(stream, "pin")
	assert.Less(t, l.y(stream), l.y("0.l0"))
	l.toggle("0.l1", "hide")
	assert.Empty(t, l.Texts(laneHeader("0.l1")))
	l.search("ArgMaxV2")
	l.press("f")
	view, headers := l.window(), l.Texts(".timeline-header")

	l.open(browsertest.Eval[string](l.Tab, "location.search.slice(1)"))
	assert.InDelta(t, view.From, l.window().From, 1)
	assert.Equal(t, headers, l.Texts(".timeline-header"))
	assert.Equal(t, "ArgMaxV2", l.selected())

	l.click(".timeline-hidden summary")
	l.click(".timeline-hidden button")
	l.WaitFor(laneHeader("0.l1"))
	l.click("[data-rows=operator]")
	l.laneTitled("MatMulV2")
	assert.NotContains(t, strings.Join(l.Texts(".timeline-title"), " "), "Stream")
	l.press("0")

	browsertest.Eval[bool](l.Tab, "history.go(-3), true")
	l.laneTitled("Stream")
	l.sharp()
	assert.InDelta(t, view.From, l.window().From, 1)
	assert.Equal(t, headers, l.Texts(".timeline-header"))
}

func TestTimelineShowsRanksTogether(t *testing.T) {
	folder := t.TempDir()
	kinetoTrace(t, folder, 0, "gemm", [][3]int64{{1, 1000, 100}})
	kinetoTrace(t, folder, 1, "gemm", [][3]int64{{1, 1200, 100}})
	s := newSite(t)
	l := openLanes(t, s, s.load(folder), "")
	assert.InDelta(t, 0.33, l.coloured(l.y("1.b0")-6, "bucket-compute"), 0.02)
	l.click("[data-align]")
	assert.InDelta(t, 1, l.coloured(l.y("0.b0")-6, "bucket-compute"), 0.05)
	assert.InDelta(t, 1, l.coloured(l.y("1.b0")-6, "bucket-compute"), 0.05)

	l.toggle("1.x0", "fold")
	l.WaitFor(laneHeader("1.l0"))
	l.click(`.segmented a[href*="rank=1"]`)
	assert.Empty(t, l.Texts(laneHeader("0.b0")))
	assert.Equal(t, []string{"Rank 1"}, l.Texts(".chip"))
}

func TestTimelineZoomsWhereAStraySliceStretchesTheAxisToDecades(t *testing.T) {
	s := newSite(t)
	trace := kinetoTrace(t, t.TempDir(), 0, "gemm", [][3]int64{{1, 1, 10}, {1, 1_700_000_000_000_000, 2000}})
	l := openLanes(t, s, s.load(trace), "sel=0.s1")
	l.press("f", "Escape")
	assert.Greater(t, l.coloured(l.y("0.l0")+6, "class-matmul"), 0.75)
	l.press(slices.Repeat([]string{"w"}, 12)...)
	assert.Empty(t, l.Texts(".timeline-error"))
}

func TestTimelineShadesDenseRowsByHowBusyTheyAre(t *testing.T) {
	var kernels [][3]int64
	for i := range int64(8000) {
		kernels = append(kernels, [3]int64{1, 10 * i, 10}, [3]int64{2, 10 * i, 1})
	}
	s := newSite(t)
	l := openLanes(t, s, s.load(kinetoTrace(t, t.TempDir(), 0, "gemm", kernels)), "")
	assert.Greater(t, l.coloured(l.y("0.l0"), "class-matmul"), 0.9)
	assert.Zero(t, l.coloured(l.y("0.l1"), "class-matmul"))
	assert.Less(t, l.coloured(l.y("0.l1"), "surface"), 0.05)
	l.hover(l.x(l.window().middle()), l.y("0.l0"))
	l.WaitText(".timeline-card", "100.0% busy")
}

func TestTimelineHandlesThousandsOfLanesAndHostileNames(t *testing.T) {
	const name = `<img src=x onerror=alert(1)>`
	var kernels [][3]int64
	for i := range int64(5000) {
		kernels = append(kernels, [3]int64{i, 10 * i, 5})
	}
	s := newSite(t)
	l := openLanes(t, s, s.load(kinetoTrace(t, t.TempDir(), 0, name, kernels)), "q=img")
	l.click("[data-search=previous]")
	assert.Equal(t, "5,000 of 5,000", l.Text("output"))
	l.laneTitled("Stream 4999")
	assert.Less(t, len(l.Texts(".timeline-header")), 50)
	assert.Contains(t, l.Text("[data-part=arguments]"), name)
	l.click("[data-rows=operator]")
	assert.Zero(t, browsertest.Eval[int](l.Tab, `document.querySelectorAll(".timeline img").length`))
}

func TestTimelineDrawsCountersInChineseOnADarkDenseScreen(t *testing.T) {
	s := newSite(t)
	l := openLanes(t, s, s.sample("memory-growth"), "lang=zh")
	l.Resize(1280, 900, 2)
	l.Theme("dark")
	l.Wait(`document.documentElement.dataset.theme === "dark"`)
	l.Wait(`(e => e.width === Math.round(2 * e.getBoundingClientRect().width))(document.querySelector(".timeline-lanes"))`)
	l.sharp()
	assert.Greater(t, l.coloured(l.box(".timeline-lanes").Y+2, "surface"), 0.99)
	l.hover(l.x(l.window().middle()), l.y(l.laneTitled("已分配显存")))
	l.WaitText(".timeline-card", "GiB")
	l.press("t", "m")
	l.WaitText(".timeline-panel", "耗时最多的算子")
	assert.NotContains(t, l.Text("main"), "timeline.")
}

func TestTimelineShowsTheHostAloneAndSurvivesABadSelection(t *testing.T) {
	s := newSite(t)
	l := openLanes(t, s, s.sample("truncated-host-only"), "")
	l.Expect("status of 400")
	l.open("sel=0.g5")
	l.WaitText(".timeline-error", "“0.g5” is not a valid value")
	assert.Less(t, l.coloured(l.y("0.l0"), "surface"), 0.5, "the lanes are drawn all the same")
	l.WaitFor("[data-command=next-step]:disabled")
	l.search("aten::")
	assert.Empty(t, l.Texts(".timeline-error"))
}
