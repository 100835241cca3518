package ranks

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"stepscope/parser/profile"
)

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

// End is when the collective finished.
func (c *Collective) End() profile.Time { return c.Start + c.Dur }

// Kind is what like collectives have in common.
type Kind struct {
	Operation, Group    string
	Bytes               int64
	Fused, PointToPoint bool
}

// Traffic is what Compare needs of a rank once its slices are gone.
type Traffic struct {
	// Collectives is ordered by start.
	Collectives []Collective
	// Transits is the vendor's time on the wire for each collective, or
	// noTransit. It is empty if the capture has none.
	Transits []profile.Time
	Kinds    []Kind
	Links    []profile.Link
	// Sends is whether the rank sends or receives, as pipeline stages do.
	Sends bool
}

const noTransit profile.Time = -1

func (t *Traffic) transit(i int32) profile.Time {
	if len(t.Transits) == 0 {
		return noTransit
	}
	return t.Transits[i]
}

// Collect extracts a rank's traffic.
func Collect(rank *profile.Rank) *Traffic {
	c := collector{Traffic: &Traffic{Links: slices.Clone(rank.Links)}, kinds: map[Kind]int32{}}
	const notCollective = -1
	kindOf := make([]int32, len(rank.Symbols))
	for i := range kindOf {
		symbol := &rank.Symbols[i]
		c.Sends = c.Sends || symbol.Role == profile.RolePointToPoint
		if kindOf[i] = notCollective; symbol.Kind == profile.KindCollective {
			kindOf[i] = c.number(Kind{
				Operation: rank.Text(cmp.Or(symbol.Operation, symbol.Short)), Group: rank.Text(symbol.Group), Bytes: symbol.Bytes,
				Fused: symbol.Role == profile.RoleFusedCollective, PointToPoint: symbol.Role == profile.RolePointToPoint,
			})
		}
	}
	count := 0
	for _, symbol := range rank.Slices.Symbol {
		if kindOf[symbol] != notCollective {
			count++
		}
	}
	c.Collectives = make([]Collective, 0, count)
	for i := 0; i < len(rank.Work) && len(c.Collectives) < count; i++ {
		id := rank.Work[i]
		if kind := kindOf[rank.Slices.Symbol[id]]; kind != notCollective {
			c.Collectives = append(c.Collectives, Collective{Start: rank.Slices.Start[id], Dur: rank.Slices.Dur[id], Slice: id, Kind: kind})
		}
	}
	c.joinTransfers(rank)
	return c.Traffic
}

type collector struct {
	*Traffic
	kinds map[Kind]int32
}

func (c collector) number(kind Kind) int32 {
	if _, known := c.kinds[kind]; !known {
		c.kinds[kind] = int32(len(c.Kinds))
		c.Kinds = append(c.Kinds, kind)
	}
	return c.kinds[kind]
}

// joinTransfers adds what the vendor's table knows, which is all there is on a rank without a timeline.
func (c collector) joinTransfers(rank *profile.Rank) {
	transfers := slices.SortedStableFunc(slices.Values(rank.Transfers), func(a, b profile.Transfer) int { return cmp.Compare(a.Start, b.Start) })
	if len(rank.Work) == 0 {
		for _, transfer := range transfers {
			operation := rank.Text(cmp.Or(transfer.Operation, transfer.Name))
			kind := Kind{Operation: operation, PointToPoint: strings.Contains(operation, "send") || operation == "recv"}
			c.Sends = c.Sends || kind.PointToPoint
			c.Collectives = append(c.Collectives, Collective{Start: transfer.Start, Dur: transfer.Elapsed, Slice: profile.NoSlice, Kind: c.number(kind)})
		}
	}
	if len(transfers) == 0 {
		return
	}
	c.Transits = slices.Repeat([]profile.Time{noTransit}, len(c.Collectives))
	byName := make([]int32, rank.Strings.Len())
	for i, call := range slices.Backward(c.Collectives) {
		if call.Slice != profile.NoSlice {
			byName[rank.SymbolOf(call.Slice).Name] = int32(i)
		}
	}
	// The table's times went through a float64, and those of a database are some microseconds off.
	const rounding = profile.Microsecond
	for _, transfer := range transfers {
		fits := func(at int) bool {
			return at < len(c.Collectives) && (c.Collectives[at].Dur-transfer.Elapsed).Abs() <= rounding
		}
		at := sort.Search(len(c.Collectives), func(i int) bool { return c.Collectives[i].Start >= transfer.Start-rounding })
		if !fits(at) {
			if at = int(byName[transfer.Name]); !fits(at) {
				continue
			}
		}
		call := &c.Collectives[at]
		kind := c.Kinds[call.Kind]
		kind.Group = cmp.Or(rank.Text(transfer.Group), kind.Group)
		// The vendor writes zero for a transit that it did not measure.
		if call.Kind = c.number(kind); transfer.Transit > 0 {
			c.Transits[at] = min(transfer.Transit, call.Dur)
		}
	}
}
