package vocabulary

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"stepscope/parser/profile"
)

// kernelRank holds one kernel per name, called as often as given, or once.
func kernelRank(vendor profile.Vendor, calls map[string]int64, names ...string) *profile.Rank {
	rank := &profile.Rank{Vendor: vendor}
	for _, name := range names {
		symbol := rank.AddSymbol(profile.Symbol{Name: rank.Intern(name), Kind: profile.KindKernel})
		rank.Totals = append(rank.Totals, profile.Total{Symbol: symbol, Count: max(1, calls[name])})
	}
	Label(rank)
	return rank
}

func TestKernelClasses(t *testing.T) {
	for class, names := range map[profile.Class]string{
		profile.ClassMatmul: `MatMulV3 QuantBatchMatmulV3 TransposeBatchMatMul WeightQuantBatchMatmulV2 PpMatMulBf16NdKernel MatmulAllReduce
			AllGatherMatmul Conv2DBackpropFilter Cijk_B_PostGSU scaled_mm_kernel LLGemm1_kernel wvSplitK_hf_sml_ _w8a8_block_fp8_matmul
			nvjet_tst_128x8_64x12_2x1_v_bz_TNT marlin::Marlin<half>(int) ck::kernel_gemm_xdl_cshuffle_v3<float>(int) triton_tem_fused_mm_0`,
		profile.ClassAttention: `FusedInferAttentionScore IncreFlashAttention PagedAttentionMaskNdKernel RINGMLAPrefillBF16Kernel MlaPrologV3
			KvQuantSparseFlashAttention LightningIndexer mla_preprocess_0_mix_aic RecurrentGatedDeltaRule CausalConv1d fused_gdn_gating_kernel
			_fwd_kernel _fwd_grouped_kernel_stage1 reduce_segments chunk_fwd_kernel_o chunk_local_cumsum_scalar_kernel
			FmhaBatchPrefillWithPagedKVCacheKernel aiter::pa_bf16_noquant_gqa8_1tg_4w aiter::mla_a16w16_qh16_m16x4 flash_fwd_splitkv_kernel_16x64`,
		profile.ClassNorm: `GemmaRmsNorm gemma_fused_add_rmsnorm_kernel vllm::fused_add_rms_kernel_opt<half>(int)
			AddRmsNormDynamicQuant LayerNormV3 l2norm_fwd_kernel2 _layer_norm_fwd_1pass_kernel_npu add_rmsnorm_quant_kernel
			flashinfer::norm::FusedAddRMSNormKernel<8u>(int) triton_red_fused__to_copy_add_mean_moe_forward_mul_pow_rocm_unquantized_gemm_rsqrt_0`,
		profile.ClassRope: `ApplyRotaryPosEmb AtbRopeKernel InterleaveRope split_qkv_rmsnorm_rope_kernel_2 _triton_mrope_forward`,
		profile.ClassKVCache: `ReshapeAndCacheNdKernel KvRmsNormRopeCache ScatterPaKvCache PagedCacheLoadNdKernel reshape_and_cache_kernel_flash
			concat_and_cache_mla_kernel create_flashinfer_kv_indices_triton _compute_slot_mapping_kernel`,
		profile.ClassMoE: `_fwd_kernel_ep_scatter_1 _fwd_kernel_ep_gather
			GroupedMatmulSwigluQuant MoeGatingTopK MoeTokenUnpermute MoeInitRoutingV3 DispatchFFNCombine fused_moe_kernel
			topkGatingSoftmax _matmul_ogs_NNT_bf16xbf16xmxfp4_swiglu _finalize_matmul_scatter_bf16 aiter::fmoe_bf16_blockscaleFp8_g1u1`,
		profile.ClassActivation: `_silu_mul_fp8_quant_deep_gemm SituAndMul
			SwiGlu DequantSwigluQuant Swish FastGelu act_and_mul_kernel triton_poi_fused_mul_rocm_unquantized_gemm_silu_slice_4`,
		profile.ClassQuantisation: `DynamicQuantV2 AscendQuantV2 _per_token_quant_int8 per_token_group_quant_8bit_kernel`,
		profile.ClassSampling:     `ArgMaxV2 ApplyTopKTopPWithSorted TopKV2 rejection_greedy_sample_triton _topk_topp_kernel cunn_SoftMaxForward`,
		profile.ClassLayout:       `Cast CastAiCore TransData StridedSliceD ConcatV2D BroadcastTo MemSet __amd_rocclr_fillBufferAligned`,
		profile.ClassElementwise: `GridSampler2D Add Muls ReduceMean GatherV2 ScatterElementsV2 MaskedFill AdaptiveAvgPool3dGrad MaxPoolWithArgmaxV1
			triton_poi_fused_4 triton_poi_fused_all_reduce_add_1 triton_poi_fused__to_copy_rocm_unquantized_gemm_0`,
		profile.ClassCopy:  `__amd_rocclr_copyBuffer.kd __amd_rocclr_copyBufferAligned MEMORY_COPY_HOST_TO_DEVICE`,
		profile.ClassOther: `seeded_serial_kernel twiddle_gen_large_dp my_fwd_kernel`,
	} {
		for name := range strings.FieldsSeq(names) {
			symbol := kernelRank(profile.DCU, nil, name).Symbols[0]
			assert.Equal(t, class.String(), symbol.Class.String(), name)
			assert.Equal(t, class == profile.ClassCopy, symbol.Kind == profile.KindCopy, name)
			assert.NotEqual(t, profile.KindCollective, symbol.Kind, name)
		}
	}
}

