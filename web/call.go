package web

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"
	"github.com/goccy/go-json"

	"stepscope/analyzer/dataset"
	"stepscope/parser/profile"
	"stepscope/web/locale"
	"stepscope/web/view"
)

const (
	languageCookie = "stepscope_lang"
	maxBody        = 1 << 20
)

// call is one request and the means to answer it.
type call struct {
	w      http.ResponseWriter
	r      *http.Request
	Locale *locale.Locale
	Page   *view.Page
	// Dataset is set by withDataset.
	Dataset *dataset.Dataset
}

func newCall(w http.ResponseWriter, r *http.Request) *call {
	path, query := strings.TrimPrefix(r.URL.EscapedPath(), "/"), r.URL.Query()
	chosen := ""
	if cookie, err := r.Cookie(languageCookie); err == nil {
		chosen = cookie.Value
	}
	l := locale.For(query.Get("lang"), chosen, r.Header.Get("Accept-Language"))
	root := cmp.Or(strings.Repeat("../", strings.Count(path, "/")), "./")
	return &call{w: w, r: r.WithContext(l.Context(r.Context())), Locale: l, Page: &view.Page{Root: root, Path: path, Query: query}}
}

// handle adapts a handler. An error that it returns is worded for the user.
func handle(handler func(*call) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := newCall(w, r)
		w.Header().Set("Cache-Control", "private, no-cache")
		if err := handler(c); err != nil && r.Context().Err() == nil {
			c.fail(err)
		}
	}
}

// parameter returns a parameter of the route, or else of the query.
func (c *call) parameter(name string) string {
	return cmp.Or(chi.URLParam(c.r, name), c.Page.Query.Get(name))
}

// badParameter is the refusal of a parameter's value.
func (c *call) badParameter(name string) error {
	return profile.Say("request.bad_parameter", "name", name, "value", c.parameter(name))
}

// decode reads a JSON body.
func (c *call) decode(into any) error {
	body, err := io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, maxBody))
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		return profile.Say("request.bad_body", "reason", err)
	}
	return nil
}

// form reads a submitted form. One that cannot be read is refused, since its
// empty fields would clear what is stored.
func (c *call) form() (url.Values, error) {
	c.r.Body = http.MaxBytesReader(c.w, c.r.Body, maxBody)
	if err := cmp.Or(c.r.ParseForm(), c.r.ParseMultipartForm(maxBody)); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return nil, profile.Say("request.bad_body", "reason", err)
	}
	return c.r.PostForm, nil
}

// render answers with a page, or with a part of one that a script asked for.
func (c *call) render(component templ.Component) error { return c.renderAs(http.StatusOK, component) }

func (c *call) renderAs(status int, component templ.Component) error {
	var page bytes.Buffer
	if err := component.Render(c.r.Context(), &page); err != nil {
		return err
	}
	if c.Page.Query.Has("lang") {
		const year = 365 * 24 * 60 * 60
		http.SetCookie(c.w, &http.Cookie{Name: languageCookie, Value: c.Locale.Code, Path: "/", MaxAge: year, SameSite: http.SameSiteLaxMode})
	}
	c.send(status, "text/html; charset=utf-8", page.Bytes())
	return nil
}

// json answers with a value, its messages worded.
func (c *call) json(value any) error { return c.jsonAs(http.StatusOK, value) }

func (c *call) jsonAs(status int, value any) error {
	body, err := json.Marshal(locale.Fill(c.Locale, value))
	if err == nil {
		c.send(status, "application/json", append(body, '\n'))
	}
	return err
}

// download answers with a file to save.
func (c *call) download(name, contentType string, content []byte) {
	c.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	c.send(http.StatusOK, contentType, content)
}

func (c *call) send(status int, contentType string, body []byte) {
	c.w.Header().Set("Content-Type", contentType)
	c.w.WriteHeader(status)
	_, _ = c.w.Write(body) // a client that has left needs no answer
}

// redirect sends the browser to an address relative to the site's root.
// http.Redirect would make it absolute, and so lose a proxy's prefix.
func (c *call) redirect(address string) {
	c.w.Header().Set("Location", c.Page.Root+address)
	c.w.WriteHeader(http.StatusSeeOther)
}

func (c *call) wantsPage() bool {
	return !strings.HasPrefix(c.Page.Path, "api/") && strings.Contains(c.r.Header.Get("Accept"), "text/html")
}

// problem is the API's form of an error.
type problem struct {
	Error string `json:"error,omitempty"`
	Code  string `json:"code,omitempty"`
}

func (c *call) problem(err error) problem {
	reasons := dataset.Reasons(err)
	return problem{c.Locale.Lines(reasons), reasons[0].Code}
}

// statuses holds the refusals that are not plain bad requests, by id or by code.
var statuses = map[string]int{
	"not_found":         http.StatusNotFound,
	"not_ready":         http.StatusConflict,
	"limit":             http.StatusRequestEntityTooLarge,
	"failed":            http.StatusInternalServerError,
	"damaged_dataset":   http.StatusInternalServerError,
	"store":             http.StatusInsufficientStorage,
	"request.no_page":   http.StatusNotFound,
	"request.no_method": http.StatusMethodNotAllowed,
}

func (c *call) fail(err error) {
	status, title := http.StatusInternalServerError, "request.failed"
	if message, refused := errors.AsType[profile.Message](err); refused {
		status, title = cmp.Or(statuses[message.ID()], statuses[message.Code], http.StatusBadRequest), "request.refused"
	} else {
		slog.Error("request failed", "path", c.r.URL.Path, "error", err)
	}
	// Neither answer can fail: both hold nothing but two strings.
	if c.wantsPage() {
		_ = c.renderAs(status, view.ErrorPage(c.Page, c.Locale.T(title), c.problem(err).Error))
	} else {
		_ = c.jsonAs(status, c.problem(err))
	}
}

// turnAway answers a browser in plain text, since it could not fetch a page's style sheet either.
func (c *call) turnAway(status int, reason error) {
	if c.wantsPage() {
		http.Error(c.w, c.Locale.Error(reason), status)
	} else {
		_ = c.jsonAs(status, c.problem(reason))
	}
}
