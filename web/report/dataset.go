package report

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"stepscope/analyzer"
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