func TestKernelsThatCommunicate(t *testing.T) {
	for _, want := range []struct {
		name, operation string
		role            profile.Role
	}{
		{"ncclDevKernel_Generic_4(ncclDevKernelArgsStorage<1024ul>)", "", profile.RoleNone},
		{"rcclGenericKernel", "", profile.RoleNone},
		{"ncclDevKernel_ReduceScatter_Sum_bf16_RING_LL(ncclDevComm*)", "reduce_scatter", profile.RoleNone},
		{"ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t(ncclDevComm*)", "send_recv", profile.RolePointToPoint},
		{"void vllm::cross_device_reduce_1stage<__half, 4>(vllm::RankData*)", "all_reduce", profile.RoleNone},
		{"_ZN5aiter26cross_device_reduce_2stageIDF16bLi8EEEvPNS_8RankDataE", "all_reduce", profile.RoleNone},
		{"void quickreduce::allreduce_prototype_twoshot<int>(int)", "all_reduce", profile.RoleNone},
		{"void deep_ep::internode_ll::combine<false, 7168>(void*)", "combine", profile.RoleFusedCollective},
		{"MoeDistributeDispatchV2", "dispatch", profile.RoleFusedCollective},
		{"hcom_receive_", "recv", profile.RolePointToPoint},
		{"allreduceAicpuKernel", "all_reduce", profile.RoleNone},
	} {
		rank := kernelRank(profile.DCU, nil, want.name)
		symbol := rank.Symbols[0]
		assert.Equal(t, profile.KindCollective, symbol.Kind, want.name)
		assert.Equal(t, profile.ClassCommunication, symbol.Class, want.name)
		assert.Equal(t, want.operation, rank.Text(symbol.Operation), want.name)
		assert.Equal(t, want.role, symbol.Role, want.name)
	}
}

func TestReadersOperationIsRespelled(t *testing.T) {
	rank := &profile.Rank{}
	rank.AddSymbol(profile.Symbol{Name: rank.Intern("ncclDevKernel_Generic"), Operation: rank.Intern("_allgather_base"), Kind: profile.KindKernel})
	Label(rank)
	assert.Equal(t, "all_gather", rank.Text(rank.Symbols[0].Operation))
}

