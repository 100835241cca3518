package profile

// Benchmarks is what benchmark logs, result files and model matrices hold.
type Benchmarks struct {
	Runs     []BenchmarkRun `json:"runs,omitempty"`
	Plan     []PlanLine     `json:"plan,omitempty"`
	Warnings []Message      `json:"warnings,omitempty"`
	// Files are the paths that were recognised.
	Files []string `json:"files,omitempty"`
}

// IsZero reports whether there is neither a result nor a plan.
func (b Benchmarks) IsZero() bool { return len(b.Runs) == 0 && len(b.Plan) == 0 }

// BenchmarkTool is the program that made a measurement. Its catalog id is
// "benchmark_tool." and the value.
type BenchmarkTool string

// The tools whose results are read.
const (
	ToolOfflineSweep   BenchmarkTool = "offline_sweep"
	ToolDCUTable       BenchmarkTool = "dcu_table"
	ToolOwnTable       BenchmarkTool = "own_table"
	ToolVLLMServe      BenchmarkTool = "vllm_serve"
	ToolVLLMThroughput BenchmarkTool = "vllm_throughput"
	ToolVLLMLatency    BenchmarkTool = "vllm_latency"
	ToolFastDeploy     BenchmarkTool = "fastdeploy"
	ToolSGLangServe    BenchmarkTool = "sglang_serve"
	ToolSGLangBatch    BenchmarkTool = "sglang_batch"
)

// BenchmarkRun is one configuration measured at one or more loads.
type BenchmarkRun struct {
	// Name is unique among the runs: their path, with * where their files differ.
	Name   string           `json:"name"`
	Tool   BenchmarkTool    `json:"tool"`
	Labels RunLabels        `json:"labels"`
	Points []BenchmarkPoint `json:"points"`
}

// RunLabels say what was measured. Results seldom do, so users may set them.
type RunLabels struct {
	Model    string `json:"model,omitempty"`
	Hardware string `json:"hardware,omitempty"`
	// Parallel is the tensor-parallel size, or 0 when unknown.
	Parallel int `json:"parallel,omitempty"`
}

// PointStatus says whether a point's requests succeeded. Its catalog id is
// "point_status." and the value.
type PointStatus string

// A partial point has figures for the requests that succeeded; a failed one has none.
const (
	PointOK      PointStatus = "ok"
	PointPartial PointStatus = "partial"
	PointFailed  PointStatus = "failed"
)

// BenchmarkPoint is one measurement at one load. Latencies are means unless
// named otherwise; rates are of the whole system unless named per request.
type BenchmarkPoint struct {
	File   string      `json:"file"`
	Line   int         `json:"line"`
	Status PointStatus `json:"status"`
	// Error is the first error that the tool printed.
	Error string `json:"error,omitempty"`
	// Profiled is set when the tool itself switched the profiler on.
	Profiled bool `json:"profiled,omitempty"`

	// Concurrency is the batch size or the cap on requests in flight.
	Concurrency   Optional[int]     `json:"concurrency,omitzero"`
	RequestRate   Optional[float64] `json:"request_rate,omitzero"`
	UnlimitedRate bool              `json:"unlimited_rate,omitempty"`

	// InputLen and OutputLen are the lengths asked for. With LengthsVary they only
	// bound a random draw. Dataset names the prompts when they were not random.
	InputLen      Optional[int]     `json:"input_len,omitzero"`
	OutputLen     Optional[int]     `json:"output_len,omitzero"`
	LengthsVary   bool              `json:"lengths_vary,omitempty"`
	Dataset       string            `json:"dataset,omitempty"`
	MeanInputLen  Optional[float64] `json:"mean_input_len,omitzero"`
	MeanOutputLen Optional[float64] `json:"mean_output_len,omitzero"`

	Completed       Optional[int]     `json:"completed_requests,omitzero"`
	Failed          Optional[int]     `json:"failed_requests,omitzero"`
	GeneratedTokens Optional[int]     `json:"generated_tokens,omitzero"`
	DurationS       Optional[float64] `json:"duration_s,omitzero"`

	RequestsPerS     Optional[float64] `json:"requests_per_s,omitzero"`
	OutputTokensPerS Optional[float64] `json:"output_tokens_per_s,omitzero"`
	// TotalTokensPerS counts prompt tokens too.
	TotalTokensPerS Optional[float64] `json:"total_tokens_per_s,omitzero"`
	// DecodePerRequest leaves out the wait for the first token; OutputPerRequest includes it.
	DecodePerRequest Optional[float64] `json:"per_request_decode_tokens_per_s,omitzero"`
	OutputPerRequest Optional[float64] `json:"per_request_output_tokens_per_s,omitzero"`

	TTFT       Optional[float64] `json:"ttft_ms,omitzero"`
	TTFTMedian Optional[float64] `json:"ttft_median_ms,omitzero"`
	TTFTP99    Optional[float64] `json:"ttft_p99_ms,omitzero"`
	TPOT       Optional[float64] `json:"tpot_ms,omitzero"`
	TPOTMedian Optional[float64] `json:"tpot_median_ms,omitzero"`
	TPOTP99    Optional[float64] `json:"tpot_p99_ms,omitzero"`
	ITL        Optional[float64] `json:"itl_ms,omitzero"`
	ITLMedian  Optional[float64] `json:"itl_median_ms,omitzero"`
	// Latency runs from sending a request, or a whole batch, to its last token.
	Latency Optional[float64] `json:"latency_ms,omitzero"`
	// AcceptLength is the mean tokens per step under speculative decoding.
	AcceptLength Optional[float64] `json:"accept_length,omitzero"`
}

// PlanLine is one line of a model matrix: every pair of lengths is to be run at
// every batch size.
type PlanLine struct {
	File              string       `json:"file"`
	Line              int          `json:"line"`
	Model             string       `json:"model"`
	Path              string       `json:"path"`
	Parallel          int          `json:"parallel"`
	Batches           []int        `json:"batches"`
	Lengths           []LengthPair `json:"lengths"`
	DType             string       `json:"dtype"`
	MaxModelLen       int          `json:"max_model_len"`
	MemoryUtilization float64      `json:"memory_utilization"`
}

// LengthPair is a prompt length and a completion length, in tokens.
type LengthPair struct {
	Input  int `json:"input_len"`
	Output int `json:"output_len"`
}
