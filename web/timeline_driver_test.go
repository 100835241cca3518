package web

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/parser/profile"
	"stepscope/web/browsertest"
)

// The modifier bits of the DevTools protocol.
const (
	ctrlKey  = 2
	shiftKey = 8
)

// lanes drives the Timeline page. Every action waits until the page is sharp again.
type lanes struct {
	*browsertest.Tab
	t      *testing.T
	page   string
	result *analyzer.Result
}

func openLanes(t *testing.T, s *site, id, query string) *lanes {
	opened, err := s.store.Open(id)
	require.NoError(t, err)
	defer opened.Close()
	l := &lanes{Tab: s.tab(), t: t, page: "datasets/" + id + "/timeline", result: opened.Result}
	l.open(query)
	return l
}

func (l *lanes) open(query string) {
	l.t.Helper()
	l.Open(l.page + "?" + query)
	l.sharp()
}

func (l *lanes) sharp() {
	l.t.Helper()
	l.Wait(`document.querySelector(".timeline") && !document.querySelector('.timeline[data-sharp="false"]')`)
}

// press sends each key down and up at once, so that none counts as held on a slow machine.
func (l *lanes) press(keys ...string) {
	l.t.Helper()
	for _, key := range keys {
		browsertest.Eval[bool](l.Tab, fmt.Sprintf(`["keydown", "keyup"].map(type => document.activeElement.dispatchEvent(
			new KeyboardEvent(type, {key: %[1]q, code: "Key" + %[1]q.toUpperCase(), bubbles: true, cancelable: true}))), true`, key))
		l.sharp()
	}
}

func (l *lanes) click(selector string) {
	l.t.Helper()
	l.Click(selector)
	l.sharp()
}

// window is the time in view, from the dataset's origin.
type window struct{ From, To float64 }

func (w window) length() float64 { return w.To - w.From }

func (w window) middle() float64 { return w.From + w.length()/2 }

func (l *lanes) windows() []window {
	return browsertest.Eval[[]window](l.Tab, `[...document.querySelectorAll(".timeline")].map(e => ({From: +e.dataset.from, To: +e.dataset.to}))`)
}

func (l *lanes) window() window { return l.windows()[0] }

// span converts times of the result.
func (l *lanes) span(start, end profile.Time) window {
	return window{float64(start - l.result.Origin), float64(end - l.result.Origin)}
}

func (l *lanes) step(index int) window {
	return l.span(l.result.Ranks[0].Steps[index].Start, l.result.Ranks[0].Steps[index].End)
}

type box struct{ X, Y, Width, Height float64 }

func (l *lanes) box(selector string) box {
	l.t.Helper()
	l.WaitFor(selector)
	return browsertest.Eval[box](l.Tab, fmt.Sprintf(`document.querySelector(%q).getBoundingClientRect().toJSON()`, selector))
}

// x is where a time is on the screen.
func (l *lanes) x(time float64) float64 {
	canvas, view := l.box(".timeline-lanes"), l.window()
	return canvas.X + canvas.Width*(time-view.From)/view.length()
}

// y is the middle of a lane's first row.
func (l *lanes) y(key string) float64 { return l.box(laneHeader(key)).Y + 10 }

func laneHeader(key string) string { return fmt.Sprintf(`[data-lane=%q]`, key) }

// laneTitled returns the key of the first lane on screen whose title starts so.
func (l *lanes) laneTitled(title string) string {
	l.t.Helper()
	l.WaitText(".timeline-title", title)
	return browsertest.Eval[string](l.Tab, fmt.Sprintf(
		`[...document.querySelectorAll(".timeline-title")].find(e => e.textContent.startsWith(%q)).closest("[data-lane]").dataset.lane`, title))
}

func (l *lanes) toggle(key, action string) {
	l.t.Helper()
	l.Hover(laneHeader(key) + " .timeline-title")
	l.click(laneHeader(key) + " [data-toggle=" + action + "]")
}

func (l *lanes) mouse(event input.DispatchMouseEventParams) {
	l.t.Helper()
	browsertest.Call(l.Tab, input.DispatchMouseEvent, event)
}

func (l *lanes) hover(x, y float64) {
	l.t.Helper()
	browsertest.Run(l.Tab, chromedp.MouseEvent(chromedp.MouseMoved, x, y))
}

func (l *lanes) clickAt(x, y float64) {
	l.t.Helper()
	browsertest.Run(l.Tab, chromedp.MouseClickXY(x, y))
	l.sharp()
}

func (l *lanes) drag(fromX, toX, y float64, modifiers int64) {
	l.t.Helper()
	l.mouse(input.DispatchMouseEventParams{Type: "mousePressed", X: fromX, Y: y, Button: "left", ClickCount: 1, Modifiers: modifiers})
	l.mouse(input.DispatchMouseEventParams{Type: "mouseMoved", X: toX, Y: y, Button: "left", Modifiers: modifiers})
	l.mouse(input.DispatchMouseEventParams{Type: "mouseReleased", X: toX, Y: y, Button: "left", ClickCount: 1, Modifiers: modifiers})
	l.sharp()
}

func (l *lanes) parameter(name string) string {
	query, err := url.ParseQuery(browsertest.Eval[string](l.Tab, "location.search.slice(1)"))
	require.NoError(l.t, err)
	return query.Get(name)
}

// coloured returns the share of the canvas at a height that is exactly a colour of the palette.
func (l *lanes) coloured(y float64, paint string) float64 {
	return browsertest.Eval[float64](l.Tab, fmt.Sprintf(`(canvas => {
		const wanted = getComputedStyle(document.documentElement).getPropertyValue("--%s").trim();
		const y = (%f - canvas.getBoundingClientRect().top) * devicePixelRatio;
		const {data} = canvas.getContext("2d").getImageData(0, y, canvas.width, 1);
		let count = 0;
		for (let at = 0; at < data.length; at += 4) {
			count += wanted === "#" + [...data.slice(at, at + 3)].map(v => v.toString(16).padStart(2, "0")).join("");
		}
		return count / canvas.width;
	})(document.querySelector(".timeline-lanes"))`, paint, y))
}

// search types a name and goes to its first match.
func (l *lanes) search(text string) {
	l.t.Helper()
	l.Type(".timeline-search input", text)
	l.press("Enter")
	browsertest.Eval[bool](l.Tab, `document.querySelector(".timeline-lanes").focus(), true`)
}

func (l *lanes) selected() string { return l.Text(".timeline-panel h2") }
