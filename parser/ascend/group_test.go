package ascend_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"stepscope/parser/ascend"
	"stepscope/parser/profile/profiletest"
	"stepscope/parser/source/sourcetest"
)

var opSummary = strings.Replace(twoKernels, "Name,Type,Accelerator Core,Start Time(us),Dur", "Op Name,OP Type,Task Type,Task Start Time(us),Task Dur", 1)

func TestFilesAreGroupedIntoRuns(t *testing.T) {
	const output, prof = "/ASCEND_PROFILER_OUTPUT/", "/PROF_000001_20260601142437347_X/"
	msprof := array(append([]string{processes[2]}, deviceEvents...)...)
	for name, test := range map[string]struct {
		files tree
		want  []string
	}{
		"one run exported twice": {tree{
			"w_ascend_pt" + output + "trace_view.json": wholeTrace, "w_ascend_pt" + output + "kernel_details.csv": wholeTable,
			"w_ascend_pt" + prof + "mindstudio_profiler_output/msprof_20260601142439.json":    msprof,
			"w_ascend_pt" + prof + "mindstudio_profiler_output/op_summary_20260601142441.csv": opSummary,
			"w_ascend_pt" + output + "operator_details.csv":                                   "Name,Host Self Duration(us)\na,1\n",
		}, []string{"w_ascend_pt: trace_view.json kernel_details.csv"}},
		"the same, flat": {
			tree{"x/trace_view.json": wholeTrace, "x/msprof_20260601142439.json": msprof, "x/kernel_details.csv": wholeTable, "x/op_summary.csv": opSummary},
			[]string{"x: trace_view.json kernel_details.csv"},
		},
		"MindSpore": {
			tree{"h_1_ascend_ms" + output + "kernel_details.csv": twoKernels, "h_1_ascend_ms/profiler_info_0.json": info},
			[]string{"h_1_ascend_ms: kernel_details.csv profiler_info_0.json"},
		},
		"renamed output folder": {
			tree{"r/out/kernel_details.csv": twoKernels, "r/profiler_info_2.json": info},
			[]string{"r: kernel_details.csv profiler_info_2.json"},
		},
		"ranks side by side": {
			tree{"rank0_kernel_details.csv": twoKernels, "rank1_kernel_details.csv": twoKernels, "profiler_info_1.json": info},
			[]string{"rank0_kernel_details.csv: rank0_kernel_details.csv", "rank1_kernel_details.csv: rank1_kernel_details.csv profiler_info_1.json"},
		},
		"folders named by device": {
			tree{"d/device_0/k.csv": twoKernels, "d/device_1/k.csv": twoKernels},
			[]string{"device_0: k.csv", "device_1: k.csv"},
		},
		"two runs' loose exports": {
			tree{"op_summary_20260601142441.csv": opSummary, "op_summary_20260602090000.csv": opSummary + "\n", "op_statistic_20260601142442.csv": kernelTotals},
			[]string{
				"op_summary_20260601142441.csv: op_summary_20260601142441.csv op_statistic_20260601142442.csv",
				"op_summary_20260602090000.csv: op_summary_20260602090000.csv",
			},
		},
		"slices of a table": {
			tree{"p/op_summary_slice_10_20260601142442.csv": opSummary, "p/op_summary_slice_9_20260601142441.csv": opSummary},
			[]string{"p: op_summary_slice_9_20260601142441.csv op_summary_slice_10_20260601142442.csv"},
		},
		"iterations of 2023": {tree{
			"PROF_1/device_0/timeline/msprof_0_2_1.json": msprof, "PROF_1/device_0/timeline/msprof_0_2_2.json": msprof,
			"PROF_1/device_0/timeline/task_time_0_2_1.json": msprof, "PROF_1/device_0/timeline/acl_0_2_1.json": msprof,
			"PROF_1/device_0/summary/op_summary_0_2_1.csv": opSummary,
		}, []string{"PROF_1: msprof_0_2_1.json msprof_0_2_2.json op_summary_0_2_1.csv"}},
		"another vendor's trace": {
			tree{"trace_view.json.1": `{"schemaVersion": 1, "traceEvents": [{"ph": "X", "cat": "cpu_op", "name": "a", "ts": 1, "dur": 1}]}`}, nil,
		},
	} {
		found := ascend.Find(sourcetest.Memory(t, test.files))
		var got []string
		for _, capture := range found.Captures {
			line := []string{capture.Label + ":"}
			for _, file := range capture.Files {
				line = append(line, path.Base(file.Path))
			}
			got = append(got, strings.Join(line, " "))
		}
		assert.Equal(t, test.want, got, name)
		assert.Empty(t, found.Notes, name)
	}
}

