package locale

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var placeholder = regexp.MustCompile(`{{[^}]*?\.(\w+)[^}]*}}`)

// placeholders maps each id of a language to the names that its wording uses.
func placeholders(t *testing.T, l *Locale) map[string][]string {
	all := map[string][]string{}
	for _, area := range l.catalog.areas() {
		for _, message := range area.parsed().messages {
			_, repeated := all[message.ID]
			assert.False(t, repeated, "%s is in two areas", message.ID)
			assert.True(t, l.Has(message.ID), "%s is not a quoted key at the start of its line", message.ID)
			names := []string{}
			for _, match := range placeholder.FindAllStringSubmatch(message.One+message.Other, -1) {
				names = append(names, match[1])
			}
			slices.Sort(names)
			all[message.ID] = slices.Compact(names)
		}
	}
	return all
}

func TestLanguagesHaveTheSameIDsAndPlaceholders(t *testing.T) {
	english, chinese := placeholders(t, English), placeholders(t, Chinese)
	for id, names := range english {
		assert.Equal(t, names, chinese[id], id)
	}
	for id := range chinese {
		assert.True(t, English.Has(id), "%s is in Chinese only", id)
	}
}

func TestEveryMessageRenders(t *testing.T) {
	for _, l := range []*Locale{English, Chinese} {
		for id, names := range placeholders(t, l) {
			var pairs []any
			for _, name := range names {
				pairs = append(pairs, name, "1")
			}
			text := l.T(id, pairs...)
			assert.NotEmpty(t, text, id)
			assert.NotContains(t, text, "<no value>", id)
		}
	}
}

var (
	catalogID  = regexp.MustCompile(`^[a-z][\w.-]*$`)
	scriptWord = regexp.MustCompile(`\bt\(\s*"([^"]+)"`)
)

// An id that is put together at run time escapes this test; the tests of the pages look for those.
func TestIDsInTheSourceExistAndGetTheirValues(t *testing.T) {
	known, checked := placeholders(t, English), 0
	require.NoError(t, filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules" || entry.Name() == ".git":
			return fs.SkipDir
		case strings.HasSuffix(path, ".js"):
			source, err := os.ReadFile(path)
			for _, match := range scriptWord.FindAllSubmatch(source, -1) {
				assert.True(t, English.Has(string(match[1])), "%s: no wording for %s", path, match[1])
			}
			return err
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			id, given, complete := wordingCall(node)
			if !catalogID.MatchString(id) {
				continue
			}
			checked++
			if names, ok := known[id]; assert.True(t, ok, "%s: no wording for %s", path, id) && complete {
				assert.Subset(t, given, names, "%s: values for %s", path, id)
			}
		}
		return nil
	}))
	assert.Greater(t, checked, 100)
}

// wordingCall reads T, Say or Warn with a literal id. complete tells whether all value names are literal too.
func wordingCall(node ast.Node) (id string, names []string, complete bool) {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 {
		return "", nil, false
	}
	arguments := call.Args
	switch function := call.Fun.(type) {
	case *ast.SelectorExpr:
		if !slices.Contains([]string{"T", "Say", "Warn"}, function.Sel.Name) {
			return "", nil, false
		}
	case *ast.Ident:
		if function.Name == "T" && len(arguments) > 1 {
			arguments = arguments[1:]
		} else if function.Name != "Say" {
			return "", nil, false
		}
	default:
		return "", nil, false
	}
	names = []string{}
	for i := 1; i < len(arguments); i += 2 {
		names = append(names, literal(arguments[i]))
	}
	return literal(arguments[0]), names, !slices.Contains(names, "")
}

func literal(expression ast.Expr) (text string) {
	if basic, ok := expression.(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(basic.Value)
	}
	return text
}
