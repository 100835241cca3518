package ascend

import (
	"slices"
	"strings"

	"stepscope/parser/profile"
	"stepscope/parser/table"
)

// The columns that all tables of totals are read through.
const (
	statName = iota
	statSum
	statCount
	statDetail
	statMin
	statMax
	statDevice
)

func statisticColumns(name, sum, count, detail table.Column) []table.Column {
	return []table.Column{
		statName: text(name), statSum: sum, statCount: count, statDetail: text(detail),
		statMin: table.Want("Min Time(us)", "Min(us)"), statMax: table.Want("Max Time(us)", "Max(us)"), statDevice: table.Want("Device_id"),
	}
}

var (
	kernelStatisticColumns     = statisticColumns(table.Need("OP Type"), table.Need("Total Time(us)"), table.Need("Count"), table.Need("Core Type"))
	collectiveStatisticColumns = statisticColumns(table.Need("OP Type"), table.Need("Total Time(us)"), table.Need("Count"), table.Want("Core Type"))
	callStatisticColumns       = statisticColumns(table.Need("API Name"), table.Need("Time(us)"), table.Need("Count"), table.Need("Level"))
	// operator_details.csv has a row per call. Only self times can be summed.
	operatorColumns = statisticColumns(table.Need("Name"), table.Need("Host Self Duration(us)"), table.Want("Count"), table.Want("Level"))
)

// statistic is the total of one kernel type, runtime call or operator.
type statistic struct {
	profile.Total
	task   task
	device int
}

func (s *statistic) add(other statistic) {
	if s.Count > 0 {
		other.Count, other.Sum = other.Count+s.Count, min(other.Sum+s.Sum, profile.MaxTime)
		other.Min, other.Max = min(other.Min, s.Min), max(other.Max, s.Max)
	}
	*s = other
}

func (r *reading) readStatistics(in *input) error {
	columns := map[kind][]table.Column{
		kernelStatistics: kernelStatisticColumns, collectiveStatistics: collectiveStatisticColumns,
		callStatistics: callStatisticColumns, operatorTable: operatorColumns,
	}[in.kind]
	totals, index := r.statistics[in.kind], map[task]int{}
	err := collect(r, in, columns, func(rows *table.Reader) (statistic, bool) {
		row := statisticIn(rows, in.kind)
		return row, row.Count > 0 && row.Sum >= 0 && row.task.opType != ""
	}, func(row statistic) {
		at, known := index[row.task]
		if !known {
			at, index[row.task], totals = len(totals), len(totals), append(totals, statistic{})
		}
		totals[at].add(row)
	})
	r.statistics[in.kind] = totals
	return err
}

func statisticIn(rows *table.Reader, of kind) statistic {
	name := strings.Clone(strings.ToValidUTF8(rows.Text(statName), "\uFFFD"))
	row := statistic{device: deviceOf(rows, statDevice)}
	row.task = task{name: name, opType: name, core: strings.Clone(rows.Text(statDetail)), device: row.device, listed: true}
	row.Count, _ = rows.Int(statCount)
	row.Min, _ = rows.Time(statMin)
	row.Max, _ = rows.Time(statMax)
	sum, known := rows.Time(statSum)
	if row.Sum = sum; !known {
		row.Sum = -1
	}
	switch of {
	case operatorTable:
		row.Count, row.Min, row.Max = 1, sum, sum
	case callStatistics:
		row.task.name = callPrefixes[strings.ToLower(row.task.core)] + name
	case collectiveStatistics:
		row.task.core = "HCCL"
	default:
	}
	return row
}

// callPrefixes spell a runtime call's level as the trace does.
var callPrefixes = map[string]string{
	"acl": "AscendCL@", "runtime": "Runtime@", "node": "Node@", "model": "Model@", "hccl": "Hccl@", "communication": "Communication@",
}

// addStatistics fills the rank's totals with what its slices cannot tell.
func (r *reading) addStatistics(rank *profile.Rank, onDevice func(int) bool) {
	rowsOf := func(kinds ...kind) (rows []statistic) {
		for _, k := range kinds {
			rows = append(rows, r.statistics[k]...)
		}
		return slices.DeleteFunc(rows, func(row statistic) bool { return !onDevice(row.device) })
	}
	add := func(row statistic, symbol profile.Symbol) {
		row.Symbol = rank.AddSymbol(symbol)
		rank.Totals = append(rank.Totals, row.Total)
	}
	work := rowsOf(kernelTable)
	if len(work) == 0 {
		work = rowsOf(kernelStatistics, collectiveStatistics)
	}
	if len(work) == 0 {
		work = rowsOf(taskTable)
	}
	if work = withoutCarriers(work); len(work) > 0 && needsTotals(rank, work) {
		for _, row := range work {
			add(row, row.task.symbol(rank))
		}
	}
	for _, row := range rowsOf(callStatistics) {
		add(row, profile.Symbol{Name: rank.Intern(row.task.name), Kind: profile.KindRuntime})
	}
	for _, row := range rowsOf(operatorTable) {
		_, symbol := pythonSlice(rank, "", row.task.name, profile.KindOperator)
		add(row, symbol)
	}
}

// withoutCarriers drops the kernels that run collectives if those are listed too.
func withoutCarriers(rows []statistic) []statistic {
	isCarrier := func(row statistic) bool { return carriesCollective(row.task.name) }
	if slices.ContainsFunc(rows, func(row statistic) bool { return row.task.kind() == profile.KindCollective && !isCarrier(row) }) {
		return slices.DeleteFunc(rows, isCarrier)
	}
	return rows
}

// needsTotals reports whether the timeline lacks kernels that the totals count,
// and says so if it has some of them.
func needsTotals(rank *profile.Rank, rows []statistic) bool {
	var counted, found int64
	for _, row := range rows {
		if row.task.kind() == profile.KindKernel {
			counted += row.Count
		}
	}
	for _, lane := range lanesOf(rank, profile.LaneStream, profile.LaneCollectives) {
		for id := lane.First; id < lane.End; id++ {
			if rank.SymbolOf(id).Kind.IsWork() {
				found++
			}
		}
	}
	excerpt := found > 0 && found < counted/2
	if excerpt {
		rank.Warn("partial_timeline", "found", found, "counted", counted)
	}
	return found == 0 || excerpt
}
