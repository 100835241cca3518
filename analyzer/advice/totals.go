package advice

import (
	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
)

// poolTotals stands in for the steps of a capture that has only totals per kernel,
// or an excerpt beside them. Its one pool has no steps, and kernel time for a wall.
func (c *capture) poolTotals() {
	c.span, _ = c.work(func(*kernels.Stat) bool { return true })
	c.all, c.phases = pool{}, [profile.PhaseCount]pool{}
	c.all.times.Wall = c.span
	for i := range c.kernels {
		c.all.classes[c.kernels[i].Class] += c.kernels[i].Total
	}
	c.phases[c.phaseOfTotals()] = c.all
}

// phaseOfTotals goes by the attention kernels that serve one phase only, or else by the length of a call.
func (c *capture) phaseOfTotals() profile.Phase {
	prefill, _ := c.work(func(stat *kernels.Stat) bool { return stat.Phase == profile.PhasePrefill })
	decode, _ := c.work(func(stat *kernels.Stat) bool { return stat.Phase == profile.PhaseDecode })
	_, attention := c.work(func(stat *kernels.Stat) bool { return stat.Class == profile.ClassAttention })
	const longestDecodeCall = 500 * profile.Microsecond
	switch {
	case attention.Count == 0 || c.training:
		return profile.PhaseUnknown
	case prefill > decode || decode == 0 && attention.Mean > longestDecodeCall:
		return profile.PhasePrefill
	}
	return profile.PhaseDecode
}

// dominant fires when a class takes much of some phases.
func (c *capture) dominant(class profile.Class, time profile.Time, phases []profile.Phase, threshold, message string) *finding {
	p, kernel := c.in(phases), c.longestIn(class, phases)
	if c.totalsOnly {
		message += "_total"
	}
	return c.check(p.percent(time), threshold, message, p.example, "kernel", kernel.Label(), "time", p.each(time)).
		within(phases).changing(c.all.percent(time), partOf(class, time, p.classes[class]))
}

func (c *capture) calls() (calls int64) {
	for i := range c.kernels {
		calls += c.kernels[i].Count
	}
	return calls
}
