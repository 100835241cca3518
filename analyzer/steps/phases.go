package steps

import (
	"slices"

	"stepscope/parser/profile"
)

const (
	// prefillFactor is how many times a decode step's compute marks a prefill.
	prefillFactor = 3
	rareShare     = 4
	// Few servers decode more tokens in a step than this, and few prompts are shorter than shortestPrompt.
	largestDecode  = 1024
	shortestPrompt = 4
	// fewestDecodes is how many like steps that sample it takes to call them decoding.
	fewestDecodes = 4
	// A decode step reads the card's memory once at most, which no card takes this long over.
	longestDecode = 120 * profile.Millisecond
)

// clues is what one step's kernels say about its phase.
type clues struct {
	// shaped holds the first attention kernel of each phase that has shapes.
	shaped [profile.PhaseCount]*profile.Symbol
	named  [profile.PhaseCount]bool
	// tokens is the size of the first norm's input.
	tokens           int
	attends, samples bool
}

func gatherClues(rank *profile.Rank, step *Step, telling []bool) (found clues) {
	for _, work := range rank.Work[step.FirstWork:step.EndWork] {
		if !telling[rank.Slices.Symbol[work]] {
			continue
		}
		symbol := rank.SymbolOf(work)
		found.attends = found.attends || symbol.Class == profile.ClassAttention
		found.samples = found.samples || symbol.Role == profile.RoleTokenPick
		switch {
		case symbol.Requests == 0:
			found.named[symbol.Phase] = true
			if found.tokens == 0 {
				found.tokens = int(symbol.Tokens)
			}
		// Draft passes follow the sampling, and look like decoding in every phase.
		case found.shaped[symbol.Phase] == nil && !found.samples:
			found.shaped[symbol.Phase] = symbol
		}
	}
	return found
}

func blend(a, b profile.Phase) profile.Phase {
	if a == profile.PhaseUnknown || a == b {
		return b
	}
	return profile.PhaseMixed
}

// name returns the signal that gave the step its phase, if any did.
func (c *clues) name(step *Step, vendors profile.Phase) string {
	for phase, symbol := range c.shaped {
		if symbol != nil {
			step.Phase = blend(step.Phase, profile.Phase(phase))
			step.Tokens, step.Requests = step.Tokens+int(symbol.Tokens), step.Requests+int(symbol.Requests)
		}
	}
	if step.Phase != profile.PhaseUnknown {
		return ByShapes
	}
	if step.Phase = vendors; vendors != profile.PhaseUnknown {
		return ByVendorTable
	}
	if !c.attends {
		return ByNothing
	}
	step.Tokens = c.tokens
	for _, phase := range [...]profile.Phase{profile.PhasePrefill, profile.PhaseDecode} {
		if c.named[phase] {
			step.Phase = blend(step.Phase, phase)
		}
	}
	switch {
	case step.Phase != profile.PhaseUnknown:
		return ByKernelNames
	case c.tokens >= largestDecode:
		step.Phase = profile.PhasePrefill
	case c.tokens > 0 && c.tokens < shortestPrompt:
		step.Phase = profile.PhaseDecode
	default:
		return ByLength
	}
	return ByKernelNames
}

// namePhases labels the steps that no marker did, and returns the signal that labelled most.
func namePhases(rank *profile.Rank, all []Step) (signal, confidence string) {
	telling := make([]bool, len(rank.Symbols))
	for i := range telling {
		symbol := &rank.Symbols[i]
		telling[i] = symbol.Class == profile.ClassAttention || symbol.Tokens > 0 || symbol.Role == profile.RoleTokenPick
	}
	votes, sampled := map[string]int{}, 0
	var open []*Step
	for i := range all {
		step := &all[i]
		if step.Phase != profile.PhaseUnknown {
			votes[ByEngineMarker]++
			continue
		}
		vendors := profile.PhaseUnknown
		if len(rank.VendorSteps) == len(all) {
			vendors = rank.VendorSteps[i].Phase
		}
		found := gatherClues(rank, step, telling)
		if by := found.name(step, vendors); by != ByLength {
			votes[by]++
		} else if !step.Partial {
			open = append(open, step)
		}
		if found.samples {
			sampled++
		}
	}
	if nameByLength(all, open, sampled, votes[ByKernelNames] > 0) {
		votes[ByLength] = len(open)
	}
	most := 0
	for _, by := range [...]struct{ signal, confidence string }{
		{ByEngineMarker, High}, {ByShapes, High}, {ByVendorTable, Medium}, {ByKernelNames, Medium}, {ByLength, Low},
	} {
		if votes[by.signal] > most {
			signal, confidence, most = by.signal, by.confidence, votes[by.signal]
		}
	}
	return signal, confidence
}

// nameByLength sets the open steps' compute time beside a decode step's, and reports whether it could.
func nameByLength(all []Step, open []*Step, sampled int, named bool) bool {
	if len(open) == 0 {
		return false
	}
	var decodes []profile.Time
	for i := range all {
		if all[i].Phase == profile.PhaseDecode {
			decodes = append(decodes, all[i].Time.Compute)
		}
	}
	known := len(decodes) > 0
	if !known {
		for _, step := range open {
			decodes = append(decodes, step.Time.Compute)
		}
		// Of the steps that have no label, the short ones decode, if any do.
		slices.Sort(decodes)
		decodes = decodes[:(len(decodes)+1)/2]
	}
	decode := profile.Median(decodes)
	replayed := slices.ContainsFunc(open, func(step *Step) bool { return step.Execution == FullGraph })
	if !known && !replayed && (sampled < fewestDecodes || decode > longestDecode) {
		return false
	}
	for _, step := range open {
		// A few steps without the decode kernel are prompts, unless they are as quick as decoding and do not open the run.
		rare := known && named && rareShare*len(open) <= len(all)
		prompt := rare && (step.Index == 0 || 2*step.Time.Compute > 3*decode)
		switch {
		case step.Execution != FullGraph && (prompt || step.Time.Compute > prefillFactor*decode):
			step.Phase = profile.PhasePrefill
		case replayed && step.Execution != FullGraph && step.Execution != "":
			// Outside the graph, a short prompt looks the same as a batch too large for it.
		default:
			step.Phase = profile.PhaseDecode
		}
	}
	return true
}
