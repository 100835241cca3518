package hipprof

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"stepscope/parser/profile"
	"stepscope/parser/source"
	"stepscope/parser/table"
)

const (
	statName = iota
	statCalls
	statTotal
	statMin
	statMax
)

var (
	statisticsColumns = []table.Column{
		statName:  {Names: []string{"Name"}, Required: true, Text: true},
		statCalls: table.Need("Calls"),
		statTotal: {Names: []string{"TotalDurationNs"}, Required: true, Unit: profile.Nanosecond},
		statMin:   {Names: []string{"MinNs"}, Unit: profile.Nanosecond},
		statMax:   {Names: []string{"MaxNs"}, Unit: profile.Nanosecond},
	}
	// totalRow closes hipprof's tables, and not rocprof's.
	totalRow = regexp.MustCompile(`(?im)(^|[,;\t])"?total"? *([,;\t\r]|$)`)
)

// maxStatisticsBytes is a million kernel names of the longest kind.
const maxStatisticsBytes = 512 << 20

// statistics is one table of kernels, of host calls or of copies. All three
// have the same columns, so the names in it tell which it is.
type statistics struct {
	file     *source.File
	kind     profile.Kind
	rows     []statisticsRow
	hipprof  bool
	warnings []profile.Message
}

type statisticsRow struct {
	name string
	usage
	shortest, longest profile.Time
}

// readStatistics returns nil for any other file.
func readStatistics(file *source.File) (*statistics, error) {
	if !table.Matches(file.Head(), statisticsColumns) {
		return nil, nil
	}
	input, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	var text strings.Builder
	if length, err := io.Copy(&text, io.LimitReader(table.Decode(input), maxStatisticsBytes)); err != nil {
		return nil, err
	} else if length == maxStatisticsBytes {
		return nil, profile.Say("hipprof.statistics_too_large", "file", file.Path, "limit", maxStatisticsBytes>>20)
	}
	rows, err := table.Open(strings.NewReader(text.String()), file.Path, statisticsColumns)
	if err != nil {
		return nil, err
	}
	const tail = 4096
	s := &statistics{file: file, hipprof: totalRow.MatchString(text.String()[max(0, text.Len()-tail):])}
	for rows.Next() {
		row := statisticsRow{name: rows.Text(statName)}
		var counted, timed bool
		row.calls, counted = rows.Int(statCalls)
		row.total, timed = rows.Time(statTotal)
		row.shortest, _ = rows.Time(statMin)
		row.longest, _ = rows.Time(statMax)
		if rows.Err() == nil && (row.name == "" || !counted || !timed || row.calls < 0 || row.total < 0) {
			return nil, profile.Say("hipprof.statistics_row", "file", file.Path, "line", rows.Line())
		}
		if !strings.EqualFold(row.name, "total") {
			s.rows = append(s.rows, row)
		}
	}
	s.kind, s.warnings = kindOf(s.rows), rows.Warnings()
	if rows.Err() == nil && len(s.rows) == 0 {
		return nil, profile.Say("hipprof.statistics_empty", "file", file.Path)
	}
	return s, rows.Err()
}

func kindOf(rows []statisticsRow) profile.Kind {
	all := func(test func(name string) bool) bool {
		return !slices.ContainsFunc(rows, func(row statisticsRow) bool { return !test(row.name) })
	}
	switch {
	case all(isCallName):
		return profile.KindRuntime
	case all(isCopyName):
		return profile.KindCopy
	}
	return profile.KindKernel
}

func isCallName(name string) bool {
	name = strings.TrimLeft(name, "_")
	return (strings.HasPrefix(name, "hip") || strings.HasPrefix(name, "hsa_")) && !strings.ContainsAny(name, "(<")
}

func isCopyName(name string) bool {
	return strings.HasPrefix(name, "CopyHost") || strings.HasPrefix(name, "CopyDevice") || strings.HasPrefix(name, "MEMORY_COPY_") ||
		name == "FillBuffer" || name == "async-copy"
}
