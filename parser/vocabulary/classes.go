package vocabulary

import "stepscope/parser/profile"

// rule gives a meaning to the kernels whose name holds one of its terms.
type rule struct {
	class profile.Class
	role  profile.Role
	// hint marks the kernels whose meaning depends on the rest of the capture.
	hint hint
	// terms are separated by spaces; see glossary for how they match.
	terms string
}

type hint uint8

const (
	hintNone hint = iota
	hintSelection
	hintSoftmax
	hintBatchedMatmul
)

// kernelRules holds every vendor's names. Fused kernels name several jobs, so
// the first matching rule wins: AddRmsNormDynamicQuant is a norm, and
// reshape_and_cache_kernel_flash is not attention.
var kernelRules = []rule{
	{class: profile.ClassCopy, terms: `^amdrocclrcopybuffer ^memorycopy`},

	// Ascend's MC2 kernels mostly multiply, and their traffic has its own event.
	{class: profile.ClassMoE, role: profile.RoleExperts, terms: `dispatchffncombine dispatchgmmcombine fuseddeepmoe
		groupedmatmulalltoall* alltoallvgroupedmatmul groupedmatmulallreduce`},
	{class: profile.ClassMatmul, terms: `matmulallreduce allgathermatmul matmulreducescatter matmulalltoall alltoallmatmul
		allgatherbatchmatmul`},
	{class: profile.ClassMoE, terms: `dispatchlayout`},
	{class: profile.ClassCommunication, role: profile.RoleFusedCollective, terms: `moedistributedispatch moedistributecombine
		moedispatchnormal moecombinenormal notifydispatch deepep epdispatch epcombine distributebarrier
		^dispatchkernel$ ^combinekernel$ moea2a attentiontoffn ffntoattention`},
	{class: profile.ClassCommunication, terms: `nccl* rccl* msccl* hccl* hcom lccl lcal nvshmem* rocshmem* aivkernel$ aicpukernel$
		crossdevicereduce quickreduce allreduce allgather reducescatter alltoall alltoallv alltoallvc all2all ^aivbroadcast ^runaicpu`},

	// These hold a term of a later rule that would mislead.
	{class: profile.ClassAttention, terms: `batchprefill batchdecode fmha* pagedattention* kvblockmetadata`},
	{class: profile.ClassMoE, terms: `epscatter epgather`},
	{class: profile.ClassActivation, terms: `silumulfp8 siluandmul`},
	{class: profile.ClassElementwise, terms: `gridsample* quantile`},

	{class: profile.ClassKVCache, terms: `andcache kvcache ropecache pagedcache cacheload pacache slotmapping kvblocks kvindices
		kvbuffer copyblocks swapblocks blockcopy blocktable blocktables gathercache dequantcache kcache appendpagedkv
		reqtotoken allocextend allocdecode cacheloc cachelocs transferkv storekv kvcompress lastloc scatterndupdate scatterpa gatherpa`},
	{class: profile.ClassAttention, terms: `attention* attn flash flashmla mla ringmla sdpa mha mqa gqa aiterpa ^pa pafwd padecode
		^fwdkernel ^fwdgroupedkernel ^bwdkernel bwdpreprocess reducesegments mergestate mergestates lightningindexer indexer nsa
		sparsefwd scaledmaskedsoftmax compressor topkperrow topktransform topkragged topklens decodestage lsecombine
		deltarule gdn gateddelta kda causalconv ^chunkfwd ^chunkbwd chunkscaleddot chunklocalcumsum chunkgla chunkscan chunkstate
		chunkcumsum bmmchunk statepassing recomputewu solvetril inversekernel fusedrecurrent selectivescan selectivestate mamba ssm`},

	{class: profile.ClassMoE, role: profile.RoleExperts, terms: `groupedmatmul* groupedgemm groupgemm gmm ^fusedmoe* fmoe moegemm*
		moemxgemm moematmul marlinmoe moemarlin moewna* moew moestage moeck ckmoe moeflatmm matmulogs moeffn`},
	{class: profile.ClassMoE, terms: `moe expert experts routing router topkgating gatingtopk topksoftmax topksigmoid groupedtopk
		topkforward bitmatrix finalizematmul expandinputrows prereorder postreorder src2dst segindptr eplb`},

	{class: profile.ClassElementwise, terms: `maxpool avgpool upsample nonzero maskedfill indexfill indexcopy`},
	{class: profile.ClassMatmul, terms: `postgsu* splitkreduce reducesplitk conv convolution convolve* scudnn winograd* igemm fprop dgrad wgrad
		sp3asm* einsum ^ffn lora* bgmv sgmv`},
	{class: profile.ClassMatmul, role: profile.RoleProduct, hint: hintBatchedMatmul, terms: `^batchmatmul bmm`},
	{class: profile.ClassMatmul, role: profile.RoleProduct, terms: `matmul* gemm gemms* gemmk* gemmf* sgemm* hgemm* dgemm* bgemm* gemv* cijk mm addmm mmad nvjet
		xmma wvsplitk* wvspltk* llmm flatmm wna16 marlin machete cublas* rocblas* hipblas* ^linear$`},
	{class: profile.ClassRope, terms: `rope mrope rotary* ^knentry`},
	{class: profile.ClassNorm, terms: `norm rms rmsnorm* layernorm* batchnorm* groupnorm* instancenorm* qknorm bn rowwisemoments gammabeta`},
	{class: profile.ClassActivation, terms: `actandmul activation swiglu* geglu reglu glu silu situ swish gelu* fastgelu relu leakyrelu elu
		mish sigmoid hardsigmoid hardswish softplus tanh threshold`},
	{class: profile.ClassQuantisation, terms: `quant* dequant* antiquant* requant* qparam absmax segmentedmaxreduction`},

	{class: profile.ClassSampling, terms: `sampl* rejection argmax* topp* minp topktopp multinomial gumbel exponential penalty penalties
		logprob* logits logsoftmax* tokenbitmask tokenids speculative eagle verifytree buildtree distribution dsarandom* statelessrandom*
		randomuniform temperature badwords specdecode`},
	{class: profile.ClassSampling, hint: hintSelection, terms: `topk* sbtopk mbtopk sort* argsort`},
	{class: profile.ClassSampling, hint: hintSoftmax, terms: `softmax*`},

	{class: profile.ClassLayout, role: profile.RoleConversion, terms: `transdata cast transpose* permute directcopy copykernelcuda
		nchwtonhwc nhwctonchw formatcast contiguous convert`},
	{class: profile.ClassLayout, terms: `slice strided asstrided viewcopy tensormove concat* cat ^split$ ^splitv ^splitd ^splitvd
		broadcastto expand ^tile repeat pack unpack stack pad unpad padding reshape flatten squeeze unsqueeze roll flip reverse
		copy memcpy identity ^data$ im2col im2d2col col2im memset memzero fill fills zeroslike oneslike zero zeros atomicaddrclean subtensorop`},
	{class: profile.ClassElementwise, terms: `elementwise elewise eltwise pointwise broadcast bufferfusion fusedop foreach multitensorapply
		add adds addn addcmul addcdiv axpy sub subs mul muls div divs realdiv floordiv mod floormod pow pows power square sqrt rsqrt
		reciprocal exp expm log neg abs sign sin cos tan atan sinh cosh erf floor ceil round rint trunc remainder divmod* shift nantonum clip clamp lerp scale scal maximum minimum max min argmin
		equal notequal less greater compare logical bitwise invert isfinite isnan isinf isin diag select where mask masked tril triu eye
		range arange linspace onehot reduce reduction sum mean cumsum cumprod cummax dot scan unique bincount histogram searchsorted
		index indices gather scatter embedding embeddings dropout bitmask pool pooling resize interpolate
		loss nllloss crossentropy adam adamw momentum sgd assign sinkhorn mhc hc engram rocprim hipcub cub thrust`},
}

