package advice

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"stepscope/analyzer/launch"
	"stepscope/parser/profile"
)

// Options hold the launch command, its version and changed thresholds.
type Options struct {
	// Launch is stored and exported, so set it through SetLaunch.
	Launch     string     `json:"launch,omitempty"`
	Version    string     `json:"version,omitempty"`
	Thresholds Thresholds `json:"thresholds,omitempty"`
}

// SetLaunch checks a launch script and a version, either of which may be empty,
// and keeps the script with its secrets masked.
func (o *Options) SetLaunch(text, version string) error {
	if _, err := launch.ParseVersion(version); err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		text = ""
	} else {
		script, err := launch.Parse(text)
		if err != nil {
			return err
		}
		text = script.Text
	}
	o.Launch, o.Version = text, strings.TrimSpace(version)
	return nil
}

// Thresholds holds limits by name.
type Thresholds map[string]float64

// DefaultThresholds is every limit that the rules use. A percentage is of step time unless its name says otherwise.
var DefaultThresholds = Thresholds{
	"least_gain_percent": 2,
	"most_actions":       6,
	"least_kernel_calls": 30,

	"idle_percent":             10,
	"host_work_percent":        20,
	"step_gap_percent":         5,
	"sync_idle_percent":        3,
	"syncs_per_launch":         0.5,
	"graph_miss_percent":       1,
	"stall_percent":            1,
	"peer_wait_percent":        5,
	"late_rank_percent":        3,
	"missing_wait_percent":     10,
	"lone_collective_percent":  30,
	"transfer_percent":         15,
	"large_step_tokens":        1000,
	"hidden_share_percent":     10,
	"slow_link_ratio":          1.2,
	"retransmit_seconds":       4,
	"unaligned_percent":        20,
	"expert_ratio":             1.2,
	"ai_cpu_percent":           1,
	"conversion_percent":       3,
	"matmul_percent":           30,
	"small_kernel_percent":     20,
	"unfused_percent":          5,
	"matmul_total_percent":     50,
	"moe_exchange_percent":     20,
	"small_kernel_us":          50,
	"idle_core_kernel_percent": 3,
	"idle_core_share_percent":  25,
	"small_batch_tokens":       32,
	"speculation_requests":     8,
	"expert_kernel_percent":    50,
	"attention_percent":        40,
	"prefill_stall_ratio":      3,
	"copy_percent":             3,
	"fragmentation_percent":    20,
}

// ParseThresholds reads TOML lines of the form name = number.
func ParseThresholds(text string) (Thresholds, error) {
	var thresholds Thresholds
	if _, err := toml.Decode(text, &thresholds); err != nil {
		return nil, profile.Say("thresholds.syntax", "detail", err)
	}
	for _, name := range slices.Sorted(maps.Keys(thresholds)) {
		if _, known := DefaultThresholds[name]; !known {
			return nil, profile.Say("thresholds.unknown", "name", name, "known", strings.Join(slices.Sorted(maps.Keys(DefaultThresholds)), ", "))
		}
		if value := thresholds[name]; value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, profile.Say("thresholds.range", "name", name, "value", value)
		}
	}
	return thresholds, nil
}

func (t Thresholds) of(name string) float64 {
	if value, changed := t[name]; changed {
		return value
	}
	return DefaultThresholds[name]
}
