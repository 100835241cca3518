// Package browsertest drives the pages in headless Chromium. A console error,
// or a request that leaves the server, fails the test.
package browsertest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// T is the part of testing.TB that a Tab needs, so that programs can drive one too.
type T interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
	Skip(args ...any)
	TempDir() string
}

const patience = 60 * time.Second

var executable = sync.OnceValue(func() string {
	for _, name := range []string{os.Getenv("STEPSCOPE_BROWSER"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
})

var stop = func() {}

var start = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(executable()), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	browser, _ := chromedp.NewContext(allocator)
	stop = release
	return browser, chromedp.Do(browser)
})

// Close ends the one Chromium that all tabs share. Call it from TestMain.
func Close() { stop() }

// Tab is a window of 1280 by 800 in English and the light theme, with cookies of its own.
type Tab struct {
	t    T
	ctx  context.Context
	site string

	mutex    sync.Mutex
	problems []string
	expected []string
}

// New opens a tab for the site, an address that ends in a slash. It skips the
// test where there is no Chromium, unless STEPSCOPE_REQUIRE_BROWSER is set.
func New(t T, site string) *Tab {
	t.Helper()
	if executable() == "" {
		const missing = "no Chromium on PATH or in STEPSCOPE_BROWSER"
		if os.Getenv("STEPSCOPE_REQUIRE_BROWSER") != "" {
			t.Fatalf(missing)
		}
		t.Skip(missing)
	}
	browser, err := start()
	if err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	tab := &Tab{t: t, ctx: ctx, site: site}
	t.Cleanup(func() {
		problems := tab.unexpected()
		closeTab()
		if len(problems) > 0 {
			t.Fatalf("the browser reported:\n%s", strings.Join(problems, "\n"))
		}
	})
	tab.must(chromedp.Listen(ctx, tab.watch), "open a tab")
	Call(tab, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "browsertest", AcceptLanguage: "en"})
	tab.Resize(1280, 800, 1)
	tab.Theme("light")
	return tab
}

// Expect lets console errors that contain text pass, such as "status of 404".
func (tab *Tab) Expect(text string) { tab.expected = append(tab.expected, text) }

func (tab *Tab) watch(event any) {
	var problem string
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		problem = (&chromedp.ExceptionError{ExceptionDetails: event.ExceptionDetails}).Error()
	case *runtime.EventConsoleAPICalled:
		if event.Type == "error" && len(event.Args) > 0 {
			problem = "console.error: " + cmp.Or(event.Args[0].Description, string(event.Args[0].Value))
		}
	case *log.EventEntryAdded:
		if event.Entry.Level == "error" {
			problem = event.Entry.Text + " " + event.Entry.URL
		}
	case *network.EventRequestWillBeSent:
		url := event.Request.URL
		if !strings.HasPrefix(url, tab.site) && !strings.HasPrefix(url, "data:") && !strings.HasPrefix(url, "blob:") {
			problem = "request outside the site: " + url
		}
	}
	if problem != "" {
		tab.mutex.Lock()
		defer tab.mutex.Unlock()
		tab.problems = append(tab.problems, problem)
	}
}

func (tab *Tab) unexpected() (problems []string) {
	tab.mutex.Lock()
	defer tab.mutex.Unlock()
next:
	for _, problem := range tab.problems {
		for _, text := range tab.expected {
			if strings.Contains(problem, text) {
				continue next
			}
		}
		problems = append(problems, problem)
	}
	return problems
}
