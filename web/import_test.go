package web

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/goccy/go-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/fixtures/captures"
	"stepscope/samples"
	"stepscope/web/browsertest"
)

func writeSample(t *testing.T, folder, name string) string {
	content, err := samples.FS.ReadFile(name + ".zip")
	require.NoError(t, err)
	path := filepath.Join(folder, name+".zip")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func unpackSample(t *testing.T, folder, name string) string {
	archive, err := zip.OpenReader(writeSample(t, t.TempDir(), name))
	require.NoError(t, err)
	defer archive.Close()
	require.NoError(t, os.CopyFS(filepath.Join(folder, name), archive))
	return filepath.Join(folder, name)
}

// datasetJSON is the public contract of a dataset's description.
type datasetJSON struct{ ID, Name, State, Error string }

// finish follows a POST to /api/datasets to its end, and returns the refusal of either.
func (s *site) finish(posted answer) (datasetJSON, string) {
	info := decoded[datasetJSON](s.t, posted.body)
	if posted.status == http.StatusAccepted {
		_, _ = s.store.Wait(s.t.Context(), info.ID) // the API must tell the outcome
		info = decoded[datasetJSON](s.t, s.get("api/datasets/"+info.ID))
	}
	return info, info.Error
}

func (s *site) importPath(path string) (datasetJSON, string) {
	body, err := json.Marshal(map[string]string{"path": path})
	require.NoError(s.t, err)
	return s.finish(s.do("POST", "api/datasets", string(body)))
}

func form(t *testing.T, name string, content []byte) (body, contentType string) {
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	part, err := writer.CreateFormFile("file", name)
	require.NoError(t, err)
	_, err = part.Write(content)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return buffer.String(), writer.FormDataContentType()
}

func TestAPIImportsRenamesAndDeletes(t *testing.T) {
	workspace := t.TempDir()
	content, err := os.ReadFile(writeSample(t, workspace, "quickstart"))
	require.NoError(t, err)
	s := newSiteWith(t, workspace, Options{})
	assert.JSONEq(t, "[]", s.get("api/datasets"))

	body, contentType := form(t, "run.zip", content)
	uploaded, _ := s.finish(s.do("POST", "api/datasets", body, "Content-Type", contentType))
	assert.Equal(t, datasetJSON{ID: uploaded.ID, Name: "run", State: "ready"}, uploaded)
	inPlace, _ := s.importPath("quickstart.zip")
	assert.Len(t, decoded[[]datasetJSON](t, s.get("api/datasets")), 2)

	type analysis struct {
		Schema     int
		Bottleneck string
		Scores     map[string]float64
	}
	first := decoded[analysis](t, s.get("api/datasets/"+uploaded.ID+"/analysis"))
	assert.Equal(t, analysis{1, "host", first.Scores}, first)
	assert.Equal(t, first, decoded[analysis](t, s.get("api/datasets/"+inPlace.ID+"/analysis")))

	address := "api/datasets/" + uploaded.ID
	assert.Equal(t, "基线", decoded[datasetJSON](t, s.do("PATCH", address, `{"name": "基线"}`).body).Name)
	assert.Equal(t, http.StatusNoContent, s.do("DELETE", address, "").status)
	for _, gone := range []string{address, address + "/analysis", "datasets/" + uploaded.ID} {
		assert.Equal(t, http.StatusNotFound, s.do("GET", gone, "").status, gone)
	}
}

func TestAPIWordsWarningsInTheLanguageAskedFor(t *testing.T) {
	s := newSite(t)
	address := "api/datasets/" + s.sample("truncated-host-only") + "/analysis"
	assert.Contains(t, s.do("GET", address, "", "Accept-Language", "zh-CN,zh;q=0.9").body, "只有 Host 侧事件")
	assert.Contains(t, s.get(address), "host events only")
}

func TestAPIRefusesBadRequestsAndKeepsNothing(t *testing.T) {
	s := newSite(t)
	whole, contentType := form(t, "trace.json", []byte(strings.Repeat("[", 5000)))
	for want, got := range map[string]answer{
		"not the JSON":       s.do("POST", "api/datasets", "path=x"),
		"nothing to import":  s.do("POST", "api/datasets", "{}"),
		"no sample called":   s.do("POST", "api/datasets", `{"sample": "../go"}`),
		"not multipart form": s.do("POST", "api/datasets", "x", "Content-Type", "multipart/form-data"),
		"trace.json":         s.do("POST", "api/datasets", whole[:3000], "Content-Type", contentType),
	} {
		assert.Equal(t, http.StatusBadRequest, got.status, want)
		assert.Contains(t, decoded[datasetJSON](t, got.body).Error, want)
	}
	assert.Empty(t, s.store.List())
}

// figures waits for the Overview and returns what it says about the time.
func figures(tab *browsertest.Tab) []string {
	tab.WaitFor(".verdict")
	return tab.Texts(".verdict h1, .verdict .figure, .verdict td, .grid td")
}

func filesUnder(t *testing.T, folder string) (paths []string) {
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// checkEveryWayIn imports a folder of two ranks as a zip, as a folder, as loose files and by path.
func checkEveryWayIn(t *testing.T, folder, bottleneck string) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	require.NoError(t, archive.AddFS(os.DirFS(folder)))
	require.NoError(t, archive.Close())
	zipped := filepath.Join(t.TempDir(), "capture.zip")
	require.NoError(t, os.WriteFile(zipped, packed.Bytes(), 0o600))

	s := newSiteWith(t, filepath.Dir(folder), Options{})
	tab := s.tab()
	tab.Open("")
	tab.Drop(".dropzone", zipped)
	want := figures(tab)
	tab.WaitFor("[data-bottleneck=" + bottleneck + "]")
	assert.Equal(t, []string{"0", "1"}, tab.Texts("[aria-label=Rank] a"))
	tab.Follow(".stepbar a[href*=timeline]")
	tab.WaitFor("canvas")
	tab.Follow(".stepbar a[href*=attribution]")
	tab.WaitText("tbody", "MatMul")

	tab.Open("")
	tab.Drop("h1", folder)
	assert.Equal(t, want, figures(tab), "dropped folder")

	tab.Open("")
	tab.Type("#import-path", filepath.Base(folder))
	tab.Press(kb.Enter)
	assert.Equal(t, want, figures(tab), "typed path")

	firstRank, err := filepath.Glob(filepath.Join(folder, "*_ascend_pt"))
	require.NoError(t, err)
	tab.Open("datasets/" + s.load(firstRank[0]))
	want = figures(tab)
	tab.Open("")
	browsertest.Run(tab, chromedp.SetUploadFiles(chromedp.CSS("input[name=files]"), filesUnder(t, firstRank[0])))
	assert.Equal(t, want, figures(tab), "loose files of one rank")
}

func TestEveryWayInGivesTheSameFigures(t *testing.T) {
	t.Run("sample", func(t *testing.T) {
		unpacked := unpackSample(t, t.TempDir(), "decode-comm-bound")
		checkEveryWayIn(t, unpacked, "communication")
	})
	t.Run("alexnet", func(t *testing.T) {
		checkEveryWayIn(t, captures.Path(t, "ascend/alexnet-text-level2"), "communication")
	})
}

func TestFolderBrowserMarksAndImportsCaptures(t *testing.T) {
	workspace := t.TempDir()
	unpackSample(t, filepath.Join(workspace, "runs"), "quickstart")
	require.NoError(t, os.Mkdir(filepath.Join(workspace, "runs", "<b>notes"), 0o700))
	tab := newSiteWith(t, workspace, Options{}).tab()
	tab.Open("")
	tab.Click("[data-browse]")
	tab.Click("[data-browse=runs]")
	tab.WaitText("[data-mark=''] .browser-name", "<b>notes")
	assert.Equal(t, []string{"quickstart"}, tab.Texts("[data-mark=capture] .browser-name"))
	tab.Click("[data-mark=capture] [data-import-path]")
	tab.WaitFor("[data-bottleneck=host]")
}

func TestUnusableDropSaysWhyAndLeavesNothing(t *testing.T) {
	notes := filepath.Join(t.TempDir(), "notes.txt")
	require.NoError(t, os.WriteFile(notes, []byte("not a capture\n"), 0o600))
	s := newSite(t)
	tab := s.tab()
	tab.Open("")
	tab.Drop(".dropzone", notes)
	assert.Contains(t, tab.Text("[data-importer] [role=alert]"), "notes.txt")
	assert.Empty(t, s.store.List())
}

func TestRawCaptureOffersItsCommandToCopy(t *testing.T) {
	workspace := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(workspace, "host_1_2_ascend_pt"), fstest.MapFS{
		"profiler_info_0.json":                 {Data: []byte(`{"config": {}}`)},
		"FRAMEWORK/torch.op_range":             {Data: []byte{1}},
		"PROF_000001_2_A/device_0/sample.json": {Data: []byte("{}")},
	}))
	tab := newSiteWith(t, workspace, Options{}).tab()
	tab.Open("")
	tab.Type("#import-path", "host_1_2_ascend_pt")
	tab.Press(kb.Enter)
	command := tab.Text("[role=alert] pre")
	assert.Contains(t, command, "analyse(")
	browsertest.Eval[bool](tab, `(navigator.clipboard.writeText = async (text) => { window.copied = text }), true`)
	tab.Click("[role=alert] [data-copy]")
	tab.WaitText("[data-copy]", "Copied")
	assert.Equal(t, command, browsertest.Eval[string](tab, "window.copied"))
}

