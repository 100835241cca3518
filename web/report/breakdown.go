package report

import (
	"slices"
	"strconv"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/view"
)

func (w words) verdictColumns() []column {
	return []column{
		w.column("word.bottleneck"), w.percentColumn("score.compute"), w.percentColumn("score.communication"),
		w.percentColumn("score.copy"), w.percentColumn("score.host"),
	}
}

func (w words) verdictCells(verdict breakdown.Verdict) []view.Cell {
	cells := []view.Cell{w.paintedCell("bottleneck."+string(verdict.Bottleneck), chart.Score(verdict.Bottleneck))}
	scores := verdict.Scores.Value
	for _, score := range []float64{scores.Compute, scores.Communication, scores.Copy, scores.Host} {
		cells = append(cells, view.MaybeCell(profile.Optional[float64]{Value: score, Known: verdict.Scores.Known}, view.PercentCell))
	}
	return cells
}

func (r *Report) addPhases(result *analyzer.Result) {
	phases := tableOf(result.Phases, func(phase analyzer.Phase) []view.Cell {
		return append([]view.Cell{r.phaseCell(phase.Phase), view.CountCell(phase.Steps), view.TimeCell(phase.Median), view.TimeCell(phase.P99)}, r.verdictCells(phase.Verdict)...)
	}, append([]column{r.column("word.phase"), r.numberColumn("word.steps", ""), r.timeColumn("word.median"), r.timeColumn("report.p99")}, r.verdictColumns()...)...)
	r.add(r.section("phases", glance), phases, r.stepColumns(leadingRank(result)))
}

// mostColumns is as many steps as a chart can tell apart.
const mostColumns = 120

// stepColumns draws each step, or evenly spaced ones, on a scale that a few long steps do not flatten.
func (w words) stepColumns(rank *analyzer.Rank) any {
	if len(rank.Steps) < 2 {
		return nil
	}
	var stacks []chart.Stack
	var walls []profile.Time
	every := (len(rank.Steps) + mostColumns - 1) / mostColumns
	for i := 0; i < len(rank.Steps); i += every {
		step := &rank.Steps[i]
		walls = append(walls, step.Time.Wall)
		stacks = append(stacks, chart.Stack{
			Label: strconv.Itoa(step.Index), Title: w.t("word.step_n", "step", step.Index), Parts: chart.Buckets(w.l, step.Time), Faint: !step.Typical(),
		})
	}
	axis := chart.Durations(0, min(slices.Max(walls), 2*profile.Percentile(walls, 75)))
	caption := w.t("report.steps_caption", "rank", rank.Rank, "count", every)
	return keyed(captioned(caption, chart.Columns(caption, stacks, axis, 150)), chart.Buckets(w.l, rank.Time.Value))
}

func (r *Report) addIdle(result *analyzer.Result) {
	if !leadingRank(result).Has.Host {
		return
	}
	causeCells := func(rank *analyzer.Rank, cause breakdown.Cause, total profile.Time, count int) []view.Cell {
		return []view.Cell{
			r.paintedCell("cause."+cause.String(), chart.Cause(cause)), view.CountCell(count), view.TimeCell(total),
			view.ShareCell(total.Percent(rank.Time.Value.Wall), chart.Cause(cause)),
		}
	}
	columns := []column{r.column("report.cause"), r.numberColumn("report.gaps", ""), r.timeColumn("word.total"), r.percentColumn("report.of_wall")}
	r.add(r.rankSection("idle", glance, result), acrossRanks(r.words, result,
		func(rank *analyzer.Rank) []idle.CauseTotal { return rank.IdleCauses },
		func(rank *analyzer.Rank, c *idle.CauseTotal) []view.Cell {
			return causeCells(rank, c.Cause, c.Total, c.Count)
		}, columns...))
	r.add(r.rankSection("culprits", document, result), acrossRanks(r.words, result,
		func(rank *analyzer.Rank) []idle.Culprit { return rank.Idle.Culprits },
		func(rank *analyzer.Rank, c *idle.Culprit) []view.Cell {
			name := nameCell(c.Name, "")
			if c.Name == "" {
				name = r.wordCell("report.unseen_code")
			}
			return append([]view.Cell{name}, causeCells(rank, c.Cause, c.Total, c.Count)...)
		}, append([]column{r.nameColumn("report.culprit")}, columns...)...))
}

