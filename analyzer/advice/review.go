package advice

import (
	"cmp"
	"slices"

	"stepscope/analyzer/launch"
	"stepscope/parser/profile"
)

// Review is what the launch command adds to the advice. Its secrets are masked.
type Review struct {
	Engine  launch.Engine `json:"engine"`
	Version string        `json:"version,omitempty"`
	Command string        `json:"command"`
	// Revised is the command with the recommendations made and the conflicts resolved, if that changes it.
	Revised string `json:"revised,omitempty"`
	// Problems are removed and conflicting settings.
	Problems []profile.Message `json:"problems,omitempty"`
	// AlreadyApplied holds the titles of the advice that was dropped.
	AlreadyApplied []profile.Message `json:"already_applied,omitempty"`
}

// retired is a setting that vLLM-Ascend stopped reading, which it does without a word.
type retired struct {
	setting             launch.Setting
	lastSeen, successor string
}

func variable(name string) launch.Setting { return launch.Drop("VLLM_ASCEND_" + name) }

func option(key string) launch.Setting {
	return launch.Setting{Name: additionalConfig, Key: key, Absent: true}
}

var retiredSettings = []retired{
	{option("torchair_graph_config"), "0.11.0", "cudagraph_mode"},
	{option("ascend_scheduler_config"), "0.11.0", ""},
	{option("enable_multistream_moe"), "0.10.2rc1", "multistream_overlap_shared_expert"},
	{option("enable_weight_nz_layout"), "0.9.1", "weight_nz_mode"},
	{option("npugraph_ex_config"), "0.15.0rc1", "ascend_compilation_config"},
	{option("weight_prefetch_config"), "0.23.0", ""},
	{option("ascend_compilation_config.fuse_allreduce_rms"), "0.24.0rc1", ""},
	{option("enable_async_exponential"), "0.24.0rc1", ""},
	{option("enable_flashcomm1"), "0.26.0rc", ""},
	{variable("ENABLE_DBO"), "0.11.0", ""},
	{variable("ENABLE_TOPK_TOPP_OPTIMIZATION"), "0.11.0", ""},
	{variable("ENABLE_MLP_OPTIMIZE"), "0.11.0", ""},
	{variable("ENABLE_TOPK_OPTIMIZE"), "0.9.1", ""},
	{variable("ENABLE_DENSE_OPTIMIZE"), "0.12.0rc1", ""},
	{variable("MODEL_EXECUTE_TIME_OBSERVE"), "0.14.0rc1", "VLLM_CUSTOM_SCOPES_FOR_PROFILING"},
	{variable("ENABLE_PREFETCH_MLP"), "0.17.0rc1", ""},
	{variable("ENABLE_MATMUL_ALLREDUCE"), "0.24.0rc1", ""},
	{variable("FLASHCOMM2_PARALLEL_SIZE"), "0.24.0rc1", ""},
	{variable("ENABLE_FLASHCOMM"), "0.10.2rc1", "VLLM_ASCEND_ENABLE_FLASHCOMM1"},
	{variable("ENABLE_FLASHCOMM1"), "0.26.0rc", ""},
	{launch.Drop("VLLM_TORCH_PROFILER_DIR"), "0.13.0", profilerConfig},
}

// conflict is a set of settings that do not work together. Its wording is under "conflict.".
type conflict struct {
	id string
	on []profile.Vendor
	// withGraphs limits it to commands that leave graphs on.
	withGraphs bool
	all, fix   settings
}

var conflicts = []conflict{
	{"task_queue", ascend, true, set("TASK_QUEUE_ENABLE", "2"), set("TASK_QUEUE_ENABLE", "1")},
	{"blocking", ascend, true, set("ASCEND_LAUNCH_BLOCKING", "1"), settings{launch.Drop("ASCEND_LAUNCH_BLOCKING")}},
	{"dbo", ascend, false, set("--enable-dbo", ""), settings{launch.Drop("--enable-dbo")}},
	{"eplb", ascend, false, append(set("--enable-eplb", ""), ascendOption("eplb_config.dynamic_eplb", "true")...), nil},
	{"binders", ascend, false, append(set("CPU_AFFINITY_CONF", ""), ascendOption("enable_cpu_binding", "true")...), nil},
	{"eager_graph", nil, false, settings{launch.Set("--enforce-eager", ""), launch.SetOption(compilationConfig, "cudagraph_mode", "")}, nil},
	{"level", nil, false, set("--optimization-level", "", compilationConfig, ""), nil},
	{"debug_log", ascend, false, set("ASCEND_GLOBAL_LOG_LEVEL", "0"), nil},
	{"debug_log", ascend, false, set("ASCEND_GLOBAL_LOG_LEVEL", "1"), nil},
	{"async", nil, false, set("--async-scheduling", "", "--no-async-scheduling", ""), nil},
	{"other_vendor", anyGPU, false, set("TASK_QUEUE_ENABLE", ""), nil},
}

func usesGraphs(script *launch.Script) bool {
	return !slices.ContainsFunc(settings{
		launch.Set("--enforce-eager", ""), launch.Set("--disable-cuda-graph", ""),
		launch.SetOption(compilationConfig, "cudagraph_mode", `"NONE"`), launch.SetOption(graphConfig, "use_cudagraph", "false"),
	}, script.Has)
}

func (c *capture) review(recommendations []Recommendation, version string, alreadyApplied []profile.Message) *Review {
	review := &Review{Engine: c.engine, Version: cmp.Or(version, c.script.StatedVersion()), Command: c.script.Text, AlreadyApplied: alreadyApplied}
	if c.script.Servers > 1 {
		review.Problems = append(review.Problems, profile.Say("launch.several", "count", c.script.Servers))
	}
	changes := c.findRetired(review)
	for _, recommendation := range recommendations {
		changes = append(changes, recommendation.Settings...)
	}
	revised, left := c.script.Revise(changes)
	// The recommendations may turn graphs on, so conflicts are sought in the command as it will be.
	for _, conflict := range conflicts {
		complete := !slices.ContainsFunc(conflict.all, func(setting launch.Setting) bool { return !revised.Has(setting) })
		if complete && (len(conflict.on) == 0 || slices.Contains(conflict.on, c.Vendor)) && (!conflict.withGraphs || usesGraphs(revised)) {
			review.Problems = append(review.Problems, profile.Say("conflict."+conflict.id))
			revised, _ = revised.Revise(conflict.fix)
		}
	}
	for _, setting := range left {
		review.Problems = append(review.Problems, profile.Say("launch.unmerged", "setting", setting.Label()))
	}
	if revised.Text != c.script.Text {
		review.Revised = revised.Text
	}
	return review
}

// findRetired flags the retired settings, and returns those that this version is known not to read.
func (c *capture) findRetired(review *Review) (gone settings) {
	if c.Vendor != profile.Ascend || c.engine != launch.VLLM {
		return nil
	}
	for _, old := range retiredSettings {
		removed := launch.Range{Until: old.lastSeen}.Before(c.version)
		if c.script.Has(old.setting) || !removed && c.version != (launch.Version{}) {
			continue
		}
		id := "launch.retired"
		if removed {
			id = "launch.removed"
		}
		if old.successor != "" {
			id += "_for"
		} else if removed {
			gone = append(gone, old.setting)
		}
		review.Problems = append(review.Problems, profile.Say(id, "setting", old.setting.Label(), "version", old.lastSeen, "successor", old.successor))
	}
	return gone
}
