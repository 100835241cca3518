package view

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

const stepsPerPage = 200

func stepsConclusion(ctx context.Context, rank *analyzer.Rank) (title, lede string) {
	if len(rank.Steps) == 0 {
		return StepsSection.name(ctx), ""
	}
	method := rank.StepMethod
	lede = T(ctx, "steps.signal."+method.Signal+".help", "anchor", method.Anchor)
	if method.Signal == steps.ByNothing {
		return T(ctx, "steps.conclusion.whole", "wall", rank.Time.Value.Wall), lede
	}
	var counts []string
	for _, phase := range rank.Phases {
		counts = append(counts, T(ctx, "steps.count."+phase.Phase.String(), "count", phase.Steps, "n", locale.Count(phase.Steps)))
	}
	commonest := slices.MaxFunc(rank.Phases, func(a, b analyzer.Phase) int { return cmp.Compare(a.Steps, b.Steps) })
	return T(ctx, "steps.conclusion."+commonest.Phase.String(), "counts", strings.Join(counts, T(ctx, "word.comma")), "median", commonest.Median), lede
}

func stepFigures(ctx context.Context, rank *analyzer.Rank) []Figure {
	method := rank.StepMethod
	signal := func(id, by, confidence string) Figure {
		figure := explained(ctx, id, T(ctx, "steps.signal."+by))
		if confidence != "" && by != steps.ByNothing {
			figure.Note, figure.Tone = T(ctx, "steps.confidence."+confidence), warnIf(confidence == steps.Low)
		}
		return figure
	}
	phases := signal("steps.phases_from", method.PhaseSignal, method.PhaseConfidence)
	if method.Training && method.PhaseSignal == steps.ByNothing {
		phases.Note = T(ctx, "steps.training")
	}
	var warmups, outliers int
	for i := range rank.Steps {
		if rank.Steps[i].Warmup {
			warmups++
		}
		if rank.Steps[i].Outlier {
			outliers++
		}
	}
	slow := explained(ctx, "steps.outliers", locale.Count(outliers))
	slow.Tone = warnIf(outliers > 0)
	figures := []Figure{signal("steps.found_from", method.Signal, method.Confidence), phases, explained(ctx, "steps.warmups", locale.Count(warmups)), slow}
	if count, lost := steps.GraphMisses(rank.Steps); count > 0 {
		misses := explained(ctx, "steps.graph_misses", locale.Count(count))
		misses.Note, misses.Tone = T(ctx, "steps.lost", "time", lost), Warn
		figures = append(figures, misses)
	}
	return figures
}

