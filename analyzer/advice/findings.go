package advice

import (
	"cmp"
	"slices"
	"strings"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/launch"
	"stepscope/analyzer/memory"
	"stepscope/analyzer/ranks"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Findings is what the other analyses found.
type Findings struct {
	Vendor   profile.Vendor
	Verdict  breakdown.Verdict
	Warnings []profile.Message
	Cluster  ranks.Result
	Experts  *kernels.Imbalance
	Ranks    []Rank
}

// Rank is what they found about one rank.
type Rank struct {
	ID                int
	Facts             profile.Facts
	HasHost, HasQueue bool
	Method            steps.Method
	Steps             []steps.Step
	Idle              idle.Summary
	Attribution       *kernels.Result
	Memory            *memory.Result
}

// capture is the findings as the rules see them: pooled over the ranks.
type capture struct {
	Findings
	limits  Thresholds
	script  *launch.Script
	version launch.Version

	engine launch.Engine
	// serving says that an LLM server ran. Other inference is neither that nor training.
	serving, training bool
	// totalsOnly says that the pools hold kernel totals and not steps.
	totalsOnly bool
	phases     [profile.PhaseCount]pool
	all        pool
	// kernels is all device work by type, longest first, and span the time it is a share of.
	kernels []kernels.Stat
	span    profile.Time
	// advised holds the ids of the rules that have fired so far.
	advised map[string]bool
}

func newCapture(findings Findings, options Options) *capture {
	c := &capture{Findings: findings, limits: options.Thresholds, engine: launch.VLLM, advised: map[string]bool{}}
	c.poolSteps()
	c.poolKernels()
	for _, rank := range c.Ranks {
		c.training = c.training || rank.Method.Training
		c.serving = c.serving || slices.Contains([]string{steps.ByEngineMarker, steps.ByScope, steps.ByFrame}, rank.Method.Signal)
		if slices.ContainsFunc(rank.Attribution.Operators, isSGLang) {
			c.engine = launch.SGLang
		}
	}
	if c.totalsOnly = len(c.kernels) > 0 && (c.all.steps == 0 || c.warned("partial_timeline")); c.totalsOnly {
		backward, _ := c.work(func(stat *kernels.Stat) bool { return stat.Role == profile.RoleTraining })
		c.training = c.training || backward > 0
		c.poolTotals()
	}
	version := options.Version
	// Both were checked by SetLaunch.
	if c.script, _ = launch.Parse(options.Launch); c.script != nil {
		c.engine, version = c.script.Engine, cmp.Or(version, c.script.StatedVersion())
	}
	c.version, _ = launch.ParseVersion(version)
	c.serving = !c.training && (c.serving || c.script != nil || c.phases[profile.PhaseDecode].steps > 0 || c.classTime(profile.ClassKVCache) > 0)
	return c
}

func isSGLang(operator kernels.Stat) bool {
	return strings.HasPrefix(operator.Name, "step[") || strings.HasPrefix(operator.Name, "sglang::")
}

func (c *capture) poolKernels() {
	at := map[string]int{}
	var busy profile.Time
	for _, rank := range c.Ranks {
		for i := range rank.Steps {
			c.span += rank.Steps[i].Loaded()
		}
		busy += kernels.Sum(rank.Attribution.Classes)
		const longest = 500
		for _, stat := range rank.Attribution.Kernels[:min(len(rank.Attribution.Kernels), longest)] {
			if i, seen := at[stat.Name]; seen {
				c.kernels[i].Count, c.kernels[i].Total = c.kernels[i].Count+stat.Count, c.kernels[i].Total+stat.Total
				continue
			}
			at[stat.Name], stat.Longest.Rank = len(c.kernels), rank.ID
			c.kernels = append(c.kernels, stat)
		}
	}
	c.span = max(c.span, busy)
	slices.SortStableFunc(c.kernels, func(a, b kernels.Stat) int { return cmp.Compare(b.Total, a.Total) })
}

func (c *capture) warned(code string) bool {
	return profile.HasCode(c.Warnings, code)
}

// languageModel also holds for a model that a script runs, as far as totals tell.
func (c *capture) languageModel() bool {
	return c.serving || c.totalsOnly && c.phaseOfTotals() != profile.PhaseUnknown
}

func (c *capture) anyRank(test func(*Rank) bool) bool {
	return slices.ContainsFunc(c.Ranks, func(rank Rank) bool { return test(&rank) })
}

// total sums something over the ranks.
func (c *capture) total(of func(*Rank) profile.Time) (sum profile.Time) {
	for i := range c.Ranks {
		sum += of(&c.Ranks[i])
	}
	return sum
}

// work sums the device work that passes a test, and returns its longest type.
func (c *capture) work(test func(*kernels.Stat) bool) (sum profile.Time, longest kernels.Stat) {
	for i := range c.kernels {
		if stat := &c.kernels[i]; test(stat) {
			if sum == 0 {
				longest = *stat
			}
			sum += stat.Total
		}
	}
	return sum, longest
}

func (c *capture) classTime(class profile.Class) profile.Time {
	sum, _ := c.work(func(stat *kernels.Stat) bool { return stat.Class == class })
	return sum
}

// listed sums a list that every rank has, and returns its longest entry.
func (c *capture) listed(list func(*kernels.Limits) []kernels.Stat) (sum profile.Time, longest kernels.Stat) {
	for _, rank := range c.Ranks {
		stats := list(&rank.Attribution.Limits)
		if sum += kernels.Sum(stats); len(stats) > 0 && stats[0].Total > longest.Total {
			longest = stats[0]
			longest.Longest.Rank = rank.ID
		}
	}
	return sum, longest
}

// culprit is the named host call with most idle time of one cause, and where to see it.
func (c *capture) culprit(cause breakdown.Cause) (worst idle.Culprit) {
	for _, rank := range c.Ranks {
		for _, culprit := range rank.Idle.Culprits {
			if culprit.Cause == cause && (culprit.Total > worst.Total && culprit.Name != "" || worst.Total == 0) {
				worst = culprit
			}
		}
	}
	return worst
}