func TestUploadShowsProgressAndCanBeCancelled(t *testing.T) {
	s := newSite(t)
	tab := s.tab()
	tab.Open("")
	tab.Throttle(20_000)
	tab.Drop(".dropzone", writeSample(t, t.TempDir(), "host-schedule-bound"))
	tab.WaitText("[data-job]", "Uploading")
	assert.Regexp(t, `^[\d.]+ (Ki)?B / [\d.]+ [KM]iB$`, tab.Text("[data-job-bytes]"))
	tab.Click("[data-job-cancel]")
	tab.Wait(`document.querySelector("[data-job]").hidden`)
	assert.Empty(t, tab.Texts("[role=alert]"))
	assert.Empty(t, s.store.List())
}

func TestDatasetsAreRenamedAndDeletedInTheList(t *testing.T) {
	s := newSite(t)
	s.sample("quickstart")
	tab := s.tab()
	tab.Open("")
	tab.Click("[data-action=rename]")
	tab.Type("#rename input", `<img src=x> "基线"`)
	tab.Press(kb.Enter)
	tab.WaitText("#datasets .name", `<img src=x> "基线"`)

	tab.Click("[data-action=delete]")
	assert.Contains(t, tab.Text("#delete p"), "基线")
	tab.Press(kb.Escape)
	assert.Len(t, s.store.List(), 1)
	tab.Click("[data-action=delete]")
	tab.Click("#delete [type=submit]")
	tab.WaitText("[data-datasets]", "None yet")
	assert.Empty(t, s.store.List())
}
