// Package chrometrace is the one streaming, parallel reader of trace-event JSON.
// A Dialect tells it what one profiler's events mean.
package chrometrace

import "stepscope/parser/profile"

// Dialect holds the particulars of one profiler's trace.
type Dialect struct {
	// Inspect sees every slice, instant, counter and flow end, on any goroutine
	// and sometimes twice, so it must be quick and have no other effect than
	// changing the event: its times, Key, Qualifier, Name or Drop.
	Inspect func(event *Event)
	// Describe is called once per distinct site, in a fixed order and after the
	// whole file is read. Returning false drops the site's slices. For a site
	// that only anchors flows (Phase 's') just the lane counts.
	Describe func(site Site) (profile.Lane, profile.Symbol, bool)
	// DescribeCounter does the same for one series of a counter event. If it is
	// nil, counters are left out.
	DescribeCounter func(site Site, series string) (profile.Counter, bool)
	// Origin, if set, returns what to add to every time once the header is known.
	Origin func(header Header) profile.Time
}

// Site is what the events at one place in a trace share.
type Site struct {
	// Phase is 'X' for slices (B and E pairs too), 'i', 'C' or 's'.
	Phase                               byte
	Pid, Tid, Name, Category, Qualifier string
	// Process, Labels and Thread come from the metadata events, and may be empty.
	Process, Labels, Thread string
}

// Header holds the top-level members of a trace other than traceEvents, as JSON.
type Header map[string][]byte

// Trace is what ReadFile learned besides the events that it gave to the builder.
type Trace struct {
	Header Header
	// Captured holds the events for which Inspect set Capture, in file order.
	Captured []Captured
}

// Captured is an event kept whole for the dialect.
type Captured struct {
	Ts   profile.Time
	Args []byte
}
