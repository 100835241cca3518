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

// CaptureFacts describes a dataset's inputs.
func CaptureFacts(l *locale.Locale, result *analyzer.Result) []Figure {
	across := func(values func(*profile.Facts) []string) string {
		var distinct []string
		for _, rank := range result.Ranks {
			distinct = append(distinct, values(&rank.Facts)...)
		}
		slices.Sort(distinct)
		return l.List(slices.DeleteFunc(slices.Compact(distinct), func(value string) bool { return value == "" }))
	}
	var ids []int
	events, world := 0, 0
	for _, rank := range result.Ranks {
		ids, events, world = append(ids, rank.Rank), events+rank.Slices, max(world, rank.Facts.WorldSize)
	}
	ranks := l.T("overview.fact.ranks_are", "count", len(ids), "ranks", profile.Ranges(ids))
	if world = max(world, len(ids)+len(result.Cluster.Missing)); world > len(ids) {
		ranks = l.T("overview.fact.ranks_of", "count", len(ids), "ranks", profile.Ranges(ids), "world", world)
	}
	var facts []Figure
	add := func(name, value string) {
		id := "overview.fact." + name
		facts = append(facts, Figure{Label: l.T(id), Help: l.Help(id), Value: value})
	}
	if result.Vendor != "" {
		add("vendor", l.T("vendor."+string(result.Vendor)))
	}
	add("device", across(func(f *profile.Facts) []string { return []string{f.Device} }))
	add("ranks", ranks)
	if timed := profile.Time(len(timedRanks(result))); timed > 0 {
		add("wall", (result.Time.Value.Wall / timed).String())
	}
	if events > 0 {
		add("events", locale.Count(events))
	}
	if workload := result.Ranks[0].Facts.Workload; len(workload) > 0 {
		add("workload", l.T("overview.fact.workload_is", "prompts", workload["prompts"], "input", workload["input_tokens"], "output", workload["output_tokens"], "tp", workload["tp"]))
	}
	add("level", across(func(f *profile.Facts) []string { return []string{f.Level} }))
	add("versions", across(func(f *profile.Facts) (versions []string) {
		for name, version := range f.Versions {
			versions = append(versions, name+" "+version)
		}
		return versions
	}))
	add("formats", across(func(f *profile.Facts) []string { return f.Formats }))
	if text, tone := vendorAgreement(l, result); text != "" {
		add("agreement", text)
		facts[len(facts)-1].Tone = tone
	}
	return facts
}

func vendorAgreement(l *locale.Locale, result *analyzer.Result) (string, Tone) {
	checked, agrees, worst := false, true, profile.Time(0)
	for _, rank := range result.Ranks {
		if rank.Agreement != nil {
			checked, agrees, worst = true, agrees && rank.Agreement.Agrees, max(worst, rank.Agreement.Worst)
		}
	}
	switch {
	case !checked:
		return "", Neutral
	case !agrees:
		return l.T("overview.agreement.no", "worst", worst), Bad
	case worst == 0:
		return l.T("overview.agreement.exact"), Good
	}
	return l.T("overview.agreement.yes", "worst", worst), Good
}

// missingViews pairs what a dataset cannot show with the setting that would supply it.
func missingViews(l *locale.Locale, result *analyzer.Result) (missing []Figure) {
	family := "torch"
	if result.Vendor == profile.Ascend {
		family = "ascend"
	}
	check := func(name string, lacks func(analyzer.Contents) bool) {
		var ranks []int
		for _, rank := range result.Ranks {
			if lacks(rank.Has) {
				ranks = append(ranks, rank.Rank)
			}
		}
		if id := "overview.missing." + name; len(ranks) > 0 && l.Has(id+"."+family) {
			remedy := profile.Say(id + "." + family)
			if len(ranks) < len(result.Ranks) {
				remedy.Ranks = ranks
			}
			missing = append(missing, Figure{Label: l.T(id), Value: l.Warning(remedy)})
		}
	}
	check("device", func(has analyzer.Contents) bool { return !has.Device })
	check("host", func(has analyzer.Contents) bool { return !has.Host })
	check("links", func(has analyzer.Contents) bool { return has.Device && has.Host && !has.Links })
	check("shapes", func(has analyzer.Contents) bool { return has.Device && !has.Shapes })
	check("counters", func(has analyzer.Contents) bool { return has.Device && !has.Counters })
	check("memory", func(has analyzer.Contents) bool { return !has.Memory })
	return missing
}

// codeSpans splits wording at backticks: every second piece is code.
func codeSpans(text string) []string { return strings.Split(text, "`") }

// showsPhases is false where the table would only repeat the verdict.
func showsPhases(result *analyzer.Result) bool {
	return len(result.Phases) > 1 || len(result.Phases) == 1 && result.Phases[0].Steps > 1 && result.Bottleneck != breakdown.Unknown
}
