package main

import (
	"os"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory. It spares a small capture
// the collections that a low percentage would otherwise start at once.
var ballast []byte //nolint:unused // being there is its use

// tuneCollector trades collections for memory. They are cheap here, because
// nearly all of the heap is columns without pointers.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 128<<20)
		debug.SetGCPercent(15)
	}
}
