package advice

import (
	"math"
	"slices"
	"strconv"

	"stepscope/analyzer/replay"
	"stepscope/parser/profile"
)

// rule is one row of the table. Its wording is in the catalogs under "rule.ID.".
type rule struct {
	id   string
	area Area
	// on is the hardware that it holds for. Empty is all.
	on []profile.Vendor
	// serving limits it to LLM inference.
	serving bool
	// urgent puts it before the rules with gains, and lets it fire on a capture that cannot be trusted.
	urgent bool
	detect func(*capture) *finding

	// basis is BasisNone when left empty. The rule's target keeps at worst
	// keepWorst of its time, and at best keepBest.
	basis               Basis
	keepWorst, keepBest float64

	metric *metric
	// applied finds the change's signature in a later capture. It may be nil.
	applied  func(before, after *capture) profile.Optional[bool]
	remedies []remedy
}

// rules is in the order of detection: a rule may give way to an earlier one.
var rules = slices.Concat(captureRules, hostRules, communicationRules, computeRules, memoryRules)

// finding is why a rule fired, and what it would change.
type finding struct {
	evidence []Evidence
	// words fill the title and the notes, and values the "{name}" in settings.
	words  []any
	values map[string]string
	phases []profile.Phase

	targets []target
	// exposed is the percentage of time at stake, for a capture that cannot be replayed.
	exposed float64
}

// target is a change without its size. share is the part of its time that the rule is about.
type target struct {
	kind  replay.Kind
	class profile.Class
	share float64
}

// check compares a measurement with a threshold. It returns nil if the value
// falls short, and every method of a nil finding returns nil too.
func (c *capture) check(value float64, threshold, message string, span profile.Span, words ...any) *finding {
	limit := c.limits.of(threshold)
	if value < limit || value == 0 {
		return nil
	}
	f := observe(message, span, append([]any{"value", round(value), "threshold", round(limit)}, words...)...)
	f.evidence[0].Value, f.evidence[0].Threshold = profile.Some(value), profile.Some(limit)
	return f
}

// observe is a finding that needs no threshold.
func observe(message string, span profile.Span, words ...any) *finding {
	return (&finding{words: words}).and(message, span, words...)
}

func (f *finding) and(message string, span profile.Span, words ...any) *finding {
	if f != nil {
		evidence := Evidence{Finding: profile.Say("evidence."+message, words...)}
		if span.End > span.Start {
			evidence.Span = profile.Some(span)
		}
		f.evidence = append(f.evidence, evidence)
	}
	return f
}

// within limits the change and the metric to some phases.
func (f *finding) within(phases []profile.Phase) *finding {
	if f != nil {
		f.phases = phases
	}
	return f
}

func (f *finding) changing(exposed float64, targets ...target) *finding {
	if f != nil {
		f.exposed, f.targets = exposed, targets
	}
	return f
}

func (f *finding) with(name string, value int) *finding {
	if f != nil {
		f.values = map[string]string{"{" + name + "}": strconv.Itoa(value)}
	}
	return f
}

func whole(kind replay.Kind) target { return target{kind: kind, share: 1} }

// partOf targets some of the time of a class.
func partOf(class profile.Class, part, all profile.Time) target {
	return target{replay.Work, class, min(part.Percent(all)/100, 1)}
}

func wholeClass(class profile.Class) target { return target{replay.Work, class, 1} }

func (f *finding) changes(keep float64) []replay.Change {
	changes := make([]replay.Change, len(f.targets))
	for i, t := range f.targets {
		changes[i] = replay.Change{Kind: t.kind, Class: t.class, Keep: 1 - t.share*(1-keep), Phases: f.phases}
	}
	return changes
}

// round spells a figure with one decimal, or none if it is large or whole.
func round(value float64) string {
	if math.Abs(value) >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(math.Round(value*10)/10, 'f', -1, 64)
}