func TestRankComesFromNamesWhenNoFileStatesIt(t *testing.T) {
	ranks := readTree(t, tree{
		"dp0_tp3_rank3_9_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv": twoKernels,
		"rank_12/w_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv":       twoKernels,
		"x/kernel_details.csv": twoKernels,
	})
	assert.Equal(t, []int{3, 12, -1}, []int{ranks[0].ID, ranks[1].ID, ranks[2].ID})
}

func TestUnreadableInputNamesTheNextStep(t *testing.T) {
	const analyse = `python -c "from torch_npu.profiler.profiler import analyse; analyse('%s')"`
	raw := func(dirs ...string) tree {
		files := tree{}
		for _, dir := range dirs {
			files[dir+"/FRAMEWORK/torch.op_range"], files[dir+"/profiler_info_0.json"] = "\x01\x00", info
			files[dir+"/PROF_1/device_0/data/stars_soc.data.0.slice_0"] = "\x01\x00"
		}
		return files
	}
	beside := raw("run/b_ascend_pt", "run/a_ascend_pt")
	beside["run/a_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv"] = twoKernels
	for name, test := range map[string]struct {
		files       tree
		id, command string
		captures    int
	}{
		"raw rank":            {raw("w_ascend_pt"), "not_analysed", fmt.Sprintf(analyse, "w_ascend_pt"), 0},
		"raw ranks":           {raw("run/a_ascend_pt", "run/b_ascend_pt"), "not_analysed", fmt.Sprintf(analyse, "."), 0},
		"raw beside analysed": {beside, "not_analysed", fmt.Sprintf(analyse, "b_ascend_pt"), 1},
		"awkward name": {
			raw("my $(run)"), "not_analysed",
			`python -c "import sys; from torch_npu.profiler.profiler import analyse; analyse(sys.argv[1])" 'my $(run)'`, 0,
		},
		"raw MindSpore": {
			tree{"h_ascend_ms/PROF_1/host/data/api.slice_0": "\x00"}, "not_analysed",
			`python -c "from mindspore.profiler.profiler import analyse; analyse('h_ascend_ms')"`, 0,
		},
		"raw msprof":       {tree{"PROF_1/host/data/api.slice_0": "\x00"}, "not_analysed.msprof", "msprof --export=on --output=PROF_1", 0},
		"old MindSpore":    {tree{"a.csv": "full_op_name,execution_time\nAdd-op1,0.1\n"}, "unsupported.mindspore_legacy", "", 0},
		"cluster summary":  {tree{"a.csv": "Step,Type,Index,Computing,Free\n1,rank,0,1,1\n"}, "unsupported.ascend_cluster", "", 0},
		"settings alone":   {tree{"profiler_info.json": info}, "unsupported.ascend_side_file", "", 0},
		"empty trace":      {tree{"trace_view.json": "", "kernel_details.csv": twoKernels}, "unsupported.ascend_misfit", "", 1},
		"damaged database": {tree{"msprof_20260601142439.db": "SQLite format 3\x00 and no more"}, "database.damaged", "", 0},
	} {
		found := ascend.Find(sourcetest.Memory(t, test.files))
		assert.Len(t, found.Captures, test.captures, name)
		if assert.Equal(t, []string{test.id}, profiletest.IDs(found.Notes), name) {
			assert.Equal(t, test.command, found.Notes[0].Args["command"], name)
		}
	}
}
