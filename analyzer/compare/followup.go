package compare

import (
	"stepscope/analyzer"
	"stepscope/analyzer/advice"
	"stepscope/parser/profile"
)

// Achievement is what became of a recommendation. Its catalog id is
// "achievement." and the value.
type Achievement string

// The achievements.
const (
	Achieved     Achievement = "achieved"
	Partial      Achievement = "partial"
	NotAchieved  Achievement = "not_achieved"
	Undetermined Achievement = "undetermined"
)

// Recommendation judges one recommendation of the earlier capture by three
// separate facts: Applied, Moved and Faster.
type Recommendation struct {
	advice.Outcome
	Status Achievement            `json:"status"`
	Title  profile.Message        `json:"title"`
	Faster profile.Optional[bool] `json:"faster,omitzero"`
	// Measured is the gain of everything that changed, so it is given only for
	// recommendations that had a part in it.
	Predicted profile.Optional[float64] `json:"predicted_gain_percent,omitzero"`
	Measured  profile.Optional[float64] `json:"measured_gain_percent,omitzero"`
}

func followUp(before, after *analyzer.Result, estimate Estimate) []Recommendation {
	followed := []Recommendation{}
	for i, outcome := range analyzer.FollowUp(before, after) {
		given := before.Recommendations[i]
		one := Recommendation{Outcome: outcome, Title: given.Title, Predicted: given.Gain, Status: Undetermined}
		// Across vendors every metric moves, whether or not the advice was taken.
		if estimate.Verdict != NotComparable && before.Vendor == after.Vendor {
			one.Faster = profile.Some(estimate.Verdict == Faster)
			// A better capture or less memory is not meant to shorten the step.
			one.Status = achievement(outcome, one.Faster.Value || given.Area == advice.AreaCapture || given.Area == advice.AreaMemory)
		}
		if one.Status != Undetermined && outcome.Applied.Or(outcome.Moved.Value) {
			one.Measured = profile.Some(-estimate.Change.Value)
		}
		followed = append(followed, one)
	}
	return followed
}

func achievement(outcome advice.Outcome, faster bool) Achievement {
	// A change that leaves no signature shows only in its metric.
	applied := outcome.Applied.Or(outcome.Moved.Value)
	switch {
	case !outcome.Applied.Known && !outcome.Moved.Known:
		return Undetermined
	case !applied || !outcome.Moved.Value && !faster:
		return NotAchieved
	case outcome.Moved.Value && faster:
		return Achieved
	}
	return Partial
}
