// Package gfx tells Hygon's cards from AMD's. Both run HIP, and no profiler says
// which it was: only the architecture number or the card's name does.
package gfx

import (
	"bytes"
	"strings"

	"stepscope/parser/profile"
)

var (
	hygonArchitectures = []string{"926", "928", "936", "938"}
	amdArchitectures   = []string{"908", "90a", "942", "950"}
	hygonCards         = []string{"K100", "K500", "Z100", "BW", "C-3000", "DCU", "HCU", "HYGON"}
)

// ByArchitecture looks for "gfx936", or "ISA936" as GEMM kernels' names have it.
func ByArchitecture(text []byte) (profile.Vendor, bool) {
	mentions := func(architectures []string) bool {
		for _, number := range architectures {
			if bytes.Contains(text, []byte("ISA"+number)) || bytes.Contains(text, []byte("gfx"+number)) {
				return true
			}
		}
		return false
	}
	if mentions(hygonArchitectures) {
		return profile.DCU, true
	}
	return profile.ROCm, mentions(amdArchitectures)
}

// IsHygonCard reports whether a device name is one of Hygon's.
func IsHygonCard(name string) bool {
	for _, prefix := range hygonCards {
		if strings.HasPrefix(strings.ToUpper(name), prefix) {
			return true
		}
	}
	return false
}
