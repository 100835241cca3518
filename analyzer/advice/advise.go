package advice

import (
	"cmp"
	"slices"

	"stepscope/analyzer/replay"
	"stepscope/parser/profile"
)

// Advise runs the rules. cluster is nil for a capture without a device timeline.
func Advise(findings Findings, cluster *replay.Cluster, options Options) Result {
	c := newCapture(findings, options)
	if c.totalsOnly {
		cluster = nil
	}
	result := Result{Recommendations: []Recommendation{}}
	var alreadyApplied []profile.Message
	urgent := map[string]bool{}
	for i := range rules {
		r := &rules[i]
		found := c.run(r)
		if found == nil {
			continue
		}
		recommendation := c.recommend(r, found)
		if r.estimate(&recommendation, found, cluster, c.limits.of("least_gain_percent")) {
			recommendation.OfKernelTime = c.totalsOnly && recommendation.Gain.Known
			if c.prescribe(&recommendation, r, found) {
				result.Recommendations = append(result.Recommendations, recommendation)
			} else {
				alreadyApplied = append(alreadyApplied, recommendation.Title)
			}
			c.advised[r.id], urgent[r.id] = true, r.urgent
		}
	}
	// One rank's capture is incomplete and not wrong, so what it does show of communication comes first.
	if c.alone() && !c.firstStageAlone() && slices.ContainsFunc(result.Recommendations, func(r Recommendation) bool { return r.Area == AreaCommunication }) {
		urgent["recapture-all-ranks"] = false
	}
	slices.SortStableFunc(result.Recommendations, func(a, b Recommendation) int {
		return cmp.Or(count(urgent[b.ID])-count(urgent[a.ID]), cmp.Compare(b.Gain.Value, a.Gain.Value), count(a.Area == AreaCapture)-count(b.Area == AreaCapture))
	})
	result.Recommendations = result.Recommendations[:int(min(float64(len(result.Recommendations)), c.limits.of("most_actions")))]
	result.Combined = combine(result.Recommendations, cluster)
	if c.script != nil {
		result.Launch = c.review(result.Recommendations, options.Version, alreadyApplied)
	}
	return result
}

func (c *capture) run(r *rule) *finding {
	// Idle time that may be missing kernels, or a handful of kernels, supports no tuning.
	unusable := c.advised["recapture-graph-kernels"] || c.advised["recapture-device"] || c.advised["recapture-longer"]
	if len(r.on) > 0 && !slices.Contains(r.on, c.Vendor) || r.serving && !c.languageModel() || unusable && !r.urgent {
		return nil
	}
	return r.detect(c)
}

func (c *capture) recommend(r *rule, found *finding) Recommendation {
	say := func(part string) profile.Message { return profile.Say("rule."+r.id+"."+part, found.words...) }
	recommendation := Recommendation{
		ID: r.id, Area: r.area, Title: say("title"), Mechanism: say("mechanism"), Risk: profile.Say("risk.none"),
		Evidence: found.evidence, Metric: r.metric.read(c, found.phases),
	}
	if r.area != AreaCapture {
		recommendation.Risk = say("risk")
	}
	return recommendation
}

// estimate fills in the gain, and reports whether it is worth having.
func (r *rule) estimate(into *Recommendation, found *finding, cluster *replay.Cluster, least float64) bool {
	if into.Basis = cmp.Or(r.basis, BasisNone); into.Basis == BasisNone {
		into.Estimate = profile.Say("estimate.none_" + string(r.area))
		return true
	}
	replayable := cluster != nil && len(found.targets) > 0
	gain := func(keep float64) float64 {
		if replayable {
			return max(cluster.Predict(found.changes(keep)...).Gain, 0)
		}
		return found.exposed * (1 - keep)
	}
	best := gain(r.keepBest)
	if best < least {
		return false
	}
	if into.Basis == BasisReplay && (!replayable || !cluster.Linked()) {
		into.Basis = BasisUpperBound
	}
	expected, keep, span := best, r.keepBest, Range{High: best}
	switch into.Basis {
	case BasisReplay:
		variant := "estimate.replay"
		// A change that is all or nothing replays the same at both ends, so its low end is taken in proportion.
		if span.Low = gain(r.keepWorst); span.Low >= best {
			span.Low, variant = best*(1-r.keepWorst), "estimate.replay_part"
		} else if span.Low > best*(1-r.keepWorst/2) {
			variant = "estimate.replay_capped"
		}
		into.Estimate = profile.Say(variant, "share", round(100*(1-r.keepWorst)))
	case BasisAssumed:
		// An assumption should not outrank a measurement by being bold.
		if span.Low = min(gain(r.keepWorst), best); span.Low < least {
			return false
		}
		expected, keep = span.Low, r.keepWorst
		variant := "estimate.assumed"
		if !replayable || !cluster.Linked() {
			variant = "estimate.assumed_share"
		}
		into.Estimate = profile.Say(variant, "least", round(100*(1-r.keepWorst)), "most", round(100*(1-r.keepBest)))
	default:
		if into.Estimate = profile.Say("estimate.upper_bound"); r.basis != BasisUpperBound {
			into.Estimate = profile.Say("estimate.unlinked")
		}
	}
	into.Gain, into.Range = profile.Some(expected), profile.Some(span)
	if replayable {
		into.Changes = found.changes(keep)
	}
	return true
}

func combine(recommendations []Recommendation, cluster *replay.Cluster) *replay.Prediction {
	var changes []replay.Change
	joined := 0
	for _, recommendation := range recommendations {
		if recommendation.joins() {
			changes, joined = append(changes, recommendation.Changes...), joined+1
		}
	}
	if joined < 2 {
		return nil
	}
	return new(cluster.Predict(changes...))
}

// FollowUp tells what a later capture, and its launch command if known, shows of each recommendation.
func FollowUp(recommendations []Recommendation, before, after Findings, afterLaunch *Review) []Outcome {
	var options Options
	if afterLaunch != nil {
		options.Launch = afterLaunch.Command
	}
	earlier, later := newCapture(before, Options{}), newCapture(after, options)
	outcomes := []Outcome{}
	for _, recommendation := range recommendations {
		at := slices.IndexFunc(rules, func(r rule) bool { return r.id == recommendation.ID })
		if at < 0 {
			continue
		}
		r, was := &rules[at], recommendation.Metric
		now := r.metric.measure(later, later.in(was.Phases))
		outcome := Outcome{ID: r.id, Metric: was.Name, Before: r.metric.spell(was.Value), After: r.metric.spell(now)}
		if was.Value.Known && now.Known {
			outcome.Moved = profile.Some(r.metric.moved(was.Value.Value, now.Value))
		}
		if r.applied != nil {
			outcome.Applied = r.applied(earlier, later)
		}
		if !outcome.Applied.Known && later.script != nil && len(recommendation.Settings) > 0 && later.says(recommendation.Settings) {
			outcome.Applied = profile.Some(true)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}
