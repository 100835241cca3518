package swimlane

import (
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

// Label is the name and colour of a mark, and what the colour stands for.
type Label struct {
	Name  string      `json:"name"`
	Note  string      `json:"note"`
	Paint chart.Paint `json:"paint"`
}

// blocking holds the host's roles that explain idle time. They take the colour
// of that cause, so the eye finds them above a gap.
var blocking = map[profile.Role]breakdown.Cause{
	profile.RoleSync: breakdown.CauseSync, profile.RoleReadBack: breakdown.CauseSync,
	profile.RoleAllocator: breakdown.CauseAllocator, profile.RoleCompile: breakdown.CauseCompile,
	profile.RoleGC: breakdown.CauseGC, profile.RolePeerWait: breakdown.CausePeerWait,
}

// Look returns the colour of a symbol's slices, and the catalog id of its meaning.
func Look(symbol *profile.Symbol) (paint chart.Paint, meaning string) {
	if symbol.Kind.IsWork() {
		return chart.Class(symbol.Class), "class." + symbol.Class.String()
	}
	meaning = "timeline.kind." + symbol.Kind.String()
	if cause, blocks := blocking[symbol.Role]; blocks {
		return chart.Cause(cause), meaning
	}
	return chart.Paint("slice-" + symbol.Kind.String()), meaning
}

// StateLabel words and colours a state.
func StateLabel(words *locale.Locale, state timeline.State) Label {
	if bucket := state.Bucket(); bucket != breakdown.Idle {
		id := "bucket." + bucket.String()
		return Label{Name: words.T(id), Note: words.T(id + ".help"), Paint: chart.Bucket(bucket)}
	}
	id := "cause." + state.Cause().String()
	return Label{Name: words.T("timeline.idle", "cause", profile.Term(id)), Note: words.T(id + ".help"), Paint: chart.Cause(state.Cause())}
}

// classLabels is indexed as a timeline.Mix is.
func (a *Axis) classLabels() []Label {
	labels := make([]Label, len(timeline.Mix{}))
	for class := range labels {
		symbol := profile.Symbol{Kind: profile.KindKernel, Class: profile.Class(class)}
		if class == timeline.NotWork {
			symbol.Kind = profile.KindControl
		}
		paint, meaning := Look(&symbol)
		labels[class] = Label{Name: a.words.T(meaning), Paint: paint}
	}
	return labels
}

func (a *Axis) stateLabels() []Label {
	labels := make([]Label, timeline.StateCount)
	for state := range labels {
		labels[state] = StateLabel(a.words, timeline.State(state))
	}
	return labels
}
