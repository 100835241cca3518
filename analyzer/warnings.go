package analyzer

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// gatherWarnings lists each distinct warning once, with the ranks that raised it.
func (r *Result) gatherWarnings(notes []profile.Message) {
	r.Warnings = append(append([]profile.Message{}, notes...), r.Cluster.Warnings...)
	seen := map[string]int{}
	for _, rank := range r.Ranks {
		if rank.Has.Host && !rank.Has.Device && !rank.Has.Kernels {
			rank.Warnings = append(rank.Warnings, profile.Say("host_only"))
		}
		if rank.Facts.Stacks {
			rank.Warnings = append(rank.Warnings, profile.Say("stacks_on"))
		}
		for _, warning := range rank.Warnings {
			at, known := seen[warning.Error()]
			if !known {
				at, seen[warning.Error()] = len(r.Warnings), len(r.Warnings)
				r.Warnings = append(r.Warnings, warning)
			}
			if raisedBy := &r.Warnings[at].Ranks; len(r.Ranks) > 1 && !slices.Contains(*raisedBy, rank.Rank) {
				*raisedBy = append(*raisedBy, rank.Rank)
			}
		}
	}
	if slices.ContainsFunc(r.Ranks, func(rank *Rank) bool { return rank.Vendor != r.Vendor }) {
		r.Warnings = append(r.Warnings, profile.Say("mixed_vendors"))
	}
}

// separateRuns warns of captures that have no rank number and never ran at the
// same time, as when a folder holds a "before" and an "after".
func separateRuns(examined []Examined) []profile.Message {
	var unnumbered []*Rank
	for _, one := range examined {
		if one.Rank.Rank < 0 {
			unnumbered = append(unnumbered, one.Rank)
		}
	}
	slices.SortFunc(unnumbered, func(a, b *Rank) int { return cmp.Compare(a.Origin, b.Origin) })
	for i := 1; i < len(unnumbered); i++ {
		if unnumbered[i].Origin < unnumbered[i-1].End {
			return nil
		}
	}
	if len(unnumbered) < 2 {
		return nil
	}
	return []profile.Message{profile.Say("separate_runs", "count", len(unnumbered))}
}
