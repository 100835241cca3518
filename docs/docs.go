// Package docs embeds the manual, which the server shows under /manual/.
package docs

import "embed"

// FS holds the manual's pages.
//
//go:embed *.md
var FS embed.FS
