package report

import (
	"fmt"

	"github.com/a-h/templ"

	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/view"
)

var casePaints = map[sweep.CaseState]chart.Paint{
	sweep.CaseDone: chart.Good, sweep.CaseFailed: chart.Bad, sweep.CaseMissing: "line-strong", sweep.CaseTooLong: "score-host",
}

// mostCases bounds the cases that a page draws one by one.
const mostCases = 5000

func (r *Report) addCoverage(coverage profile.Optional[sweep.Coverage]) {
	lines := coverage.Value.Lines
	count := func(state sweep.CaseState) column { return r.numberColumn("report.cases."+string(state), "") }
	r.add(r.section("coverage", glance), tableOf(lines, func(line sweep.LineCoverage) []view.Cell {
		return []view.Cell{
			nameCell(line.Model, ""), view.CountCell(line.Parallel), view.CountCell(line.Planned), view.CountCell(line.Done), view.CountCell(line.Failed),
			view.CountCell(line.Missing), view.CountCell(line.TooLong), view.ShareCell(100*float64(line.Done)/float64(line.Planned), chart.Good),
		}
	}, r.nameColumn("report.model"), r.numberColumn("report.parallel", ""), count("planned"), count(sweep.CaseDone), count(sweep.CaseFailed),
		count(sweep.CaseMissing), count(sweep.CaseTooLong), r.percentColumn("report.covered")), r.notes(view.Info, coverage.Value.Notes...))
	if coverage.Value.Planned <= mostCases {
		r.addCases(lines)
	}
}

func (r *Report) addCases(lines []sweep.LineCoverage) {
	var grids []templ.Component
	var cases [][]view.Cell
	labels := map[sweep.CaseState]string{}
	for state := range casePaints {
		labels[state] = r.t("case_state." + string(state))
	}
	for _, line := range lines {
		grids = append(grids, caseGrid(private(fmt.Sprintf("%s · TP %d", line.Model, line.Parallel)), line.Batches, line.Lengths, func(row, column int) chart.Part {
			return chart.Part{Label: labels[line.States[row][column]], Paint: casePaints[line.States[row][column]]}
		}))
		for row, pair := range line.Lengths {
			for column, batch := range line.Batches {
				cases = append(cases, []view.Cell{
					nameCell(line.Model, ""), view.CountCell(line.Parallel), view.CountCell(batch), view.CountCell(pair.Input), view.CountCell(pair.Output), view.TextCell(labels[line.States[row][column]]),
				})
			}
		}
	}
	all := rowsTable(cases, r.nameColumn("report.model"), r.column("report.parallel"), r.column("report.measure.concurrency"), r.column("report.input_len"), r.column("report.output_len"), r.column("report.status"))
	all.picture = templ.Join(grids...)
	r.add(r.section("cases", complete), all)
}
