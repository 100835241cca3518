package swimlane

import (
	"cmp"
	"slices"
	"strings"

	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
	"stepscope/web/locale"
)

// Outline is what the script needs before it can ask for tiles.
type Outline struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Shift leads from the axis to the filter's times, for the first rank.
	Shift         int64   `json:"shift,string"`
	OverviewTrack string  `json:"overviewTrack"`
	Lanes         []Lane  `json:"lanes"`
	Steps         Steps   `json:"steps"`
	Classes       []Label `json:"classes"`
}

// Lane is a swimlane or a group of them.
type Lane struct {
	Key      string `json:"key"`
	Kind     string `json:"kind"`
	Title    string `json:"title"`
	Note     string `json:"note,omitempty"`
	Tip      string `json:"tip,omitempty"`
	Rank     int    `json:"rank"`
	FirstRow int32  `json:"firstRow"`
	Rows     int32  `json:"rows"`
	Folded   bool   `json:"folded,omitempty"`
	Pinned   bool   `json:"pinned,omitempty"`
	Mixed    bool   `json:"mixed,omitempty"`
	Scale    *Scale `json:"scale,omitempty"`
	Lanes    []Lane `json:"lanes,omitempty"`
}

// Scale is the range of a counter.
type Scale struct {
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	Unit string  `json:"unit"`
}

// The numbers of a rank's groups.
const (
	rankGroup = iota
	hostGroup
	deviceGroup
	counterGroup
	minorHostGroup
	minorDeviceGroup
	otherDeviceGroup
)

// The first screen should reach the device, so lanes start out folded beyond these.
const (
	openHostRows   = 10
	openDeviceRows = 4
	openCounters   = 4
	// Lanes with a smaller share of their side's slices and time go into one folded group.
	minorShare = 0.005
)

// Outline lists the states of all ranks first, so they can be compared at a
// glance, and then the lanes of each. keep tells the steps that pass the filter.
func (a *Axis) Outline(keep func(step int, phase profile.Phase) bool) *Outline {
	first := a.Members[0]
	outline := &Outline{Start: int64(profile.MaxTime), Shift: int64(first.Zero - a.origin), Steps: a.steps(keep), Classes: a.classLabels()}
	var groups []Lane
	for i, member := range a.Members {
		rank := a.Ranks[i]
		outline.Start, outline.End = min(outline.Start, int64(rank.Origin-member.Zero)), max(outline.End, int64(rank.End-member.Zero))
		name := a.words.T("word.rank_n", "rank", member.ID)
		if rank.Has.Device {
			states := Lane{
				Key: key(member, statesLetter, 0), Kind: "states", Title: a.words.T("timeline.states"), Tip: a.words.T("timeline.states.help"),
				Rank: member.ID, Rows: 1, Pinned: len(a.Members) <= 2,
			}
			if len(a.Members) > 1 {
				states.Title, states.Note, states.Folded = name, states.Title, !states.Pinned
			}
			outline.Lanes, outline.OverviewTrack = append(outline.Lanes, states), cmp.Or(outline.OverviewTrack, states.Key)
		}
		if len(a.Members) == 1 {
			groups = a.groupsOf(member)
			break
		}
		group := groupOf(member, rankGroup, name, a.groupsOf(member))
		group.Note, group.Tip, group.Folded = rank.Facts.Device, rank.Facts.Label, i > 0
		groups = append(groups, group)
	}
	outline.Lanes = append(outline.Lanes, groups...)
	return outline
}

func groupOf(member timeline.Member, number int, title string, lanes []Lane) Lane {
	return Lane{Key: key(member, groupLetter, number), Kind: "group", Title: title, Rank: member.ID, Rows: 1, Lanes: lanes}
}

func (a *Axis) groupsOf(member timeline.Member) []Lane {
	counters := groupOf(member, counterGroup, a.words.T("timeline.counters"), a.counterLanes(member))
	for i := range counters.Lanes {
		counters.Lanes[i].Folded = i >= openCounters
	}
	groups := []Lane{
		groupOf(member, hostGroup, a.words.T("timeline.host"), a.hostLanes(member)),
		groupOf(member, deviceGroup, a.words.T("timeline.device"), a.deviceLanes(member)),
		counters,
	}
	return slices.DeleteFunc(groups, func(group Lane) bool { return len(group.Lanes) == 0 })
}

func bandLane(member timeline.Member, name string, band timeline.Band) Lane {
	return Lane{Key: name, Kind: "slices", Rank: member.ID, FirstRow: band.FirstRow, Rows: band.Rows, Mixed: member.Index.Rows[band.FirstRow].Mixed}
}

// sized is a lane and its number of slices.
type sized struct {
	Lane
	kind   profile.LaneKind
	slices int
	busy   profile.Time
}