// compiledRules read the names that torch.compile makes. Those list neighbouring
// operators too, so a GEMM or collective in one means nothing.
var compiledRules = []rule{
	{class: profile.ClassAttention, terms: `flexattention`},
	{class: profile.ClassMatmul, terms: `^tritontem`},
	{class: profile.ClassNorm, terms: `rsqrt meanpow meanmulpow rmsnorm layernorm batchnorm groupnorm`},
	{class: profile.ClassActivation, terms: `silu gelu relu swiglu`},
	{class: profile.ClassRope, terms: `rope rotary`},
	{class: profile.ClassQuantisation, terms: `quant quantize dequantize`},
	{class: profile.ClassSampling, terms: `argmax`},
	{class: profile.ClassSampling, hint: hintSoftmax, terms: `softmax`},
	{class: profile.ClassElementwise, terms: `^triton`},
}

// compiledPrefixes begin the names that compiledRules read.
var compiledPrefixes = []string{"triton_poi_", "triton_red_", "triton_per_", "triton_tem_", "triton_for_", "triton_spl_", "triton_unk_"}

// operations names what a collective does. The first match wins.
var operations = []struct {
	name  string
	role  profile.Role
	terms string
}{
	{"dispatch", profile.RoleNone, `dispatch`},
	{"combine", profile.RoleNone, `combine`},
	{"reduce_scatter", profile.RoleNone, `reducescatter`},
	{"all_reduce", profile.RoleNone, `allreduce crossdevicereduce quickreduce`},
	{"all_gather", profile.RoleNone, `allgather`},
	{"all_to_all", profile.RoleNone, `alltoall* all2all`},
	{"send_recv", profile.RolePointToPoint, `sendrecv batchget batchput`},
	{"send", profile.RolePointToPoint, `send isend`},
	{"recv", profile.RolePointToPoint, `recv irecv receive`},
	{"broadcast", profile.RoleNone, `broadcast`},
	{"barrier", profile.RoleNone, `barrier`},
	{"reduce", profile.RoleNone, `reduce`},
	{"scatter", profile.RoleNone, `scatter`},
	{"gather", profile.RoleNone, `gather`},
}
