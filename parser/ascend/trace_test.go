package ascend_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/parser/profile"
	"stepscope/parser/profile/profiletest"
	"stepscope/parser/source/sourcetest"
)

// Times in these fixtures are microseconds after this instant.
const epoch = 1736412474000000

const python, cann, hardware, hccl = 7, 7423, 7584, 7648

func slice(pid, tid int, name string, start, length int, more string) string {
	return fmt.Sprintf(`{"ph": "X", "name": %q, "pid": %d, "tid": %d, "ts": "%d.001", "dur": %d, %s}`, name, pid, tid, epoch+start, length, more)
}

func onStream(stream int, name, taskType string, start, length, connection int) string {
	return slice(hardware, stream, name, start, length,
		fmt.Sprintf(`"args": {"Model Id": 4294967295, "Task Type": %q, "connection_id": %d}`, taskType, connection))
}

func inGraph(event string) string { return strings.Replace(event, "4294967295", "47", 1) }

func runtimeCall(name string, start, length, connection int) string {
	return slice(cann, 8, name, start, length, fmt.Sprintf(`"args": {"connection_id": %d}`, connection))
}

func hostToDevice(start, stream, end int) string {
	const flow = `{"ph": %q, "name": "HostToDevice%d", "cat": "HostToDevice", "id": "%[2]d", "pid": %d, "tid": %d, "ts": "%d.001"}`
	return fmt.Sprintf(flow, "s", end, cann, 8, epoch+start) + ", " + fmt.Sprintf(flow, "f", end, hardware, stream, epoch+end)
}

func process(pid int, name, label string) string {
	return fmt.Sprintf(`{"ph": "M", "name": "process_name", "pid": %d, "args": {"name": %q}}, `+
		`{"ph": "M", "name": "process_labels", "pid": %[1]d, "args": {"labels": %[3]q}}`, pid, name, label)
}

var (
	hostEvents = []string{
		slice(python, 7, "ProfilerStep#3", 0, 400, `"cat": "cpu_op"`),
		slice(python, 7, "aten::mm", 10, 20, `"cat": "cpu_op", "args": {"Input Dims": "4,8;\r\n8,2"}`),
		slice(python, 7, "Enqueue@aclnnMm", 15, 2, `"cat": "enqueue", "args": {"correlation_id": 0}`),
		slice(python, 8, "Dequeue@aclnnMm", 40, 20, `"cat": "dequeue", "args": {"correlation_id": 0}`),
	}
	processes = []string{
		process(python, "Python", "CPU"), process(cann, "CANN", "CPU"), process(hardware, "Ascend Hardware", "NPU"), process(hccl, "HCCL", "NPU"),
	}
	callEvents   = []string{runtimeCall("AscendCL@aclnnMm", 42, 15, 1), runtimeCall("Node@launch", 45, 5, 2)}
	deviceEvents = []string{
		onStream(0, "PROFILING_ENABLE", "PLACE_HOLDER_SQE", 1, 1, -1),
		onStream(2, "aclnnMm_MatMulCommon_MatMulV2", "AI_CORE", 100, 30, 2),
		onStream(2, "EVENT_WAIT", "EVENT_WAIT_SQE", 130, 70, -1),
		slice(hccl, 0, "hcom_allReduce__271_0_1", 120, 80, `"args": {"connection_id": 9, "model id": 4294967295, "data_type": "BFP16", "count": 512}`),
		slice(hccl, 1, "Notify_Wait", 120, 70, `"args": {"notify_id": "1", "task type": "Notify_Wait"}`),
		slice(hardware, 2, "MEMCPY_ASYNC", 210, 5, `"args": {"Task Type": "SDMA_SQE", "size(B)": 4096}`),
		hostToDevice(45, 2, 100),
	}
	wholeTrace = array(slices.Concat(hostEvents, processes, callEvents, deviceEvents)...)
	wholeWork  = []string{"kernel aclnnMm_MatMulCommon_MatMulV2 0+30", "collective hcom_allReduce__271_0_1 20+80", "copy MEMCPY_ASYNC 110+5"}
	wholeChain = []string{"Node@launch", "AscendCL@aclnnMm", "Dequeue@aclnnMm", "Enqueue@aclnnMm", "aten::mm", "ProfilerStep#3"}
)

