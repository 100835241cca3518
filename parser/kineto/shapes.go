package kineto

import (
	"strings"

	"github.com/goccy/go-json"

	"stepscope/parser/profile"
)

// shapesOf turns [[46, 2880], [], [8]] into "46,2880;;8". A list of tensors
// stays one input, without a shape.
func shapesOf(dims string) string {
	var inputs []json.RawMessage
	if dims == "" || json.Unmarshal([]byte(dims), &inputs) != nil {
		return ""
	}
	shapes := make([]string, len(inputs))
	for i, input := range inputs {
		if text := string(input); strings.Count(text, "[") == 1 {
			shapes[i] = strings.Join(strings.Fields(strings.Trim(text, "[]")), "")
		}
	}
	if joined := strings.Join(shapes, ";"); strings.Trim(joined, ";") != "" {
		return joined
	}
	return ""
}

// typesOf turns ["c10::BFloat16", "float"] into "BFloat16;float".
func typesOf(list string) string {
	var types []string
	if list == "" || json.Unmarshal([]byte(list), &types) != nil {
		return ""
	}
	return strings.ReplaceAll(strings.Join(types, ";"), "c10::", "")
}

// inheritShapes gives each kernel the shapes of the operator that launched it.
// A graph's kernels get none: the operator around its launch is not theirs.
func inheritShapes(rank *profile.Rank) {
	shaped := false
	launchesGraph := make([]bool, len(rank.Symbols))
	for i, symbol := range rank.Symbols {
		shaped = shaped || symbol.Inputs != 0
		launchesGraph[i] = symbol.Kind == profile.KindRuntime && strings.Contains(rank.Text(symbol.Name), "GraphLaunch")
	}
	if !shaped {
		return
	}
	symbols := rank.Slices.Symbol
	derived := map[[2]profile.SymbolID]profile.SymbolID{}
	inherit := func(kernel profile.SliceID) {
		for caller := range rank.Callers(kernel) {
			if launchesGraph[symbols[caller]] {
				return
			}
			if operator := *rank.SymbolOf(caller); operator.Kind == profile.KindOperator {
				pair := [2]profile.SymbolID{symbols[kernel], symbols[caller]}
				if _, known := derived[pair]; !known {
					symbol := *rank.SymbolOf(kernel)
					symbol.Inputs, symbol.InputTypes = operator.Inputs, operator.InputTypes
					derived[pair] = rank.AddSymbol(symbol)
				}
				symbols[kernel] = derived[pair]
				return
			}
		}
	}
	for _, lane := range rank.Lanes {
		for id := lane.First; id < lane.End && lane.Kind == profile.LaneStream; id++ {
			inherit(id)
		}
	}
}
