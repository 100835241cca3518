package analyzer_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layers lists what each place may import of ours. The first place that holds a package decides.
var layers = []struct {
	place  string
	allows []string
}{
	{"parser/profile", nil},
	{"parser/source", []string{"parser/profile", "parser/source"}},
	{"parser", []string{"parser"}},
	{"analyzer/dataset", []string{"parser", "analyzer"}},
	{"analyzer", []string{"parser/profile", "analyzer"}},
	{"web", []string{"parser/profile", "analyzer", "web", "samples", "docs"}},
	{"cmd", []string{"parser/profile", "analyzer", "web", "samples", "cmd"}},
}

func within(pkg, place string) bool { return pkg == place || strings.HasPrefix(pkg, place+"/") }

// importsByPackage leaves out the packages that only tests use.
func importsByPackage(t *testing.T) map[string][]string {
	t.Helper()
	listing, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "stepscope/cmd/stepscope").Output()
	require.NoError(t, err)
	imports := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		if pkg, ours := strings.CutPrefix(fields[0], "stepscope/"); ours {
			imports[pkg] = fields[1:]
		}
	}
	require.Contains(t, imports, "analyzer")
	return imports
}

func TestDataFlowsOneWay(t *testing.T) {
	for pkg, imports := range importsByPackage(t) {
		var allowed []string
		for _, layer := range slices.Backward(layers) {
			if within(pkg, layer.place) {
				allowed = layer.allows
			}
		}
		isAnalysis := within(pkg, "analyzer") && !within(pkg, "analyzer/dataset")
		for _, imported := range imports {
			own, ours := strings.CutPrefix(imported, "stepscope/")
			permitted := !ours || slices.ContainsFunc(allowed, func(place string) bool { return within(own, place) })
			touchesFiles := within(imported, "os") || imported == "io/fs" || imported == "net/http" || within(own, "analyzer/dataset")
			assert.True(t, permitted && (!isAnalysis || !touchesFiles), "%s imports %s", pkg, imported)
		}
	}
}
