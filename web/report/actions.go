package report

import (
	"fmt"
	"slices"
	"strings"

	"stepscope/analyzer"
	"stepscope/analyzer/advice"
	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
	"stepscope/web/locale"
	"stepscope/web/view"
)

// glanceActions is how many recommendations a terminal shows with their remedy.
const glanceActions = 3

// addActions adds the short list, and returns the blocks of the full one.
func (r *Report) addActions(result *analyzer.Result) (full []any) {
	var brief []any
	for i, action := range result.Recommendations {
		title := subheading(fmt.Sprint(i+1, ". ", r.aside(r.say(action.Title), r.gain(action))))
		if brief = append(brief, title); i < glanceActions {
			brief = append(brief, r.findings(action.Evidence[:min(len(action.Evidence), 1)]))
			brief = append(brief, r.remedies(action.Remedies[:min(len(action.Remedies), 1)])...)
		}
		full = append(full, title, r.findings(action.Evidence), paragraph(r.say(action.Mechanism)))
		full = append(append(full, r.remedies(action.Remedies)...), facts{
			{Label: r.t("report.gain"), Value: r.say(action.Estimate)},
			{Label: r.t("report.risk"), Value: r.say(action.Risk)},
			{Label: r.t("report.check"), Value: r.say(action.Metric.Goal)},
		})
	}
	if len(brief) == 0 && result.Bottleneck != breakdown.Unknown {
		brief = []any{paragraph(r.t("report.no_actions"))}
	}
	if result.Combined != nil {
		brief = slices.Insert(brief, 0, any(paragraph(r.say(view.JointGain(&result.Advice)))))
	}
	if slices.ContainsFunc(result.Recommendations, func(action advice.Recommendation) bool { return action.OfKernelTime }) {
		brief = slices.Insert(brief, 0, any(paragraph(r.t("actions.lede_totals"))))
	}
	r.add(r.section("actions", glance), append(brief, r.launchReview(result.Launch)...)...)
	return full
}

func (w words) launchReview(review *advice.Review) (blocks []any) {
	if review == nil {
		return nil
	}
	blocks = []any{subheading(w.t("actions.launch")), w.notes(view.Warn, review.Problems...)}
	for _, title := range review.AlreadyApplied {
		blocks = append(blocks, paragraph(w.t("actions.applied", "title", w.say(title))))
	}
	if review.Revised == "" {
		return append(blocks, paragraph(w.t("actions.unchanged")))
	}
	return append(blocks, code(strings.TrimSpace(review.Revised)), paragraph(w.t("actions.revised_note")))
}

func (w words) gain(action advice.Recommendation) string {
	switch {
	case !action.Gain.Known:
		return ""
	case action.Basis == advice.BasisAssumed:
		return w.t("report.gain.assumed", "low", locale.Percent(action.Range.Value.Low), "high", locale.Percent(action.Range.Value.High))
	case action.Basis == advice.BasisUpperBound:
		return w.t("report.gain.bound", "gain", locale.Percent(action.Range.Value.High))
	}
	return w.t("report.gain.range", "gain", locale.Percent(action.Gain.Value), "low", locale.Percent(action.Range.Value.Low), "high", locale.Percent(action.Range.Value.High))
}

func (w words) findings(evidence []advice.Evidence) notes {
	var messages []profile.Message
	for _, one := range evidence {
		messages = append(messages, one.Finding)
	}
	return w.notes(view.Neutral, messages...)
}

func (w words) remedies(remedies []advice.Remedy) (blocks []any) {
	for _, remedy := range remedies {
		blocks = append(blocks, paragraph(w.aside(w.say(remedy.Note), remedy.Versions)), code(remedy.Paste))
	}
	return blocks
}
