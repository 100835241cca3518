package chrometrace

import "stepscope/parser/profile"

// Event is one trace event. Its bytes are JSON text without the quotes, still
// escaped, and valid only during Inspect.
type Event struct {
	Phase                        byte
	Name, Category, Pid, Tid, ID []byte
	// Args is the args object with its braces, or empty.
	Args    []byte
	Ts, Dur profile.Time

	// Key becomes profile.Row.Key.
	Key uint64
	// Qualifier separates sites that agree in all else. It starts empty: append
	// what Describe needs from Args, and only what repeats from event to event.
	Qualifier []byte
	// Drop leaves the event out. A dropped slice is not counted.
	Drop bool
	// Capture also hands the event back in Trace.Captured.
	Capture bool
}

// Arg returns the value of a member of Args, without quotes if it is a string,
// or nil. Write the key with its quotes, as in `"correlation"`.
func (e *Event) Arg(quotedKey string) []byte { return nil }

// ArgNumber is Arg for a whole number that is not negative.
func (e *Event) ArgNumber(quotedKey string) (uint64, bool) { return 0, false }
