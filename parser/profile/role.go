package profile

// Role is what a name means to the analyses, whatever the vendor calls it.
type Role uint8

// The roles.
const (
	RoleNone        Role = iota
	RoleLaunch           // launches one kernel
	RoleGraphLaunch      // replays a graph
	RoleSync             // blocks until the device catches up
	RoleReadBack         // an operator that needs a device value on the host
	RoleCopyCall         // starts a copy, and may block
	RoleAllocator
	RoleCompile
	RoleGC
	RolePeerWait     // waits for another rank on the host
	RoleBetweenSteps // schedules, samples or prepares input
	RoleNoLoad       // waits for a request
	RoleTraining     // backward pass or optimiser
	RoleStep         // marks a step
	RoleFusedCollective
	RolePointToPoint // a send or receive on the device
	RoleConversion   // a kernel that only changes layout or data type
	RoleExperts      // a kernel that runs the experts of a mixture
)

// Phase is the part of serving that a step belongs to.
type Phase uint8

// The phases.
const (
	PhaseUnknown Phase = iota
	PhasePrefill
	PhaseDecode
	PhaseMixed
	PhaseCount = int(iota)
)

var phaseNames = []string{"unknown", "prefill", "decode", "mixed"}

func (v Phase) String() string { return EnumName(phaseNames, v) }

// MarshalText writes the name.
func (v Phase) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the name.
func (v *Phase) UnmarshalText(text []byte) error { return ParseEnum(phaseNames, text, v) }
