package view

import (
	"slices"
	"strings"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

const topKernels = 8

// datasetWarnings names ranks only where a warning is not about all of them.
func datasetWarnings(result *analyzer.Result) []profile.Message {
	warnings := slices.Clone(result.Warnings)
	for i := range warnings {
		if len(warnings[i].Ranks) == len(result.Ranks) {
			warnings[i].Ranks = nil
		}
	}
	return warnings
}

func scoreFigures(l *locale.Locale, result *analyzer.Result) (figures []Figure) {
	for _, part := range chart.Scores(l, result.Scores.Value) {
		figures = append(figures, Figure{Label: part.Label, Value: part.Text, Help: part.Help, Paint: part.Paint})
	}
	return figures
}

func (p *Page) phaseTable(l *locale.Locale) Table {
	table := Table{Columns: []Column{
		{Label: l.T("word.phase")}, {Label: l.T("word.bottleneck")},
		{Label: l.T("overview.phases.scores"), Help: l.T("overview.phases.scores.help"), Name: true},
		{Label: l.T("word.steps"), Help: l.T("overview.phases.steps.help"), Numeric: true},
		{Label: l.T("word.median"), Help: l.T("overview.phases.median.help"), Numeric: true},
		{Label: "p99", Help: l.T("overview.phases.p99.help"), Numeric: true},
		{Label: l.T("word.share"), Help: l.T("overview.phases.share.help"), Numeric: true},
		{Label: l.T("overview.phases.example"), Numeric: true},
	}}
	for _, phase := range p.Result.Phases {
		example := TextCell(locale.Absent)
		if p.Rank().Has.Device {
			example.Content = Evidence(p, phase.Example, "")
		}
		table.Rows = append(table.Rows, []Cell{
			{Text: l.T("phase." + phase.Phase.String()), Paint: chart.Phase(phase.Phase)},
			{Content: BottleneckBadge(phase.Bottleneck), Tip: l.Say(phase.Reason)},
			{Content: chart.Bar(chart.Scores(l, phase.Scores.Value))},
			CountCell(phase.Steps), TimeCell(phase.Median), TimeCell(phase.P99),
			PercentCell(phase.Time.Wall.Percent(p.Result.Time.Value.Wall)), example,
		})
	}
	return table
}

func (p *Page) topKernelTable(l *locale.Locale) Table {
	table := Table{Columns: []Column{
		{Label: l.T("word.kernel"), Name: true}, {Label: l.T("word.calls"), Numeric: true}, {Label: l.T("word.total"), Numeric: true},
		{Label: l.T("word.share"), Help: l.T("overview.kernels.share.help"), Numeric: true},
	}}
	rank := p.Rank()
	total := kernels.Sum(rank.Classes)
	for _, kernel := range rank.Kernels[:min(len(rank.Kernels), topKernels)] {
		paint := chart.Class(kernel.Class)
		name := Cell{Text: kernel.Label(), Tip: kernel.Name + "\n" + l.T("class."+kernel.Class.String()), Paint: paint}
		if rank.Has.Device {
			name.Href = p.To(TimelineSection, "rank", rank.Rank, "kernel", kernel.Name)
		}
		table.Rows = append(table.Rows, []Cell{name, CountCell(kernel.Count), TimeCell(kernel.Total), ShareCell(kernel.Total.Percent(total), paint)})
	}
	return table
}

// codeSpans splits wording at backticks: every second piece is code.
func codeSpans(text string) []string { return strings.Split(text, "`") }

// showsPhases is false where the table would only repeat the verdict.
func showsPhases(result *analyzer.Result) bool {
	return len(result.Phases) > 1 || len(result.Phases) == 1 && result.Phases[0].Steps > 1 && result.Bottleneck != breakdown.Unknown
}
