package compare

import (
	"math"

	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Unit is what a Metric counts.
type Unit string

// The units.
const (
	Micros  Unit = "us"
	Percent Unit = "percent"
	Count   Unit = "count"
)

// Trend says whether a figure moved, and whether that is welcome.
type Trend string

// The trends.
const (
	Better Trend = "better"
	Worse  Trend = "worse"
	Level  Trend = "level"
)

// Metric is one before-to-after card. Its catalog id is "compare_metric." and ID.
type Metric struct {
	ID   string `json:"id"`
	Unit Unit   `json:"unit"`
	Pair[profile.Optional[float64]]
	Trend Trend `json:"trend"`
}

// newMetric makes a metric of which less is better, unless it is a share of
// useful time. A move within slack is level.
func newMetric(id string, unit Unit, values Pair[profile.Optional[float64]], slack float64) Metric {
	metric := Metric{ID: id, Unit: unit, Pair: values, Trend: Level}
	if rise := values.After.Value - values.Before.Value; values.Before.Known && values.After.Known && math.Abs(rise) > slack {
		metric.Trend = Worse
		if rise > 0 == (unit == Percent) {
			metric.Trend = Better
		}
	}
	return metric
}

func micros(time profile.Time) profile.Optional[float64] { return profile.Some(time.Micros()) }

func stepMetrics(means Pair[meanStep], sides Pair[*side], verdict Verdict) []Metric {
	figure := func(get func(meanStep) float64) Pair[profile.Optional[float64]] {
		return both(both(means, get), profile.Some)
	}
	fromHost := func(get func(meanStep) float64) Pair[profile.Optional[float64]] {
		values := figure(get)
		values.Before.Known, values.After.Known = !sides.Before.lacksHost(), !sides.After.lacksHost()
		return values
	}
	// A part of the step must move by a hundredth of the whole to count.
	slack, stepSlack := means.Before.total().Micros()/100, 0.0
	if verdict == NoChange {
		stepSlack = math.Inf(1)
	}
	return []Metric{
		newMetric("step_time", Micros, figure(func(m meanStep) float64 { return m.total().Micros() }), stepSlack),
		newMetric("device_busy", Percent, figure(func(m meanStep) float64 { return (m.total() - m.idle()).Percent(m.total()) }), 1),
		newMetric("host_idle", Micros, fromHost(func(m meanStep) float64 { return m.causes.Host().Micros() }), slack),
		newMetric("launches", Count, fromHost(func(m meanStep) float64 { return m.launches }), max(means.Before.launches/100, 0.5)),
		newMetric("syncs", Count, fromHost(func(m meanStep) float64 { return m.syncs }), 0.5),
		newMetric("exposed_communication", Micros, figure(func(m meanStep) float64 { return m.communication.Micros() }), slack),
	}
}

// Share is one score before and after, with the time behind it.
type Share struct {
	Score   breakdown.Bottleneck `json:"score"`
	Percent Pair[float64]        `json:"percent"`
	Time    Pair[profile.Time]   `json:"time_us"`
	// Explanation is given when the share rose only because the step got shorter.
	Explanation profile.Message `json:"explanation,omitzero"`
}

func sharesOf(means Pair[meanStep]) []Share {
	share := func(score breakdown.Bottleneck, get func(meanStep) profile.Time) Share {
		return Share{Score: score, Time: both(means, get), Percent: both(means, func(m meanStep) float64 { return get(m).Percent(m.total()) })}
	}
	return []Share{
		share(breakdown.HostBound, func(m meanStep) profile.Time { return m.causes.Host() }),
		share(breakdown.CommunicationBound, func(m meanStep) profile.Time { return m.communication + m.causes[breakdown.CausePeerWait] }),
		share(breakdown.ComputeBound, func(m meanStep) profile.Time { return m.compute() + m.causes[breakdown.CauseQueue] }),
		share(breakdown.CopyBound, func(m meanStep) profile.Time { return m.copy }),
	}
}

// A share is explained if it rose by visibleRise points while its time grew by no
// more than levelTime percent. A rising share of compute needs no excuse.
const (
	visibleRise = 0.5
	levelTime   = 5
)

func (r *Result) explainShares() {
	for i, share := range r.Shares {
		growth := percentChange(float64(share.Time.Before), float64(share.Time.After))
		shareGrowth := percentChange(share.Percent.Before, share.Percent.After)
		if r.Verdict == Faster && share.Score != breakdown.ComputeBound && share.Percent.After-share.Percent.Before >= visibleRise &&
			growth.Known && growth.Value <= min(levelTime, shareGrowth.Value/4) {
			r.Shares[i].Explanation = profile.Say("share_explained", "score", scoreTerm(share.Score),
				"before", tenths(share.Percent.Before), "after", tenths(share.Percent.After), "time_before", share.Time.Before, "time_after", share.Time.After)
		}
	}
}

func scoreTerm(score breakdown.Bottleneck) profile.Term {
	return profile.Term("compare_score." + score)
}

// BottleneckChange says how the bottleneck moved.
type BottleneckChange struct {
	Pair[breakdown.Bottleneck]
	// Note is empty when either side has no known bottleneck.
	Note profile.Message `json:"note,omitzero"`
}

func bottleneckChange(sides Pair[*side]) BottleneckChange {
	change := BottleneckChange{Pair: both(sides, func(s *side) breakdown.Bottleneck { return s.summary().Bottleneck })}
	switch {
	case change.Before == breakdown.Unknown || change.After == breakdown.Unknown:
	case change.Before == change.After:
		change.Note = profile.Say("bottleneck_change.same", "after", scoreTerm(change.After))
	default:
		change.Note = profile.Say("bottleneck_change.moved", "before", scoreTerm(change.Before), "after", scoreTerm(change.After))
	}
	return change
}
