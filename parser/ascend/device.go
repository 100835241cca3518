package ascend

import (
	"strconv"
	"strings"

	"stepscope/parser/profile"
	"stepscope/parser/vocabulary"
)

// noID stands for "none" in any of the exporter's ids.
const noID = 1<<32 - 1

// The exporter's names for its groups of lanes.
const (
	pythonGroup        = "Python"
	cannGroup          = "CANN"
	hardwareGroup      = "Ascend Hardware"
	communicationGroup = "Communication"
)

var cores = map[string]profile.Core{
	"AI_CORE": profile.CoreCube, "AI_VECTOR_CORE": profile.CoreVector, "AIV": profile.CoreVector, "KERNEL_SIMT": profile.CoreVector,
	"MIX_AIC": profile.CoreMixed, "MIX_AIV": profile.CoreMixed, "AI_CPU": profile.CoreCPU,
	"DSA": profile.CoreOther, "DSA_SQE": profile.CoreOther, "DVPP": profile.CoreOther, "FUSION": profile.CoreOther,
	"KERNEL_AICORE": profile.CoreCube, "KERNEL_AIVEC": profile.CoreVector, "KERNEL_AICPU": profile.CoreCPU,
	"KERNEL_MIX_AIC": profile.CoreMixed, "KERNEL_MIX_AIV": profile.CoreMixed,
}

// task is everything about a device task that repeats from call to call, in the
// exporter's words. Traces, tables and databases all go through it.
type task struct {
	name, opType, core                        string
	inputs, inputTypes, inputFormats, outputs string
	stream                                    string
	device                                    int
	bytes                                     int64
	blocks                                    int32
	inGraph                                   bool
	// listed marks a row of a kernel table, which holds nothing but work.
	listed bool
	// scheduled marks one of the tasks on a stream, which never is a collective's own record.
	scheduled bool
}

// carriesCollective reports whether a kernel's job is to run a collective, which
// is usually listed as well.
func carriesCollective(name string) bool {
	return strings.HasSuffix(name, "AivKernel") || strings.HasSuffix(name, "AicpuKernel") ||
		strings.HasPrefix(name, "aiv_") && vocabulary.Operation(name) != ""
}

func (t *task) kind() profile.Kind {
	_, onCore := cores[strings.ToUpper(t.core)]
	switch {
	case carriesCollective(t.name), strings.EqualFold(t.core, "HCCL"), strings.EqualFold(t.core, "COMMUNICATION"):
		return profile.KindCollective
	case (strings.HasPrefix(t.name, "hcom_") || strings.HasPrefix(t.name, "Hcom")) && (t.listed || onCore):
		return profile.KindCollective
	case strings.HasPrefix(t.name, "MEMCPY_ASYNC"), strings.HasPrefix(t.name, "aclrtMemcpy"):
		return profile.KindCopy
	case strings.HasPrefix(t.name, "PROFILING_"):
		return profile.KindOther
	case onCore, t.listed:
		return profile.KindKernel
	case t.core == "Other" && t.name != strings.ToUpper(t.name):
		// Exports of early 2024 tell kernels from other tasks only by their names.
		return profile.KindKernel
	case t.core == "":
		return profile.KindAnnotation
	}
	return profile.KindControl
}

func (t *task) symbol(rank *profile.Rank) profile.Symbol {
	intern := func(text string) profile.StringID { return rank.Intern(strings.ToValidUTF8(text, "\uFFFD")) }
	symbol := profile.Symbol{
		Name: intern(t.name), Kind: t.kind(), Core: cores[strings.ToUpper(t.core)],
		Inputs: intern(plainShapes(t.inputs)), Outputs: intern(plainShapes(t.outputs)),
		InputTypes: intern(t.inputTypes), InputFormats: intern(t.inputFormats),
		Blocks: t.blocks, Bytes: t.bytes, InGraph: t.inGraph,
	}
	switch t.opType {
	case "":
	case t.core: // the demo dialect has the type under Name
		symbol.Type = symbol.Name
	default:
		symbol.Type = intern(t.opType)
	}
	if symbol.Kind == profile.KindCollective {
		symbol.Group, symbol.Carrier = rank.Intern(groupIn(t.name)), t.scheduled || carriesCollective(t.name)
		if strings.HasSuffix(t.name, "AivKernel") {
			symbol.Core = profile.CoreVector
		}
	}
	return symbol
}

func (t *task) lane() profile.Lane {
	if t.kind() == profile.KindCollective && !t.scheduled && !carriesCollective(t.name) && !isNumber(t.stream) {
		return collectiveLane(t.device, groupIn(t.name))
	}
	name := strings.TrimSpace("Stream " + strings.ToValidUTF8(t.stream, "\uFFFD"))
	return profile.Lane{Kind: profile.LaneStream, Group: hardwareGroup, Name: name, Device: t.device}
}

func collectiveLane(device int, group string) profile.Lane {
	name := "Communication"
	if group != "" {
		name = "Group " + group + " " + name
	}
	return profile.Lane{Kind: profile.LaneCollectives, Group: communicationGroup, Name: name, Device: device}
}

// groupIn returns the group in a collective's name, "271" in hcom_allReduce__271_0_1.
// It is the last three digits of the group's id, and all that some exports give.
func groupIn(name string) string {
	var number string
	for range 3 {
		at := strings.LastIndexByte(name, '_')
		if name, number = name[:max(at, 0)], name[at+1:]; at < 0 || !isNumber(number) {
			return ""
		}
	}
	return number
}

var fromNestedLists = strings.NewReplacer("],[", ";", "[", "", "]", "", " ", "")

// plainShapes drops the quotes that the exporter leaves, and respells the demo
// dialect's [[1,8],[8,4]]. A tensor without a known shape is left empty.
func plainShapes(text string) string {
	text = strings.ReplaceAll(strings.Trim(text, `"`), "N/A", "")
	if strings.HasPrefix(text, "[") {
		return fromNestedLists.Replace(strings.ReplaceAll(text, " ", ""))
	}
	return text
}

func payloadBytes(elements int64, dataType string) int64 {
	return elements * int64(profile.ElementBits(dataType)) / 8
}

func trailingNumber(text string, otherwise int) int {
	number, err := strconv.ParseInt(text[len(strings.TrimRight(text, "0123456789")):], 10, 32)
	if err != nil {
		return otherwise
	}
	return int(number)
}

// linkKey turns an id that joins two events into a profile.Row key, for which zero is none.
func linkKey(id uint64, known bool) uint64 {
	if !known || id == noID {
		return 0
	}
	return id + 1
}
