// Package ranks compares the ranks of a dataset: who waits for whom, and why.
package ranks

import (
	"slices"

	"stepscope/parser/profile"
)

// Compare matches collectives across members, which are ordered by rank. It
// fills in the waiting of their collectives and steps, and changes the cause of
// gaps in which a member was waiting for another.
func Compare(members []Member) Result {
	missing, stated := missingRanks(members)
	result := Result{Missing: missing}
	teams := formTeams(members, stated && len(missing) == 0)
	split := splitCollectives(members, teams)
	result.summarise(members, split)
	teams = withinStages(members, teams)
	result.findStages(members, teams)
	result.Late = findLate(members, teams)
	result.Links, result.SlowLinks = compareLinks(members)
	if len(result.Missing) > 0 {
		id := "missing_ranks"
		if result.Stages == nil && slices.ContainsFunc(members, func(m Member) bool { return m.Traffic.Sends && m.serves() }) {
			id = "missing_ranks.pipeline"
		}
		result.Warnings = append(result.Warnings,
			profile.Say(id, "missing", profile.Ranges(result.Missing), "found", len(members), "world", len(members)+len(result.Missing)))
	} else if !stated && result.WaitingForMissing > result.Transfer.Value {
		result.Warnings = append(result.Warnings, profile.Say("missing_ranks.implied"))
	}
	return result
}

// largestJob bounds what a damaged header can claim.
const largestJob = 1 << 17

// missingRanks takes the job's size from whatever states or implies it. Unless
// it is stated, ranks above the highest one present may be missing too.
func missingRanks(members []Member) (missing []int, stated bool) {
	world, present := 0, map[int]bool{}
	for _, member := range members {
		present[member.Rank] = true
		world = max(world, member.Facts.WorldSize)
		for _, group := range member.Facts.Groups {
			for _, rank := range group {
				world = max(world, rank+1)
			}
		}
		for _, link := range member.Traffic.Links {
			world = max(world, link.From+1, link.To+1)
		}
	}
	stated = world > 0
	for _, member := range members {
		if len(member.Traffic.Collectives) > 0 {
			world = max(world, member.Rank+1)
		}
	}
	for rank := range min(world, largestJob) {
		if !present[rank] {
			missing = append(missing, rank)
		}
	}
	return missing, stated
}

func (m *Member) wall() profile.Time {
	if len(m.Steps) == 0 {
		return 0
	}
	return m.Steps[len(m.Steps)-1].End - m.Steps[0].Start
}

func (m *Member) serves() bool {
	return len(m.Steps) > 0 && m.Steps[len(m.Steps)/2].Phase != profile.PhaseUnknown
}
