package view

import (
	"cmp"
	"slices"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/locale"
)

// VerdictSentence is a dataset's conclusion, with the time at stake: per step
// where the typical steps of a phase show the same bottleneck, else in all.
func VerdictSentence(l *locale.Locale, result *analyzer.Result) string {
	if result.Bottleneck == breakdown.Unknown {
		return l.T("overview.verdict.unknown", "reason", result.Reason)
	}
	id := "overview.verdict." + string(result.Bottleneck)
	if profile.HasID(result.Doubts, "doubt.no_host_side") {
		id = "overview.verdict.presumed_host"
	}
	say := func(stake profile.Time, scope profile.Message) string { return l.T(id, "stake", stake, "scope", scope) }
	byStake := slices.SortedStableFunc(slices.Values(result.Phases), func(a, b analyzer.Phase) int { return cmp.Compare(b.AtStake, a.AtStake) })
	for _, phase := range byStake {
		typical := typicalSteps(result, func(of profile.Phase) bool { return of == phase.Phase })
		verdict := typical.Judge()
		if phase.Bottleneck == result.Bottleneck && verdict.Bottleneck == result.Bottleneck {
			wall := typical.Mean(typical.Time.Wall - typical.Causes[breakdown.CauseNoLoad])
			return say(typical.Mean(verdict.AtStake), profile.Say("overview.scope."+phase.Phase.String(), "wall", wall))
		}
	}
	timed := profile.Time(len(timedRanks(result)))
	return say(result.AtStake/timed, profile.Say("overview.scope.capture", "wall", result.Time.Value.Wall/timed))
}

// VerdictDetail says in a sentence or two what lies behind the verdict, and which section tells more.
func VerdictDetail(l *locale.Locale, result *analyzer.Result) (string, Section) {
	var all steps.Sum
	for _, rank := range result.Ranks {
		for i := range rank.Steps {
			all.Add(&rank.Steps[i])
		}
	}
	switch result.Bottleneck {
	case breakdown.HostBound:
		cause := breakdown.Cause(largest(all.Causes[:breakdown.CausePeerWait]))
		if cause == breakdown.CauseUnknown {
			break
		}
		id := "cause." + cause.String()
		share := locale.Percent(all.Causes[cause].Percent(all.Causes.Host()))
		return l.T("overview.because.host", "share", share, "cause", profile.Term(id), "help", profile.Term(id+".help")), IdleSection
	case breakdown.CommunicationBound:
		return communicationDetail(l, result, all), RanksSection
	case breakdown.ComputeBound:
		if class := profile.Class(largest(all.Classes[:])); all.Classes[class] > 0 {
			share := locale.Percent(all.Classes[class].Percent(all.Time.Compute))
			return l.T("overview.because.compute", "share", share, "class", profile.Term("class."+class.String())), AttributionSection
		}
	case breakdown.CopyBound:
		return l.T("overview.because.copy"), AttributionSection
	case breakdown.Unknown:
		if has := result.Ranks[0].Has; has.Kernels {
			return l.T("overview.still.kernels"), AttributionSection
		} else if has.Host {
			return l.T("overview.still.host"), TimelineSection
		}
	}
	return "", OverviewSection
}

func communicationDetail(l *locale.Locale, result *analyzer.Result, all steps.Sum) string {
	cluster, peerWait := &result.Cluster, all.Causes[breakdown.CausePeerWait]
	inCollectives := cluster.InCollectives()
	detail := profile.Say("overview.because.exposed")
	switch {
	case peerWait > all.Time.Communication && len(cluster.Stages) > 1:
		detail = profile.Say("overview.because.stages", "count", len(cluster.Stages))
	case peerWait > all.Time.Communication:
		detail = profile.Say("overview.because.peer_wait")
	case cluster.Waiting.Value > inCollectives/2:
		detail = profile.Say("overview.because.waiting", "share", locale.Percent(cluster.Waiting.Value.Percent(inCollectives)))
	}
	if len(result.LateRanks) == 0 {
		return l.Say(detail)
	}
	return l.T("overview.because.late", "detail", detail, "count", len(result.LateRanks), "ranks", profile.Ranges(result.LateRanks))
}

// steadyVerdict says so when the odd steps decide the verdict, and the typical ones would give another.
func steadyVerdict(l *locale.Locale, result *analyzer.Result) string {
	typical := typicalSteps(result, func(profile.Phase) bool { return true })
	steady := typical.Judge().Bottleneck
	if steady == result.Bottleneck || steady == breakdown.Unknown || result.Bottleneck == breakdown.Unknown {
		return ""
	}
	return l.T("overview.steady", "bottleneck", profile.Term("bottleneck."+string(steady)))
}

func largest(times []profile.Time) int { return slices.Index(times, slices.Max(times)) }

func timedRanks(result *analyzer.Result) []*analyzer.Rank {
	return slices.DeleteFunc(slices.Clone(result.Ranks), func(rank *analyzer.Rank) bool { return len(rank.Steps) == 0 })
}

// typicalSteps leaves out a rank of one step, which has no average to speak of.
func typicalSteps(result *analyzer.Result, keeps func(profile.Phase) bool) (sum steps.Sum) {
	for _, rank := range result.Ranks {
		for i := range rank.Steps {
			if step := &rank.Steps[i]; keeps(step.Phase) && step.Typical() && len(rank.Steps) > 1 {
				sum.Add(step)
			}
		}
	}
	return sum
}
