package profile

// Class is a kernel's job in a model, the same across vendors.
type Class uint8

// The classes.
const (
	ClassOther Class = iota
	ClassMatmul
	ClassAttention
	ClassNorm
	ClassRope
	ClassKVCache
	ClassMoE
	ClassActivation
	ClassQuantisation
	ClassSampling
	ClassLayout
	ClassElementwise
	ClassCommunication
	ClassCopy
	ClassCount = int(iota)
)

var classNames = []string{
	"other", "matmul", "attention", "norm", "rope", "kv_cache", "moe", "activation",
	"quantisation", "sampling", "layout", "elementwise", "communication", "copy",
}

func (v Class) String() string { return EnumName(classNames, v) }

// MarshalText writes the name.
func (v Class) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the name.
func (v *Class) UnmarshalText(text []byte) error { return ParseEnum(classNames, text, v) }

// Core is the part of an Ascend chip that ran a kernel.
type Core uint8

// The cores.
const (
	CoreUnknown Core = iota
	CoreCube
	CoreVector
	CoreMixed
	CoreCPU
	CoreOther
)

var coreNames = []string{"unknown", "cube", "vector", "mixed", "ai_cpu", "other"}

func (v Core) String() string { return EnumName(coreNames, v) }

// MarshalText writes the name.
func (v Core) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the name.
func (v *Core) UnmarshalText(text []byte) error { return ParseEnum(coreNames, text, v) }
