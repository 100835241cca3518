package view

import (
	"slices"

	"stepscope/analyzer"
	"stepscope/parser/profile"
	"stepscope/web/locale"
)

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
