package analyzer

import "stepscope/analyzer/advice"

// advise hands the finished findings to the rules.
func advise(*Analysis, advice.Options) advice.Result {
	return advice.Result{Recommendations: []advice.Recommendation{}}
}
