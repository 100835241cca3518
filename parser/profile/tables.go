package profile

import (
	"cmp"
	"sort"
)

// Flow is an arrow that the capture draws between two slices.
type Flow struct {
	From, To SliceID
	Category StringID
}

// CounterRole marks the counters that analyses read.
type CounterRole uint8

// The counter roles.
const (
	CounterOther     CounterRole = iota
	CounterFrequency             // core clock in MHz
	CounterMemory
	CounterBandwidth
)

// Counter is one series. Its samples are First up to End, ordered by time.
type Counter struct {
	Group, Name, Unit string
	Role              CounterRole
	Device            int
	First, End        int
}

// Samples holds the values of all counters.
type Samples struct {
	At    []Time
	Value []float64
}

// Measure holds the hardware counters of one kernel call. Ratios are shares of
// its cycles from 0 to 1, and negative where the capture gives none.
type Measure struct {
	Slice SliceID
	// Args is the kernel's whole table row.
	Args ArgsID
	// Matrix and Vector are arithmetic; Load and Store move device memory.
	Matrix, Vector, Load, Store float32
}

// MeasureOf returns the hardware counters of a slice, or nil.
func (r *Rank) MeasureOf(id SliceID) *Measure {
	at, found := sort.Find(len(r.Measures), func(i int) int { return cmp.Compare(id, r.Measures[i].Slice) })
	if !found {
		return nil
	}
	return &r.Measures[at]
}

// MemorySample is the state of the framework's device allocator, in bytes.
type MemorySample struct {
	At                  Time
	Allocated, Reserved int64
}

// Allocation is one device tensor. Start or End is 0 when it lies outside the capture.
type Allocation struct {
	Start, End Time
	Bytes      int64
	Operator   StringID
}

// Total is one row of a statistics table, for a kernel or a host call.
type Total struct {
	Count  int64
	Sum    Time
	Min    Time // 0 when not given
	Max    Time // 0 when not given
	Symbol SymbolID
}

// StepWindow is the device time that the exporter assigned to a step.
type StepWindow struct {
	Number     int64
	Start, End Time
}

// VendorStep is one row of the vendor's own step table.
type VendorStep struct {
	// Step is empty when the row covers the whole capture.
	Step string
	// FromDatabase tells which of the vendor's two windowing rules applies.
	FromDatabase bool
	// Phase is set by exporters that label steps.
	Phase                                   Phase
	Computing, Exposed, Communication, Free Time
	Stage, Bubble, Preparing                Optional[Time]
}

// Transfer is the vendor's account of one collective.
type Transfer struct {
	Start, Elapsed, Transit Time
	// Name and Group equal those of the collective's Symbol, if it has one.
	Name, Group StringID
	// Operation is as in Symbol. vocabulary.Label fills it.
	Operation StringID
}

// Link is the traffic from one rank to another, for one operation in one group.
type Link struct {
	Group, Operation, Transport string
	// From and To are global ranks where the group's members are known, and
	// positions in the group otherwise.
	From, To int
	Bytes    int64
	Transit  Time
}
