package web

import (
	_ "embed"
	"html"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/docs"
	"stepscope/fixtures/captures"
	"stepscope/samples"
	"stepscope/web/browsertest"
)

//go:embed testdata/audit.js
var audit string

func capturePages(id string) (pages []string) {
	for _, section := range []string{"", "/steps", "/idle", "/ranks", "/kernels", "/memory", "/timeline", "/attribution", "/actions"} {
		pages = append(pages, "datasets/"+id+section)
	}
	return append(pages, "compare?before="+id+"&after="+id)
}

func TestPagesAreLabelledAndReadableInBothThemes(t *testing.T) {
	s := newSite(t)
	before, after := s.sample("host-schedule-bound"), s.sample("host-schedule-bound-optimized")
	pages := append(capturePages(s.sample("straggler")), "", "manual/security", "compare", "compare?before="+before+"&after="+after,
		"datasets/"+s.sample("memory-growth")+"/memory", "datasets/"+s.sample("sweep"))
	tab := s.tab()
	for _, page := range pages {
		tab.Open(page)
		for _, theme := range []string{"dark", "light"} {
			tab.Theme(theme)
			tab.Wait(`document.documentElement.dataset.theme === "` + theme + `" && !document.getAnimations().some(a => a instanceof CSSTransition)`)
			assert.Empty(t, browsertest.Eval[[]string](tab, audit), "%s, %s", page, theme)
		}
	}
}

// unworded matches an id that was put together at run time and has no wording,
// a value that wording was not given, and arithmetic that went wrong.
func unworded(t *testing.T) *regexp.Regexp {
	catalogs, err := fs.Glob(os.DirFS("locale"), "messages/*.en.toml")
	require.NoError(t, err)
	families := map[string]bool{}
	pattern := `<no value>|\bNaN\b|[+-]Inf\b|%!`
	for _, catalog := range catalogs {
		text, err := os.ReadFile("locale/" + catalog)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`(?m)^"(\w+)\.`).FindAllSubmatch(text, -1) {
			if family := string(match[1]); !families[family] {
				families[family], pattern = true, pattern+`|[>"]`+family+`\.[\w.-]*[<"]`
			}
		}
	}
	return regexp.MustCompile(pattern + `|>\w[\w.]* \w+="`)
}

var (
	scriptWords = regexp.MustCompile(`(?s)<script id="words".*?</script>`)
	manualLink  = regexp.MustCompile(`manual/[\w-]+`)
	fileName    = regexp.MustCompile(`\.(json|csv|db|log|zip|sort|q)[<"]$`)
)

func TestEveryPageOfEveryInputIsWorded(t *testing.T) {
	s, unworded := newSite(t), unworded(t)
	check := func(t *testing.T, id string) {
		pages := capturePages(id)
		if info, _ := s.store.Get(id); info.Ranks == 0 {
			pages = []string{"datasets/" + id + "/sweep"}
		}
		for _, page := range pages {
			got := s.do("GET", page, "", "Accept-Language", "zh")
			require.Equal(t, http.StatusOK, got.status, "%s: %s", page, got.body)
			for _, link := range manualLink.FindAllString(got.body, -1) {
				s.get(link)
			}
			for _, found := range unworded.FindAllString(html.UnescapeString(scriptWords.ReplaceAllString(got.body, "")), 3) {
				assert.Regexp(t, fileName, found, page)
			}
		}
	}
	for _, name := range samples.Names() {
		t.Run(name, func(t *testing.T) { check(t, s.sample(name)) })
	}
	for _, name := range []string{"ascend/alexnet-text-level2", "ascend/llm-longcat-910c", "dcu/torch-bw-vllm-qwen35-27b/4-8K"} {
		t.Run(name, func(t *testing.T) { check(t, s.load(captures.Path(t, name))) })
	}
}

func TestTheManualListsEveryAPIRouteAndNoOther(t *testing.T) {
	manual, err := docs.FS.ReadFile("api.md")
	require.NoError(t, err)
	var listed, served []string
	for _, match := range regexp.MustCompile("(?m)^\\| `([A-Z]+ /api/[^`?]*)").FindAllSubmatch(manual, -1) {
		listed = append(listed, string(match[1]))
	}
	router := chi.NewRouter()
	new(Server).routes(router)
	require.NoError(t, chi.Walk(router, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if strings.HasPrefix(route, "/api/") {
			served = append(served, method+" "+route)
		}
		return nil
	}))
	assert.ElementsMatch(t, served, listed)
}
