package ascend

import (
	"cmp"
	"slices"
	"strings"

	"stepscope/parser/profile"
	"stepscope/parser/table"
)

// memory holds the allocator's records until the rank exists.
type memory struct {
	// samples holds those of the best component seen so far.
	samples     []profile.MemorySample
	preference  int
	allocations []profile.Allocation
	// names holds the strings that the allocations refer to.
	names profile.Rank
}

// preferenceOf prefers the sum of the allocators, "PTA+GE", to the framework's
// own. The process's "APP" knows nothing of allocations, and gets zero.
func preferenceOf(component string) int {
	switch {
	case strings.Contains(component, "+"):
		return 2
	case strings.EqualFold(component, "PTA"), strings.EqualFold(component, "MindSpore"):
		return 1
	}
	return 0
}

func (m *memory) addSample(preference int, sample profile.MemorySample) {
	if preference > m.preference {
		m.samples, m.preference = m.samples[:0], preference
	}
	if preference == m.preference && preference > 0 {
		m.samples = append(m.samples, sample)
	}
}

func (m *memory) addAllocation(operator string, allocation profile.Allocation) {
	allocation.Bytes = max(allocation.Bytes, -allocation.Bytes) // negative when only the release was seen
	allocation.Operator = m.names.Intern(strings.ToValidUTF8(operator, "\uFFFD"))
	m.allocations = append(m.allocations, allocation)
}

func (m *memory) addTo(rank *profile.Rank) {
	slices.SortStableFunc(m.samples, func(a, b profile.MemorySample) int { return cmp.Compare(a.At, b.At) })
	moved := make([]profile.StringID, m.names.Strings.Len())
	for id := range moved {
		moved[id] = rank.Intern(m.names.Text(profile.StringID(id)))
	}
	for i := range m.allocations {
		m.allocations[i].Operator = moved[m.allocations[i].Operator]
	}
	rank.Memory, rank.Allocations = m.samples, m.allocations
}

const (
	memoryComponent = iota
	memoryTime
	memoryAllocated
	memoryReserved
)

var memoryColumns = []table.Column{
	memoryComponent: text(table.Need("Component")),
	memoryTime:      table.Need("Timestamp(us)"),
	memoryAllocated: table.Need("Total Allocated(MB)"),
	memoryReserved:  table.Need("Total Reserved(MB)"),
}

func (r *reading) readMemory(in *input) error {
	type record struct {
		profile.MemorySample
		preference int
	}
	return collectTimed(r, in, memoryColumns, memoryTime, func(rows *table.Reader) (record, bool) {
		at, timed := rows.Time(memoryTime)
		allocated, sized := bytesIn(rows, memoryAllocated)
		reserved, _ := bytesIn(rows, memoryReserved)
		preference := preferenceOf(rows.Text(memoryComponent))
		return record{profile.MemorySample{At: at, Allocated: allocated, Reserved: reserved}, preference}, timed && sized || preference == 0
	}, func(row record) { r.memory.addSample(row.preference, row.MemorySample) })
}

const (
	allocationName = iota
	allocationSize
	allocationStart
	allocationEnd
)

var allocationColumns = []table.Column{
	allocationName:  text(table.Need("Name")),
	allocationSize:  table.Need("Size(KB)"),
	allocationStart: table.Need("Allocation Time(us)"),
	allocationEnd:   table.Want("Release Time(us)"),
}

type namedAllocation struct {
	profile.Allocation
	operator string
}

func allocationIn(rows *table.Reader) (row namedAllocation, sized bool) {
	row.operator = rows.Text(allocationName)
	row.Start, _ = rows.Time(allocationStart)
	row.End, _ = rows.Time(allocationEnd)
	row.Bytes, sized = bytesIn(rows, allocationSize)
	return row, sized
}

func (r *reading) readAllocations(in *input) error {
	return collectTimed(r, in, allocationColumns, allocationStart, allocationIn,
		func(row namedAllocation) { r.memory.addAllocation(row.operator, row.Allocation) })
}

// The memory tables count in powers of 1024.
var byteUnits = map[string]float64{"b": 1, "bytes": 1, "kb": 1 << 10, "kib": 1 << 10, "mb": 1 << 20, "mib": 1 << 20, "gb": 1 << 30, "gib": 1 << 30}

func bytesIn(rows *table.Reader, column int) (int64, bool) {
	value, known := rows.Float(column)
	return wholeNumber(value * byteUnits[rows.Unit(column)]), known
}
