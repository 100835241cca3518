package profile

import (
	"iter"
	"sort"
)

// SliceID indexes a rank's Slices.
type SliceID int32

// NoSlice stands for a missing slice.
const NoSlice SliceID = -1

// Slices holds every timed event, ordered by lane, then start, then longer
// first, then input order.
type Slices struct {
	Start  []Time
	Dur    []Time
	Symbol []SymbolID
	// Caller is what a slice ran for, or NoSlice. On the host that is the slice
	// around it on its lane; failing that, the operator around a runtime call
	// or the enqueue of a dequeue. On the device it is the launching call.
	// Following it always ends.
	Caller []SliceID
	// Args is empty when arguments were not kept.
	Args []ArgsID
}

// Len is the number of slices.
func (s *Slices) Len() int { return len(s.Start) }

// End returns the end of a slice.
func (s *Slices) End(id SliceID) Time { return s.Start[id] + s.Dur[id] }

// SymbolOf returns the symbol of a slice.
func (r *Rank) SymbolOf(id SliceID) *Symbol { return &r.Symbols[r.Slices.Symbol[id]] }

// Callers yields the chain that led to a slice, nearest first: for a kernel its
// runtime call, dequeue, enqueue and operators, as far as the capture has them.
func (r *Rank) Callers(id SliceID) iter.Seq[SliceID] {
	return func(yield func(SliceID) bool) {
		for at := r.Slices.Caller[id]; at != NoSlice && yield(at); {
			at = r.Slices.Caller[at]
		}
	}
}

// LaneKind says what a lane holds. One host thread has up to three lanes,
// because frames, operators and runtime calls nest only among themselves.
type LaneKind uint8

// The lane kinds, in display order.
const (
	LaneFrames    LaneKind = iota
	LaneOperators          // also annotations, enqueues and dequeues
	LaneRuntime
	LaneHostOther
	LaneStream
	LaneCollectives
	LaneDeviceOther // annotations on the device, and lanes that repeat others
)

// OnHost reports whether lanes of this kind belong to a host thread.
func (v LaneKind) OnHost() bool { return v < LaneStream }

var laneKindNames = []string{"frames", "operators", "runtime", "host_other", "stream", "collectives", "device_other"}

func (v LaneKind) String() string { return EnumName(laneKindNames, v) }

// MarshalText writes the name.
func (v LaneKind) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the name.
func (v *LaneKind) UnmarshalText(text []byte) error { return ParseEnum(laneKindNames, text, v) }

// Lane is one swimlane. Its slices are First up to End.
type Lane struct {
	Kind LaneKind
	// Group and Name are the capture's words, such as "CANN" and "Thread 17".
	Group, Name string
	// Process tells apart the processes of a merged capture. It is on device
	// lanes too, and may be empty throughout.
	Process string
	// Thread is shared by the lanes of one host thread.
	Thread string
	// Device is the id of a device lane's device.
	Device     int
	First, End SliceID
}

// Holds reports whether a slice is on this lane.
func (l *Lane) Holds(id SliceID) bool { return id >= l.First && id < l.End }

// LaneOf returns the index in Lanes of a slice's lane.
func (r *Rank) LaneOf(id SliceID) int {
	return sort.Search(len(r.Lanes), func(i int) bool { return r.Lanes[i].End > id })
}

// Sibling returns the lane of the given kind on the same host thread, or nil.
func (r *Rank) Sibling(lane int, kind LaneKind) *Lane {
	of := &r.Lanes[lane]
	for _, direction := range [...]int{-1, 1} {
		for i := lane; i >= 0 && i < len(r.Lanes); i += direction {
			other := &r.Lanes[i]
			if !other.Kind.OnHost() || other.Thread != of.Thread || other.Process != of.Process {
				break
			}
			if other.Kind == kind {
				return other
			}
		}
	}
	return nil
}

// FirstFrom returns the first slice of lane that starts at or after t, or lane.End.
func (r *Rank) FirstFrom(lane *Lane, t Time) SliceID {
	starts := r.Slices.Start[lane.First:lane.End]
	return lane.First + SliceID(sort.Search(len(starts), func(i int) bool { return starts[i] >= t }))
}

// Innermost returns the deepest slice of a host lane that is running at t, or NoSlice.
func (r *Rank) Innermost(lane *Lane, t Time) SliceID {
	for id := r.FirstFrom(lane, t+1) - 1; lane.Holds(id); id = r.Slices.Caller[id] {
		if r.Slices.End(id) > t || r.Slices.Start[id] == t {
			return id
		}
	}
	return NoSlice
}

// FirstWorkFrom returns the first position in Work that starts at or after t, or its length.
func (r *Rank) FirstWorkFrom(t Time) int {
	return sort.Search(len(r.Work), func(i int) bool { return r.Slices.Start[r.Work[i]] >= t })
}
