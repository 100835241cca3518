// Screenshots takes the README's pictures from the samples, into the folder given.
package main

import (
	"context"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"

	"stepscope/analyzer/dataset"
	"stepscope/samples"
	"stepscope/web"
	"stepscope/web/browsertest"
)

// In an address, ${NAME} stands for the id of that sample.
var pictures = []struct{ name, theme, address string }{
	{"overview", "light", "datasets/${host-schedule-bound}"},
	{"timeline", "dark", "datasets/${host-schedule-bound}/timeline?steps=5"},
	{"attribution", "light", "datasets/${prefill-compute-bound}/attribution"},
	{"actions", "light", "datasets/${host-schedule-bound}/actions"},
	{"compare", "light", "compare?before=${host-schedule-bound}&after=${host-schedule-bound-optimized}"},
}

func main() {
	program := &browsertest.Program{}
	defer program.Close()
	if len(os.Args) != 2 {
		program.Fatalf("usage: screenshots FOLDER")
	}
	program.Check(os.MkdirAll(os.Args[1], 0o755))
	store, err := dataset.OpenStore(dataset.Config{Data: program.TempDir()})
	program.Check(err)
	program.Cleanup(func() { _ = store.Close() })
	server := httptest.NewServer(web.New(web.Options{Store: store}))
	program.Cleanup(server.Close)

	importSample := func(name string) string {
		content, err := samples.FS.ReadFile(name + ".zip")
		program.Check(err)
		id, err := store.ImportContent(name+".zip", content)
		program.Check(err)
		_, err = store.Wait(context.Background(), id)
		program.Check(err)
		return id
	}
	tab := browsertest.New(program, server.URL+"/")
	tab.Resize(1280, 800, 1.5)
	for _, picture := range pictures {
		tab.Theme(picture.theme)
		tab.Open(os.Expand(picture.address, importSample))
		tab.Settle()
		image := browsertest.Run(tab, chromedp.CaptureScreenshot())
		program.Check(os.WriteFile(filepath.Join(os.Args[1], picture.name+".png"), image, 0o644))
	}
}
