package ascend_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/parser/profile"
	"stepscope/parser/profile/profiletest"
)

const (
	kernelHeader = "Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"
	twoKernels   = kernelHeader + "2,Cast1,Cast,AI_VECTOR_CORE,1736412474000100.125\t,1.5\n2,Add1,Add,AI_VECTOR_CORE,1736412474000110.125\t,1200.25\n"

	kernelTotals = "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)\n" +
		"0,ViewCopy,AI_VECTOR_CORE,3,30.5,5,10.2,20,60\n0,ViewCopy,AI_CPU,1,20,20,20,20,40\n"
	stepRows = "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble\n4,10.5,2,1,3,7.25,19.75,0\n"

	memoryRows = "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Device Type\n" +
		"APP,5.0\t,,99,NPU:0\nPTA,7.0\t,1,2,NPU:0\nPTA+GE,7.0\t,1.5,4,NPU:0\nGE,6.0\t,0.5,2,NPU:0\nPTA+GE,6.0\t,0.5,2,NPU:0\n"
	allocationRows = "Name,Size(KB),Allocation Time(us),Release Time(us)\naten::empty,0.5,6.0\t,\n,-2,,7.0\t\n"

	transfers = `{"step4": {"p2p": {}, "collective": {"hcom_reduceScatter__503_1_1@5862276106100383503": {
		"Communication Time Info": {"Start Timestamp(us)": 1736412474000120.2, "Elapse Time(ms)": 0.08, "Transit Time(ms)": 0.01, "Wait Time(ms)": 0.02},
		"Communication Bandwidth Info": {"RDMA": {"Transit Size(MB)": 1}, "HCCS": {"Transit Size(MB)": 2.5}, "SDMA": {"Transit Size(MB)": 2.5}}},
		"Total Op Info": {"Communication Time Info": {"Elapse Time(ms)": 0.08}}}}}`
	matrix = `{"step4": {"collective": {
		"reduce-top1@5862276106100383503": {"0-1": {"Transport Type": "HCCS", "Transit Size(MB)": 2.5, "Transit Time(ms)": 0.1, "Op Name": "hcom_reduceScatter__503_1_1"}},
		"reduce-total@5862276106100383503": {"0-1": {"Transport Type": "HCCS", "Transit Size(MB)": 2.5, "Transit Time(ms)": 0.1, "Op Name": ""}}}},
		"step5": {"collective": {"reduce-total@5862276106100383503": {"0-1": {"Transport Type": "HCCS", "Transit Size(MB)": 0.5, "Transit Time(ms)": 0.1}}}}}`
	metadata = `{"ENV_VARIABLES": {"HCCL_ALGO": "", "TASK_QUEUE_ENABLE": "2"}, "distributed_args": {"rank": 2, "world_size": 4},
		"parallel_group_info": {"group_name_3": {"group_name": "dp", "group_rank": 0, "global_ranks": [2, 3]}}}`
	info = `{"config": {"common_config": {"with_stack": true}, "experimental_config": {"_profiler_level": "Level1"}}, "rank_id": "2"}`
)

var twoKernelsWork = []string{"kernel Cast1 0+1.5", "kernel Add1 10+1200.25"}

