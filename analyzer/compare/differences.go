package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"stepscope/parser/profile"
)

// mixPoints is the shift in a phase's share of the steps that is worth telling.
const mixPoints = 10

// differences lists what the captures do not have in common, where both say.
func differences(sides Pair[*side]) []profile.Message {
	found := []profile.Message{}
	add := func(aspect string, spell func(*side) string, pairs ...any) {
		if values := both(sides, spell); values.Before != values.After && values.Before != "" && values.After != "" {
			found = append(found, profile.Say("difference."+aspect, append(pairs, "before", values.Before, "after", values.After)...))
		}
	}
	add("workload", (*side).spellWorkload)
	for phase := profile.PhasePrefill; int(phase) < profile.PhaseCount; phase++ {
		shares := both(sides, func(s *side) float64 { return s.shareOfSteps(phase) })
		if math.Abs(shares.After-shares.Before) >= mixPoints {
			add("phase_mix", func(s *side) string { return strconv.Itoa(int(s.shareOfSteps(phase) + 0.5)) }, "phase", phaseTerm(phase))
		}
		add("batch", func(s *side) string { return spellTokens(s.stepsOf(phase, true)) }, "phase", phaseTerm(phase))
	}
	add("ranks", func(s *side) string { return strconv.Itoa(s.worldSize()) })
	if sides.Before.worldSize() == sides.After.worldSize() {
		add("captured_ranks", func(s *side) string { return strconv.Itoa(len(s.result.Ranks)) })
	}
	if vendors := both(sides, func(s *side) profile.Term { return profile.Term("vendor." + s.result.Vendor) }); vendors.Before != vendors.After {
		found = append(found, profile.Say("difference.vendor", "before", vendors.Before, "after", vendors.After))
	}
	add("device", func(s *side) string { return s.first().Facts.Device })
	add("level", func(s *side) string { return s.first().Facts.Level })
	for _, name := range slices.Sorted(maps.Keys(sides.Before.first().Facts.Versions)) {
		add("version", func(s *side) string { return s.first().Facts.Versions[name] }, "name", name)
	}
	switch both(sides, func(s *side) bool { return s.first().Facts.Stacks }) {
	case Pair[bool]{true, false}:
		found = append(found, profile.Say("difference.stacks_before"))
	case Pair[bool]{false, true}:
		found = append(found, profile.Say("difference.stacks_after"))
	}
	return found
}

func (s *side) spellWorkload() string {
	named := s.first().Facts.Workload
	if len(named) == 0 {
		return ""
	}
	return fmt.Sprintf("%d × %d → %d", named["prompts"], named["input_tokens"], named["output_tokens"])
}

// shareOfSteps is in percent, or NaN when the phases are unknown.
func (s *side) shareOfSteps(phase profile.Phase) float64 {
	var own, known float64
	for _, summary := range s.result.Phases {
		if summary.Phase == phase {
			own = float64(summary.Steps)
		}
		if summary.Phase != profile.PhaseUnknown {
			known += float64(summary.Steps)
		}
	}
	return 100 * own / known
}
