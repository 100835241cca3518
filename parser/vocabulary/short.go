package vocabulary

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ianlancetaylor/demangle"
)

// kernelName is a kernel's name, taken apart.
type kernelName struct {
	// short is for people.
	short string
	// subject holds the words that say what the kernel does: its namespaces,
	// its function and, for a generic launcher, the operation it was given.
	subject string
	// arguments are the template arguments, which mostly name data types.
	arguments string
}

const (
	maxShortName = 64
	// A demangled name is cut at 2 to this power, since substitutions can grow exponentially.
	maxDemangledPower = 12
)

func parseKernelName(name string) kernelName {
	name = strings.TrimSuffix(strings.TrimSuffix(name, " [clone .kd]"), ".kd")
	if strings.HasPrefix(name, "_Z") {
		name = demangled(name)
	}
	if short, ok := shortGEMM(name); ok {
		return kernelName{short: short, subject: "gemm"}
	}
	function, arguments := splitSignature(name)
	parsed := kernelName{short: unqualified(function), subject: function, arguments: arguments}
	if label, generic := launcherLabel(parsed.short); generic {
		switch operation := firstOperation(arguments); {
		case operation == "":
			parsed.short = strings.TrimPrefix(function, "at::native::")
		case label == "":
			parsed.short, parsed.subject = operation, function+" "+operation
		default:
			parsed.short, parsed.subject = label+"<"+operation+">", function+" "+operation
		}
	}
	parsed.short = abbreviate(parsed.short)
	return parsed
}

func demangled(name string) string {
	if plain, err := demangle.ToString(name, demangle.NoParams, demangle.MaxLength(maxDemangledPower)); err == nil {
		return plain
	}
	// The newest manglings fail in the template arguments, which begin with I
	// after the function's length-prefixed name.
	for at := range len(name) {
		if name[at] != 'I' {
			continue
		}
		head := name[:at]
		if strings.HasPrefix(name, "_ZN") {
			head += "E"
		}
		if plain, err := demangle.ToString(head); err == nil {
			return plain
		}
		if at > 4*maxShortName {
			break
		}
	}
	return name
}

// splitSignature returns the qualified function of a C++ signature and its
// template arguments. Any other name is returned whole.
func splitSignature(name string) (function, arguments string) {
	open := strings.IndexAny(name, "<(")
	if open <= 0 || name[open-1] == ' ' && !strings.Contains(name, "::") {
		return strings.TrimPrefix(name, "void "), ""
	}
	name = strings.ReplaceAll(name, "(anonymous namespace)::", "")
	first, end, depth := 0, -1, 0
	for at := range len(name) {
		switch c := name[at]; {
		case c == '<':
			if depth++; end < 0 {
				end = at
			}
		case c == '>':
			depth--
		case depth > 0:
		case c == ' ': // what came before was the return type
			first, end = at+1, -1
		case c == '(' && at > first:
			if end < 0 {
				end = at
			}
			return name[first:end], name[end:at]
		}
	}
	if end <= first {
		return name, ""
	}
	return name[first:end], name[end:]
}

func unqualified(name string) string {
	if at := strings.LastIndex(name, "::"); at >= 0 && at+2 < len(name) {
		return name[at+2:]
	}
	return name
}

// launcherLabel recognises the functions that run whatever operation their
// template is given. The label is empty where the function's name says nothing.
func launcherLabel(function string) (label string, generic bool) {
	switch function {
	case "reduce_kernel":
		return "reduce", true
	case "multi_tensor_apply_kernel":
		return "foreach", true
	case "Kernel", "Kernel2", "kernel", "device_kernel", "kentry", "trampoline_kernel":
		return "", true
	}
	return "elementwise", strings.Contains(function, "elementwise_kernel")
}

// scaffolding begins the identifiers that stand before the operation in a launcher's arguments.
var scaffolding = []string{
	"gpu_kernel_impl", "gpu_index_kernel", "AUnaryFunctor", "BUnaryFunctor", "BinaryFunctor", "ReduceOp", "func_wrapper_t",
	"TensorListMetadata", "TensorListScalarListMetadata", "TensorIterator", "OpaqueType", "enable_sm", "integral_constant", "gfx",
	"BFloat16", "Half", "Float8", "complex", "__hip_", "__nv_", "__half", "unsigned", "signed", "operator", "lambda", "cublasGemv",
}