func TestKernelTableAsSpreadsheetsSaveIt(t *testing.T) {
	for name, content := range (tree{
		"clean":          twoKernels,
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(twoKernels, "\n", "\r\n"),
		"semicolons":     strings.NewReplacer(",", ";", ".", ",").Replace(twoKernels),
		"starts as text": strings.NewReplacer(",", ";", "1.5", "1,500", "1200.25", "1 200,250").Replace(twoKernels),
		"bare CR":        strings.ReplaceAll(twoKernels, "\n", "\r"),
		"title":          "Decode, second try\n\n" + twoKernels,
		"empty rows":     strings.ReplaceAll(twoKernels, "\n", "\n,,,,,\n\n"),
		"thousands":      strings.Replace(twoKernels, "1200.25", `"1,200.25"`, 1),
		"extra column":   strings.ReplaceAll(twoKernels, "\n", ",note\n"),
		"msprof's names": strings.NewReplacer("Name,Type,Accelerator Core,Start Time(us),Dur", "OP Name,OP Type,Task Type,Task Start Time(us),Task Dur").Replace(twoKernels),
		"no unit, us":    strings.Replace(twoKernels, "Start Time(us)", "Task Start Time", 1),
		"no unit, ns":    strings.NewReplacer("Start Time(us)", "Task Start Time", "1736412474000", "542118179", ".125\t", "125").Replace(twoKernels),
	}) {
		rank := readOne(t, tree{"table": content})
		assert.Equal(t, twoKernelsWork, work(rank), name)
		assert.Empty(t, rank.Warnings, name)
	}
}

func TestRoundedStartsKeepOnlyDurations(t *testing.T) {
	for _, start := range []string{"1.73641E+15", "1736412474000110"} {
		rank := readOne(t, tree{"k.csv": kernelHeader + strings.Repeat("2,Cast1,Cast,AI_CPU,"+start+",2.5\n", 4)})
		assert.Empty(t, rank.Work)
		assert.Equal(t, total{4, 10 * us}, totalsByType(rank)["Cast"])
		assert.Equal(t, []string{`rounded_times count="4" file="k.csv"`}, said(rank.Warnings))
	}
}

func TestDeletedColumnsCostOnlyWhatTheyHeld(t *testing.T) {
	rank := readOne(t, tree{"k.csv": "Type,Accelerator Core,Duration(us)\nCast,AI_CPU,2\nCast,AI_CPU,3\n"})
	assert.Empty(t, rank.Work)
	assert.Equal(t, total{2, 5 * us}, totalsByType(rank)["Cast"])
	assert.Equal(t, []string{`no_start_times count="2" file="k.csv"`}, said(rank.Warnings))

	rank = readOne(t, tree{"k.csv": "Name,Start Time(us),Duration(us)\nAivKernel,0.5,10\nHcomAllReduce_612_0_1,0.5,10\n"})
	assert.Equal(t, []string{"collective HcomAllReduce_612_0_1 0+10"}, work(rank))
}

func TestASecondDownloadCountsOnce(t *testing.T) {
	assert.Equal(t, twoKernelsWork, work(readOne(t, tree{"kernel_details.csv": twoKernels, "kernel_details (1).csv": twoKernels})))
}

func TestRemovedRowsAreNotTakenForIdleTime(t *testing.T) {
	const header, first, second, third = "Name,Start Time(us),Duration(us),Wait Time(us)\n", "a,0,10,0\n", "b,50,40,40\n", "a,91,10,1\n"
	assert.Empty(t, readOne(t, tree{"k.csv": header + third + first + second}).Warnings)
	assert.Equal(t, []string{`rows_removed file="k.csv" gaps="81.0 µs" waits="1.00 µs"`}, said(readOne(t, tree{"k.csv": header + first + third}).Warnings))
}

func TestRepairsOfRowsAreCounted(t *testing.T) {
	rank := readOne(t, tree{"k.csv": `Name,Start Time(us),Duration(us),Input Shapes,aicore_time(us),aic_mac_ratio,cube_utilization(%)
sound,10,20,"""4,8;N/A;2""",19,0.5,80
stolen,40,20,N/A,7041.3,0.1,29467.1
ratio,70,20,,19,812,80
garbled,100,20,,19,#VALUE!,80
untimed,N/A,20,,19,0.5,80
short,130
cut,160,20,"""4,`})
	assert.Len(t, rank.Work, 4)
	assert.Equal(t, "4,8;;2", rank.Text(rank.SymbolOf(rank.Work[0]).Inputs))
	assert.Equal(t, []profile.Measure{{Slice: rank.Work[0], Matrix: 0.5, Vector: -1, Load: -1, Store: -1}}, rank.Measures)
	assert.Equal(t, []string{
		`truncated.table file="k.csv" line="8"`, `table.skipped_rows cells="7" count="1" file="k.csv" line="7"`,
		`repaired.untimed_rows count="1" file="k.csv"`, `repaired.counters count="3" file="k.csv"`,
	}, said(rank.Warnings))
}

