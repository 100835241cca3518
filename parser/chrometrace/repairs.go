package chrometrace

import "stepscope/parser/profile"

// repairKind is one way in which a trace can be damaged and still be read.
type repairKind int

const (
	brokenEvent repairKind = iota
	strayComma
	damagedName
	negativeDuration
	unmatchedEdge
	repairKinds
)

// tally counts repairs and remembers the byte offset of the first.
type tally struct {
	count int
	first int64
}

func (t *tally) add(other tally) {
	if t.count == 0 || other.count > 0 && other.first < t.first {
		t.first = other.first
	}
	t.count += other.count
}

type repairs [repairKinds]tally

var repairMessages = [repairKinds]string{
	"repaired.broken_event", "repaired.stray_comma", "repaired.damaged_name",
	"repaired.negative_duration", "repaired.unmatched_edge",
}

func (r *repairs) report(file string, rank *profile.Rank) {
	for kind, tally := range r {
		if tally.count > 0 {
			rank.Warn(repairMessages[kind], "file", file, "count", tally.count, "offset", tally.first)
		}
	}
}
