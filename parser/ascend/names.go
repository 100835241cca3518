package ascend

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"stepscope/parser/profile"
)

// fileName is a file's name taken apart: "rank1_op_summary_slice_2_20260601142441.csv"
// has the tag "1", the word "op_summary", the part "slice_2" and a stamp.
type fileName struct {
	// word is the exporter's name for the file, if that survived.
	word string
	// tag is what tells two runs in one folder apart.
	tag string
	// part tells apart the slices or iterations of one export.
	part string
	// stamp is the time of the export.
	stamp string
}

var (
	exporterWord = regexp.MustCompile(`trace_view|kernel_details|op_summary|task_time|(op|api|communication)_statistic|` +
		`operator_(details|memory)|step_trace(_time)?|memory_record|communication(_matrix|_analyzer)?|profiler_(info|metadata)|` +
		`ascend_(pytorch|mindspore)_profiler|analysis|msprof(_tx)?|^hccl|^info\.json`)
	extension   = regexp.MustCompile(`\.(json|csv|tsv|txt|db|sqlite3?)$`)
	exportStamp = regexp.MustCompile(`_20\d{12,15}\b`)
	sliceNumber = regexp.MustCompile(`_slice_\d+`)
	// Exports of 2023 end in _<device>[_<model>]_<iteration>.
	perIteration = regexp.MustCompile(`^([a-z_]+)_(\d+)((?:_\d+){1,2})$`)
	deviceFolder = regexp.MustCompile(`(?:^|/)device_(\d+)/`)
	rankNumber   = regexp.MustCompile(`(?i)(?:^|[^a-z])rank[_-]?(\d{1,6})(?:\D|$)`)
)

func parseFileName(file string) fileName {
	var name fileName
	rest := extension.ReplaceAllString(strings.ToLower(path.Base(file)), "")
	take := func(pattern *regexp.Regexp) string {
		found := pattern.FindString(rest)
		rest = strings.Replace(rest, found, "", 1)
		return found
	}
	name.stamp, name.part = take(exportStamp), take(sliceNumber)
	folder := strings.ToLower(path.Base(path.Dir(file)))
	if found := perIteration.FindStringSubmatch(rest); found != nil &&
		(exporterWord.FindString(rest) == found[1] || folder == "timeline" || folder == "summary") {
		name.word, name.tag, name.part = found[1], found[2], found[3]+name.part
		return name
	}
	name.word = take(exporterWord)
	name.tag = strings.Trim(rest, "_-. ")
	if number := strings.TrimLeft(strings.TrimPrefix(name.tag, "rank"), "_-"); isNumber(number) {
		name.tag = number
	}
	if device := deviceFolder.FindStringSubmatch(file); device != nil && name.tag == "" {
		name.tag = device[1]
	}
	return name
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// compareParts puts slice 9 before slice 10.
func compareParts(a, b *input) int {
	return cmp.Or(cmp.Compare(len(a.part), len(b.part)), cmp.Compare(a.part, b.part), cmp.Compare(a.Path, b.Path))
}

// rankIn returns the rank stated by the first of the names that states one, as
// "dp0_tp1_rank1_ascend_pt" does.
func rankIn(names ...string) int {
	for _, name := range names {
		if found := rankNumber.FindStringSubmatch(name); found != nil {
			rank, _ := strconv.Atoi(found[1]) // at most six digits
			return rank
		}
	}
	return profile.UnknownRank
}
