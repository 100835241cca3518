package ascend

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// folder is one *_ascend_pt or PROF_* folder, or any folder of loose files.
type folder struct {
	path   string
	inputs []*input
}

var (
	// innerFolder matches the folders that exporters make inside a capture.
	innerFolder = regexp.MustCompile(`(?i)(^|/)(ASCEND_PROFILER_OUTPUT|FRAMEWORK|mindstudio_profiler_output|analyze|` +
		`(host|device_\d+)/(data|sqlite|summary|timeline))$|^(summary|timeline)$`)
	frameworkFolder = regexp.MustCompile(`(?i)_ascend_(pt|ms)$`)
)

func rootOf(in *input) string {
	dir := path.Dir(in.Path)
	if in.kind == chipFile && (deviceFolder.MatchString(path.Base(dir)+"/") || path.Base(dir) == "host") {
		dir = path.Dir(dir)
	}
	dir = path.Clean(innerFolder.ReplaceAllString(dir, ""))
	if isMsprofFolder(dir) && frameworkFolder.MatchString(path.Dir(dir)) {
		return path.Dir(dir)
	}
	return dir
}

func foldersOf(inputs []*input) []*folder {
	byPath := map[string]*folder{}
	for _, in := range inputs {
		root := rootOf(in)
		if byPath[root] == nil {
			byPath[root] = &folder{path: root}
		}
		byPath[root].inputs = append(byPath[root].inputs, in)
	}
	paths := slices.Sorted(maps.Keys(byPath))
	children := map[string]int{}
	for _, dir := range paths {
		if !isMsprofFolder(dir) {
			children[path.Dir(dir)]++
		}
	}
	var folders []*folder
	for _, dir := range paths {
		own, parent := byPath[dir], byPath[path.Dir(dir)]
		if parent != nil && parent != own && parent.contains(own, children[parent.path]) {
			parent.inputs = append(parent.inputs, own.inputs...)
			byPath[dir] = parent
		} else {
			folders = append(folders, own)
		}
	}
	return folders
}

// contains reports whether a folder directly below belongs to the same capture:
// the PROF_* folder of a framework's capture, or its renamed output folder.
func (f *folder) contains(child *folder, children int) bool {
	if isMsprofFolder(child.path) {
		return slices.ContainsFunc(f.inputs, func(in *input) bool {
			return in.kind == infoFile || in.kind == rawFramework || strings.Contains(in.Path, "ASCEND_PROFILER_OUTPUT/")
		})
	}
	return children == 1 && !child.has(infoFile) && f.has(infoFile) &&
		!slices.ContainsFunc(f.inputs, func(in *input) bool { return in.kind.standsAlone() && rootOf(in) == f.path })
}

func isMsprofFolder(dir string) bool { return strings.HasPrefix(path.Base(dir), "PROF_") }

func (f *folder) has(k kind) bool {
	return slices.ContainsFunc(f.inputs, func(in *input) bool { return in.kind == k })
}
