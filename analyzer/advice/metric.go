package advice

import (
	"github.com/dustin/go-humanize"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
)

// movedPercent is the change from which a metric has moved, and not just wavered.
const movedPercent = 10

type figure = profile.Optional[float64]

// metric is what must move if a rule's change worked. Its name is in the catalogs under "metric.".
type metric struct {
	name    string
	unit    func(float64) string
	rises   bool
	measure func(*capture, *pool) figure
}

func micros(value float64) string     { return profile.Time(value * float64(profile.Microsecond)).String() }
func percentage(value float64) string { return round(value) + "%" }
func bytes(value float64) string      { return humanize.IBytes(uint64(max(value, 0))) }

func (m *metric) spell(value figure) string {
	if !value.Known {
		return ""
	}
	return m.unit(value.Value)
}

func (m *metric) read(c *capture, phases []profile.Phase) Reading {
	reading := Reading{Name: profile.Term("metric." + m.name), Value: m.measure(c, c.in(phases)), Phases: phases}
	goal := "goal.fall"
	if m.rises {
		goal = "goal.rise"
	}
	if !reading.Value.Known {
		goal += "_unmeasured"
	}
	reading.Goal = profile.Say(goal, "metric", reading.Name, "value", m.spell(reading.Value))
	return reading
}

func (m *metric) moved(before, after float64) bool {
	change := before - after
	if m.rises {
		change = -change
	}
	return change > 0 && 100*change >= before*movedPercent
}

func known(value float64, ok bool) figure { return figure{Value: value, Known: ok} }

func timePerStep(name string, of func(*pool) profile.Time) *metric {
	return &metric{name: name, unit: micros, measure: func(_ *capture, p *pool) figure { return known(p.each(of(p)).Micros(), p.steps > 0) }}
}

// idlePerStep is unknown where idle time has no causes.
func idlePerStep(cause breakdown.Cause) *metric {
	return &metric{name: "idle_" + cause.String(), unit: micros, measure: func(_ *capture, p *pool) figure {
		return known(p.each(p.causes[cause]).Micros(), p.launches > 0)
	}}
}

func classPerStep(class profile.Class) *metric {
	return &metric{name: class.String(), unit: micros, measure: func(_ *capture, p *pool) figure {
		return known(p.each(p.classes[class]).Micros(), p.kernels > 0)
	}}
}

func kernelShare(name string, of func(*capture) profile.Time) *metric {
	return &metric{name: name, unit: percentage, measure: func(c *capture, _ *pool) figure {
		all, _ := c.work(func(*kernels.Stat) bool { return true })
		return known(of(c).Percent(all), all > 0)
	}}
}

// worstRank takes the highest value among the ranks that have one.
func worstRank(name string, unit func(float64) string, of func(*Rank) figure) *metric {
	return &metric{name: name, unit: unit, measure: func(c *capture, _ *pool) (worst figure) {
		for i := range c.Ranks {
			if value := of(&c.Ranks[i]); value.Known && value.Value >= worst.Value {
				worst = value
			}
		}
		return worst
	}}
}

// fault counts whether a flaw of the capture is still there.
func fault(present func(*capture) bool) *metric {
	return &metric{name: "flaws", unit: round, measure: func(c *capture, _ *pool) figure { return profile.Some(float64(count(present(c)))) }}
}

var (
	hostIdle     = timePerStep("host_idle", func(p *pool) profile.Time { return p.causes.Host() })
	waitingTime  = timePerStep("waiting", func(p *pool) profile.Time { return p.waiting })
	transferTime = timePerStep("transfer", (*pool).transfer)
	computeTime  = timePerStep("compute", func(p *pool) profile.Time { return p.times.Compute })

	tokenRate = &metric{name: "token_rate", unit: round, rises: true, measure: func(_ *capture, p *pool) figure {
		tokens, _ := p.batch()
		return known(tokens/max(p.each(p.times.Wall).Seconds(), 1e-9), p.sized > 0)
	}}
)

// fell reports whether a count per step fell by at least a share of itself, where both captures have launches.
func fell(share float64, phases []profile.Phase, of func(*pool) int) func(before, after *capture) profile.Optional[bool] {
	return func(before, after *capture) profile.Optional[bool] {
		was, now := before.in(phases), after.in(phases)
		if was.launches == 0 || now.launches == 0 {
			return profile.Optional[bool]{}
		}
		return profile.Some(now.perStep(of(now)) < was.perStep(of(was))*(1-share))
	}
}
