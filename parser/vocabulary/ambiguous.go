package vocabulary

import (
	"slices"

	"stepscope/parser/profile"
)

// settleAmbiguous reads top-k, sort and softmax kernels from their company, since
// they also route tokens to experts. A softmax beside batched matmuls, in a
// capture with no attention kernel, is unfused attention.
func settleAmbiguous(rank *profile.Rank, meanings []meaning) {
	var ambiguous, experts, attention, batched bool
	for _, of := range meanings {
		ambiguous = ambiguous || of.hint == hintSelection || of.hint == hintSoftmax
		experts = experts || of.role == profile.RoleExperts
		attention = attention || of.class == profile.ClassAttention
		batched = batched || of.hint == hintBatchedMatmul
	}
	if !ambiguous {
		return
	}
	var routes []bool
	if experts {
		routes = routingTypes(rank, len(meanings))
	}
	for i := range rank.Symbols {
		symbol := &rank.Symbols[i]
		if symbol.Class != profile.ClassSampling {
			continue
		}
		switch of := meanings[symbol.Type]; {
		case of.hint == hintSoftmax && batched && !attention:
			symbol.Class = profile.ClassAttention
		case of.hint != hintNone && experts && routes[symbol.Type]:
			symbol.Class = profile.ClassMoE
		}
	}
}

// routingTypes tells for each type whether it could be routing. Experts follow
// that before any attention does, while attention follows sampling. Where the
// order tells nothing, routing runs once a layer and sampling once a step.
func routingTypes(rank *profile.Rank, types int) []bool {
	calls, votes := make([]int64, types), make([]int64, types)
	for _, lane := range rank.Lanes {
		if lane.Kind.OnHost() {
			continue
		}
		var vote int64
		for _, id := range slices.Backward(rank.Slices.Symbol[lane.First:lane.End]) {
			symbol := &rank.Symbols[id]
			switch {
			case symbol.Kind != profile.KindKernel:
				continue
			case symbol.Role == profile.RoleExperts:
				vote = 1
			case symbol.Class == profile.ClassAttention:
				vote = -1
			}
			calls[symbol.Type]++
			votes[symbol.Type] += vote
		}
	}
	for _, total := range rank.Totals {
		if symbol := &rank.Symbols[total.Symbol]; symbol.Kind == profile.KindKernel {
			calls[symbol.Type] = max(calls[symbol.Type], total.Count)
		}
	}
	var expertCalls int64
	for i := range rank.Symbols {
		if symbol := &rank.Symbols[i]; symbol.Role == profile.RoleExperts {
			expertCalls = max(expertCalls, calls[symbol.Type])
		}
	}
	// A layer has up to three expert matmuls for one routing.
	const expertCallsPerRouting = 4
	routes := make([]bool, types)
	for i := range routes {
		routes[i] = votes[i] > 0 || votes[i] == 0 && calls[i]*expertCallsPerRouting >= expertCalls
	}
	return routes
}
