package ascend

import (
	"bytes"
	"context"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"stepscope/parser/chrometrace"
	"stepscope/parser/database"
	"stepscope/parser/kineto"
	"stepscope/parser/source"
	"stepscope/parser/table"
)

// kind is what a file holds.
type kind uint8

const (
	unrecognised kind = iota

	// Each of these makes a capture by itself.
	traceFile
	mainDatabase
	kernelTable
	taskTable
	kernelStatistics
	collectiveStatistics
	callStatistics
	operatorTable
	stepTable
	analysisDatabase
	memoryTable
	allocationTable
	transferFile

	// These only add to a capture.
	linkFile
	iterationTable
	infoFile
	metadataFile
	chipFile

	// These cannot be read.
	rawFramework
	rawDevice
	legacyTable
	clusterSummary
	damagedDatabase
	// A misfit has an exporter's name and something else inside.
	misfit

	kindCount
)

func (k kind) standsAlone() bool { return k <= transferFile }

// formatNames are the exporters' usual names, shown among the capture's facts.
var formatNames = [kindCount]string{
	traceFile: "trace_view.json", mainDatabase: "ascend_pytorch_profiler.db", kernelTable: "kernel_details.csv",
	taskTable: "task_time.csv", kernelStatistics: "op_statistic.csv", collectiveStatistics: "communication_statistic.csv",
	callStatistics: "api_statistic.csv", operatorTable: "operator_details.csv", stepTable: "step_trace_time.csv",
	analysisDatabase: "analysis.db", memoryTable: "memory_record.csv", allocationTable: "operator_memory.csv",
	transferFile: "communication.json", linkFile: "communication_matrix.json", iterationTable: "step_trace.csv",
	infoFile: "profiler_info.json", metadataFile: "profiler_metadata.json", chipFile: "info.json",
}

var msprofNames = [kindCount]string{traceFile: "msprof.json", mainDatabase: "msprof.db", kernelTable: "op_summary.csv"}

// input is a recognised file.
type input struct {
	*source.File
	kind kind
	// fromMsprof marks msprof's own export, which knows nothing of the framework.
	fromMsprof bool
	fileName
}

func (in *input) format() string {
	if name := msprofNames[in.kind]; in.fromMsprof && name != "" {
		return name
	}
	return formatNames[in.kind]
}

var (
	frameworkData   = regexp.MustCompile(`(?i)(^|/)FRAMEWORK/(torch|mindspore)\.[a-z_]+$`)
	exportExtension = regexp.MustCompile(`(?i)\.(json|csv)$`)
	deviceData      = regexp.MustCompile(`(?i)(^|/)(host|device_\d+)/(data/[^/]*slice_\d+[^/]*|sqlite/[^/]+)$`)
)

// expectedContent is what the main exports must hold, for the message when they do not.
var expectedContent = map[string]string{
	"trace_view": `[{"ph": "X", ...}, ...]`, "kernel_details": "Name, Start Time(us), Duration(us)",
	"op_summary": "Op Name, Task Start Time(us), Task Duration(us)", "op_statistic": "OP Type, Count, Total Time(us)",
	"step_trace_time": "Computing, Communication(Not Overlapped), Communication, Free",
}

func recognise(file *source.File) *input {
	in := &input{File: file, fileName: parseFileName(file.Path)}
	switch {
	case frameworkData.MatchString(file.Path):
		in.kind = rawFramework
	case deviceData.MatchString(file.Path):
		in.kind = rawDevice
	default:
		in.inspect(file.Head())
	}
	if in.kind == unrecognised && expectedContent[in.word] != "" && in.tag == "" && exportExtension.MatchString(file.Path) {
		in.kind = misfit
	}
	// msprof-analyze repeats every rank's tables under these names.
	if name := path.Base(file.Path); in.kind != unrecognised && (strings.HasPrefix(name, "cluster_step_trace") ||
		strings.HasPrefix(name, "cluster_communication")) {
		in.kind = clusterSummary
	}
	return in
}

func (in *input) inspect(head []byte) {
	if database.Is(head) {
		in.inspectDatabase(head)
		return
	}
	text, _ := io.ReadAll(table.Decode(bytes.NewReader(head))) // bytes in memory cannot fail
	if trimmed := bytes.TrimSpace(text); len(trimmed) > 0 && (trimmed[0] == '[' || trimmed[0] == '{') {
		if in.inspectTrace(head, text); in.kind == unrecognised && trimmed[0] == '{' {
			in.kind = sideFileKind(text)
		}
	}
	if in.kind == unrecognised && !bytes.Contains(text[:min(len(text), 32)], []byte{0}) {
		in.kind = tableKind(head)
		in.fromMsprof = in.kind == kernelTable && table.Matches(head, opSummaryColumns)
	}
}

