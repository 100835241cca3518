package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/dataset"
	"stepscope/samples"
	"stepscope/web/browsertest"
)

func TestMain(m *testing.M) {
	defer browsertest.Close()
	m.Run()
}

// site is a running server with a store and a workspace of its own.
type site struct {
	t     *testing.T
	store *dataset.Store
	// url ends in a slash.
	url string
	// data is the store's folder.
	data string
}

func newSite(t *testing.T) *site { return newSiteWith(t, t.TempDir(), Options{}) }

func newSiteWith(t *testing.T, workspace string, options Options) *site {
	data := t.TempDir()
	store, err := dataset.OpenStore(dataset.Config{Data: data, Workspace: workspace})
	require.NoError(t, err)
	options.Store = store
	server := httptest.NewServer(New(options))
	t.Cleanup(func() {
		server.Close()
		require.NoError(t, store.Close())
	})
	return &site{t, store, server.URL + "/", data}
}

// tab opens a browser tab on the site, or skips the test.
func (s *site) tab() *browsertest.Tab { return browsertest.New(s.t, s.url) }

// sample imports a sample and returns its id.
func (s *site) sample(name string) string {
	content, err := samples.FS.ReadFile(name + ".zip")
	require.NoError(s.t, err)
	return s.ready(s.store.ImportContent(name+".zip", content))
}

// load imports files or folders from anywhere and returns the dataset's id.
func (s *site) load(paths ...string) string { return s.ready(s.store.ImportAnywhere(paths...)) }

func (s *site) ready(id string, err error) string {
	s.t.Helper()
	require.NoError(s.t, err)
	_, err = s.store.Wait(s.t.Context(), id)
	require.NoError(s.t, err)
	return id
}

// answer is a response, read to its end.
type answer struct {
	status int
	header http.Header
	body   string
}

// do sends a request with name, value pairs as headers, and follows no redirect.
func (s *site) do(method, address, body string, headers ...string) answer {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+address, strings.NewReader(body))
	require.NoError(s.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return answer{response.StatusCode, response.Header, string(content)}
}

// get returns the body at an address that must be there.
func (s *site) get(address string) string {
	s.t.Helper()
	got := s.do(http.MethodGet, address, "")
	require.Equal(s.t, http.StatusOK, got.status, got.body)
	return got.body
}

func decoded[T any](t *testing.T, body string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(body), &value), body)
	return value
}
