package compare

import (
	"cmp"
	"math"
	"slices"

	"stepscope/parser/profile"
)

// Status is what became of an Item. Its catalog id is "item_status." and the value.
type Status string

// The statuses.
const (
	GotFaster Status = "faster"
	GotSlower Status = "slower"
	Appeared  Status = "new"
	Vanished  Status = "gone"
	Unchanged Status = "same"
	// WaitsLonger is no slowdown: a host that gets ahead of the device waits more for it.
	WaitsLonger Status = "waits_longer"
)

// Item is one kernel, class or host operator on both sides.
type Item struct {
	Name   string             `json:"name"`
	Short  string             `json:"short,omitempty"`
	Class  profile.Class      `json:"class"`
	Status Status             `json:"status"`
	Calls  Pair[float64]      `json:"calls"`
	Time   Pair[profile.Time] `json:"time_us"`
	Change profile.Time       `json:"change_us"`
	// Median is the time of one call, and MedianChange its change in percent.
	Median       profile.Optional[Pair[profile.Time]] `json:"median_call_us,omitzero"`
	MedianChange profile.Optional[float64]            `json:"median_call_change_percent,omitzero"`
}

const (
	// leastImpact is the share of all time below which a change is not worth naming.
	leastImpact = 0.001
	// The least relative changes that are believed: of a total, and of a median
	// that many steady calls pin down. Host time wanders more than device time.
	totalNoise, medianNoise = 0.02, 0.003
	hostNoise               = 0.10
	// sigmas is how many standard errors a change must pass. It is high because
	// hundreds of kernels are tested.
	sigmas = 3.5
	// callJitter caps the scatter assumed for a total: quartiles wider than that
	// come from a mix of shapes, which repeats exactly.
	callJitter = 0.10
)

func (r *Result) compareItems(usages Pair[usage]) {
	kernels := both(usages, func(u usage) uses { return u.kernels })
	r.Classes, r.Kernels = itemsOf(both(kernels, uses.byClass), 0), []Item{}
	if !r.ByClass {
		r.Kernels = itemsOf(kernels, 0)
	}
	r.Operators = itemsOf(both(usages, func(u usage) uses { return u.operators }), hostNoise)
}

// itemsOf lists what changed by the time it moves, then the rest. It is empty
// when a side has no such figures, since nothing can then be called new or gone.
func itemsOf(all Pair[uses], floor float64) []Item {
	items := []Item{}
	if len(all.Before) == 0 || len(all.After) == 0 {
		return items
	}
	impact := leastImpact * all.Before.total().time
	for name, before := range all.Before {
		items = append(items, newItem(name, Pair[*use]{before, cmp.Or(all.After[name], &use{})}, floor, impact))
	}
	for name, after := range all.After {
		if all.Before[name] == nil {
			items = append(items, newItem(name, Pair[*use]{&use{}, after}, floor, impact))
		}
	}
	moved := func(item Item) profile.Time {
		switch item.Status {
		case Unchanged:
			return -1
		case WaitsLonger:
			return 0
		default:
			return item.Change.Abs()
		}
	}
	slices.SortFunc(items, func(a, b Item) int {
		return cmp.Or(cmp.Compare(moved(b), moved(a)), cmp.Compare(b.Time.After, a.Time.After), cmp.Compare(a.Name, b.Name))
	})
	return items
}

func newItem(name string, sides Pair[*use], floor, impact float64) Item {
	item := Item{
		Name: name, Short: cmp.Or(sides.Before.short, sides.After.short), Class: max(sides.Before.class, sides.After.class),
		Calls:  both(sides, func(u *use) float64 { return math.Round(u.calls*1000) / 1000 }),
		Time:   both(sides, func(u *use) profile.Time { return profile.Time(math.Round(u.time)) }),
		Status: statusOf(*sides.Before, *sides.After, floor, impact),
	}
	item.Change = item.Time.After - item.Time.Before
	if sides.Before.median > 0 && sides.After.median > 0 {
		item.Median = profile.Some(both(sides, func(u *use) profile.Time { return profile.Time(math.Round(u.median)) }))
		item.MedianChange = percentChange(sides.Before.median, sides.After.median)
	}
	return item
}

func statusOf(before, after use, floor, impact float64) Status {
	switch {
	case before.calls == 0:
		return Appeared
	case after.calls == 0:
		return Vanished
	}
	change := after.time - before.time
	if math.Abs(change) <= before.time*max(floor, totalNoise, sigmas*math.Hypot(before.relativeError(callJitter), after.relativeError(callJitter))) {
		change = steadyChange(before, after, floor)
	}
	switch {
	case change < -impact:
		return GotFaster
	case change > impact && after.waits:
		return WaitsLonger
	case change > impact:
		return GotSlower
	}
	return Unchanged
}

// steadyChange is the time moved by a shift of the median too small for a total
// to show, or 0 if there is none.
func steadyChange(before, after use, floor float64) float64 {
	const leastCalls, medianEfficiency = 10, 1.253
	if min(before.seen, after.seen) < leastCalls || min(before.median, after.median) == 0 {
		return 0
	}
	shift := after.median - before.median
	noise := sigmas * medianEfficiency * math.Hypot(before.relativeError(1), after.relativeError(1))
	if math.Abs(shift) <= before.median*max(floor, medianNoise, noise) || shift*(after.time-before.time) < 0 {
		return 0
	}
	return shift * before.calls
}

// relativeError is the standard error of the mean call, with the scatter of
// single calls taken from their quartiles and capped.
func (u use) relativeError(most float64) float64 {
	const quartilesPerSigma = 1.349
	if u.median == 0 {
		return 0
	}
	return min(u.quartiles/quartilesPerSigma/u.median, most) / math.Sqrt(u.seen)
}