var builtins = []string{"void", "bool", "char", "short", "int", "long", "float", "double", "const", "true", "false"}

func firstOperation(arguments string) string {
	words := strings.FieldsFuncSeq(arguments, func(c rune) bool {
		return c >= utf8.RuneSelf || c != '_' && c != ':' && symbolOf(byte(c)) == 0
	})
	for word := range words {
		word = unqualified(word)
		if symbolOf(word[0]) == 0 && word[0] != '_' || isDigit(word[0]) || slices.Contains(builtins, word) || hasAnyPrefix(word, scaffolding) {
			continue
		}
		return word
	}
	return ""
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

var (
	gemmLayouts = map[string]string{"Ailk_Bljk": "NN", "Ailk_Bjlk": "NT", "Alik_Bljk": "TN", "Alik_Bjlk": "TT"}
	// gemmTypes begin Tensile's type token with the type of the inputs.
	gemmTypes = [][2]string{
		{"I8", "int8"}, {"4xi8", "int8"}, {"F8", "fp8"}, {"B8", "bf8"}, {"B", "bf16"}, {"H", "fp16"}, {"S", "fp32"}, {"D", "fp64"},
	}
)

// shortGEMM keeps the input type, transposition and tile of a Tensile name.
func shortGEMM(name string) (string, bool) {
	const layoutLength = len("Alik_Bljk")
	rest, ok := strings.CutPrefix(strings.TrimPrefix(name, "Custom_"), "Cijk_")
	if !ok || len(rest) <= layoutLength || gemmLayouts[rest[:layoutLength]] == "" {
		return "", false
	}
	short := "GEMM "
	if at := slices.IndexFunc(gemmTypes, func(known [2]string) bool { return strings.HasPrefix(rest[layoutLength+1:], known[0]) }); at >= 0 {
		short += gemmTypes[at][1] + " "
	}
	short += gemmLayouts[rest[:layoutLength]]
	if _, tile, found := strings.Cut(rest, "_MT"); found {
		tile, _, _ = strings.Cut(tile, "_")
		short += " MT" + tile
	}
	return abbreviate(short), true
}

// abbreviate drops the middle of a long name: generated names differ at the end.
func abbreviate(name string) string {
	const tail = 16
	if len(name) <= maxShortName {
		return name
	}
	return strings.ToValidUTF8(name[:maxShortName-tail-1]+"…"+name[len(name)-tail:], "")
}

// ascendType recovers the operator type from a task's name, for the exports that
// give none: aclnnAddmm_MatMulCommon_MatMulV2, hcom_allReduce__868_0_1,
// Default/network/Conv2D-op12, trans_TransData_3, Conv2DBackpropFilter6_MemSet.
func ascendType(name string) string {
	const digits = "0123456789"
	node := name[strings.LastIndexByte(name, '/')+1:]
	if at := strings.LastIndex(node, "-op"); at > 0 {
		return node[:at]
	}
	bare := strings.TrimRight(node, digits+"_")
	switch {
	case bare == "":
		return name
	case strings.HasPrefix(node, "hcom_"):
		return bare + "_"
	case strings.HasPrefix(node, "aclnn") || strings.HasSuffix(node, "_MemSet"):
		return strings.TrimSuffix(node[strings.LastIndexByte(strings.TrimRight(node, "_"), '_')+1:], "AiCore")
	case strings.HasPrefix(node, "trans_"):
		return strings.TrimPrefix(bare, "trans_")
	case !isUpper(node[0]) || strings.Contains(bare, "_"):
		return name // written by hand or by Triton, where a number is part of the name
	case strings.HasSuffix(bare, "V") && len(node) > len(bare) && isDigit(node[len(bare)]):
		return node[:len(bare)+1] // a version, as in MatMulV2
	}
	return bare
}
