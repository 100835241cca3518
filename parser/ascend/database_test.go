package ascend_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/parser/database/databasetest"
	"stepscope/parser/profile"
	"stepscope/parser/profile/profiletest"
	"stepscope/parser/source/sourcetest"
)

// msprofTables is wholeTrace's device side, with a wrapper row and an AivKernel.
const msprofTables = `
CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO STRING_IDS VALUES (0, 'N/A'), (1, 'aclnnMm_MatMulCommon_MatMulV2'), (2, 'MatMulV2'), (3, 'AI_CORE'), (4, '"4,8;8,2"'),
	(5, 'MEMCPY_ASYNC'), (6, 'hcom_allReduce__271_0_1'), (7, 'launch'), (8, 'aclnnMm'), (9, 'aic_mac_ratio'), (10, 'AivKernel'), (11, 'GC'),
	(268435456, 'aten::mm'), (268435457, 'Enqueue@aclnnMm'), (268435458, 'Dequeue@aclnnMm'), (268435459, 'ProfilerStep#3'),
	(268435460, '4,8'), (268435461, 'float'), (268435462, 'a.py(1): f'), (268435463, 'PTA');
CREATE TABLE ENUM_API_TYPE (id, name); INSERT INTO ENUM_API_TYPE VALUES (10000, 'node'), (20000, 'acl');
CREATE TABLE ENUM_HCCL_DATA_TYPE (id, name); INSERT INTO ENUM_HCCL_DATA_TYPE VALUES (11, 'BFP16');
CREATE TABLE TASK (depth, startNs, endNs, deviceId, connectionId, globalTaskId, taskType, contextId, streamId, taskId, modelId);
INSERT INTO TASK VALUES (0, 99000, 900000, 4, 2, 0, 3, 4294967295, 2, 1, 4294967295), (0, 100000, 130000, 4, 2, 1, 3, 0, 2, 1, 4294967295),
	(0, 210000, 215000, 4, -1, 2, 5, 4294967295, 2, 2, 4294967295), (0, 120000, 200000, 4, 9, 3, 3, 4294967295, 5, 1, 4294967295);
CREATE TABLE COMPUTE_TASK_INFO (name, globalTaskId, blockDim, taskType, opType, inputShapes);
INSERT INTO COMPUTE_TASK_INFO VALUES (1, 1, 24, 3, 2, 4), (10, 3, 8, 0, 0, 0);
CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value); INSERT INTO TASK_PMU_INFO VALUES (1, 9, 0.75), (1, 2, 99);
CREATE TABLE MEMCPY_INFO (globalTaskId, size); INSERT INTO MEMCPY_INFO VALUES (2, 4096);
CREATE TABLE COMMUNICATION_OP (opName, startNs, endNs, connectionId, dataType, count);
INSERT INTO COMMUNICATION_OP VALUES (6, 120000, 200000, 9, 11, 512);
CREATE TABLE CANN_API (startNs, endNs, type, globalTid, connectionId, name);
INSERT INTO CANN_API VALUES (42000, 57000, 20000, 30064771080, 1, 8), (45000, 50000, 10000, 30064771080, 2, 7);
CREATE TABLE NPU_INFO (id, name); INSERT INTO NPU_INFO VALUES (4, 'Ascend910B');`

