package ranks

import "stepscope/parser/profile"

// Collective is one collective call of one rank.
type Collective struct {
	Start, Dur profile.Time
	// Wait is the part of Dur spent waiting for other ranks, if Separated.
	Wait profile.Time
	// Slice is NoSlice for a collective known only from the vendor's table.
	Slice profile.SliceID
	// Match is the same for one collective on all its ranks, or -1. Compare fills it.
	Match int32
	// Kind indexes Traffic.Kinds.
	Kind      int32
	Separated bool
}

// Traffic is what Compare needs of a rank once its slices are gone.
type Traffic struct {
	// Collectives is ordered by start.
	Collectives []Collective
}