const wholeTable = `Step Id,Model ID,Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Dim,Input Shapes,Input Data Types,Output Shapes,aic_mac_ratio,aic_mte2_ratio,aiv_mte2_ratio
3,4294967295,2,aclnnMm_MatMulCommon_MatMulV2,MatMulV2,AI_CORE,1736412474000100.001	,30.0,24,"""4,8;8,2""",DT_BF16;DT_BF16,"""4,2""",0.75,0.5,0.0
3,4294967295,N/A,hcom_allReduce__271_0_1,hcom_allReduce_,HCCL,1736412474000120.000	,80.0,0,N/A,N/A,N/A,N/A,N/A,N/A
`

func TestTraceAndTableAreJoinedUnderAnyName(t *testing.T) {
	store := newArgsStore()
	ranks, _ := readFiles(t, sourcetest.Memory(t, tree{"a.txt": wholeTrace, "b.txt": wholeTable}), store)
	require.Len(t, ranks, 1)
	rank := ranks[0]
	assert.Empty(t, rank.Warnings)
	assert.Equal(t, 12, rank.CompleteEvents)
	require.Equal(t, wholeWork, work(rank))
	assert.Equal(t, wholeChain, profiletest.Callers(rank, rank.Work[0]))
	assert.EqualValues(t, 1736412474000100001, rank.Slices.Start[rank.Work[0]])

	kernel, collective := rank.SymbolOf(rank.Work[0]), rank.SymbolOf(rank.Work[1])
	assert.Equal(t, []string{"MatMulV2", "4,8;8,2", "DT_BF16;DT_BF16", "4,2"},
		[]string{rank.Text(kernel.Type), rank.Text(kernel.Inputs), rank.Text(kernel.InputTypes), rank.Text(kernel.Outputs)})
	assert.Equal(t, profile.CoreCube, kernel.Core)
	assert.Equal(t, []any{"271", "all_reduce", int64(1024)}, []any{rank.Text(collective.Group), rank.Text(collective.Operation), collective.Bytes})
	assert.EqualValues(t, 4096, rank.SymbolOf(rank.Work[2]).Bytes)

	measure := rank.Measures[0]
	assert.Equal(t, profile.Measure{Slice: rank.Work[0], Args: measure.Args, Matrix: 0.75, Vector: -1, Load: 0.5, Store: -1}, measure)
	assert.Equal(t, "4,8;8,2", store.get(t, measure.Args)["Input Shapes"])
	assert.Equal(t, []profile.StepWindow{{Number: 3, Start: 1736412474000100001, End: 1736412474000200000}}, rank.StepWindows)
}

func TestTraceWithoutMetadataKeepsItsLanes(t *testing.T) {
	rank := readOne(t, tree{"trace": array(slices.Concat(hostEvents, callEvents, deviceEvents)...)})
	require.Equal(t, wholeWork, work(rank))
	assert.Equal(t, wholeChain, profiletest.Callers(rank, rank.Work[0]))
	assert.Equal(t, []profile.StepWindow{{Number: 3, Start: 1736412474000100001, End: 1736412474000130001}}, rank.StepWindows)
}

func TestLevel0LinksThroughFlows(t *testing.T) {
	for _, metadata := range [][]string{{processes[0], processes[2]}, nil} {
		rank := readOne(t, tree{"trace": array(slices.Concat(hostEvents, metadata, deviceEvents)...)})
		assert.Equal(t, wholeChain[2:], profiletest.Callers(rank, rank.Work[0]))
	}
}

func TestKernelTableCompletesACutTrace(t *testing.T) {
	cut, _, _ := strings.Cut(wholeTrace, "hcom_")
	rank := readOne(t, tree{"trace_view.json": cut, "kernel_details.csv": wholeTable})
	assert.Equal(t, []string{wholeWork[0], "collective hcom_allReduce__271_0_1 19.999+80"}, work(rank))
	assert.Equal(t, []string{"truncated", "repaired.from_table"}, profiletest.IDs(rank.Warnings))
	assert.Equal(t, 9, rank.CompleteEvents)
}

func TestKernelTableOfAnotherRunIsLeftOut(t *testing.T) {
	rank := readOne(t, tree{"trace_view.json": wholeTrace, "kernel_details.csv": strings.ReplaceAll(wholeTable, "17364", "17365")})
	assert.Equal(t, wholeWork, work(rank))
	assert.Equal(t, []string{`unmatched_kernels file="kernel_details.csv" rows="2"`}, said(rank.Warnings))
}

