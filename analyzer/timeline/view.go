package timeline

import (
	"sync"
	"sync/atomic"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/parser/profile"
)

// View answers queries about one rank, and is safe for concurrent use. Keep it
// for as long as the rank is open: it remembers what is too slow to redo per
// request. Its answers hold none of the rank's memory.
type View struct {
	Rank  *profile.Rank
	Index *Index
	Cover *breakdown.Cover
	Gaps  *idle.Gaps
	// Args returns the JSON object with that id, which is never zero.
	Args func(profile.ArgsID) ([]byte, error)

	// The causes depend on the other ranks, so they cannot be in the Index.
	causesOnce   sync.Once
	causesBefore []breakdown.CauseTimes
	lastMatch    atomic.Pointer[Match]
}
