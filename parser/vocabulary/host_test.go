package vocabulary_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stepscope/parser/profile"
	"stepscope/parser/vocabulary"
)

func labelledSymbol(kind profile.Kind, name, inputs string) profile.Symbol {
	rank := &profile.Rank{}
	rank.AddSymbol(profile.Symbol{Kind: kind, Name: rank.Intern(name), Inputs: rank.Intern(inputs)})
	vocabulary.Label(rank)
	return rank.Symbols[0]
}

func TestHostNamesGetTheirRoles(t *testing.T) {
	for kind, byRole := range map[profile.Kind]map[profile.Role][]string{
		profile.KindRuntime: {
			profile.RoleLaunch:      {"hipExtModuleLaunchKernel", "cudaLaunchKernelExC", "Node@launch"},
			profile.RoleGraphLaunch: {"hipGraphLaunch", "cudaGraphLaunch", "AscendCL@aclmdlRIExecuteAsync"},
			profile.RoleSync:        {"hipEventSynchronize", "hipMemcpyWithStream", "AscendCL@aclrtSynchronizeStreamWithTimeout", "AscendCL@aclrtMemcpy"},
			profile.RoleCopyCall:    {"hipMemcpyAsync", "AscendCL@aclrtMemcpyAsync"},
			profile.RoleAllocator:   {"hipMalloc", "cudaFree", "AscendCL@aclrtFreePhysical", "AscendCL@aclMallocMemInner"},
			profile.RoleCompile:     {"hipModuleLoadData", "AscendCL@aclopCompileAndExecute"},
			profile.RoleNone:        {"hipStreamWaitEvent", "hipEventQuery", "__hipPushCallConfiguration", "AscendCL@aclnnFreeze", "hipHostMalloc"},
		},
		profile.KindOperator: {
			profile.RoleReadBack:     {"aten::item", "aten::_local_scalar_dense", "aten::nonzero"},
			profile.RoleSync:         {"Event::synchronize", "aclrtSynchronizeStream"},
			profile.RolePeerWait:     {"gloo:recv", "gloo:all_reduce"},
			profile.RolePointToPoint: {"gloo:send"},
			profile.RoleBetweenSteps: {"prepare input", "sample_token", "gpu_model_runner: sample", "schedule: allocate_slots"},
			profile.RoleTraining:     {"Optimizer.step#SGD.step", "autograd::engine::evaluate_function: MmBackward0"},
			profile.RoleGC:           {"Python GC"},
			profile.RoleNone:         {"aten::linear", "nccl:all_reduce", "forward", "## Call CompiledFxGraph f6vus ##", "gcd"},
		},
		profile.KindFrame: {
			profile.RoleStep:         {"vllm/v1/worker/gpu_model_runner.py(3380): execute_model"},
			profile.RoleBetweenSteps: {"vllm/v1/core/sched/scheduler.py(180): schedule", "vllm_ascend/worker/model_runner_v1.py(9): _prepare_inputs"},
			profile.RoleNoLoad:       {"vllm/v1/engine/core.py(730): _process_input_queue"},
			profile.RolePeerWait:     {"vllm_ascend/worker/model_runner_v1.py(1): _sync_metadata_across_dp"},
			profile.RoleGC:           {"<built-in function collect>"},
			profile.RoleNone:         {"vllm/model_executor/models/qwen3.py(216): forward", "nn.Module: Linear_0"},
		},
	} {
		for role, names := range byRole {
			for _, name := range names {
				assert.Equal(t, role, labelledSymbol(kind, name, "").Role, name)
			}
		}
	}
}

type batch struct {
	phase            profile.Phase
	tokens, requests int32
}

func TestMarkersTellTheBatch(t *testing.T) {
	for name, want := range map[string]batch{
		"execute_context_1(4096)_generation_0(0)": {profile.PhasePrefill, 4096, 1},
		"execute_context_0(0)_generation_8(16)":   {profile.PhaseDecode, 16, 8},
		"execute_new_0_cached_5":                  {profile.PhaseDecode, 0, 5},
		"step[EXTEND bs=15 toks=15360]":           {profile.PhasePrefill, 15360, 15},
		"step[DECODE bs=32]":                      {profile.PhaseDecode, 32, 32},
		"execute_8192_context_9(sq8155sk8430sqsq7sqsk7)_generation_37(sq37sk9sqsq37sqsk9)": {profile.PhaseMixed, 8192, 46},
	} {
		symbol := labelledSymbol(profile.KindAnnotation, name, "")
		assert.Equal(t, profile.MarkerEngine, symbol.Marker, name)
		assert.Equal(t, want, batch{symbol.Phase, symbol.Tokens, symbol.Requests}, name)
	}
	assert.Equal(t, profile.MarkerEmpty, labelledSymbol(profile.KindAnnotation, "execute_context_0(0)_generation_0(0)", "").Marker)
}

func TestAttentionShapesTellTheBatch(t *testing.T) {
	for inputs, want := range map[string]batch{
		"2048,32,128;2048,8,128;2048,8,128;;2048,2048;1;1;;": {profile.PhasePrefill, 2048, 1},
		"32,32,128;32,8,128;32,8,128;;2048,2048;4;4;;":       {profile.PhasePrefill, 32, 4},
		"12,32,128;3238,128,512;3238,128,512;;2048,2048;12":  {profile.PhaseDecode, 12, 12},
		"36,32,128;3238,128,512;3238,128,512;;2048,2048;9;9": {profile.PhaseDecode, 36, 9},
		"11310,8,128;900,128,512;900,128,512;;2048,2048;10":  {profile.PhaseMixed, 11310, 10},
		"4,8,512;161,1,32,128,16;161,1,32,128,16;4;4;4,40":   {profile.PhaseDecode, 4, 4},
		"1,2048,4096;1,2048,1024;1,2048,1024":                {profile.PhasePrefill, 2048, 1},
		"6,32,1,128;6,8,900,128;6,8,900,128":                 {profile.PhaseDecode, 6, 6},
		"":                                                   {},
		"N/A;;;":                                             {},
	} {
		symbol := labelledSymbol(profile.KindKernel, "FusedInferAttentionScore", inputs)
		assert.Equal(t, want, batch{symbol.Phase, symbol.Tokens, symbol.Requests}, inputs)
	}
}
