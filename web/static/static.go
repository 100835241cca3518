// Package static embeds the style sheets and scripts.
package static

import (
	"bytes"
	"embed"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/http"
	"path"
	"sync"
	"time"
)

//go:embed css/*.css js icon.svg
var files embed.FS

// Stylesheet joins css/*.css by name, so the shared files, which start with an
// underscore, come before those of the areas.
var Stylesheet = sync.OnceValue(func() []byte { return join("css") })

// version changes with any file. It is part of every address, so browsers keep
// files for good and modules import each other by plain relative names.
var version = sync.OnceValue(func() string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(join("."))) })

func join(folder string) (joined []byte) {
	// Embedded files are always readable, and a folder reads as nothing.
	_ = fs.WalkDir(files, folder, func(name string, _ fs.DirEntry, _ error) error {
		text, _ := files.ReadFile(name)
		joined = append(joined, text...)
		return nil
	})
	return joined
}

// URL is the address of a file such as "js/app.js", relative to the site's root.
func URL(name string) string { return "static/" + version() + "/" + name }

// Serve answers with one file. "app.css" is the Stylesheet.
func Serve(w http.ResponseWriter, r *http.Request, name string) {
	w.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	if name == "app.css" {
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(Stylesheet()))
		return
	}
	http.ServeFileFS(w, r, files, name)
}

// Beside lists the modules in a script's own folder, which it goes on to import.
func Beside(script string) (modules []string) {
	if folder := path.Dir(script); folder != "js" {
		modules, _ = fs.Glob(files, folder+"/*.js") // the pattern is valid
	}
	return modules
}
