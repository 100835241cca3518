// Package manual renders the pages of docs/ for the browser.
package manual

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"stepscope/docs"
)

// Page is one topic.
type Page struct {
	// Name is the file's name without ".md".
	Name, Title string
	// HTML holds no raw HTML from the source.
	HTML string
}

// Href is the page's address from the site's root.
func (p Page) Href() string { return "manual/" + p.Name }

// Language is the code of the language that the page is written in.
func (p Page) Language() string {
	_, code, _ := strings.Cut(p.Name, ".")
	return cmp.Or(code, "en")
}

// readingOrder follows a user's way through the product. Other pages come last.
var readingOrder = []string{
	"quickstart.zh", "capturing", "inputs-ascend", "inputs-dcu", "metrics", "timeline", "kernels", "advice", "comparison",
	"sweeps", "cli", "api", "export", "storage", "limits", "security", "performance", "architecture",
}

// Pages returns the manual in reading order.
var Pages = sync.OnceValue(func() (pages []Page) {
	// Alignment by attribute, since the content security policy forbids style attributes.
	tables := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	markdown := goldmark.New(goldmark.WithExtensions(tables), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	files, _ := fs.Glob(docs.FS, "*.md") // the pattern is valid
	for _, file := range files {
		source, _ := docs.FS.ReadFile(file) // embedded files are always readable
		heading, _, _ := strings.Cut(string(source), "\n")
		page := Page{Name: strings.TrimSuffix(file, ".md"), Title: strings.TrimPrefix(heading, "# ")}
		document := markdown.Parser().Parse(text.NewReader(source))
		page.relink(document)
		var html strings.Builder
		_ = markdown.Renderer().Render(&html, source, document) // a Builder takes every write
		page.HTML = html.String()
		pages = append(pages, page)
	}
	place := func(page Page) uint { return uint(slices.Index(readingOrder, page.Name)) }
	slices.SortStableFunc(pages, func(a, b Page) int { return cmp.Compare(place(a), place(b)) })
	return pages
})

// relink points links between files at their pages. A link to a part of the
// source tree that is not embedded becomes its text, and so does a picture.
func (p Page) relink(node ast.Node) {
	for child := node.FirstChild(); child != nil; {
		next := child.NextSibling()
		p.relink(child)
		if link, ok := child.(*ast.Link); child.Kind() == ast.KindImage || ok && !p.retarget(link) {
			for child.HasChildren() {
				node.InsertBefore(node, child, child.FirstChild())
			}
			node.RemoveChild(node, child)
		}
		child = next
	}
}

func (p Page) retarget(link *ast.Link) bool {
	file, fragment, _ := strings.Cut(string(link.Destination), "#")
	if strings.Contains(file, "://") {
		return true
	}
	if file != "" {
		if _, err := fs.Stat(docs.FS, file); err != nil {
			return false
		}
		p.Name = strings.TrimSuffix(file, ".md")
	}
	link.Destination = []byte(strings.TrimSuffix(p.Href()+"#"+fragment, "#"))
	return true
}
