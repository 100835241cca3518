package web

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/web/browsertest"
)

const quickstart = `{"sample": "quickstart"}`

func TestOnlyLoopbackGoesWithoutAToken(t *testing.T) {
	for address, needed := range map[string]bool{
		"127.0.0.1:8420": false, "localhost:0": false, "[::1]:8420": false, ":8420": true, "0.0.0.0:8420": true, "[::]:1": true, "npu-7:80": true,
	} {
		assert.Equal(t, needed, TokenFor(address) != "", address)
	}
	assert.NotEqual(t, TokenFor(":1"), TokenFor(":1"))
}

func TestForeignHostsAreRefused(t *testing.T) {
	s := newSiteWith(t, t.TempDir(), Options{Hosts: []string{"Notebook.example:8888"}})
	for host, status := range map[string]int{
		"localhost:9000": 200, "[::1]:8420": 200, "127.0.0.1": 200, "notebook.example": 200,
		"rebound.example:8420": 403, "localhost.rebound.example": 403, "127.0.0.1.rebound.example": 403,
	} {
		assert.Equal(t, status, s.do("GET", "api/datasets", "", "Host", host).status, host)
	}
	assert.Contains(t, s.do("GET", "", "", "Host", "lab.example", "Accept", "text/html").body, "--allow-host lab.example")
}

func TestWritesFromOtherOriginsAreRefused(t *testing.T) {
	s := newSiteWith(t, t.TempDir(), Options{Hosts: []string{"notebook.example:8888"}})
	id := s.sample("quickstart")
	for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://localhost:1"}, {"Origin", "null"}} {
		assert.Equal(t, http.StatusForbidden, s.do("POST", "api/datasets", quickstart, header...).status, header)
		assert.Equal(t, http.StatusForbidden, s.do("DELETE", "api/datasets/"+id, "", header...).status, header)
	}
	assert.Len(t, s.store.List(), 1)
	assert.Equal(t, http.StatusNoContent, s.do("DELETE", "api/datasets/"+id, "", "Origin", "http://notebook.example:8888").status)
}

func TestTokenIsNeededEverywhereAndLeavesTheAddress(t *testing.T) {
	s := newSiteWith(t, t.TempDir(), Options{Token: "RIGHT"})
	for _, address := range []string{"", "?token=WRONG", "?token=", "api/datasets", "manual/security", "static/0/app.css", "nothing"} {
		assert.Equal(t, http.StatusUnauthorized, s.do("GET", address, "").status, address)
	}
	assert.Equal(t, http.StatusOK, s.do("GET", "api/datasets", "", "Authorization", "Bearer RIGHT", "Host", "npu-7:8420").status)

	tab := s.tab()
	tab.Open("?token=RIGHT")
	assert.Equal(t, s.url, browsertest.Eval[string](tab, "location.href"))
	assert.Empty(t, browsertest.Eval[string](tab, "document.cookie"))
	tab.Click("[data-sample=quickstart]")
	tab.WaitFor("[data-bottleneck=host]")
}

func TestPolicyForbidsInlineAndForeignCode(t *testing.T) {
	policy := newSite(t).do("GET", "", "").header.Get("Content-Security-Policy")
	assert.Contains(t, policy, "default-src 'none'; script-src 'self'; style-src 'self';")
	assert.NotContains(t, policy, "unsafe")
}

func TestPathsStayInTheWorkspace(t *testing.T) {
	outside, workspace := t.TempDir(), t.TempDir()
	secret := writeSample(t, outside, "quickstart")
	require.NoError(t, os.Symlink(outside, filepath.Join(workspace, "link")))
	climb, err := filepath.Rel(workspace, secret)
	require.NoError(t, err)
	s := newSiteWith(t, workspace, Options{})
	for _, path := range []string{secret, climb, "link", "link/quickstart.zip"} {
		info, refusal := s.importPath(path)
		assert.NotEqual(t, "ready", info.State, path)
		assert.NotEmpty(t, refusal, path)
		listing := s.do("GET", "api/workspace?path="+url.QueryEscape(path), "")
		assert.GreaterOrEqual(t, listing.status, 400, path)
	}
}

func TestPagesWorkBehindAProxy(t *testing.T) {
	const prefix = "/user/li@lab/proxy/8420"
	for name, strips := range map[string]bool{"that strips the prefix": true, "that keeps it": false} {
		t.Run(name, func(t *testing.T) {
			options := Options{Token: "T"}
			if !strips {
				options.Prefix = prefix
			}
			backend, err := url.Parse(newSiteWith(t, t.TempDir(), options).url)
			require.NoError(t, err)
			var forward http.Handler = httputil.NewSingleHostReverseProxy(backend)
			if strips {
				forward = http.StripPrefix(prefix, forward)
			}
			proxy := httptest.NewServer(forward)
			t.Cleanup(proxy.Close)

			// The tab fails on any request outside the prefix.
			tab := browsertest.New(t, proxy.URL+prefix+"/")
			tab.Open("?token=T")
			tab.Follow("[data-sample=quickstart]")
			for _, section := range []string{"timeline", "attribution", "actions", "compare"} {
				tab.Follow(".stepbar a[href*=" + section + "]")
				assert.Contains(t, browsertest.Eval[string](tab, "location.pathname"), section)
			}
			tab.Follow("a[href^=manual]")
			tab.WaitFor(".prose h1")
			tab.Follow(".brand")
			tab.WaitText("#datasets", "quickstart")
		})
	}
}

func TestPrefixIsOptionalAndGetsItsSlash(t *testing.T) {
	s := newSiteWith(t, t.TempDir(), Options{Prefix: "proxy/8420/"})
	assert.Equal(t, s.get("api/samples"), s.get("proxy/8420/api/samples"))
	assert.Equal(t, "/proxy/8420/?lang=zh", s.do("GET", "proxy/8420?lang=zh", "").header.Get("Location"))
}