func (p *Page) rankPhaseTable(ctx context.Context) Table {
	table := Table{Columns: slices.Concat(
		[]Column{textColumn(ctx, "word.phase"), textColumn(ctx, "word.bottleneck")},
		figureColumns(ctx, "word.steps", "steps.median", "steps.p99", "score.compute", "score.communication", "score.copy", "score.host"),
	)}
	for _, phase := range p.Rank().Phases {
		row := []Cell{
			phaseCell(ctx, phase.Phase).Linked(p.Here("phase", phase.Phase, "page", "")), {Content: BottleneckBadge(phase.Bottleneck)},
			CountCell(phase.Steps), p.spanCell(TimeCell(phase.Median), phase.Example), TimeCell(phase.P99),
		}
		for _, score := range chart.Scores(locale.From(ctx), phase.Scores.Value) {
			row = append(row, MaybeCell(profile.Optional[float64]{Value: score.Value, Known: phase.Scores.Known}, PercentCell))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// stepListing is the filtered steps of a rank, a page at a time.
type stepListing struct {
	shown, unusual []*steps.Step
	page, pages    int
}

func (p *Page) stepListing() (list stepListing) {
	all := p.Rank().Steps
	for i := range all {
		if step := &all[i]; p.Filter.KeepsStep(step.Index, step.Phase) {
			if list.shown = append(list.shown, step); step.Warmup || step.Outlier || step.GraphMiss {
				list.unusual = append(list.unusual, step)
			}
		}
	}
	slices.SortStableFunc(list.unusual, func(a, b *steps.Step) int { return steps.CompareLength(b, a) })
	list.unusual = list.unusual[:min(len(list.unusual), stepsPerPage)]
	asked, _ := strconv.Atoi(p.Query.Get("page"))
	list.pages = max((len(list.shown)+stepsPerPage-1)/stepsPerPage, 1)
	list.page = min(max(asked, 1), list.pages)
	list.shown = list.shown[(list.page-1)*stepsPerPage : min(list.page*stepsPerPage, len(list.shown))]
	return list
}

// stepMarks names what sets a step apart.
func stepMarks(ctx context.Context, step *steps.Step) Cell {
	var marks, tips []string
	for _, mark := range [...]struct {
		set bool
		id  string
	}{{step.Warmup, "warmup"}, {step.Outlier, "outlier"}, {step.GraphMiss, "graph_miss"}, {step.Partial, "partial"}} {
		if mark.set {
			marks, tips = append(marks, T(ctx, "steps.mark."+mark.id)), append(tips, T(ctx, "steps.mark."+mark.id+".help"))
		}
	}
	return Cell{Text: strings.Join(marks, T(ctx, "word.comma")), Tip: strings.Join(tips, "\n"), Tone: warnIf(step.Outlier || step.GraphMiss)}
}

func (p *Page) stepCell(step *steps.Step) Cell {
	return p.spanCell(NumberCell(float64(step.Index), strconv.Itoa(step.Index)), profile.Span{Rank: p.Rank().Rank, Start: step.Start, End: step.End})
}

func executionName(ctx context.Context, execution steps.Execution) string {
	if execution == "" {
		return locale.Absent
	}
	return T(ctx, "idle.execution."+execution)
}

func (p *Page) stepTable(ctx context.Context, shown []*steps.Step) Table {
	table := Table{ID: "step-list", Limit: 25, Columns: slices.Concat(
		figureColumns(ctx, "word.step"), []Column{textColumn(ctx, "word.phase")},
		figureColumns(ctx, "steps.tokens", "steps.requests", "word.duration", "bucket.compute", "bucket.communication", "bucket.copy", "bucket.idle", "steps.launches"),
		[]Column{textColumn(ctx, "idle.execution"), textColumn(ctx, "steps.marks")},
	)}
	for _, step := range shown {
		t := step.Time
		table.Rows = append(table.Rows, []Cell{
			p.stepCell(step), phaseCell(ctx, step.Phase), KnownCountCell(step.Tokens), KnownCountCell(step.Requests),
			TimeCell(t.Wall), TimeCell(t.Compute), TimeCell(t.Communication), TimeCell(t.Copy), TimeCell(t.Idle),
			KnownCountCell(step.Launches), TextCell(executionName(ctx, step.Execution)), stepMarks(ctx, step),
		})
	}
	return table
}

// unusualTable sets each step beside the mean typical one of its phase.
func (p *Page) unusualTable(ctx context.Context, unusual []*steps.Step) Table {
	table := Table{ID: "unusual", Limit: 8, Columns: slices.Concat(
		figureColumns(ctx, "word.step"), []Column{textColumn(ctx, "word.phase"), textColumn(ctx, "steps.marks")},
		figureColumns(ctx, "word.duration", "steps.excess"), []Column{textColumn(ctx, "steps.mostly")},
	)}
	var typical [profile.PhaseCount]steps.Sum
	for i := range p.Rank().Steps {
		if step := &p.Rank().Steps[i]; step.Typical() && !step.GraphMiss {
			typical[step.Phase].Add(step)
		}
	}
	for _, step := range unusual {
		excess, mostly := TextCell(locale.Absent), TextCell(locale.Absent)
		if usual := &typical[step.Phase]; usual.Count > 0 {
			excess, mostly = TimeCell(step.Time.Wall-usual.Mean(usual.Time.Wall)), largestExcess(ctx, step, usual)
		}
		table.Rows = append(table.Rows, []Cell{p.stepCell(step), phaseCell(ctx, step.Phase), stepMarks(ctx, step), TimeCell(step.Time.Wall), excess, mostly})
	}
	return table
}

func largestExcess(ctx context.Context, step *steps.Step, usual *steps.Sum) Cell {
	var excess []profile.Time
	for bucket := range breakdown.Idle {
		excess = append(excess, step.Time.In(bucket)-usual.Mean(usual.Time.In(bucket)))
	}
	for cause, length := range step.Causes {
		excess = append(excess, length-usual.Mean(usual.Causes[cause]))
	}
	at := largest(excess)
	if bucket := breakdown.Bucket(at); bucket < breakdown.Idle {
		return Cell{Text: T(ctx, "bucket."+bucket.String()), Paint: chart.Bucket(bucket)}
	}
	cell := causeCell(ctx, breakdown.Cause(at-int(breakdown.Idle)))
	cell.Text = T(ctx, "steps.idle_by", "cause", cell.Text)
	return cell
}
