package analyzer

import "stepscope/analyzer/advice"

// advise hands the finished findings to the rules.
func advise(*Analysis, advice.Options) advice.Result {
	return advice.Result{Recommendations: []advice.Recommendation{}}
}

// FollowUp tells what became of each recommendation of before.
func FollowUp(before, _ *Result) []advice.Outcome {
	outcomes := []advice.Outcome{}
	for _, recommendation := range before.Recommendations {
		outcomes = append(outcomes, advice.Outcome{ID: recommendation.ID, Metric: recommendation.Metric.Name})
	}
	return outcomes
}
