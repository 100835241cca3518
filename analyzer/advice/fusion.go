package advice

import (
	"slices"

	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
)

func (c *capture) callsOf(names ...string) (calls int64) {
	for i := range c.kernels {
		if slices.Contains(names, c.kernels[i].Name) {
			calls += c.kernels[i].Count
		}
	}
	return calls
}

// The unfused forms of a transformer's operators are known by the CANN kernels that they break into.
// Each function returns how often that happens, and zero outside a transformer.

func (c *capture) unfusedNorms() int64 {
	return c.inLayers(min(c.callsOf("ReduceMean", "ReduceMeanD"), c.callsOf("Rsqrt")))
}

func (c *capture) unfusedRope() int64 {
	if c.classTime(profile.ClassRope) > 0 {
		return 0
	}
	// Each rotation negates half of the query and half of the key.
	_, attention := c.work(func(stat *kernels.Stat) bool { return stat.Class == profile.ClassAttention })
	return c.inLayers(min(c.callsOf("Neg"), c.callsOf("ConcatD", "ConcatV2D"), 2*attention.Count))
}

func (c *capture) unfusedAttention() int64 {
	fused, _ := c.work(func(stat *kernels.Stat) bool { return stat.Class == profile.ClassAttention && stat.Name != "SoftmaxV2" })
	if fused > 0 {
		return 0
	}
	return c.inLayers(min(c.callsOf("SoftmaxV2"), c.callsOf("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")/2))
}

func (c *capture) inLayers(calls int64) int64 {
	const fewestLayers = 8
	if calls < fewestLayers || c.classTime(profile.ClassAttention) == 0 {
		return 0
	}
	return calls
}

func seen(calls func(*capture) int64) func(*capture) bool {
	return func(c *capture) bool { return calls(c) > 0 }
}

func smallKernels(c *capture) *finding {
	var byClass [profile.ClassCount]profile.Time
	var calls int64
	total, longest := c.work(func(stat *kernels.Stat) bool {
		fusible := slices.Contains([]profile.Class{profile.ClassElementwise, profile.ClassLayout}, stat.Class)
		if !fusible || stat.Total.Micros() > c.limits.of("small_kernel_us")*float64(stat.Count) || c.advised["remove-conversions"] && stat.Role == profile.RoleConversion {
			return false
		}
		byClass[stat.Class], calls = byClass[stat.Class]+stat.Total, calls+stat.Count
		return true
	})
	unfused := []struct {
		message string
		calls   int64
	}{{"unfused_norm", c.unfusedNorms()}, {"unfused_rope", c.unfusedRope()}, {"unfused_attention", c.unfusedAttention()}}
	threshold := "small_kernel_percent"
	if unfused[0].calls+unfused[1].calls+unfused[2].calls > 0 {
		threshold = "unfused_percent"
	}
	share := total.Percent(c.span)
	found := c.check(share, threshold, "small_kernels", longest.Longest, "calls", calls, "kernel", longest.Label())
	for _, one := range unfused {
		if one.calls > 0 {
			found = found.and(one.message, profile.Span{}, "calls", one.calls)
		}
	}
	return found.changing(share, c.partsOf(byClass)...)
}
