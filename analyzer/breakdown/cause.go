package breakdown

import "stepscope/parser/profile"

// Cause is why a device was idle.
type Cause uint8

// The causes.
const (
	CauseUnknown Cause = iota
	CauseLaunch
	CauseSync
	CauseBetweenSteps
	CauseGC
	CauseCompile
	CauseAllocator
	CausePeerWait
	CauseQueue
	CauseNoLoad
	CauseCount = int(iota)
)

var causeNames = []string{
	"unknown", "launch", "sync", "between_steps", "gc", "compile", "allocator", "peer_wait", "queue", "no_load",
}

func (v Cause) String() string { return profile.EnumName(causeNames, v) }

// MarshalText writes the name.
func (v Cause) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the name.
func (v *Cause) UnmarshalText(text []byte) error { return profile.ParseEnum(causeNames, text, v) }

// BlamesHost reports whether the cause counts toward the host score.
func (v Cause) BlamesHost() bool { return v < CausePeerWait }

// CauseTimes splits the idle bucket, indexed by Cause.
type CauseTimes [CauseCount]profile.Time

// Plus returns the sum of two splits.
func (c CauseTimes) Plus(other CauseTimes) CauseTimes {
	for cause, idle := range other {
		c[cause] += idle
	}
	return c
}

// Host is the idle time that counts toward the host score.
func (c CauseTimes) Host() (total profile.Time) {
	for cause, idle := range c {
		if Cause(cause).BlamesHost() {
			total += idle
		}
	}
	return total
}