var opSummaryColumns = []table.Column{table.Need("Op Name"), table.Need("Task Duration(us)")}

// tableKinds puts the more particular of two overlapping sets of columns first.
var tableKinds = []struct {
	kind    kind
	columns []table.Column
}{
	{kernelTable, kernelColumns},
	{taskTable, taskColumns},
	{kernelStatistics, kernelStatisticColumns},
	{collectiveStatistics, collectiveStatisticColumns},
	{callStatistics, callStatisticColumns},
	{operatorTable, operatorColumns},
	{clusterSummary, []table.Column{table.Need("Index"), table.Need("Type"), table.Need("Computing"), table.Need("Free")}},
	{stepTable, stepColumns},
	{iterationTable, iterationColumns},
	{memoryTable, memoryColumns},
	{allocationTable, allocationColumns},
	{kernelTable, durationColumns},
	{legacyTable, []table.Column{table.Need("full_op_name", "op_type"), table.Need("execution_time")}},
}

func tableKind(head []byte) kind {
	columns := make([][]table.Column, len(tableKinds))
	for i := range tableKinds {
		columns[i] = tableKinds[i].columns
	}
	if at := table.Identify(head, columns...); at >= 0 {
		return tableKinds[at].kind
	}
	return unrecognised
}

func containsAny(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

func (in *input) inspectTrace(head, text []byte) {
	if _, _, isTrace := chrometrace.Sniff(head); !isTrace {
		return
	}
	framework := containsAny(text, `"cpu_op"`, `"python_function"`, `"enqueue"`, `"dequeue"`, `"MindSpore"`, `"mindspore_to_`, `"PynativeFramework::`, `"RuntimeFramework::`)
	ours := containsAny(text, `"Ascend Hardware"`, `"Overlap Analysis"`, `"Task Type"`, `"AscendCL@`, `"connection_id"`,
		`"enqueue_to_dequeue"`, `"torch_to_npu"`, `"notify_id"`, `"Iteration ID"`, `"AI Core Freq"`)
	if ours || (framework || in.word == "trace_view" || in.word == "msprof") && !kineto.Recognises(head) {
		in.kind, in.fromMsprof = traceFile, !framework && in.word != "trace_view"
	}
}

func sideFileKind(text []byte) kind {
	switch {
	case containsAny(text, `"Communication Time Info"`), containsAny(text, `"totalTimeUs"`) && containsAny(text, `"sizeBytes"`):
		return transferFile
	case containsAny(text, `"Transport Type"`):
		return linkFile
	case containsAny(text, `"common_config"`, `"experimental_config"`, `"Profiler Level"`, `"ms_version"`, `"profiler_parameters"`):
		return infoFile
	case containsAny(text, `"ENV_VARIABLES"`, `"distributed_args"`, `"parallel_group_info"`):
		return metadataFile
	case containsAny(text, `"ai_core_num"`):
		return chipFile
	}
	return unrecognised
}

// inspectDatabase tries the head first, because opening a database inside an
// archive means extracting it. A long schema can lie anywhere in the file.
func (in *input) inspectDatabase(head []byte) {
	in.fromMsprof = in.word == "msprof"
	switch {
	case containsAny(head, "StepTraceTime", "CommAnalyzerTime") && !containsAny(head, "ClusterStepTraceTime"):
		in.kind = analysisDatabase
	case containsAny(head, "ENUM_API_TYPE", "COMPUTE_TASK_INFO", "PYTORCH_API"):
		in.kind = mainDatabase
	default:
		in.kind = probeDatabase(in)
	}
}

func probeDatabase(in *input) kind {
	db, err := database.Open(context.Background(), in.File)
	if err != nil {
		if in.word != "" {
			return damagedDatabase
		}
		return unrecognised
	}
	defer db.Close()
	switch {
	case db.Has("STRING_IDS") && (db.Has("TASK") || db.Has("CANN_API") || db.Has("PYTORCH_API")):
		return mainDatabase
	case db.Has("StepTraceTime") || db.Has("CommAnalyzerTime"):
		return analysisDatabase
	case db.Has("ClusterStepTraceTime"):
		return clusterSummary
	}
	return unrecognised
}
