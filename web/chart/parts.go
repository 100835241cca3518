package chart

import (
	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
	"stepscope/web/locale"
)

// Buckets splits a stretch of the wall into its four parts.
func Buckets(l *locale.Locale, times breakdown.Times) []Part {
	parts := make([]Part, breakdown.BucketCount)
	for i := range parts {
		bucket := breakdown.Bucket(i)
		parts[i] = TimePart(l, "bucket."+bucket.String(), Bucket(bucket), times.In(bucket))
	}
	return parts
}

// Causes splits idle time into the causes that have any.
func Causes(l *locale.Locale, times breakdown.CauseTimes) (parts []Part) {
	for i, idle := range times {
		if cause := breakdown.Cause(i); idle > 0 {
			parts = append(parts, TimePart(l, "cause."+cause.String(), Cause(cause), idle))
		}
	}
	return parts
}

// TimePart is a duration labelled by a catalog id, which has its help under ID.help.
func TimePart(l *locale.Locale, id string, paint Paint, time profile.Time) Part {
	return Part{Label: l.T(id), Help: l.T(id + ".help"), Paint: paint, Value: float64(time), Text: time.String()}
}

// Scores gives the four scores as parts of 100, useful work first.
func Scores(l *locale.Locale, scores breakdown.Scores) []Part {
	part := func(of breakdown.Bottleneck, score float64) Part {
		id := "score." + string(of)
		return Part{Label: l.T(id), Help: l.T(id + ".help"), Paint: Score(of), Value: score, Text: locale.Percent(score)}
	}
	return []Part{
		part(breakdown.ComputeBound, scores.Compute), part(breakdown.CommunicationBound, scores.Communication),
		part(breakdown.CopyBound, scores.Copy), part(breakdown.HostBound, scores.Host),
	}
}
