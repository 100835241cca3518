package vocabulary

import (
	"strings"
	"sync"

	"stepscope/parser/profile"
)

// phaseRules name the attention kernels that serve one phase only.
var phaseRules = []struct {
	phase profile.Phase
	terms string
}{
	{profile.PhaseUnknown, `splitfuse`},
	{profile.PhasePrefill, `prefill promptflashattention unpadflashattention chunkgateddeltarule chunkscaleddot chunkscan
		causalconv1dfwd`},
	{profile.PhaseDecode, `decode increflashattention pagedattention* unifiedattention3d recurrentgateddeltarule
		causalconv1dupdate selectivestateupdate fwdgroupedkernel`},
}

var (
	phaseGlossary = sync.OnceValue(func() *glossary {
		return newGlossary(len(phaseRules), func(i int) string { return phaseRules[i].terms })
	})
	kernelRoles = newRoleTable([]roleRule{
		{profile.RoleTraining, `grad backward backprop* bwd applyadam* applymomentum fusedadam*`},
		{profile.RoleNone, `maxpool`},
		{profile.RoleTokenPick, `argmax* multinomial rejection samplingfromprob*`},
	})
)

// maxTokensPerDecode is the most that speculation gives one request in a step.
const maxTokensPerDecode = 8

// labelPhase records what a kernel says about its step: the phase from its name,
// phase, tokens and requests from attention shapes, and tokens from a norm's input.
func labelPhase(rank *profile.Rank, symbol *profile.Symbol) {
	if symbol.Kind != profile.KindKernel {
		return
	}
	name := rank.Text(symbol.Type)
	if role := kernelRoles.find(rank.Text(symbol.Short)); symbol.Role == profile.RoleNone &&
		(role == profile.RoleTraining || symbol.Class == profile.ClassSampling) {
		symbol.Role = role
	}
	switch symbol.Class {
	case profile.ClassAttention:
		if entry := phaseGlossary().find(name); entry != noEntry {
			symbol.Phase = phaseRules[entry].phase
		}
		inputs := tensorsOf(rank.Text(symbol.Inputs))
		if strings.HasPrefix(name, "FusedInferAttentionScore") {
			readAttention(inputs, symbol)
		} else if symbol.Phase != profile.PhaseUnknown && len(inputs[0]) == 3 {
			symbol.Tokens = inputs[0][0]
		}
	case profile.ClassNorm:
		switch state := tensorsOf(rank.Text(symbol.Inputs))[0]; {
		case len(state) == 2 || len(state) == 3 && state[2] <= largestHead:
			symbol.Tokens = state[0]
		case len(state) == 3:
			symbol.Tokens = state[0] * state[1]
		}
	default:
	}
}

// largestHead tells tokens,heads,width from batch,length,hidden.
const largestHead = 576

// tensorsOf splits a list of shapes. It returns at least one, which may be empty.
func tensorsOf(shapes string) (tensors [][]int32) {
	for tensor := range strings.SplitSeq(shapes, ";") {
		var sizes []int32
		for size := range strings.FieldsFuncSeq(tensor, func(c rune) bool { return c == ',' }) {
			sizes = append(sizes, count(size))
		}
		tensors = append(tensors, sizes)
	}
	return tensors
}

// readAttention compares the query's tokens with the number of sequences.
func readAttention(inputs [][]int32, symbol *profile.Symbol) {
	if len(inputs) < 3 {
		return
	}
	query, key := inputs[0], inputs[1]
	var tokens, requests int32
	switch {
	case len(query) == 3 && query[2] > largestHead:
		tokens, requests = query[0]*query[1], query[0]
	case len(query) == 4 && min(query[1], query[2]) == 1:
		tokens, requests = query[0], query[0]
	case len(query) == 3:
		tokens = query[0]
		// The lists of sequence lengths are the first flat inputs. Graph exports drop the empty slots before them.
		for _, input := range inputs[3:] {
			if len(input) == 1 && requests == 0 {
				requests = input[0]
			}
		}
	}
	if tokens <= 0 || requests <= 0 {
		return
	}
	symbol.Tokens, symbol.Requests = tokens, requests
	// Keys as long as the query are the prompts themselves, and no cache.
	cached := len(key) != 3 || key[0] != tokens
	speculative := tokens%requests == 0 && tokens/requests <= maxTokensPerDecode
	padded := tokens-requests < maxTokensPerDecode
	switch {
	case tokens <= requests || cached && (speculative || padded):
		symbol.Phase = profile.PhaseDecode
	case requests == 1 || !cached:
		symbol.Phase = profile.PhasePrefill
	default:
		symbol.Phase = profile.PhaseMixed
	}
}
