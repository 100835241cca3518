package advice

import (
	"cmp"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/replay"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// The sets of phases that rules look at. Steps of unknown phase count as decode,
// since a capture without phases is mostly one of steady steps.
var (
	decoding   = []profile.Phase{profile.PhaseDecode, profile.PhaseUnknown}
	decodeOnly = []profile.Phase{profile.PhaseDecode}
	prefilling = []profile.Phase{profile.PhasePrefill, profile.PhaseMixed}
)

// pool sums the steps that count in gains, over all ranks.
type pool struct {
	steps   int
	times   breakdown.Times
	causes  breakdown.CauseTimes
	classes breakdown.ClassTimes
	waiting profile.Time

	kernels, launches, syncs int
	eager, piecewise, full   int
	misses                   int
	// tokens and requests are summed over the sized steps, which state them.
	tokens, requests, sized int
	// example is a step of median length.
	example profile.Span
}

func (c *capture) poolSteps() {
	for phase := range c.phases {
		p := &c.phases[phase]
		var spans []profile.Span
		for r, rank := range c.Ranks {
			for i := range rank.Steps {
				step := &rank.Steps[i]
				if int(step.Phase) != phase || !replay.Counted(rank.Steps, i) {
					continue
				}
				if p.addStep(step); (r == 0 || len(spans) == 0) && step.EndWork > 0 {
					spans = append(spans, profile.Span{Rank: rank.ID, Start: step.Start, End: step.End})
				}
			}
		}
		if slices.SortFunc(spans, func(a, b profile.Span) int { return cmp.Compare(a.Length(), b.Length()) }); len(spans) > 0 {
			p.example = spans[len(spans)/2]
		}
		c.all.add(p)
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (p *pool) addStep(step *steps.Step) {
	one := pool{
		steps: 1, times: step.Time, causes: step.Causes, classes: step.Classes, waiting: step.Waiting,
		kernels: step.Kernels, launches: step.Launches, syncs: step.Syncs, misses: count(step.GraphMiss),
		eager: count(step.Execution == steps.Eager), piecewise: count(step.Execution == steps.Piecewise), full: count(step.Execution == steps.FullGraph),
		tokens: step.Tokens, requests: step.Requests, sized: count(step.Tokens > 0),
	}
	one.times.Wall = step.Loaded()
	p.add(&one)
}

func (p *pool) add(o *pool) {
	if o.times.Wall > p.times.Wall {
		p.example = o.example
	}
	p.times, p.causes, p.waiting = p.times.Plus(o.times), p.causes.Plus(o.causes), p.waiting+o.waiting
	p.classes = p.classes.Plus(o.classes)
	p.steps, p.kernels, p.launches, p.syncs = p.steps+o.steps, p.kernels+o.kernels, p.launches+o.launches, p.syncs+o.syncs
	p.eager, p.piecewise, p.full, p.misses = p.eager+o.eager, p.piecewise+o.piecewise, p.full+o.full, p.misses+o.misses
	p.tokens, p.requests, p.sized = p.tokens+o.tokens, p.requests+o.requests, p.sized+o.sized
}

// in pools some phases, or all if none is given.
func (c *capture) in(phases []profile.Phase) *pool {
	if len(phases) == 0 {
		return &c.all
	}
	sum := &pool{}
	for _, phase := range phases {
		sum.add(&c.phases[phase])
	}
	return sum
}

func (p *pool) percent(time profile.Time) float64 { return time.Percent(p.times.Wall) }

func (p *pool) perStep(total int) float64 { return float64(total) / float64(max(p.steps, 1)) }

func (p *pool) each(total profile.Time) profile.Time { return total / profile.Time(max(p.steps, 1)) }

// batch is the mean tokens and requests of a step, or zeros.
func (p *pool) batch() (tokens, requests float64) {
	return float64(p.tokens) / float64(max(p.sized, 1)), float64(p.requests) / float64(max(p.sized, 1))
}

// transfer is the exposed communication that is not waiting for other ranks.
func (p *pool) transfer() profile.Time { return max(p.times.Communication-p.waiting, 0) }

// launchIdle is the idle time that launching explains. Without a host side, that is all of it.
func (p *pool) launchIdle() profile.Time {
	return p.causes[breakdown.CauseLaunch] + p.causes[breakdown.CauseUnknown]
}
