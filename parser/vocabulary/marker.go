package vocabulary

import (
	"regexp"
	"strconv"
	"strings"

	"stepscope/parser/profile"
)

// markerRule recognises one spelling of a step marker. The prefix spares most names the pattern.
type markerRule struct {
	prefix  string
	pattern *regexp.Regexp
	marker  profile.Marker
	// read takes the batch's contents from the pattern's groups.
	read func(groups []string, symbol *profile.Symbol)
}

var markerRules = []markerRule{
	{"execute_", regexp.MustCompile(`^execute_(?:\d+_)?context_(\d+)\((?:sq)?(\d+)\w*\)_generation_(\d+)\((?:sq)?(\d+)`),
		profile.MarkerEngine, readBatch},
	{"execute_new_", regexp.MustCompile(`^execute_new_(\d+)_cached_(\d+)`), profile.MarkerEngine, readRequests},
	{"step[", regexp.MustCompile(`^step\[(\w+)(?: bs=(\d+))?(?: toks=(\d+))?`), profile.MarkerEngine, readMode},
	{"prepare input", regexp.MustCompile(`^prepare input$`), profile.MarkerScope, nil},
	{"gpu_model_runner", regexp.MustCompile(`^gpu_model_runner: preprocess$`), profile.MarkerScope, nil},
	{"execute_model", regexp.MustCompile(`^execute_model$`), profile.MarkerFrame, nil},
	{"ProfilerStep", regexp.MustCompile(`^ProfilerStep#\d+$`), profile.MarkerProfiler, nil},
	{"Iteration ", regexp.MustCompile(`^Iteration \d+$`), profile.MarkerProfiler, nil},
}

// labelMarker reports whether name marks a step.
func labelMarker(name string, symbol *profile.Symbol) bool {
	for _, rule := range markerRules {
		if !strings.HasPrefix(name, rule.prefix) {
			continue
		}
		groups := rule.pattern.FindStringSubmatch(name)
		if groups == nil {
			continue
		}
		symbol.Role, symbol.Marker = profile.RoleStep, rule.marker
		if rule.marker == profile.MarkerScope {
			// The scope that opens a step is the one that prepares its input.
			symbol.Role = profile.RoleBetweenSteps
		}
		if rule.read != nil {
			rule.read(groups[1:], symbol)
		}
		return true
	}
	return false
}

// count reads digits, and gives zero for an absent group.
func count(digits string) int32 {
	value, _ := strconv.ParseInt(digits, 10, 30)
	return int32(value)
}

func readBatch(groups []string, symbol *profile.Symbol) {
	readRequests([]string{groups[0], groups[2]}, symbol)
	symbol.Tokens = count(groups[1]) + count(groups[3])
}

func readRequests(groups []string, symbol *profile.Symbol) {
	prefilling, decoding := count(groups[0]), count(groups[1])
	symbol.Requests = prefilling + decoding
	switch {
	case symbol.Requests == 0:
		symbol.Marker = profile.MarkerEmpty
	case prefilling == 0:
		symbol.Phase = profile.PhaseDecode
	case decoding == 0:
		symbol.Phase = profile.PhasePrefill
	default:
		symbol.Phase = profile.PhaseMixed
	}
}

func readMode(groups []string, symbol *profile.Symbol) {
	symbol.Requests, symbol.Tokens = count(groups[1]), count(groups[2])
	switch mode := groups[0]; {
	case strings.HasPrefix(mode, "DRAFT"):
		// A draft pass belongs to the step of the model that it drafts for.
		symbol.Marker = profile.MarkerNone
	case mode == "EXTEND" || mode == "SPLIT_PREFILL":
		symbol.Phase = profile.PhasePrefill
	case mode == "MIXED":
		symbol.Phase = profile.PhaseMixed
	case mode == "DECODE":
		symbol.Phase, symbol.Tokens = profile.PhaseDecode, symbol.Requests
	case mode == "TARGET_VERIFY":
		symbol.Phase = profile.PhaseDecode
	}
}
