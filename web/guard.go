package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"stepscope/parser/profile"
)

// JupyterLab shows proxied servers in a frame of its own origin, hence frame-ancestors.
var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
		"connect-src 'self'; base-uri 'self'; form-action 'self'; frame-ancestors 'self'",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
}

// TokenFor returns a new token for a listen address that other machines can
// reach, and nothing for loopback.
func TokenFor(address string) string {
	if host, _, _ := net.SplitHostPort(address); isLoopback(host) {
		return ""
	}
	return rand.Text()
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func hostname(hostPort string) string { return strings.ToLower((&url.URL{Host: hostPort}).Hostname()) }

// guard lets a request through only if this server's user can have meant it.
func (s *Server) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	for _, host := range s.Hosts {
		// A name that makes no origin matches no request either.
		_ = origins.AddTrustedOrigin("http://" + host)
		_ = origins.AddTrustedOrigin("https://" + host)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		c := newCall(w, r)
		switch {
		case s.Token == "" && !s.servesHost(hostname(r.Host)):
			c.turnAway(http.StatusForbidden, profile.Say("request.foreign_host", "host", r.Host))
		case origins.Check(r) != nil:
			c.turnAway(http.StatusForbidden, profile.Say("request.cross_origin"))
		case s.Token != "" && !s.hasToken(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			c.turnAway(http.StatusUnauthorized, profile.Say("request.no_token"))
		case s.isToken(c.Page.Query.Get("token")) && r.Method == http.MethodGet && c.wantsPage():
			// The token moves into a cookie, out of the history and of copied links.
			http.SetCookie(w, &http.Cookie{Name: s.tokenCookie(), Value: s.Token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
			c.redirect(c.Page.Here("token", "", "lang", c.Page.Query.Get("lang")))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// servesHost stops DNS rebinding, in which a site points its own name at
// loopback. A token stops it too, since that site has no way to learn it.
func (s *Server) servesHost(name string) bool {
	return isLoopback(name) || slices.ContainsFunc(s.Hosts, func(host string) bool { return hostname(host) == name })
}

func (s *Server) hasToken(r *http.Request) bool {
	cookie, err := r.Cookie(s.tokenCookie())
	return err == nil && s.isToken(cookie.Value) || s.isToken(r.URL.Query().Get("token")) ||
		s.isToken(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

func (s *Server) isToken(text string) bool {
	return s.Token != "" && subtle.ConstantTimeCompare([]byte(text), []byte(s.Token)) == 1
}

// tokenCookie differs between servers, because the ports of one host share their cookies.
func (s *Server) tokenCookie() string {
	return fmt.Sprintf("stepscope_%.4x", sha256.Sum256([]byte(s.Token)))
}