func TestShortNames(t *testing.T) {
	for _, want := range [][2]string{
		{"GEMM bf16 TN MT64x32x32", "Cijk_Alik_Bljk_BBH_MT64x32x32_SE_AMAS3_ISA936_WG16_8_1 [clone .kd]"},
		{"rotary_embedding_kernel", "void vllm::rotary_embedding_kernel<c10::BFloat16, true>(long const*, int)"},
		{"elementwise<MulFunctor>", "void at::native::elementwise_kernel<128, 4, at::native::gpu_kernel_impl_nocast<at::native::BinaryFunctor<" +
			"c10::BFloat16, float, at::native::binary_internal::MulFunctor<float> > >(at::TensorIteratorBase&)::{lambda(int)#1}>(int)"},
		{"reduce<ArgMaxOps>", "void at::native::reduce_kernel<512, 1, at::native::ReduceOp<float, at::native::ArgMaxOps<float>, long> >(int)"},
		{"indexSelect", "void at::native::(anonymous namespace)::indexSelect<float>(int)"},
		{"gemv", "std::enable_if<!(false), void>::type internal::gemv<int>(int)"},
		{"mmad_custom", "_Z11mmad_customILj256ELj64EEvPhS0_S0_"},
		{"act_and_mul_kernel", "_ZN4vllm18act_and_mul_kernelIN3c108BFloat16ETnPFT_RK"},
		{"Memset (Device)", "Memset (Device)"},
	} {
		rank := kernelRank(profile.DCU, nil, want[1])
		assert.Equal(t, want[0], rank.Text(rank.Symbols[0].Short))
		assert.Equal(t, want[1], rank.Text(rank.Symbols[0].Type))
	}
}

func TestSharedShortNamesAreTagged(t *testing.T) {
	rank := kernelRank(profile.DCU, nil, "void fill<int>(int)", "void fill<float>(int)")
	first, second := rank.Text(rank.Symbols[0].Short), rank.Text(rank.Symbols[1].Short)
	assert.Regexp(t, `^fill #\w{4}$`, first)
	assert.NotEqual(t, first, second)
}

func TestAscendTypesFromNames(t *testing.T) {
	for name, want := range map[string]string{
		"aclnnAddmm_MatMulCommon_MatMulV2": "MatMulV2", "hcom_allReduce__868_0_1": "hcom_allReduce_", "HcomAllReduce_612_0_1": "HcomAllReduce",
		"Default/network/Conv2D-op12": "Conv2D", "Conv2D1": "Conv2D", "MatMulV2": "MatMulV2", "trans_TransData_3": "TransData",
		"Conv2DBackpropFilter6_MemSet": "MemSet", "l2norm_fwd_kernel2": "l2norm_fwd_kernel2",
	} {
		rank := kernelRank(profile.Ascend, nil, name)
		assert.Equal(t, want, rank.Text(rank.Symbols[0].Type))
	}
}

func TestAmbiguousKernelsFollowTheirCompany(t *testing.T) {
	first := func(calls map[string]int64, names ...string) profile.Class {
		return kernelRank(profile.DCU, calls, names...).Symbols[0].Class
	}
	assert.Equal(t, profile.ClassMoE, first(map[string]int64{"gatherTopK": 400, "fused_moe_kernel": 800}, "gatherTopK", "fused_moe_kernel"))
	assert.Equal(t, profile.ClassSampling, first(map[string]int64{"gatherTopK": 10, "fused_moe_kernel": 800}, "gatherTopK", "fused_moe_kernel"))
	assert.Equal(t, profile.ClassAttention, first(nil, "SoftmaxV2", "BatchMatMulV2"))
	assert.Equal(t, profile.ClassSampling, first(nil, "SoftmaxV2", "BatchMatMulV2", "FlashAttentionScore"))
}

// A term that an earlier rule swallows, or that is misspelled, would never match.
func TestEveryTermReachesItsClass(t *testing.T) {
	for _, r := range kernelRules {
		for term := range strings.FieldsSeq(r.terms) {
			entry := kernelGlossary().find(strings.Trim(term, "^$*"))
			if assert.NotEqual(t, noEntry, entry, term) {
				assert.Equal(t, r.class, kernelRules[entry].class, term)
			}
		}
	}
}

func FuzzKernelName(f *testing.F) {
	for _, name := range []string{"void a::b<c<d>, e>(f)", "_ZN1a1bIiEEvv", "Cijk_Alik_Bljk_", "aclnn_", "x/-op", ">(<", "kernel<::>", "a ("} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		for _, vendor := range []profile.Vendor{profile.Ascend, profile.DCU} {
			rank := kernelRank(vendor, nil, name)
			short := rank.Text(rank.Symbols[0].Short)
			assert.Equal(t, name == "", short == "")
			assert.True(t, utf8.ValidString(short) || !utf8.ValidString(name) || strings.HasPrefix(name, "_Z"))
		}
	})
}
