// Package agreement recomputes the vendor's own step figures under the vendor's
// rule, as a check on our reading of a capture.
//
// That rule differs from ours: a copy counts as free time, a kernel that fuses
// communication counts as computing, and nothing is clipped at a step's edge.
package agreement

import (
	"strconv"

	"stepscope/parser/profile"
)

// Result sets the vendor's figures beside the recomputed ones.
type Result struct {
	Agrees bool `json:"agrees"`
	// Worst is the largest difference in any figure.
	Worst profile.Time `json:"worst_difference_us"`
	// Steps counts the vendor's rows, and Differing those beyond rounding.
	Steps     int `json:"steps"`
	Differing int `json:"differing_steps"`
	// Vendor and Recomputed are sums over those rows.
	Vendor     Figures           `json:"vendor_us"`
	Recomputed Figures           `json:"recomputed_us"`
	Warnings   []profile.Message `json:"-"`
}

// Figures are the vendor's measures of a step. Exposed is the part of
// Communication that no kernel overlaps.
type Figures struct {
	Computing     profile.Time `json:"computing"`
	Exposed       profile.Time `json:"exposed"`
	Communication profile.Time `json:"communication"`
	Free          profile.Time `json:"free"`
}

func (f *Figures) add(other Figures) {
	f.Computing, f.Exposed = f.Computing+other.Computing, f.Exposed+other.Exposed
	f.Communication, f.Free = f.Communication+other.Communication, f.Free+other.Free
}

func figuresOf(step profile.VendorStep) Figures {
	return Figures{Computing: step.Computing, Exposed: step.Exposed, Communication: step.Communication, Free: step.Free}
}

// Check returns nil unless the rank has both work and the vendor's figures.
func Check(rank *profile.Rank) *Result {
	if len(rank.Work) == 0 || len(rank.VendorSteps) == 0 {
		return nil
	}
	check := checker{result: Result{Steps: len(rank.VendorSteps)}}
	if len(rank.StepWindows) == 0 || rank.VendorSteps[0].Step == "" {
		check.asWhole(rank)
	} else {
		check.byStep(rank)
	}
	result := &check.result
	if result.Agrees = result.Differing == 0; !result.Agrees {
		result.Warnings = []profile.Message{check.warning()}
	}
	return result
}

type checker struct {
	result Result
	// worst is the largest difference that rounding does not explain.
	worst difference
}

type difference struct {
	step, figure             string
	vendor, recomputed, size profile.Time
}

// asWhole compares sums, for a capture that does not say where its steps lie.
func (c *checker) asWhole(rank *profile.Rank) {
	var vendor Figures
	for _, step := range rank.VendorSteps {
		vendor.add(figuresOf(step))
	}
	whole := []profile.StepWindow{{Start: -profile.MaxTime, End: 2 * profile.MaxTime}}
	own := recompute(rank, whole, rank.VendorSteps[0].FromDatabase)[0]
	if len(rank.VendorSteps) > 1 {
		own.Free = vendor.Free // which gaps lie between steps cannot be known
	}
	c.compare("", vendor, own)
}

func (c *checker) byStep(rank *profile.Rank) {
	tallies := recompute(rank, rank.StepWindows, rank.VendorSteps[0].FromDatabase)
	byName := make(map[string]int, len(tallies))
	for i, window := range rank.StepWindows {
		byName[strconv.FormatInt(window.Number, 10)] = i
	}
	for _, step := range rank.VendorSteps {
		var own tally
		if at, found := byName[step.Step]; found {
			own = tallies[at]
		} else if step.Computing+step.Communication == 0 {
			own.Free = step.Free // a step without work has no window
		}
		c.compare(step.Step, figuresOf(step), own)
	}
}

func (c *checker) compare(step string, vendor Figures, own tally) {
	// Text exports round every start and length to a nanosecond.
	tolerance := profile.Microsecond + profile.Time(own.intervals)
	own.Free = own.freeNearest(vendor.Free)
	c.result.Vendor.add(vendor)
	c.result.Recomputed.add(own.Figures)
	differs := false
	for _, d := range []difference{
		{figure: "Computing", vendor: vendor.Computing, recomputed: own.Computing},
		{figure: "Communication(Not Overlapped)", vendor: vendor.Exposed, recomputed: own.Exposed},
		{figure: "Communication", vendor: vendor.Communication, recomputed: own.Communication},
		{figure: "Free", vendor: vendor.Free, recomputed: own.Free},
	} {
		d.step, d.size = step, (d.vendor - d.recomputed).Abs()
		c.result.Worst = max(c.result.Worst, d.size)
		if d.size > tolerance {
			if differs = true; d.size > c.worst.size {
				c.worst = d
			}
		}
	}
	if differs {
		c.result.Differing++
	}
}

func (c *checker) warning() profile.Message {
	id, d := "vendor_mismatch", c.worst
	if d.step == "" {
		id = "vendor_mismatch.whole"
	}
	return profile.Say(id, "count", c.result.Differing, "steps", c.result.Steps,
		"step", d.step, "figure", d.figure, "vendor", d.vendor, "ours", d.recomputed, "difference", d.size)
}
