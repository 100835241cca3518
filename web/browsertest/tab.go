package browsertest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

func (tab *Tab) must(err error, doing string) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatalf("%s: %v", doing, err)
	}
}

// Run runs any chromedp action and returns its result.
func Run[R any](tab *Tab, action chromedp.Action[R]) R {
	tab.t.Helper()
	result, err := attempt(tab, action)
	tab.must(err, "browser action")
	return result
}

func attempt[R any](tab *Tab, action chromedp.Action[R]) (R, error) {
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

// Call sends one command of the DevTools protocol.
func Call[P, R any](tab *Tab, command cdp.Command[P, R], parameters P) R {
	tab.t.Helper()
	return Run(tab, func(ctx context.Context, target *chromedp.Target) (R, error) {
		return cdp.Call(ctx, target, command, parameters)
	})
}

// Eval returns the value of a JavaScript expression, or of its promise.
func Eval[R any](tab *Tab, expression string) R {
	tab.t.Helper()
	return Run(tab, chromedp.Evaluate[R](expression, chromedp.EvalAwaitPromise))
}

// Open goes to an address relative to the site.
func (tab *Tab) Open(address string) {
	tab.t.Helper()
	Run(tab, chromedp.Navigate(tab.site+address))
}

// Wait waits until the page has loaded and a JavaScript expression is truthy, across navigations.
func (tab *Tab) Wait(expression string) {
	tab.t.Helper()
	check := chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(` + expression + `)`)
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		holds, err := attempt(tab, check)
		if holds {
			return
		}
		if time.Now().After(deadline) {
			tab.t.Fatalf("never true: %s (%v)\n%s", expression, err, Eval[string](tab, `location.href + "\n" + document.body.innerText.slice(0, 2000)`))
		}
	}
}

func visible(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())`, selector)
}

// WaitFor waits until something that matches a CSS selector is visible.
func (tab *Tab) WaitFor(selector string) {
	tab.t.Helper()
	tab.Wait(visible(selector) + ".length")
}

// WaitText waits until a visible match contains text.
func (tab *Tab) WaitText(selector, text string) {
	tab.t.Helper()
	tab.Wait(fmt.Sprintf(`%s.some(e => (e.innerText ?? e.textContent).includes(%q))`, visible(selector), text))
}

// Texts returns the text of every match that is visible now.
func (tab *Tab) Texts(selector string) []string {
	tab.t.Helper()
	return Eval[[]string](tab, visible(selector)+`.map(e => (e.innerText ?? e.textContent).trim())`)
}

// Text waits for a visible match and returns its text.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	tab.WaitFor(selector)
	return tab.Texts(selector)[0]
}

// Centre waits for a visible match, scrolls to it and returns its middle.
func (tab *Tab) Centre(selector string) (x, y float64) {
	tab.t.Helper()
	tab.WaitFor(selector)
	at := Eval[[2]float64](tab, `(async e => {
		e.scrollIntoView({block: "nearest"});
		// The scroll event comes with the next frame, and would hide a tooltip.
		await new Promise(requestAnimationFrame);
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+visible(selector)+`[0])`)
	return at[0], at[1]
}

// Click clicks the first visible match with the mouse.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	Run(tab, chromedp.MouseClickXY(tab.Centre(selector)))
}

// Follow clicks something that loads another page, and waits for that page.
func (tab *Tab) Follow(selector string) {
	tab.t.Helper()
	tab.WaitFor(selector)
	Eval[bool](tab, "window.left = true")
	tab.Click(selector)
	tab.Wait("!window.left")
}

// Hover moves the mouse onto the first visible match.
func (tab *Tab) Hover(selector string) {
	tab.t.Helper()
	x, y := tab.Centre(selector)
	Run(tab, chromedp.MouseEvent(chromedp.MouseMoved, x, y))
}

// Type replaces the text of a field.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	tab.Click(selector)
	Eval[bool](tab, "document.activeElement.select(), true")
	Call(tab, input.InsertText, input.InsertTextParams{Text: text})
}

// Press sends keys to whatever has the focus. Package kb names the special ones.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	Run(tab, chromedp.KeyEvent(keys))
}

// Drop drags files or folders from the desktop onto the first visible match.
func (tab *Tab) Drop(selector string, paths ...string) {
	tab.t.Helper()
	x, y := tab.Centre(selector)
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, stage := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		Call(tab, input.DispatchDragEvent, input.DispatchDragEventParams{Type: stage, X: x, Y: y, Data: data})
	}
}

// Download clicks a link and returns the name and content of the file it saves.
func (tab *Tab) Download(selector string) (name string, content []byte) {
	tab.t.Helper()
	folder := tab.t.TempDir()
	_, err := chromedp.CallBrowser(tab.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: folder, BrowserContextID: chromedp.FromContext(tab.ctx).BrowserContextID,
	})
	tab.must(err, "allow downloads")
	tab.Click(selector)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		saved, _ := os.ReadDir(folder)
		if len(saved) == 1 && saved[0].Name()[0] != '.' && filepath.Ext(saved[0].Name()) != ".crdownload" {
			content, err = os.ReadFile(filepath.Join(folder, saved[0].Name()))
			tab.must(err, "read the download")
			return saved[0].Name(), content
		}
	}
	tab.t.Fatalf("%s downloaded nothing", selector)
	return "", nil
}

// Resize sets the window's size in CSS pixels, and the screen's density.
func (tab *Tab) Resize(width, height int64, density float64) {
	tab.t.Helper()
	Run(tab, chromedp.EmulateViewport(width, height, chromedp.EmulateScale(density)))
}

// Theme sets the system's colour scheme to "light" or "dark".
func (tab *Tab) Theme(scheme string) {
	tab.t.Helper()
	Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
}

// Throttle limits uploads to some bytes per second.
func (tab *Tab) Throttle(upload float64) {
	tab.t.Helper()
	Call(tab, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{DownloadThroughput: -1, UploadThroughput: upload}},
	})
}

// Settle waits until the page has fetched nothing for a moment.
func (tab *Tab) Settle() {
	tab.t.Helper()
	tab.Wait(`performance.getEntries().every(entry => performance.now() - (entry.responseEnd ?? 0) > 500)`)
}
