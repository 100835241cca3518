package view

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

// Grouping is how the Attribution page divides time: its "by" parameter.
type Grouping string

// The groupings besides the empty one, which is by name.
const (
	ByShape  Grouping = "shape"
	ByPhase  Grouping = "phase"
	ByCaller Grouping = "caller"
)

// Attribution is one view of the Attribution page.
type Attribution struct {
	kernels.Table
	// Phases is given ByPhase, and Tree ByCaller.
	Phases []kernels.PhaseTable `json:"phases,omitempty"`
	Tree   kernels.Node         `json:"tree,omitzero"`

	By      Grouping     `json:"-"`
	Side    kernels.Side `json:"-"`
	PerCall bool         `json:"-"`
	// Find narrows the table to rows that the browser's own search would not have.
	Find  string `json:"-"`
	Focus int    `json:"-"`
}

const (
	mostAttributionRows = 500
	openAttributionRows = 25
)

func (a *Attribution) onHost() bool { return a.Side == kernels.Host }

// worded gives the device or the host form of a catalog id.
func (a *Attribution) worded(id string) string {
	if a.onHost() {
		return id + ".host"
	}
	return id + ".device"
}

// own is the time that a row does not share with another. Host calls nest, so there it is self time.
func own(stat *kernels.Stat) profile.Time { return stat.Self.Or(stat.Total) }

func (a *Attribution) whole() (total profile.Time) {
	for i := range a.Rows {
		total += own(&a.Rows[i])
	}
	return total
}

func (a *Attribution) weight(stat *kernels.Stat) profile.Time {
	if a.PerCall {
		return own(stat) / profile.Time(stat.Count)
	}
	return own(stat)
}

// ranked returns the rows that pass Find, heaviest first, and how many more there are than it returns.
func (a *Attribution) ranked() (rows []*kernels.Stat, more int) {
	wanted := strings.ToLower(a.Find)
	for i := range a.Rows {
		stat := &a.Rows[i]
		if wanted == "" || strings.Contains(strings.ToLower(stat.Name+" "+stat.Short+" "+stat.Inputs), wanted) {
			rows = append(rows, stat)
		}
	}
	if a.PerCall || a.onHost() {
		slices.SortFunc(rows, func(x, y *kernels.Stat) int { return cmp.Compare(a.weight(y), a.weight(x)) })
	}
	shown := min(len(rows), mostAttributionRows)
	return rows[:shown], len(rows) - shown
}

// areas gives the treemap's rows, each with its weight as its total.
func (a *Attribution) areas(ranked []*kernels.Stat) []kernels.Stat {
	if !a.PerCall && !a.onHost() && a.Find == "" {
		return a.Rows
	}
	areas := make([]kernels.Stat, len(ranked))
	for i, stat := range ranked {
		areas[i] = *stat
		areas[i].Total = a.weight(stat)
	}
	return areas
}

func (a *Attribution) conclusion(ctx context.Context) string {
	rows := a.Rows
	if len(rows) == 0 {
		return T(ctx, "section.attribution")
	}
	whole, top := a.whole(), &rows[0]
	if !a.onHost() {
		class := &a.Classes[0]
		if len(a.Classes) > 1 {
			return T(ctx, "attribution.class_leads", "class", className(ctx, class.Class), "share", locale.Percent(class.Total.Percent(whole)))
		}
	}
	for i := range rows {
		if own(&rows[i]) > own(top) {
			top = &rows[i]
		}
	}
	return T(ctx, a.worded("attribution.row_leads"), "name", top.Label(), "share", locale.Percent(own(top).Percent(whole)))
}

func (a *Attribution) lede(ctx context.Context) string {
	var calls int64
	for i := range a.Rows {
		calls += a.Rows[i].Count
	}
	if calls == 0 {
		return ""
	}
	id := a.worded("attribution.lede")
	if a.FromTotals {
		id = a.worded("attribution.lede_totals")
	}
	return T(ctx, id, "calls", locale.Count(calls), "time", a.whole())
}

// attributionChoices offers the values of one parameter. The table's columns change with it, so its order does not carry over.
func attributionChoices(ctx context.Context, p *Page, name string, values ...string) (choices []Choice) {
	for _, value := range values {
		choices = append(choices, Choice{
			Label:   T(ctx, "attribution."+name+"."+cmp.Or(value, "default")),
			Href:    p.Here(name, value, "focus", "", "calls.sort", ""),
			Current: p.Query.Get(name) == value,
		})
	}
	return choices
}

