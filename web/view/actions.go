package view

import (
	"context"
	"fmt"
	"slices"

	"stepscope/analyzer"
	"stepscope/analyzer/advice"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/replay"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

const topActions = 3

// WhatIf is the changes that the URL asks for, and their replay. Prediction is nil without a timeline.
type WhatIf struct {
	Changes    []replay.Change
	Prediction *replay.Prediction
}

// FasterParameter names the what-if control of a class.
func FasterParameter(class profile.Class) string { return "faster." + class.String() }

func actionsHeading(ctx context.Context, result *analyzer.Result) (title, lede string) {
	if len(result.Recommendations) == 0 {
		return T(ctx, "actions.nothing"), T(ctx, "actions.nothing_lede")
	}
	first := result.Recommendations[0]
	title = T(ctx, "actions.first", "title", Say(ctx, first.Title))
	switch {
	case first.Area == advice.AreaCapture && len(result.Recommendations) == 1:
		return title, ""
	case first.Area == advice.AreaCapture:
		return title, T(ctx, "actions.lede_distrust")
	case result.Combined != nil:
		return title, Say(ctx, JointGain(&result.Advice))
	case first.OfKernelTime:
		return title, T(ctx, "actions.lede_totals")
	}
	return title, T(ctx, "actions.lede")
}

// JointGain words the replay of all changes together.
func JointGain(result *advice.Result) profile.Message {
	id, joint := "actions.lede_combined", result.Combined
	if result.Synergy() {
		id = "actions.lede_synergy"
	}
	return profile.Say(id, "before", joint.Before.Time, "after", joint.After.Time, "gain", locale.Percent(joint.Gain))
}

func gainText(ctx context.Context, r *advice.Recommendation) string {
	low, high := fmt.Sprintf("%.0f", r.Range.Value.Low), fmt.Sprintf("%.0f", r.Range.Value.High)
	id, of := "actions.range", "actions.of_time"
	if r.Basis == advice.BasisUpperBound {
		id = "actions.up_to"
	} else if low == high {
		id = "actions.about"
	}
	if r.OfKernelTime {
		of = "actions.of_kernel_time"
	}
	return T(ctx, id, "low", low, "high", high, "of", T(ctx, of))
}

// areaScore is the score that an area's rules lower. The capture and memory have none.
func areaScore(result *analyzer.Result, area advice.Area) (score float64, known bool) {
	s := result.Scores.Value
	score, known = map[advice.Area]float64{
		advice.AreaHost: s.Host, advice.AreaCommunication: s.Communication, advice.AreaCompute: s.Compute, advice.AreaCopy: s.Copy,
	}[area]
	return score, known && result.Scores.Known
}

// waitControls lists the waits that the dataset has.
func (p *Page) waitControls() (kinds []replay.Kind) {
	var causes breakdown.CauseTimes
	for _, rank := range p.Result.Ranks {
		for _, total := range rank.IdleCauses {
			causes[total.Cause] += total.Total
		}
	}
	present := map[replay.Kind]bool{
		replay.Launches: true, replay.Syncs: true, replay.StepGap: true,
		replay.GC: causes[breakdown.CauseGC] > 0, replay.Compile: causes[breakdown.CauseCompile] > 0,
		replay.Allocator: causes[breakdown.CauseAllocator] > 0, replay.Turns: causes[breakdown.CausePeerWait] > 0,
		replay.Overlap: p.Result.Time.Value.Communication > 0, replay.LateRanks: len(p.Result.LateRanks) > 0 || p.Result.Cluster.WaitingForMissing > 0,
	}
	return slices.DeleteFunc(slices.Clone(replay.Kinds), func(kind replay.Kind) bool { return !present[kind] })
}

// speedControls lists the classes with enough time for a speed-up to show.
func (p *Page) speedControls() (classes []profile.Class) {
	const leastPercent = 1
	rank := p.Result.Ranks[0]
	for _, class := range rank.Classes {
		if class.Total.Percent(rank.Time.Value.Busy()) >= leastPercent {
			classes = append(classes, class.Class)
		}
	}
	return classes
}

// stepParts splits a replayed step by score, in time, so that two steps share a scale.
func stepParts(l *locale.Locale, step replay.Step) []chart.Part {
	parts := chart.Scores(l, step.Scores.Value)
	for i := range parts {
		time := profile.Time(parts[i].Value / 100 * float64(step.Time))
		parts[i].Value, parts[i].Text = float64(time), time.String()
	}
	return parts
}
