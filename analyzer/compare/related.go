package compare

import (
	"cmp"
	"math"
	"slices"

	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// A model's structure shows in how often its kernels run. An optimisation swaps or
// fuses some of them and leaves the others' counts alone; another model changes
// nearly all. Times are no evidence, because they are what the user set out to change.

const (
	// keptShare is how much of each side must be kernels with unchanged counts, and
	// classShare the same for classes.
	keptShare, classShare = 0.2, 0.4
	// repeatShare is the same for believing that a run only repeats the other's work.
	repeatShare = 0.7
	mostRepeats = 200
	// countSlack is the factor within which counts agree. Vendors split the same
	// operator into different numbers of kernels, so classes get more.
	countSlack, classSlack = 1.05, 1.3
	// sizeFactor is the change in most kernels at once that only other tensor sizes explain.
	sizeFactor = 3
)

// computeKernels leaves out collectives and copies, which depend on the deployment.
func computeKernels(u usage) uses {
	found := uses{}
	for name, one := range u.kernels {
		if one.class != profile.ClassCommunication && one.class != profile.ClassCopy && one.calls > 0 {
			found[name] = one
		}
	}
	return found
}

// kept is the share of calls or of time, on the side with less, that lies in
// kernels which run repeats times as often afterwards.
func kept(all Pair[uses], repeats, slack float64) float64 {
	same := Pair[uses]{uses{}, uses{}}
	for name, before := range all.Before {
		if after := all.After[name]; after != nil && factor(before.calls*repeats, after.calls) <= slack {
			same.Before[name], same.After[name] = before, after
		}
	}
	share := func(part, whole use) float64 {
		return max(part.calls/max(whole.calls, 1e-9), part.time/max(whole.time, 1))
	}
	return min(share(same.Before.total(), all.Before.total()), share(same.After.total(), all.After.total()))
}

func factor(a, b float64) float64 { return max(a, b) / min(a, b) }

// medianRatio is the median of after over before among the shared names, or 1.
func medianRatio(all Pair[uses], figure func(*use) float64) float64 {
	var ratios []float64
	for name, before := range all.Before {
		if after := all.After[name]; after != nil && figure(before) > 0 && figure(after) > 0 {
			ratios = append(ratios, figure(after)/figure(before))
		}
	}
	if len(ratios) == 0 {
		return 1
	}
	slices.Sort(ratios)
	return math.Sqrt(ratios[(len(ratios)-1)/2] * ratios[len(ratios)/2])
}

func callsOf(u *use) float64     { return u.calls }
func timePerCall(u *use) float64 { return u.time / u.calls }

// alikeByClass recognises a model whose kernels all have other names, as after
// quantisation or on another vendor. Small kernels agree by chance too often, so
// its matrix products or its attention must be among those that agree.
func (r *Result) alikeByClass(classes Pair[uses], repeats float64) bool {
	slack := countSlack
	if r.ByClass {
		slack = classSlack
	}
	agrees := func(class profile.Class) bool {
		before, after := classes.Before[class.String()], classes.After[class.String()]
		// One call in all is no count that could have disagreed.
		return before != nil && after != nil && factor(before.calls*repeats, after.calls) <= slack && (r.Basis == BySteps || before.calls > 1)
	}
	hasAttention := both(classes, func(u uses) bool { return u[profile.ClassAttention.String()] != nil })
	matmul, attention := agrees(profile.ClassMatmul), agrees(profile.ClassAttention)
	anchored := matmul && hasAttention.Before == hasAttention.After || attention
	if r.ByClass && r.Basis != BySteps {
		// Totals over an unknown number of steps agree by chance more easily still.
		anchored = matmul && (attention || hasAttention == Pair[bool]{})
	}
	return anchored && kept(classes, repeats, slack) >= classShare
}

// unrelated says why the kernels are not those of one workload, if they are not.
func (r *Result) unrelated(sides Pair[*side], all Pair[uses], repeats float64) profile.Message {
	byName := kept(all, repeats, countSlack)
	sameHardware := !r.ByClass && sides.Before.first().Facts.Device == sides.After.first().Facts.Device && sides.Before.worldSize() == sides.After.worldSize()
	switch size := medianRatio(all, timePerCall); {
	case byName < keptShare && !r.alikeByClass(both(all, uses.byClass), repeats):
		return profile.Say("not_comparable.kernels", "percent", int(100*byName))
	case sameHardware && len(all.Before) > 2 && factor(size, 1) > sizeFactor:
		return profile.Say("not_comparable.sizes", "factor", tenths(factor(size, 1)))
	}
	return otherWidth(sides)
}

func (r *Result) unrelatedSteps(sides Pair[*side], usages Pair[usage]) profile.Message {
	all := both(usages, computeKernels)
	if len(all.Before) == 0 || len(all.After) == 0 || either(sides, func(s *side) bool { return s.result.HasWarning("graph_kernels_missing") }) {
		return r.withoutKernels(sides)
	}
	reason := r.unrelated(sides, all, 1)
	if repeats := medianRatio(all, callsOf); !reason.IsZero() && sides.Before.worldSize() != sides.After.worldSize() && kept(all, repeats, countSlack) >= repeatShare {
		// Another number of pipeline stages gives each rank another share of the layers.
		return r.unrelated(sides, all, repeats)
	}
	return reason
}

// withoutKernels gives the benefit of the doubt, unless the little that is known
// speaks against one workload.
func (r *Result) withoutKernels(sides Pair[*side]) profile.Message {
	r.Notes = append(r.Notes, profile.Say("compare_note.unchecked"))
	timeOf := func(score breakdown.Bottleneck) Pair[profile.Time] {
		return r.Shares[slices.IndexFunc(r.Shares, func(s Share) bool { return s.Score == score })].Time
	}
	compute, communication := timeOf(breakdown.ComputeBound), timeOf(breakdown.CommunicationBound)
	switch {
	case r.ByClass:
		return profile.Say("not_comparable.vendors")
	case either(sides, (*side).lacksKernels) && factor(float64(compute.Before), float64(compute.After)) > sizeFactor:
		return profile.Say("not_comparable.compute", "before", compute.Before, "after", compute.After)
	case either(sides, (*side).lacksKernels) && (communication.Before == 0) != (communication.After == 0):
		return profile.Say("not_comparable.deployment")
	}
	return otherWidth(sides)
}

// repeatsOf finds how many times as much of the same work the later capture holds,
// since statistics do not say how many steps they cover.
func (r *Result) repeatsOf(sides Pair[*side], usages Pair[usage]) (float64, profile.Message) {
	all := both(usages, computeKernels)
	repeats := medianRatio(all, callsOf)
	if r.ByClass || kept(all, repeats, countSlack) < repeatShare {
		repeats = 1
	}
	// One side is then an excerpt, too small to stand for the whole.
	if times := factor(repeats, 1); times > mostRepeats {
		return 1, profile.Say("not_comparable.amount", "factor", tenths(times))
	}
	return repeats, firstReason(r.unrelated(sides, all, repeats), r.otherAmount(all, repeats), otherShapes(sides))
}

// otherAmount catches totals that share some work, such as a prefill, while one holds
// more besides. Fusing projections saves under half of a model's matrix products.
func (r *Result) otherAmount(all Pair[uses], repeats float64) profile.Message {
	const mostFused = 2
	products := both(all, func(u uses) float64 { return cmp.Or(u.byClass()[profile.ClassMatmul.String()], &use{}).calls })
	if times := factor(products.Before*repeats, products.After); !r.ByClass && min(products.Before, products.After) > 0 && times > mostFused {
		return profile.Say("not_comparable.amount", "factor", tenths(times))
	}
	return profile.Message{}
}

func firstReason(reasons ...profile.Message) profile.Message {
	return reasons[max(slices.IndexFunc(reasons, func(reason profile.Message) bool { return !reason.IsZero() }), 0)]
}

// distortion refuses a verdict that the profiler alone could explain: Python
// stacks slow the host, and so any step that waits for it.
func distortion(sides Pair[*side]) profile.Message {
	slowed := func(s *side) bool { return s.first().Facts.Stacks && s.summary().Bottleneck == breakdown.HostBound }
	knows := !either(sides, (*side).lacksHost)
	if knows && sides.Before.first().Facts.Stacks != sides.After.first().Facts.Stacks && either(sides, slowed) {
		return profile.Say("not_comparable.stacks")
	}
	return profile.Message{}
}