func TestStreamCopiesOfACollectiveCountOnce(t *testing.T) {
	for name, taskType := range (tree{"AivKernel": "AI_VECTOR_CORE", "allreduceAicpuKernel": "AI_CPU", "hcom_allReduce_": "COMMUNICATION"}) {
		events := slices.Concat(processes, deviceEvents, []string{onStream(5, name, taskType, 120, 80, 9)})
		assert.Equal(t, wholeWork, work(readOne(t, tree{"trace": array(events...)})), name)
	}
	transfer := slices.Concat(processes, deviceEvents, []string{onStream(5, "batch_getAicpuKernel", "AI_CPU", 190, 15, 11)})
	assert.Contains(t, work(readOne(t, tree{"trace": array(transfer...)})), "collective batch_getAicpuKernel 90+15")
}

func TestReplayedKernelsBelongToTheLastGraphLaunch(t *testing.T) {
	rank := readOne(t, tree{"msprof.json": array(slices.Concat(processes, []string{
		runtimeCall("Node@launch", 0, 1, 5), // from when the graph was captured
		runtimeCall("AscendCL@aclmdlRIExecuteAsync", 10, 5, 6), runtimeCall("AscendCL@aclmdlRIExecuteAsync", 20, 5, 7),
		onStream(2, "MODEL_EXECUTE", "MODEL_EXECUTE", 30, 1, 6), onStream(2, "MODEL_EXECUTE", "MODEL_EXECUTE", 60, 1, 7),
		inGraph(onStream(9, "RmsNorm", "AI_VECTOR_CORE", 32, 5, 5)), onStream(9, "rope_kernel", "AI_VECTOR_CORE", 40, 5, -1),
		inGraph(onStream(9, "RmsNorm", "AI_VECTOR_CORE", 62, 5, 5)),
		slice(hccl, 0, "hcom_allReduce__271_0_1", 70, 5, `"args": {"connection_id": 1, "model id": 4294967295, "data_type": "BFP16"}`),
	})...)})
	var launched []profile.Time
	for _, id := range rank.Work {
		launched = append(launched, rank.Slices.Start[rank.Slices.Caller[id]]/us-epoch)
	}
	assert.Equal(t, []profile.Time{10, 10, 20, 20}, launched)
}

func TestMindSporeOperatorsOwnTheirKernels(t *testing.T) {
	const mindSpore, operator = 1, "PynativeFramework::LaunchTask::MatMul"
	rank := readOne(t, tree{"renamed": array(slices.Concat(
		[]string{slice(mindSpore, 8, operator, 40, 20, `"args": {}`), process(mindSpore, "MindSpore", "CPU")}, processes[1:], callEvents, deviceEvents,
	)...)})
	assert.Equal(t, []string{"Node@launch", "AscendCL@aclnnMm", operator}, profiletest.Callers(rank, rank.Work[0]))
}

func TestSlicedExportIsOneTimeline(t *testing.T) {
	const dir = "PROF_000001_20260601142437347_X/mindstudio_profiler_output/"
	rank := readOne(t, tree{
		dir + "msprof_slice_0_20260601142439.json": array(slices.Concat(processes[1:], callEvents, deviceEvents[3:])...),
		dir + "msprof_slice_1_20260601142440.json": array(deviceEvents[:3]...),
		// An earlier export of the same raw data.
		dir + "msprof_slice_1_20260531090000.json": array(deviceEvents[:3]...),
	})
	require.Equal(t, wholeWork, work(rank))
	assert.Equal(t, wholeChain[:2], profiletest.Callers(rank, rank.Work[0]))
}

func TestEachDeviceOfATraceIsARank(t *testing.T) {
	second := strings.Replace(onStream(2, "Cast", "AI_VECTOR_CORE", 5, 2, -1), "7584", "7585", 1)
	ranks := readTree(t, tree{"msprof.json": array(processes[2], process(hardware+1, "Ascend Hardware", "NPU 1"), deviceEvents[1], second)})
	require.Len(t, ranks, 2)
	assert.Equal(t, [][]string{wholeWork[:1], {"kernel Cast 0+2"}}, [][]string{work(ranks[0]), work(ranks[1])})
}

