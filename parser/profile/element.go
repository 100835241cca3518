package profile

import "strings"

// ElementBits returns the size of one element of a Symbol's InputTypes, or 0 when unknown.
func ElementBits(dataType string) int {
	name := strings.TrimPrefix(strings.ToLower(dataType), "dt_")
	switch name {
	case "double", "long", "long int", "int64", "uint64", "fp64":
		return 64
	case "float", "float32", "fp32", "int", "int32", "uint32":
		return 32
	case "bf16", "bfloat16", "bfp16", "half", "float16", "fp16", "short", "int16", "uint16":
		return 16
	case "byte", "char", "signed char", "unsigned char", "bool", "int8", "uint8", "hifloat8":
		return 8
	case "int4":
		return 4
	}
	if strings.HasPrefix(name, "float8") {
		return 8
	}
	return 0
}
