// Package samples embeds the simulated captures that ship with the product.
package samples

import (
	"embed"
	"slices"
	"strings"
)

// FS holds NAME.zip for each sample.
//
//go:embed *.zip
var FS embed.FS

var displayOrder = []string{
	"quickstart", "host-schedule-bound", "host-schedule-bound-optimized", "decode-comm-bound", "prefill-compute-bound",
	"dcu-decode", "straggler", "memory-growth", "truncated-host-only", "sweep", "sweep-optimized",
}

// Names lists the samples in display order, without the extension.
func Names() []string {
	names := slices.Clone(displayOrder)
	files, _ := FS.ReadDir(".") // an embedded root is always readable
	for _, file := range files {
		if name := strings.TrimSuffix(file.Name(), ".zip"); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