const frameworkTables = `
CREATE TABLE PYTORCH_API (startNs TEXT, endNs TEXT, globalTid, connectionId, name, inputDtypes, inputShapes, callchainId, type);
INSERT INTO PYTORCH_API VALUES ('1', '400000', 30064771079, NULL, 268435459, NULL, NULL, NULL, 50001),
	('10000', '30000', 30064771079, 2, 268435456, 268435460, 268435461, 0, 50001),
	('15000', '17000', 30064771079, 0, 268435457, NULL, NULL, NULL, 50002), ('40000', '60000', 30064771080, 1, 268435458, NULL, NULL, NULL, 50002);
CREATE TABLE CONNECTION_IDS (id, connectionId); INSERT INTO CONNECTION_IDS VALUES (0, 1342177280), (1, 1342177280), (2, 2);
CREATE TABLE PYTORCH_CALLCHAINS (id, stack, stackDepth); INSERT INTO PYTORCH_CALLCHAINS VALUES (0, 268435462, 0);
CREATE TABLE MEMORY_RECORD (component, time_stamp, total_allocated, total_reserved); INSERT INTO MEMORY_RECORD VALUES (268435463, 5, 512, 1024);
CREATE TABLE RANK_DEVICE_MAP (rankId, deviceId); INSERT INTO RANK_DEVICE_MAP VALUES (12, 4);
CREATE TABLE META_DATA (name, value); INSERT INTO META_DATA VALUES ('distributed_args', '{"world_size": 16}');`

const analysisTables = `
CREATE TABLE StepTraceTime (step TEXT, computing, communication_not_overlapped, communication, free);
INSERT INTO StepTraceTime VALUES ('3', 100, 0, 80, 0);
CREATE TABLE CommAnalyzerTime (hccl_op_name, group_name, start_timestamp, elapse_time, transit_time, wait_time, step);
INSERT INTO CommAnalyzerTime VALUES ('hcom_allReduce__271_0_1', '11022204950826225271', 120, 0.08, 0.01, 0.02, 'step3');
CREATE TABLE CommAnalyzerBandwidth (hccl_op_name, group_name, transport_type, transit_size, package_size, step);
INSERT INTO CommAnalyzerBandwidth VALUES ('hcom_allReduce__271_0_1', '11022204950826225271', 'HCCS', 3, 1, 'step3'),
	('hcom_allReduce__271_0_1', '11022204950826225271', 'HCCS', 3, 2, 'step3'), ('hcom_allReduce__271_0_1', '11022204950826225271', 'SDMA', 3, 0, 'step3');`

func TestDatabaseGivesTheTimelineOfTheTrace(t *testing.T) {
	store := newArgsStore()
	ranks, _ := readFiles(t, sourcetest.Memory(t, tree{
		"a": databasetest.Content(t, msprofTables+frameworkTables), "b": databasetest.Content(t, analysisTables),
	}), store)
	require.Len(t, ranks, 1)
	rank := ranks[0]
	assert.Empty(t, rank.Warnings)
	require.Equal(t, wholeWork, work(rank))
	require.Equal(t, wholeChain, profiletest.Callers(rank, rank.Work[0]))

	kernel := rank.SymbolOf(rank.Work[0])
	assert.Equal(t, []any{"MatMulV2", "4,8;8,2", int32(24)}, []any{rank.Text(kernel.Type), rank.Text(kernel.Inputs), kernel.Blocks})
	assert.Equal(t, []profile.Measure{{Slice: rank.Work[0], Matrix: 0.75, Vector: -1, Load: -1, Store: -1}}, rank.Measures)
	assert.Equal(t, []int64{1024, 4096}, []int64{rank.SymbolOf(rank.Work[1]).Bytes, rank.SymbolOf(rank.Work[2]).Bytes})
	assert.Equal(t, map[string]any{"Input Dims": "4,8", "Input type": "float", "Call stack": "a.py(1): f"}, store.get(t, rank.Slices.Args[1]))

	assert.Equal(t, []any{12, 16, "Ascend910B"}, []any{rank.ID, rank.Facts.WorldSize, rank.Facts.Device})
	assert.Equal(t, []profile.MemorySample{{At: 5, Allocated: 512, Reserved: 1024}}, rank.Memory)
	assert.Equal(t, []profile.VendorStep{{Step: "3", FromDatabase: true, Computing: 100 * us, Communication: 80 * us}}, rank.VendorSteps)
	assert.Len(t, rank.Transfers, 1)
}

