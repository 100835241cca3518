package view

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"stepscope/parser/profile"
	"stepscope/web/locale"
)

var (
	stepBar      = []Section{OverviewSection, TimelineSection, AttributionSection, ActionsSection, CompareSection}
	overviewTabs = []Section{OverviewSection, StepsSection, IdleSection, RanksSection, KernelsSection, MemorySection}
)

// manualPages names the page of the manual that explains a section.
var manualPages = map[Section]string{
	OverviewSection: "metrics", StepsSection: "metrics", IdleSection: "metrics", RanksSection: "metrics",
	KernelsSection: "kernels", MemorySection: "kernels", AttributionSection: "kernels",
	TimelineSection: "timeline", ActionsSection: "advice", CompareSection: "comparison",
}

func (p *Page) manualURL(section Section) string {
	if p.DatasetID != "" && p.Result == nil {
		return "manual/sweeps"
	}
	return "manual/" + manualPages[section]
}

func (s Section) name(ctx context.Context) string {
	return T(ctx, "section."+cmp.Or(string(s), "overview"))
}

// step is the entry of the step bar that a section belongs to.
func (s Section) step() Section {
	if slices.Contains(overviewTabs, s) {
		return OverviewSection
	}
	return s
}

// stepURL is empty where the step needs a capture and none is open.
func (p *Page) stepURL(step Section) string {
	switch {
	case p.Result != nil, p.DatasetID != "" && (step == OverviewSection || step == CompareSection):
		return p.To(step)
	case step == CompareSection:
		return "compare"
	}
	return ""
}

func (p *Page) title(ctx context.Context, shell Shell) string {
	title := shell.Title
	if title == "" {
		title = shell.Section.name(ctx)
	}
	if p.DatasetName != "" {
		title += " · " + p.DatasetName
	}
	return title + " · stepscope"
}

func otherLanguage(ctx context.Context) *locale.Locale {
	if locale.From(ctx) == locale.Chinese {
		return locale.English
	}
	return locale.Chinese
}

// Choice is one link among alternatives.
type Choice struct {
	Label, Href string
	Current     bool
}

func (p *Page) rankChoices(ctx context.Context, withAll bool) (choices []Choice) {
	all := withAll && len(p.Filter.Ranks) == 0
	if withAll {
		choices = append(choices, Choice{T(ctx, "word.all"), p.Here("rank", ""), all})
	}
	shown := p.Rank()
	for _, rank := range p.Result.Ranks {
		choices = append(choices, Choice{strconv.Itoa(rank.Rank), p.Here("rank", rank.Rank), !all && rank == shown})
	}
	return choices
}

func (p *Page) phaseChoices(ctx context.Context) []Choice {
	choices := []Choice{{T(ctx, "word.all"), p.Here("phase", ""), !p.Filter.Phase.Known}}
	for _, phase := range p.Result.Phases {
		current := p.Filter.Phase == profile.Some(phase.Phase)
		choices = append(choices, Choice{T(ctx, "phase."+phase.Phase.String()), p.Here("phase", phase.Phase), current})
	}
	return choices
}

// chips lists the filter's parts, each with the address that removes it.
func (p *Page) chips(ctx context.Context, except []string) (chips []Choice) {
	f := p.Filter
	add := func(name string, set bool, value string, removal ...any) {
		if set && !slices.Contains(except, name) {
			chips = append(chips, Choice{Label: T(ctx, "filter."+name, "value", value), Href: p.Here(append(removal, name, "")...)})
		}
	}
	classes := make([]string, len(f.Classes))
	for i, class := range f.Classes {
		classes[i] = T(ctx, "class."+class.String())
	}
	add("rank", len(f.Ranks) > 0, profile.Ranges(f.Ranks))
	add("phase", f.Phase.Known, T(ctx, "phase."+f.Phase.Value.String()))
	add("steps", f.Steps.Known, p.Query.Get("steps"))
	add("class", len(classes) > 0, locale.From(ctx).List(classes))
	add("kernel", f.Kernel != "", f.Kernel)
	length := f.To.Or(p.Result.End-p.Result.Origin) - f.From.Value
	add("from", f.From.Known || f.To.Known, T(ctx, "filter.stretch", "length", length, "start", f.From.Value), "to", "")
	return chips
}

// rankNote names the rank on show, where there is more than one.
func (p *Page) rankNote(ctx context.Context) string {
	if len(p.Result.Ranks) == 1 {
		return ""
	}
	return T(ctx, "word.rank_n", "rank", p.Rank().Rank)
}
