// Package steps cuts a device's wall into steps and names their phases.
package steps

import (
	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Find returns steps that tile the wall, with Time and Classes filled in. A
// rank that has only the vendor's step table gets its steps from there.
func Find(rank *profile.Rank, cover *breakdown.Cover, _ Options) ([]Step, Method) {
	if len(rank.Work) == 0 {
		return []Step{}, Method{}
	}
	start, end := cover.Wall()
	classes := breakdown.SplitCompute(rank, []profile.Time{start})
	return []Step{{Start: start, End: end, EndWork: len(rank.Work), Time: cover.Total(), Classes: classes[0]}}, Method{}
}
