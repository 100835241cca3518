// Package web serves the pages and the API. Its handlers decode, call and render.
package web

import (
	"net/http"
	"path"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/klauspost/compress/gzhttp"

	"stepscope/analyzer/dataset"
	"stepscope/parser/profile"
	"stepscope/web/static"
)

// Options configure a server.
type Options struct {
	Store *dataset.Store
	// Prefix is the path under which a proxy offers the server, such as
	// "/proxy/8420". Requests may come with it or without.
	Prefix string
	// Token, if set, must come with every request. See TokenFor.
	Token string
	// Hosts are the names other than loopback that browsers may use.
	Hosts []string
}

// Server is the whole site.
type Server struct {
	Options
}

// New returns the site's handler.
func New(options Options) http.Handler {
	s := &Server{Options: options}
	r := chi.NewRouter()
	r.Use(middleware.Recoverer, middleware.GetHead, s.guard)
	r.NotFound(handle(func(*call) error { return profile.Say("request.no_page") }))
	r.MethodNotAllowed(handle(func(c *call) error { return profile.Say("request.no_method", "method", c.r.Method) }))
	r.Get("/static/{version}/*", func(w http.ResponseWriter, r *http.Request) { static.Serve(w, r, chi.URLParam(r, "*")) })
	s.routes(r)
	return gzhttp.GzipHandler(withOptionalPrefix(path.Join("/", options.Prefix), r))
}

func withOptionalPrefix(prefix string, site http.Handler) http.Handler {
	if prefix == "/" {
		return site
	}
	stripped := http.StripPrefix(prefix, site)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == prefix:
			// Relative addresses need the closing slash.
			slashed := *r.URL
			slashed.Path, slashed.RawPath = prefix+"/", ""
			http.Redirect(w, r, slashed.RequestURI(), http.StatusTemporaryRedirect)
		case strings.HasPrefix(r.URL.Path, prefix+"/"):
			r = r.Clone(r.Context())
			r.URL.RawPath = "" // a proxy may escape the prefix differently, such as a user name with @
			stripped.ServeHTTP(w, r)
		default:
			site.ServeHTTP(w, r)
		}
	})
}
