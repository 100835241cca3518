package profile

import "hash/maphash"

// SymbolID indexes a rank's Symbols.
type SymbolID uint32

// Symbol is everything about a slice that repeats from call to call. Analyses
// decide things once per symbol and then only index a table per slice.
type Symbol struct {
	// Bytes is the size of a collective or copy, or 0 when unknown.
	Bytes int64

	// Name is the name in the capture.
	Name StringID
	// Type is what calls are grouped by: the operator type on Ascend, and the
	// name elsewhere. Short is its readable form. vocabulary.Label fills both.
	Type, Short StringID
	// Shapes are written "4096,6144;4096,1024": tensors between semicolons,
	// empty for a scalar. Types and formats are parallel lists.
	Inputs, InputTypes, InputFormats, Outputs StringID
	// Group names a collective's communicator, the same on each of its ranks.
	// Operation is what it does, such as "all_reduce", when that is known.
	Group, Operation StringID
	// Blocks is the number of blocks launched.
	Blocks int32
	// Tokens, Requests and Phase are what a step marker or the shapes of an
	// attention kernel say about the step.
	Tokens, Requests int32
	Phase            Phase
	// Marker tells step markers (RoleStep) apart.
	Marker Marker

	Kind  Kind
	Class Class
	Role  Role
	Core  Core
	// InGraph marks device work that the capture says ran in a replayed graph.
	InGraph bool
	// Carrier marks a kernel whose only job is to run a collective.
	Carrier bool
}

// AddSymbol returns the id of symbol, adding it if it is new. It is for
// readers, before Seal, and not safe for concurrent use.
func (r *Rank) AddSymbol(symbol Symbol) SymbolID {
	id, slot, known := r.symbolsByHash.find(maphash.Comparable(lookupSeed, symbol), func(id SymbolID) bool { return r.Symbols[id] == symbol })
	if !known {
		id = SymbolID(len(r.Symbols))
		r.Symbols = append(r.Symbols, symbol)
		r.symbolsByHash[slot] = id
	}
	return id
}

// Kind says what a slice is, and so which bucket its time belongs to.
// The numbers of this and the other enumerations are stored: only append.
type Kind uint8

// Host kinds come first, then device work, then the rest of the device.
const (
	KindOther      Kind = iota
	KindFrame           // a Python function
	KindAnnotation      // a named range, step markers among them
	KindOperator        // a framework operator
	KindEnqueue         // handing an operator to the launch queue
	KindDequeue         // the launch thread running it
	KindRuntime         // a CANN, HIP or CUDA call
	KindKernel          // compute, fills included
	KindCollective
	KindCopy
	KindControl // a device wait, record or marker
	KindRepeat  // shows time that other slices already hold
	KindInstant
)

// IsWork reports whether slices of this kind keep the device busy.
func (v Kind) IsWork() bool { return v >= KindKernel && v <= KindCopy }

var kindNames = []string{
	"other", "frame", "annotation", "operator", "enqueue", "dequeue", "runtime",
	"kernel", "collective", "copy", "control", "repeat", "instant",
}

func (v Kind) String() string { return EnumName(kindNames, v) }

// MarshalText writes the name.
func (v Kind) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the name.
func (v *Kind) UnmarshalText(text []byte) error { return ParseEnum(kindNames, text, v) }