func TestNewerColumnsWinOverOnesWithTheOldName(t *testing.T) {
	newer := strings.NewReplacer("blockDim,", "blockNum, blockDim,", "(1, 1, 24,", "(1, 1, 24, 7,", "(10, 3, 8,", "(10, 3, 8, 7,").Replace(msprofTables)
	rank := readOne(t, tree{"msprof_20260601142439.db": databasetest.Content(t, newer)})
	assert.EqualValues(t, 24, rank.SymbolOf(rank.Work[0]).Blocks)
	assert.Equal(t, wholeChain[:2], profiletest.Callers(rank, rank.Work[0]))
}

func TestTextAndDatabaseOfOneRunCountOnce(t *testing.T) {
	const output = "w_ascend_pt/ASCEND_PROFILER_OUTPUT/"
	files := tree{
		output + "trace_view.json": wholeTrace, output + "kernel_details.csv": wholeTable, output + "step_trace_time.csv": stepRows,
		output + "ascend_pytorch_profiler_0.db":       databasetest.Content(t, msprofTables+frameworkTables),
		output + "analysis.db":                        databasetest.Content(t, analysisTables),
		"w_ascend_pt/PROF_1/msprof_20260601142439.db": databasetest.Content(t, msprofTables),
	}
	for _, fromDatabase := range []bool{false, true} {
		rank := readOne(t, files)
		assert.Equal(t, wholeWork, work(rank))
		assert.Equal(t, wholeChain, profiletest.Callers(rank, rank.Work[0]))
		require.Len(t, rank.VendorSteps, 1)
		assert.Equal(t, fromDatabase, rank.VendorSteps[0].FromDatabase)
		assert.Len(t, rank.Transfers, 1)
		delete(files, output+"trace_view.json")
	}
}

func TestCutOffDatabaseIsRefusedByName(t *testing.T) {
	content := databasetest.Content(t, msprofTables)
	assert.Equal(t, `database.damaged file="run.db"`, refusal(t, tree{"run.db": content[:len(content)/2]}))
}

func TestAGraphCapturedBeforeTheProfilerStartedIsStillWork(t *testing.T) {
	rank := readOne(t, tree{"msprof.db": databasetest.Content(t, `
CREATE TABLE STRING_IDS (id, value);
INSERT INTO STRING_IDS VALUES (1, 'MODEL_EXECUTE'), (2, 'KERNEL_AIVEC'), (3, 'CAPTURE_WAIT'), (4, 'aiv_all_reduce_bfloat16_t'),
	(5, 'aclmdlRIExecuteAsync'), (6, 'launch'), (7, 'hcom_allReduce__503_0_1');
CREATE TABLE CANN_API (startNs, endNs, type, globalTid, connectionId, name);
INSERT INTO CANN_API VALUES (1000, 2000, 0, 1, 3, 6), (5000, 6000, 0, 1, 9, 5);
CREATE TABLE TASK (startNs, endNs, connectionId, globalTaskId, taskType, streamId, modelId);
INSERT INTO TASK VALUES (8000, 9000, 9, 0, 1, 2, 4294967295), (10000, 15000, 1, 1, 2, 7, 47), (15000, 20000, -1, 2, 3, 7, 47),
	(20000, 30000, 2, 3, 2, 8, 47), (40000, 50000, 3, 4, 2, 8, 47);
CREATE TABLE COMMUNICATION_TASK_INFO (globalTaskId, name, taskType); INSERT INTO COMMUNICATION_TASK_INFO VALUES (3, 4, 2), (4, 4, 2);
CREATE TABLE COMMUNICATION_OP (opName, startNs, endNs, connectionId); INSERT INTO COMMUNICATION_OP VALUES (7, 40000, 50000, 3);`)})
	require.Equal(t, []string{
		"kernel KERNEL_AIVEC 0+5", "collective aiv_all_reduce_bfloat16_t 10+10", "collective hcom_allReduce__503_0_1 30+10",
	}, work(rank))
	for _, id := range rank.Work {
		assert.Equal(t, []string{"aclmdlRIExecuteAsync"}, profiletest.Callers(rank, id))
	}
}