func TestUnreadableFileRefusesOnlyWhenItIsTheMainOne(t *testing.T) {
	broken := strings.Replace(twoKernels, "1200.25", "12oo", 1)
	const complaint = `table.not_number column="Duration(us)" file="k.csv" line="3" value="12oo"`
	assert.Equal(t, complaint, refusal(t, tree{"k.csv": broken}))
	assert.Contains(t, refusal(t, tree{"k.csv": "Name;Start Time(us);Duration(us);mac_ratio\nCast;5;2,780;0.5\n"}), "table.ambiguous_number")
	assert.Equal(t, `unsupported.ascend_empty file="k.csv"`, refusal(t, tree{"k.csv": kernelHeader}))

	rank := readOne(t, tree{"trace": wholeTrace, "k.csv": broken, "communication.json": transfers[:len(transfers)/2]})
	assert.Equal(t, wholeWork, work(rank))
	assert.Equal(t, []string{"table.not_number", "side_file_damaged"}, profiletest.IDs(rank.Warnings))
}

func TestCollectivesInAKernelTable(t *testing.T) {
	rank := readOne(t, tree{"k.csv": kernelHeader + `165,AivKernel,HcomAllReduce,COMMUNICATION,0.5,10
N/A,HcomAllReduce_612_0_1,HcomAllReduce,COMMUNICATION,0.5,10
N/A,hcom_allGather__503_1_1,hcom_allGather_,COMMUNICATION,20.5,10
165,AivKernel,hcom_allGather_,COMMUNICATION,20.5,10
165,AivKernel,hcom_allGather_,COMMUNICATION,30.5,10
2,MoeDistributeDispatchV2_3,MoeDistributeDispatchV2,MIX_AIV,50.5,10
`})
	assert.Equal(t, []string{
		"collective HcomAllReduce_612_0_1 0+10", "collective hcom_allGather__503_1_1 20+10",
		"collective AivKernel 30+10", "collective MoeDistributeDispatchV2_3 50+10",
	}, work(rank))
	assert.Equal(t, profile.RoleFusedCollective, rank.SymbolOf(rank.Work[3]).Role)
}

func TestTaskTableAddsCopies(t *testing.T) {
	const tasks = "kernel_name,kernel_type,stream_id,task_time(us),task_start(us)\nCast1,AI_VECTOR_CORE,2,1.5,1736412474000100.125\n" +
		"N/A,MEMCPY_ASYNC,2,2,1736412474000105.125\nN/A,EVENT_WAIT,2,3,1736412474000107.125\nAdd1,AI_VECTOR_CORE,2,1200.25,1736412474000110.125\n"
	for _, files := range []tree{{"task_time.csv": tasks}, {"task_time.csv": tasks, "op_summary.csv": twoKernels}} {
		assert.Equal(t, []string{twoKernelsWork[0], "copy MEMCPY_ASYNC 5+2", twoKernelsWork[1]}, work(readOne(t, files)))
	}
}

