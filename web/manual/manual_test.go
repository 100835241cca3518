package manual

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var link = regexp.MustCompile(`href="([^"#:]*)(?:#([^"]*))?"`)

func TestEveryLinkLeadsToAPageAndItsHeading(t *testing.T) {
	byHref := map[string]Page{}
	for _, page := range Pages() {
		byHref[page.Href()] = page
	}
	require.Contains(t, byHref["manual/api"].HTML, `<a href="manual/security">`)
	for _, page := range Pages() {
		assert.True(t, strings.HasPrefix(page.HTML, "<h1"), "%s starts with its title", page.Name)
		assert.NotContains(t, page.HTML, "raw HTML omitted", page.Name)
		for _, match := range link.FindAllStringSubmatch(page.HTML, -1) {
			target, exists := byHref[match[1]]
			assert.True(t, exists && (match[2] == "" || strings.Contains(target.HTML, `id="`+match[2]+`"`)), "%s: %s", page.Name, match[0])
		}
	}
}