func TestFramesCollectionsAndCounters(t *testing.T) {
	counter := func(pid int, name, args string) string {
		return fmt.Sprintf(`{"ph": "C", "name": %q, "pid": %d, "tid": 0, "ts": "%d", "args": %s}`, name, pid, epoch, args)
	}
	ranks, _ := readFiles(t, sourcetest.Memory(t, tree{"trace": array(
		slice(python, 7, "model.py(3): forward", 0, 9, `"cat": "python_function"`),
		process(40, "Python GC", "CPU"), slice(40, 7, "GC", 2, 5, `"cat": "GC", "args": {}`),
		process(64, "AI Core Freq", "NPU"), counter(64, "AI Core Freq", `{"MHz": 1650}`),
		process(96, "HBM", "NPU"), counter(96, "HBM 0/Read", `{"Read(MB/s)": 5.5}`),
		process(128, "Acc PMU", "NPU"), counter(128, "read_ost", `{"value": 1, "acc_id": 3}`),
	)}), newArgsStore())
	rank := ranks[0]
	assert.True(t, rank.Facts.Stacks)
	assert.Equal(t, 1650, rank.Facts.ClockMHz)
	assert.Equal(t, profile.RoleGC, rank.SymbolOf(1).Role)
	var counters []string
	for _, c := range rank.Counters {
		counters = append(counters, fmt.Sprint(c.Name, "|", c.Unit, "|", c.Role))
	}
	assert.ElementsMatch(t, []string{"AI Core Freq|MHz|1", "HBM 0/Read|MB/s|3", "read_ost||0"}, counters)
}

func TestDemoDialect(t *testing.T) {
	rank := readOne(t, tree{
		"trace_view.json": `[{"ph":"M","name":"process_name","pid":1001,"args":{"name":"Python"}},
{"ph":"M","name":"process_name","pid":2002,"args":{"name":"Ascend Hardware"}},
{"ph":"M","name":"process_name","pid":"HCCL","args":{"name":"Communication"}},
{"ph":"X","name":"execute_model","pid":1001,"tid":1001,"ts":"1704161511420000.000","dur":2600,"cat":"cpu_op","args":{}},
{"ph":"X","name":"RmsNorm","pid":2002,"tid":"2","ts":"1704161511424200.000","dur":500.5,"cat":"kernel","args":{"Stream Id":2,"Task Type":"AI_VECTOR_CORE"}},
{"ph":"X","name":"AllReduce","pid":2002,"tid":"HCCL","ts":"1704161511424800.250","dur":35,"cat":"hccl","args":{"Task Type":"HCCL","Group Name":"tp-8"}},
{"ph":"X","name":"aclrtMemcpyAsync_D2H","pid":2002,"tid":"3","ts":"1704161511425000.000","dur":260,"cat":"kernel","args":{"Task Type":"AI_CPU"}}]`,
		"kernel_details.csv": "Device_id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,mac_ratio,mte2_ratio\n" +
			`0,RmsNorm,AI_VECTOR_CORE,AI_VECTOR_CORE,1704161511424200.000,500.5,"[[1,1024],[1024,4096]]",0.25,0.5`,
		"step_trace_time.csv": "Device_id,Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble,Preparing\n" +
			"0,0,0.5005000000001,0.035,0,0.035,21.4645,Decode,,\n",
		"communication.json":   `{"AllReduce":{"count":1,"totalTimeUs":35,"op":[{"name":"AllReduce","group":"tp-8","durationUs":35,"sizeBytes":98304}]}}`,
		"profiler_info_0.json": `{"Device Type":"Ascend910B4","Rank ID":5,"World Size":8,"Profiler Level":"Level1","vllm version":"0.11.0"}`,
	})
	assert.Empty(t, rank.Warnings)
	require.Equal(t, []string{"kernel RmsNorm 0+500.5", "collective AllReduce 600.25+35", "copy aclrtMemcpyAsync_D2H 800+260"}, work(rank))
	kernel, collective := rank.SymbolOf(rank.Work[0]), rank.SymbolOf(rank.Work[1])
	assert.Equal(t, []string{"RmsNorm", "1,1024;1024,4096"}, []string{rank.Text(kernel.Type), rank.Text(kernel.Inputs)})
	assert.Equal(t, []any{"tp-8", int64(98304)}, []any{rank.Text(collective.Group), collective.Bytes})
	assert.Equal(t, []profile.VendorStep{
		{Step: "0", Phase: profile.PhaseDecode, Computing: 500500, Exposed: 35 * us, Communication: 35 * us, Free: 21464500},
	}, rank.VendorSteps)
	assert.Equal(t, []any{5, 8, "Ascend910B4", "0.11.0"}, []any{rank.ID, rank.Facts.WorldSize, rank.Facts.Device, rank.Facts.Versions["vllm"]})
}