func (a *Axis) lanesWhere(member timeline.Member, wanted func(profile.LaneKind) bool) (lanes []sized) {
	streams := map[string]bool{}
	for i := range member.Rank.Lanes {
		own, band := &member.Rank.Lanes[i], member.Index.Lanes[i]
		lane, count := bandLane(member, key(member, laneLetter, i), band), int(own.End-own.First)
		lane.Title, lane.Note = cmp.Or(own.Name, own.Group), own.Group
		if own.Kind < profile.LaneHostOther {
			lane.Title, lane.Note = a.words.T("timeline.lane."+own.Kind.String()), lane.Title
		}
		if own.Kind == profile.LaneStream {
			streams[own.Name] = true
		} else if streams[own.Name] {
			lane.Note = a.words.T("timeline.lane.annotations")
		}
		if !wanted(own.Kind) {
			continue
		}
		lane.Tip = a.words.T("timeline.lane.help", "name", LaneName(own), "count", locale.Count(count))
		lanes = append(lanes, sized{lane, own.Kind, count, member.Busy(band)})
	}
	return lanes
}

// LaneName spells a lane in the capture's words.
func LaneName(lane *profile.Lane) string {
	return strings.Join(slices.DeleteFunc([]string{lane.Process, lane.Group, lane.Name}, func(part string) bool { return part == "" }), " · ")
}

// withMinorGroup folds away the lanes that hold next to nothing.
func (a *Axis) withMinorGroup(member timeline.Member, number int, all []sized) []Lane {
	var (
		count int
		busy  profile.Time
	)
	for _, lane := range all {
		count, busy = count+lane.slices, max(busy, lane.busy)
	}
	var major, minor []Lane
	for _, lane := range all {
		// The profiler's own span is as long as the capture, and says nothing.
		brief := float64(lane.busy) < minorShare*float64(busy) || lane.kind == profile.LaneHostOther && lane.slices == 1
		if brief && float64(lane.slices) < minorShare*float64(count) {
			minor = append(minor, lane.Lane)
		} else {
			major = append(major, lane.Lane)
		}
	}
	return append(major, a.foldedAway(member, number, "timeline.minor", minor)...)
}

// foldedAway puts several lanes into one folded group.
func (a *Axis) foldedAway(member timeline.Member, number int, title string, lanes []Lane) []Lane {
	if len(lanes) < 2 {
		return lanes
	}
	group := groupOf(member, number, a.words.T(title, "count", locale.Count(len(lanes))), lanes)
	group.Tip, group.Folded = a.words.T(title+".help"), true
	return []Lane{group}
}

// hostLanes opens the busiest lane of operators, and then others as far as their rows fit.
func (a *Axis) hostLanes(member timeline.Member) []Lane {
	lanes := a.lanesWhere(member, profile.LaneKind.OnHost)
	var nested []*sized
	for i := range lanes {
		if lanes[i].Folded = lanes[i].Rows > 1; lanes[i].Folded && lanes[i].kind != profile.LaneFrames {
			nested = append(nested, &lanes[i])
		}
	}
	slices.SortStableFunc(nested, func(a, b *sized) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(b.busy, a.busy)) })
	room := int32(openHostRows)
	for i, lane := range nested {
		if lane.Rows <= room || i == 0 && lane.Rows <= 2*room {
			lane.Folded, room = false, room-lane.Rows
		}
	}
	return a.withMinorGroup(member, minorHostGroup, lanes)
}

func (a *Axis) deviceLanes(member timeline.Member) []Lane {
	lanesOf := func(work bool) []sized {
		lanes := a.lanesWhere(member, func(kind profile.LaneKind) bool { return !kind.OnHost() && (kind != profile.LaneDeviceOther) == work })
		for i := range lanes {
			lanes[i].Folded = lanes[i].Rows > openDeviceRows
		}
		return lanes
	}
	var lanes, others []Lane
	if a.options.ByOperator {
		lanes = a.operatorLanes(member)
	} else {
		lanes = a.withMinorGroup(member, minorDeviceGroup, lanesOf(true))
	}
	for _, lane := range lanesOf(false) {
		others = append(others, lane.Lane)
	}
	return append(lanes, a.foldedAway(member, otherDeviceGroup, "timeline.other_lanes", others)...)
}

func (a *Axis) operatorLanes(member timeline.Member) (lanes []Lane) {
	for i, operator := range member.Index.Operators {
		lane := bandLane(member, key(member, operatorLetter, i), operator.Band)
		lane.Title, lane.Note, lane.Folded = member.TypeLabel(operator.Symbol), operator.Total.String(), operator.Rows > 1
		if operator.Types > 1 {
			lane.Title = a.words.T("timeline.more_operators", "count", locale.Count(operator.Types))
		}
		lane.Tip = lane.Title
		lanes = append(lanes, lane)
	}
	return lanes
}

// counterLanes puts the counters that analyses read before the others.
func (a *Axis) counterLanes(member timeline.Member) []Lane {
	var known, others []Lane
	for i, series := range member.Series() {
		bounds := series.Bounds()
		lane := Lane{
			Key: key(member, counterLetter, i), Kind: "counter", Title: series.Name, Note: series.Group, Rank: member.ID, Rows: 1,
			Scale: &Scale{Min: finite(bounds.Min), Max: finite(bounds.Max), Unit: series.Unit},
		}
		if series.Allocator != "" {
			lane.Title, lane.Scale.Unit = a.words.T("timeline.memory."+series.Allocator), "B"
		}
		lane.Tip = strings.TrimSpace(lane.Note + " " + lane.Title)
		if series.Role == profile.CounterOther {
			others = append(others, lane)
		} else {
			known = append(known, lane)
		}
	}
	return append(known, others...)
}
