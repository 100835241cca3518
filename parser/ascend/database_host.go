package ascend

import (
	"cmp"
	"strconv"
	"strings"

	"stepscope/parser/database"
	"stepscope/parser/profile"
)

// The columns that all tables of host calls are read through.
const (
	callStart = iota
	callEnd
	callThread
	callName
	callType
	callConnection
	callDetails
)

// The types of PYTORCH_API.
const (
	typeQueue = 50002
	typeFrame = 50003
	typeMstx  = 50004
)

// threadOf takes the thread out of a globalTid, which has the process above it.
func threadOf(global int64) string { return strconv.FormatUint(uint64(uint32(global)), 10) }

// addCall keeps a row of host calls. describe is asked once per thread, name and type.
func (s *sheet) addCall(table int64, row database.Row, link uint64, describe func(*profile.Rank, siteKey) (profile.Lane, profile.Symbol)) {
	key := siteKey{table: table, lane: row.Int(callThread), name: row.Int(callName), detail: row.Int(callType)}
	site, known := s.numbers[key]
	if !known {
		held := key
		site = s.newSite(key, func(rank *profile.Rank) (profile.Lane, profile.Symbol) { return describe(rank, held) })
	}
	start, end := row.Time(callStart), row.Time(callEnd)
	s.add(site, start, cmp.Or(end, start), link)
}

func (s *sheet) scanRuntime() {
	const calls, marks, collections = 0, 1, 2
	levels := s.enum("ENUM_API_TYPE")
	describeCall := func(rank *profile.Rank, key siteKey) (profile.Lane, profile.Symbol) {
		name := callPrefixes[levels[key.detail]] + s.texts[key.name]
		return hostLane(profile.LaneRuntime, cannGroup, threadOf(key.lane)), profile.Symbol{Name: rank.Intern(name), Kind: profile.KindRuntime}
	}
	s.scan("CANN_API", []string{"startNs", "endNs", "globalTid", "name", "type", "connectionId"}, func(row database.Row) {
		link := keyIn(row, callConnection)
		if s.keepsAll() {
			s.object.id("connection_id", int64(link)-1)
		}
		s.addCall(calls, row, link, describeCall)
	})
	s.scan("MSTX_EVENTS", []string{"startNs", "endNs", "globalTid", "message", "eventType"}, func(row database.Row) {
		s.addCall(marks, row, 0, func(rank *profile.Rank, key siteKey) (profile.Lane, profile.Symbol) {
			return hostLane(profile.LaneHostOther, "mstx", threadOf(key.lane)),
				profile.Symbol{Name: rank.Intern(s.texts[key.name]), Kind: profile.KindAnnotation}
		})
	})
	s.scan("GC_RECORD", []string{"startNs", "endNs", "globalTid", "", ""}, func(row database.Row) {
		s.addCall(collections, row, 0, func(rank *profile.Rank, key siteKey) (profile.Lane, profile.Symbol) {
			return hostLane(profile.LaneHostOther, "Python GC", threadOf(key.lane)),
				profile.Symbol{Name: rank.Intern("GC"), Kind: profile.KindAnnotation, Role: profile.RoleGC}
		})
	})
}

func (s *sheet) scanFramework() {
	// PYTORCH_API.connectionId is not the id itself, but a row of this table.
	var connections byID[uint64]
	s.scan("CONNECTION_IDS", []string{"id", "connectionId"}, func(row database.Row) { *connections.add(row.Int(0)) = keyIn(row, 1) })
	stacks := s.scanStacks()
	columns := []string{"startNs", "endNs", "globalTid", "name", "type", "connectionId", "inputShapes", "inputDtypes", "callchainId", "sequenceNumber"}
	if !s.keepsAll() {
		columns = columns[:callDetails]
	}
	describe := s.describeFrameworkCall
	s.scan("PYTORCH_API", columns, func(row database.Row) {
		var link uint64
		if row.Int(callType) == typeQueue {
			link = connections.get(row.IntOr(callConnection, -1))
		}
		if s.keepsAll() {
			shapes, types := s.text(row, callDetails), s.text(row, callDetails+1)
			// Exporters before 7.0 swap the two. Every type has a letter, and no shape has.
			if shapes != strings.ToUpper(shapes) {
				shapes, types = types, shapes
			}
			s.object.text("Input Dims", shapes)
			s.object.text("Input type", types)
			s.object.text(profile.StackArgument, s.stackText(stacks.get(row.IntOr(callDetails+2, -1))))
			s.object.id("Sequence number", row.IntOr(callDetails+3, -1))
			s.object.id("correlation_id", int64(link)-1)
		}
		s.addCall(0, row, link, describe)
	})
}

func (s *sheet) describeFrameworkCall(rank *profile.Rank, key siteKey) (profile.Lane, profile.Symbol) {
	name, kind := s.texts[key.name], profile.KindOperator
	switch {
	case key.detail == typeFrame:
		kind = profile.KindFrame
	case key.detail == typeMstx:
		kind = profile.KindAnnotation
	case key.detail == typeQueue && strings.HasPrefix(name, "Dequeue"):
		kind = profile.KindDequeue
	case key.detail == typeQueue:
		kind = profile.KindEnqueue
	}
	return pythonSlice(rank, threadOf(key.lane), name, kind)
}

// scanStacks returns the frames of each call stack, which only the timeline shows.
func (s *sheet) scanStacks() (stacks byID[[]int64]) {
	if s.keepsAll() {
		s.scan("PYTORCH_CALLCHAINS", []string{"id", "stack"}, func(row database.Row) {
			frames := stacks.add(row.Int(0))
			*frames = append(*frames, row.Int(1))
		})
	}
	return stacks
}

func (s *sheet) stackText(frames []int64) string {
	lines := make([]string, len(frames))
	for i, frame := range frames {
		lines[i] = s.texts[frame]
	}
	return strings.Join(lines, ";\r\n")
}