// parts splits the bar by class on the device, and by kind of call on the host.
func (a *Attribution) parts(ctx context.Context, p *Page) (parts []chart.Part) {
	if !a.onHost() {
		parts = chart.Classes(locale.From(ctx), a.Classes, func(class profile.Class) string { return p.Here("class", class, "focus", "") })
		slices.SortStableFunc(parts, func(x, y chart.Part) int { return cmp.Compare(y.Value, x.Value) })
		return parts
	}
	paints := []chart.Paint{"ink-soft", "line-strong", "warn"}
	for series, kind := range []profile.Kind{profile.KindOperator, profile.KindRuntime, profile.KindAnnotation} {
		var total profile.Time
		for i := range a.Rows {
			if stat := &a.Rows[i]; stat.Kind == kind {
				total += own(stat)
			}
		}
		if id := "attribution.kind." + kind.String(); total > 0 {
			parts = append(parts, chart.Part{
				Label: T(ctx, id), Help: T(ctx, id+".help"), Paint: paints[series], Value: float64(total), Text: locale.Percent(total.Percent(a.whole())),
			})
		}
	}
	return parts
}

func (a *Attribution) nameColumns(ctx context.Context, p *Page) []statColumn {
	columns := []statColumn{{Column{Label: T(ctx, a.worded("attribution.name")), Name: true}, func(s *kernels.Stat) Cell { return kernelCell(p, s) }}}
	switch {
	case a.By == ByShape:
		return append(columns, statColumn{Column{Label: T(ctx, "attribution.inputs")}, shapeCell})
	case a.onHost():
		return columns
	}
	return append(columns, statColumn{Column{Label: T(ctx, "word.class")}, func(s *kernels.Stat) Cell {
		if s.Fused {
			return Cell{Text: T(ctx, "attribution.fused"), Tip: T(ctx, "attribution.fused.help")}
		}
		return TextCell(className(ctx, s.Class))
	}})
}

func (a *Attribution) table(ctx context.Context, p *Page, ranked []*kernels.Stat) Table {
	whole, columns := a.whole(), a.nameColumns(ctx, p)
	add := func(id string, cell func(*kernels.Stat) Cell) {
		columns = append(columns, statColumn{figureColumn(ctx, id), cell})
	}
	add(a.worded("attribution.share"), func(s *kernels.Stat) Cell { return ShareCell(own(s).Percent(whole), chart.Class(s.Class)) })
	if a.onHost() {
		add("attribution.self", func(s *kernels.Stat) Cell { return MaybeCell(s.Self, TimeCell) })
	}
	add("word.total", func(s *kernels.Stat) Cell { return TimeCell(s.Total) })
	add("word.calls", func(s *kernels.Stat) Cell { return CountCell(s.Count) })
	add("word.mean", func(s *kernels.Stat) Cell { return TimeCell(s.Mean) })
	add("attribution.p50", func(s *kernels.Stat) Cell { return MaybeCell(s.P50, TimeCell) })
	add("attribution.p95", func(s *kernels.Stat) Cell { return MaybeCell(s.P95, TimeCell) })
	add("attribution.max", func(s *kernels.Stat) Cell { return MaybeCell(s.Max, TimeCell).Linked(ownSpanURL(p, s.Longest)) })
	if a.onHost() {
		add("attribution.launched", func(s *kernels.Stat) Cell { return MaybeCell(s.Device, TimeCell) })
	}
	table := statTable("calls", columns, ranked)
	table.Search = true
	return table
}

// phaseTable sets each row's time per step in one phase beside the others.
func (a *Attribution) phaseTable(ctx context.Context, p *Page, ranked []*kernels.Stat) Table {
	columns := a.nameColumns(ctx, p)
	for _, phase := range a.Phases {
		byName, whole := map[string]*kernels.Stat{}, kernels.Sum(phase.Rows)
		for i := range phase.Rows {
			byName[phase.Rows[i].Name] = &phase.Rows[i]
		}
		add := func(id string, cell func(*kernels.Stat) Cell) {
			label := T(ctx, id, "phase", profile.Term("phase."+phase.Phase.String()))
			columns = append(columns, statColumn{Column{Label: label, Numeric: true}, func(s *kernels.Stat) Cell {
				if inPhase := byName[s.Name]; inPhase != nil {
					return cell(inPhase)
				}
				return TextCell(locale.Absent)
			}})
		}
		if a.PerCall {
			add("attribution.phase_per_call", func(s *kernels.Stat) Cell { return TimeCell(s.Mean) })
		} else {
			add("attribution.phase_per_step", func(s *kernels.Stat) Cell { return TimeCell(s.Total / profile.Time(phase.Steps)) })
		}
		if !a.onHost() {
			add("attribution.phase_share", func(s *kernels.Stat) Cell { return ShareCell(s.Total.Percent(whole), chart.Class(s.Class)) })
		}
	}
	table := statTable("calls", columns, ranked)
	table.Search = true
	return table
}

// frameURL opens a host call in the flame graph, and a kernel in the timeline.
func frameURL(p *Page, node *kernels.Node) string {
	switch {
	case node.Kernel != "":
		return p.To(TimelineSection, "rank", p.Rank().Rank, "kernel", node.Kernel)
	case node.ID == 0:
		return p.Here("focus", "")
	}
	return p.Here("focus", node.ID)
}