func TestStatisticsStandInForMissingSlices(t *testing.T) {
	rank := readOne(t, tree{
		"a": kernelTotals + "0,allreduceAicpuKernel,AI_CPU,2,90,40,45,50,0\n0,Neg,AI_CORE,N/A,1,1,1,1,1\n",
		"b": "OP Type,Count,Total Time(us)\nhcom_allReduce_,2,100\n",
		"c": "Level,API Name,Time(us),Count\nacl,aclrtSynchronizeStream,70,2\n",
		"d": "Name,Call Stack,Host Self Duration(us)\naten::mm,\"a.py(1): f;\r\nb.py(2): g\",4\naten::mm,,6\n",
	})
	totals := totalsByType(rank)
	assert.Equal(t, []total{{4, 50500}, {2, 100 * us}, {2, 70 * us}, {2, 10 * us}, {10, 230500}},
		[]total{totals["ViewCopy"], totals["hcom_allReduce_"], totals["AscendCL@aclrtSynchronizeStream"], totals["aten::mm"], totals[""]})
	assert.Equal(t, []string{`repaired.incomplete_rows count="1" file="a"`}, said(rank.Warnings))

	assert.Empty(t, readOne(t, tree{"a": kernelTotals, "k": twoKernels}).Totals)
	excerpt := readOne(t, tree{"a": strings.Replace(kernelTotals, ",3,", ",300,", 1), "k": twoKernels})
	assert.Len(t, excerpt.Totals, 2)
	assert.Equal(t, []string{`partial_timeline counted="301" found="2"`}, said(excerpt.Warnings))
}

func TestSummariesOfSeveralDevicesAreSeveralRanks(t *testing.T) {
	ranks := readTree(t, tree{"op_statistic.csv": kernelTotals + "1,Add,AI_VECTOR_CORE,1,8,8,8,8,100\n"})
	require.Len(t, ranks, 2)
	assert.Equal(t, []total{{4, 50500}, {1, 8 * us}}, []total{totalsByType(ranks[0])[""], totalsByType(ranks[1])[""]})
}

func TestSideFiles(t *testing.T) {
	rank := readOne(t, tree{"a": stepRows, "b": memoryRows, "c": allocationRows, "d": transfers, "e": matrix, "f": metadata, "g": info})
	assert.Equal(t, []profile.VendorStep{{
		Step: "4", Computing: 10500, Exposed: 2 * us, Communication: 3 * us, Free: 7250,
		Stage: profile.Some[profile.Time](19750), Bubble: profile.Some[profile.Time](0),
	}}, rank.VendorSteps)
	assert.Equal(t, []profile.MemorySample{{At: 6 * us, Allocated: 1 << 19, Reserved: 2 << 20}, {At: 7 * us, Allocated: 3 << 19, Reserved: 4 << 20}}, rank.Memory)
	assert.Equal(t, []profile.Allocation{{Start: 6 * us, Bytes: 512, Operator: rank.Allocations[0].Operator}, {End: 7 * us, Bytes: 2048}}, rank.Allocations)
	assert.Equal(t, "aten::empty", rank.Text(rank.Allocations[0].Operator))

	require.Len(t, rank.Transfers, 1)
	transfer := rank.Transfers[0]
	assert.Equal(t, []any{profile.Time(1736412474000120200), 80 * us, 10 * us, "503"},
		[]any{transfer.Start, transfer.Elapsed, transfer.Transit, rank.Text(transfer.Group)})
	assert.Equal(t, []profile.Link{
		{Group: "503", Operation: "reduce_scatter", Transport: "HCCS", From: 2, To: 3, Bytes: 3_000_000, Transit: 200 * us},
	}, rank.Links)

	assert.Equal(t, 2, rank.ID)
	assert.Equal(t, profile.Facts{
		Label: "a", Formats: rank.Facts.Formats, WorldSize: 4, Level: "Level1", Stacks: true, Parallel: map[string]int{"dp": 0},
		Groups:   map[string][]int{"503": {2, 3}},
		GroupIDs: map[string]string{"503": "5862276106100383503"}, Environment: tree{"TASK_QUEUE_ENABLE": "2"},
	}, rank.Facts)
}

func TestRoundedMemoryTimesAreLeftOut(t *testing.T) {
	rank := readOne(t, tree{"k": twoKernels, "m": strings.ReplaceAll(memoryRows, "7.0\t", "1.73641E+15")})
	assert.Empty(t, rank.Memory)
	assert.Equal(t, []string{`rounded_times.left_out file="m"`}, said(rank.Warnings))
}
