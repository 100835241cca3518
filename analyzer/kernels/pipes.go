package kernels

import "stepscope/parser/profile"

// Bound is what limits a kernel.
type Bound uint8

// The bounds. BoundNeither has counters in which no pipe is near its limit.
const (
	BoundUnknown Bound = iota
	BoundArithmetic
	BoundMemory
	BoundNeither
	BoundCount = int(iota)
)

var boundNames = []string{"unknown", "arithmetic", "memory", "neither"}

func (v Bound) String() string { return profile.EnumName(boundNames, v) }

// MarshalText writes the name.
func (v Bound) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the name.
func (v *Bound) UnmarshalText(text []byte) error { return profile.ParseEnum(boundNames, text, v) }

// Pipes are the shares of cycles, from 0 to 1, in which each unit was busy,
// weighted by call time. They run side by side, so they can add up to more than 1.
type Pipes struct {
	Matrix profile.Optional[float64] `json:"matrix,omitzero"`
	Vector profile.Optional[float64] `json:"vector,omitzero"`
	Load   profile.Optional[float64] `json:"load,omitzero"`
	Store  profile.Optional[float64] `json:"store,omitzero"`
}

// The shares from which a pipe is the limit. The loads of a well-fed matrix unit
// run at 0.8 to 0.9 too, so beside a busy one they count only when saturated.
const (
	matrixBusy    = 0.8
	matrixFed     = 0.5
	matrixLoads   = 0.8
	loadSaturated = 0.95
	vectorBusy    = 0.7
)

func (p Pipes) bound() Bound {
	matrix, vector, moving := p.Matrix.Value, p.Vector.Value, max(p.Load.Value, p.Store.Value)
	memoryFrom := vectorBusy
	if matrix >= matrixFed {
		memoryFrom = loadSaturated
	} else if matrix > 0 {
		memoryFrom = matrixLoads
	}
	switch {
	case matrix >= matrixBusy, vector >= vectorBusy && (vector >= moving || moving < memoryFrom):
		return BoundArithmetic
	case moving >= memoryFrom:
		return BoundMemory
	case !p.Load.Known || !p.Matrix.Known && !p.Vector.Known:
		return BoundUnknown
	}
	return BoundNeither
}

// pipeSums holds, for each pipe, the busy time and the time that was measured.
type pipeSums [4]struct{ busy, measured float64 }

func (p *pipeSums) add(other pipeSums) {
	for i := range p {
		p[i].busy, p[i].measured = p[i].busy+other[i].busy, p[i].measured+other[i].measured
	}
}

func (p *pipeSums) mean() (pipes profile.Optional[Pipes]) {
	for i, share := range [...]*profile.Optional[float64]{&pipes.Value.Matrix, &pipes.Value.Vector, &pipes.Value.Load, &pipes.Value.Store} {
		if p[i].measured > 0 {
			*share, pipes.Known = profile.Some(p[i].busy/p[i].measured), true
		}
	}
	return pipes
}

// sumPipes is indexed by symbol, and empty without counters.
func sumPipes(rank *profile.Rank) []pipeSums {
	if len(rank.Measures) == 0 {
		return nil
	}
	sums := make([]pipeSums, len(rank.Symbols))
	for _, m := range rank.Measures {
		sum, took := &sums[rank.Slices.Symbol[m.Slice]], float64(rank.Slices.Dur[m.Slice])
		for i, share := range [...]float32{m.Matrix, m.Vector, m.Load, m.Store} {
			if share >= 0 {
				sum[i].busy, sum[i].measured = sum[i].busy+float64(share)*took, sum[i].measured+took
			}
		}
	}
	return sums
}
