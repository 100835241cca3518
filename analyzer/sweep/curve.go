package sweep

import (
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"stepscope/parser/profile"
)

// Axis is the setting along which a curve's load rises. Its catalog id is
// "sweep_axis." and the value.
type Axis string

// The axes.
const (
	ByConcurrency Axis = "concurrency"
	ByRequestRate Axis = "request_rate"
)

// Load is the point's place on the axis: +Inf for an unlimited rate, 0 if unknown.
func (a Axis) Load(p Point) float64 {
	switch {
	case a == ByConcurrency:
		return float64(p.Concurrency.Value)
	case p.UnlimitedRate:
		return math.Inf(1)
	}
	return p.RequestRate.Value
}

// Spell is Load as a label: "64", "0.5", "∞" or "?".
func (a Axis) Spell(p Point) string {
	switch load := a.Load(p); {
	case load == 0:
		return "?"
	case math.IsInf(load, 1):
		return "∞"
	default:
		return strconv.FormatFloat(load, 'f', -1, 64)
	}
}

func (a Axis) term() profile.Term { return profile.Term("sweep_axis." + a) }

// Rate is the whole-system throughput by which points are ranked. Its catalog id
// is "sweep_rate." and the value.
type Rate string

// The rates, best first.
const (
	OutputRate  Rate = "output_tokens_per_s"
	TotalRate   Rate = "total_tokens_per_s"
	RequestRate Rate = "requests_per_s"
)

// Of is the point's throughput.
func (r Rate) Of(p Point) profile.Optional[float64] {
	switch r {
	case OutputRate:
		return p.OutputTokensPerS
	case TotalRate:
		return p.TotalTokensPerS
	case RequestRate:
		return p.RequestsPerS
	}
	return profile.Optional[float64]{}
}

var rates = [...]Rate{OutputRate, TotalRate, RequestRate}

// Curve is one workload of a run at rising load.
type Curve struct {
	Workload
	Axis Axis `json:"axis"`
	// Fixed is the value of the other axis when both were swept.
	Fixed string `json:"fixed,omitempty"`
	// Points index the run's points, one for each load. So do Peak, Saturation and Best.
	Points []int `json:"points"`
	// Rate is empty when no throughput was recorded.
	Rate Rate                  `json:"rate,omitempty"`
	Peak profile.Optional[int] `json:"peak_point,omitzero"`
	// Saturation is the smallest load within 5% of the peak, and SaturatesAt its
	// concurrency. StillRising is set when that is the largest load that ran.
	Saturation  profile.Optional[int] `json:"saturation_point,omitzero"`
	SaturatesAt profile.Optional[int] `json:"saturates_at,omitzero"`
	StillRising bool                  `json:"still_rising,omitempty"`
	// Best has the highest throughput of the points within the limits.
	Best profile.Optional[int] `json:"best_point,omitzero"`
	// SaturationNote and BestNote give each answer as a sentence, or say why there
	// is none. BestNote is empty without limits.
	SaturationNote profile.Message `json:"saturation_note"`
	BestNote       profile.Message `json:"best_note,omitzero"`
}

// tolerance is the share of the peak within which throughput counts as level.
const tolerance = 0.05

func (c *Curve) judge(points []Point, limits Limits) {
	for _, rate := range rates {
		if slices.ContainsFunc(c.Points, func(i int) bool { return rate.Of(points[i]).Known }) {
			c.Rate = rate
			break
		}
	}
	c.findSaturation(points)
	if !limits.IsZero() {
		c.findBest(points, limits)
	}
}

func (c *Curve) findSaturation(points []Point) {
	measured := slices.DeleteFunc(slices.Clone(c.Points), func(i int) bool { return !c.Rate.Of(points[i]).Known })
	for _, i := range measured {
		if !c.Peak.Known || c.Rate.Of(points[i]).Value > c.Rate.Of(points[c.Peak.Value]).Value {
			c.Peak = profile.Some(i)
		}
	}
	measured = slices.DeleteFunc(measured, func(i int) bool { return c.Axis.Load(points[i]) == 0 })
	switch {
	case !slices.ContainsFunc(c.Points, func(i int) bool { return usable(points[i]) }):
		c.SaturationNote = profile.Say("saturation.failed")
		return
	case !c.Peak.Known:
		c.SaturationNote = profile.Say("saturation.no_throughput")
		return
	case len(measured) < 2 || c.Axis.Load(points[c.Peak.Value]) == 0:
		c.SaturationNote = profile.Say("saturation.one_load")
		return
	}
	peak := c.Rate.Of(points[c.Peak.Value]).Value
	at := slices.IndexFunc(measured, func(i int) bool { return c.Rate.Of(points[i]).Value >= peak*(1-tolerance) })
	point := points[measured[at]]
	c.Saturation, c.StillRising = profile.Some(measured[at]), at == len(measured)-1
	if c.Axis == ByConcurrency {
		c.SaturatesAt = point.Concurrency
	}
	id := "saturation.reached"
	if c.StillRising {
		id = "saturation.rising"
	}
	c.SaturationNote = c.say(id, point, "peak", figure(peak))
}

func (c *Curve) findBest(points []Point, limits Limits) {
	judged := false
	for _, i := range c.Points {
		within, known := limits.Admits(points[i])
		judged = judged || known
		// Without throughput the highest load wins, and loads rise.
		if within && (!c.Best.Known || c.Rate.Of(points[i]).Value > c.Rate.Of(points[c.Best.Value]).Value || c.Rate == "") {
			c.Best = profile.Some(i)
		}
	}
	switch {
	case c.Best.Known && c.Rate.Of(points[c.Best.Value]).Known:
		c.BestNote = c.say("best_point.found", points[c.Best.Value])
	case c.Best.Known:
		c.BestNote = profile.Say("best_point.highest_load", "axis", c.Axis.term(), "load", c.Axis.Spell(points[c.Best.Value]))
	case judged:
		c.BestNote = profile.Say("best_point.none")
	default:
		c.BestNote = profile.Say("best_point.unmeasured")
	}
}

// Admits reports whether the point keeps the limits with no failed request, and
// whether it has the latencies to tell.
func (l Limits) Admits(p Point) (within, known bool) {
	ttft, tpot := p.TTFT, p.TPOT
	if l.P99 {
		ttft, tpot = p.TTFTP99, p.TPOTP99
	}
	known = (l.TTFT <= 0 || ttft.Known) && (l.TPOT <= 0 || tpot.Known)
	within = (l.TTFT <= 0 || ttft.Value <= l.TTFT) && (l.TPOT <= 0 || tpot.Value <= l.TPOT)
	return known && within && p.Status == profile.PointOK, known
}

// say words something about a point's throughput.
func (c *Curve) say(id string, p Point, pairs ...any) profile.Message {
	return profile.Say(id, append([]any{
		"axis", c.Axis.term(), "load", c.Axis.Spell(p), "value", figure(c.Rate.Of(p).Value), "rate", profile.Term("sweep_rate." + c.Rate),
	}, pairs...)...)
}

func figure(value float64) string  { return humanize.FormatFloat("#,###.##", value) }
func percent(value float64) string { return strconv.FormatFloat(value, 'f', 1, 64) }
