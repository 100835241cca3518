package kineto

import (
	"cmp"
	"encoding/binary"
	"slices"

	"stepscope/parser/chrometrace"
	"stepscope/parser/profile"
)

// change is one allocation or release by the framework's device allocator.
type change struct {
	profile.MemorySample
	bytes, address, device, thread int64
}

var changeArgs = [...]string{`"Total Allocated"`, `"Total Reserved"`, `"Bytes"`, `"Addr"`, `"Device Id"`}

// captureChange keeps a device's [memory] event as a few varints, because a
// trace can hold millions. Those of the host's allocator stay plain instants.
func captureChange(e *chrometrace.Event) {
	const hostAllocator = 0
	if kind, known := e.ArgNumber(`"Device Type"`); !known || kind == hostAllocator {
		return
	}
	for _, key := range changeArgs {
		e.Qualifier = binary.AppendVarint(e.Qualifier, wholeNumber(e.Arg(key)))
	}
	e.Qualifier = binary.AppendVarint(e.Qualifier, wholeNumber(e.Tid))
	e.Args, e.Capture, e.Drop = e.Qualifier, true, true
}

func wholeNumber[T string | []byte](digits T) int64 {
	value, _ := profile.ParseTime(digits, profile.Nanosecond)
	return int64(value)
}

// deviceChanges unpacks what captureChange kept, in order of time.
func deviceChanges(captured []chrometrace.Captured) []change {
	changes := make([]change, len(captured))
	for i, event := range captured {
		c := &changes[i]
		c.At = event.Ts
		for _, field := range [...]*int64{&c.Allocated, &c.Reserved, &c.bytes, &c.address, &c.device, &c.thread} {
			var length int
			*field, length = binary.Varint(event.Args)
			event.Args = event.Args[length:]
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.At, b.At) })
	return changes
}

func addMemoryCounters(b *profile.Builder, changes []change) {
	if !b.KeepsAll() {
		return
	}
	sites := map[int64][2]profile.SiteID{}
	for _, c := range changes {
		pair, known := sites[c.device]
		if !known {
			for i, name := range []string{"Allocated", "Reserved"} {
				pair[i] = b.NewSite()
				b.DefineCounter(pair[i], profile.Counter{Group: "Memory", Name: name, Unit: "B", Role: profile.CounterMemory, Device: int(c.device)})
			}
			sites[c.device] = pair
		}
		b.AddReading(profile.Reading{At: c.At, Value: float64(c.Allocated), Site: pair[0]})
		b.AddReading(profile.Reading{At: c.At, Value: float64(c.Reserved), Site: pair[1]})
	}
}

// followMemory pairs one device's allocations with their releases, by address.
func followMemory(rank *profile.Rank, changes []change, device int) {
	// ROCm numbers its agents, CPUs included, and the allocator only the cards.
	if len(changes) > 0 && !slices.ContainsFunc(changes, func(c change) bool { return c.device == int64(device) }) {
		device = int(changes[0].device)
	}
	threads := map[int64]*profile.Lane{}
	for i := range rank.Lanes {
		if lane := &rank.Lanes[i]; lane.Kind == profile.LaneOperators {
			threads[wholeNumber(lane.Thread)] = lane
		}
	}
	live := map[int64]int{}
	for _, c := range changes {
		if c.device != int64(device) {
			continue
		}
		rank.Memory = append(rank.Memory, c.MemorySample)
		switch held, known := live[c.address]; {
		case c.bytes > 0:
			live[c.address] = len(rank.Allocations)
			rank.Allocations = append(rank.Allocations, profile.Allocation{Start: c.At, Bytes: c.bytes, Operator: operatorAt(rank, threads[c.thread], c.At)})
		case known:
			rank.Allocations[held].End = c.At
			delete(live, c.address)
		case c.bytes < 0:
			rank.Allocations = append(rank.Allocations, profile.Allocation{End: c.At, Bytes: -c.bytes})
		}
	}
}

// operatorAt names the operator that wanted the memory, not the aten::empty that got it.
func operatorAt(rank *profile.Rank, lane *profile.Lane, at profile.Time) (name profile.StringID) {
	if lane == nil {
		return 0
	}
	for id := rank.Innermost(lane, at); lane.Holds(id); id = rank.Slices.Caller[id] {
		symbol := rank.SymbolOf(id)
		if symbol.Kind != profile.KindOperator {
			break
		}
		switch name = symbol.Name; string(rank.Strings.Bytes(name)) {
		case "aten::empty", "aten::empty_strided", "aten::empty_like", "aten::new_empty", "aten::resize_":
		default:
			return name
		}
	}
	return name
}