func (r *Report) addRanks(result *analyzer.Result) {
	var findings notes
	for _, late := range result.Cluster.Late {
		findings.items = append(findings.items, r.t("report.late_rank", "rank", late.Rank, "cost", late.Cost, "why", late.Why))
	}
	var ranks table
	if len(result.Ranks) > 1 {
		ranks = tableOf(result.Ranks, func(rank *analyzer.Rank) []view.Cell {
			late := view.Cell{}
			if slices.Contains(result.LateRanks, rank.Rank) {
				late = view.Cell{Text: r.t("report.late"), Tone: view.Bad}
			}
			wall := view.MaybeCell(rank.Time, func(times breakdown.Times) view.Cell { return view.TimeCell(times.Wall) })
			return append(append([]view.Cell{view.CountCell(rank.Rank), view.CountCell(len(rank.Steps)), wall}, r.verdictCells(rank.Verdict)...), late)
		}, slices.Concat([]column{r.numberColumn("word.rank", ""), r.numberColumn("word.steps", ""), r.timeColumn("report.wall")}, r.verdictColumns(), []column{r.column("report.remark")})...)
	}
	if cluster := result.Cluster; cluster.Waiting.Known && cluster.Transfer.Known && cluster.Waiting.Value+cluster.Transfer.Value > 0 {
		findings.items = append(findings.items, r.t("report.collective_split", "waiting", cluster.Waiting.Value, "transfer", cluster.Transfer.Value))
	}
	r.add(r.section("ranks", glance), ranks, findings)
}

func (r *Report) addMemory(result *analyzer.Result) {
	measured := slices.DeleteFunc(slices.Clone(result.Ranks), func(rank *analyzer.Rank) bool { return rank.Memory == nil })
	reach := document
	if slices.ContainsFunc(measured, func(rank *analyzer.Rank) bool { return rank.Memory.GrowthPerStep.Known }) {
		reach = glance
	}
	r.add(r.section("memory", reach), tableOf(measured, func(rank *analyzer.Rank) []view.Cell {
		return []view.Cell{view.CountCell(rank.Rank), view.BytesCell(rank.Memory.PeakAllocated), view.BytesCell(rank.Memory.PeakReserved), view.MaybeCell(rank.Memory.GrowthPerStep, view.BytesCell)}
	}, r.numberColumn("word.rank", ""), r.numberColumn("report.peak_allocated", "B"), r.numberColumn("report.peak_reserved", "B"), r.numberColumn("report.growth", "B")))
}

func (r *Report) addSteps(result *analyzer.Result) {
	columns := []column{r.numberColumn("word.step", ""), r.column("word.phase"), r.numberColumn("report.tokens", ""), r.column("report.typical"), r.timeColumn("report.wall")}
	for bucket := range breakdown.Bucket(breakdown.BucketCount) {
		columns = append(columns, r.timeColumn("bucket."+bucket.String()))
	}
	r.add(r.section("steps", complete), acrossRanks(r.words, result,
		func(rank *analyzer.Rank) []steps.Step { return rank.Steps },
		func(_ *analyzer.Rank, step *steps.Step) []view.Cell {
			tokens := view.KnownCountCell(step.Tokens)
			cells := []view.Cell{view.CountCell(step.Index), r.phaseCell(step.Phase), tokens, r.factCell(profile.Some(step.Typical())), view.TimeCell(step.Time.Wall)}
			for bucket := range breakdown.Bucket(breakdown.BucketCount) {
				cells = append(cells, view.TimeCell(step.Time.In(bucket)))
			}
			return cells
		}, columns...))
}
