package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"stepscope/analyzer"
	"stepscope/analyzer/advice"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
	"stepscope/web/view"
)

// Dataset describes the analysis of one dataset.
func Dataset(name string, result *analyzer.Result, l *locale.Locale) *Report {
	r := &Report{words: words{l}, result: result}
	r.Title = r.t("report.title.dataset", "name", name, "about", r.about(result))
	detail, _ := view.VerdictDetail(l, result)
	r.Headline, r.Lede = private(view.VerdictSentence(l, result)), private(detail)
	r.addScores(result)
	r.add(r.section("warnings", glance), r.notes(view.Warn, result.Warnings...))
	actions := r.addActions(result)
	r.addPhases(result)
	r.addIdle(result)
	if step, ok := sketchOf(result, profile.Optional[profile.Phase]{}); ok {
		r.add(r.section("typical_step", document), r.stepPictures([]string{r.t("phase." + step.Phase.String())}, step))
	}
	r.addService(result.Service)
	r.addRanks(result)
	r.addAttribution(result)
	r.addMemory(result)
	r.add(r.section("action_details", document), actions...)
	r.addSteps(result)
	r.add(r.section("method", document), r.inputFacts(result), r.notes(view.Neutral,
		profile.Say("report.method.buckets"), profile.Say("report.method.scores"), profile.Say("report.method.gains"), profile.Say("report.method.private")))
	return r
}

// about sums up a capture in a few words.
func (w words) about(result *analyzer.Result) string {
	parts := []string{w.t("vendor." + string(result.Vendor)), result.Ranks[0].Facts.Device, w.t("report.rank_count", "count", len(result.Ranks))}
	if steps := len(leadingRank(result).Steps); steps > 0 {
		parts = append(parts, w.t("report.step_count", "count", steps))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// leadingRank stands for the dataset where only one rank fits: the first with kernels, else with steps.
func leadingRank(result *analyzer.Result) *analyzer.Rank {
	at := slices.IndexFunc(result.Ranks, func(rank *analyzer.Rank) bool { return rank.Has.Kernels })
	if at < 0 {
		at = max(slices.IndexFunc(result.Ranks, func(rank *analyzer.Rank) bool { return len(rank.Steps) > 0 }), 0)
	}
	return result.Ranks[at]
}

func (r *Report) addScores(result *analyzer.Result) {
	if !result.Scores.Known {
		return
	}
	parts := chart.Scores(r.l, result.Scores.Value)
	scores := tableOf(parts, func(part chart.Part) []view.Cell {
		return []view.Cell{{Text: part.Label, Paint: part.Paint}, view.ShareCell(part.Value, part.Paint)}
	}, r.column("report.score"), r.percentColumn("word.share"))
	scores.picture = templ.Join(chart.Bar(parts), view.Figures(scoreFigures(parts)...))
	r.add(section{id: "scores"}, scores, r.notes(view.Info, result.Doubts...))
}

func scoreFigures(parts []chart.Part) (list []view.Figure) {
	for _, part := range parts {
		list = append(list, view.Figure{Label: part.Label, Value: part.Text, Paint: part.Paint})
	}
	return list
}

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
	if joint := result.Combined; joint != nil {
		brief = append(brief, paragraph(r.t("actions.lede_combined", "before", joint.Before.Time, "after", joint.After.Time, "gain", locale.Percent(joint.Gain))))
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

func (r *Report) addService(service *sweep.Service) {
	if service != nil {
		r.add(r.section("service", glance), figures(view.ServiceFigures(r.l, service)), r.notes(view.Neutral, service.Reason, service.DecodeNote, service.PrefillNote))
	}
}

func (w words) inputFacts(result *analyzer.Result) facts {
	list := view.CaptureFacts(w.l, result)
	if signal := leadingRank(result).StepMethod.Signal; signal != "" {
		list = append(list, view.Figure{Label: w.t("steps.found_from"), Value: w.t("steps.signal." + signal)})
	}
	for i := range list {
		list[i].Value = private(list[i].Value)
	}
	return list
}
