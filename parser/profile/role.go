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
	RolePointToPoint // a send or receive on the device, or a send on the host
	RoleConversion   // a kernel that only changes layout or data type
	RoleExperts      // a kernel that runs the experts of a mixture
	RoleProduct      // a kernel whose whole job is the product of its operator's two matrices
	RoleTokenPick    // a kernel that picks the next token, once in a pass
	RoleGraphUpdate  // gives a kernel of a running graph its arguments
)

// Marker is the kind of a step marker. Of two kinds, the earlier is the better guide.
type Marker uint8

// The marker kinds.
const (
	MarkerNone     Marker = iota
	MarkerEngine          // written by the serving engine, with the batch's contents
	MarkerScope           // the first of the engine's optional scopes
	MarkerFrame           // a call of execute_model
	MarkerProfiler        // the profiler's schedule, which may span many passes
	MarkerEmpty           // an engine step without requests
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
