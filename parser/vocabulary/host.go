package vocabulary

import (
	"strings"
	"sync"

	"stepscope/parser/profile"
)

// roleRule gives a role to the names that hold one of its terms; see glossary.
type roleRule struct {
	role  profile.Role
	terms string
}

// callRules read runtime calls, without their prefix (see callPrefixes). The first match wins.
var callRules = []roleRule{
	{profile.RoleNone, `attribute* query config* ishostargs hostalloc mallochost freehost hostmalloc hostfree`},
	{profile.RoleGraphUpdate, `taskupdateend`},
	{profile.RoleGraphLaunch, `graphlaunch ^mdlriexecute ^mdlexecute ^modelexecute`},
	{profile.RoleCopyCall, `memcpyasync memcpy2dasync memcpypeerasync memcpyhtodasync memcpydtohasync memcpydtodasync
		memcpybatchasync memcopyasync`},
	{profile.RoleSync, `synchronize ^memcpy ^memcopysync`},
	{profile.RoleAllocator, `^malloc ^free ^memalloc ^memfree ^memcreate ^memrelease ^memmap ^memunmap ^mapmem ^unmapmem
		^devmalloc ^devfree ^extmalloc`},
	{profile.RoleCompile, `compile* moduleload libraryload binaryload graphinstantiate`},
	{profile.RoleLaunch, `launch`},
}

// callPrefixes are the vendors' prefixes, longest first.
var callPrefixes = []string{"aclrt", "acl", "hip", "cuda", "cu", "rt"}

// operatorRules read framework operators and annotations.
var operatorRules = []roleRule{
	{profile.RoleGC, `^gc$ ^pythongc garbagecollect*`},
	{profile.RolePointToPoint, `^gloosend`},
	{profile.RolePeerWait, `^gloo ^mpirecv ^mpiwait* ^mpibarrier ^mpiallreduce ^mpibcast ^mpisendrecv`},
	{profile.RoleReadBack, `^atenitem$ localscalardense ^atennonzero ^atenisnonzero ^atenequal$ ^atenmaskedselect`},
	{profile.RoleSync, `^eventsynchronize ^streamsynchronize ^devicesynchronize`},
	{profile.RoleCompile, `dynamotimed ^compilefx ^compilecompileinner entireframecompile`},
	{profile.RoleTraining, `^autogradengine ^optimizer backward`},
	{profile.RoleBetweenSteps, `^prepareinput prepareinputs$ ^postprocess$ ^sampletoken$ ^asyncstateupdate ^schedule
		modelrunnerpreprocess modelrunnerpostprocess modelrunnersample modelrunnerbookkeep ^dataloader enumeratedataloader`},
}

// frameRules read Python frames, spelled "file function".
var frameRules = []roleRule{
	{profile.RoleGC, `^builtinfunctioncollect$`},
	{profile.RoleNoLoad, `^coreprocessinputqueue$ selfcheckduringidle$ ^scheduleronidle$ maybesleeponidle$`},
	{profile.RolePeerWait, `recvtensordict$ ^parallelstaterecvobject$ syncmetadataacrossdp$ coordinatebatchacrossdp$
		^distributedc10dbarrier$ ^distributedc10drecv$ preparemlpsyncbatch`},
	{profile.RoleCompile, `^compilercompile$ ^convertframecompile$ ^jitdocompile$ ^compilefxcompilefx$ ^autotunerbench$`},
	{profile.RoleAllocator, `emptycache$`},
	{profile.RoleBetweenSteps, `prepareinputs$ preparemodelinput$ updatestates$ buildattentionmetadata$ bookkeepingsync$
		^samplerforward$ ^schedulerschedule$ updatefromoutput$ ^shmbroadcastdequeue$ getnextbatchtorun$ processbatchresult$
		recvrequests$`},
}

// roleTable is a list of rules and its index.
type roleTable struct {
	rules []roleRule
	terms func() *glossary
}

func newRoleTable(rules []roleRule) roleTable {
	return roleTable{rules, sync.OnceValue(func() *glossary {
		return newGlossary(len(rules), func(i int) string { return rules[i].terms })
	})}
}

func (t roleTable) find(name string) profile.Role {
	if entry := t.terms().find(name); entry != noEntry {
		return t.rules[entry].role
	}
	return profile.RoleNone
}

var callRoles, operatorRoles, frameRoles = newRoleTable(callRules), newRoleTable(operatorRules), newRoleTable(frameRules)

// labelHost gives a role to a symbol that is not device work.
func labelHost(rank *profile.Rank, symbol *profile.Symbol) {
	if symbol.Role != profile.RoleNone || symbol.Kind == profile.KindControl || symbol.Kind == profile.KindInstant {
		return
	}
	name := rank.Text(symbol.Name)
	switch symbol.Kind {
	case profile.KindEnqueue, profile.KindDequeue:
	case profile.KindRuntime:
		symbol.Role = callRole(name)
	case profile.KindFrame:
		file, function := splitFrame(name)
		symbol.Role = frameRoles.find(file + " " + function)
		// A data-parallel rank without requests still runs passes, for its peers' experts.
		if function == "execute_model" || function == "execute_dummy_batch" || file == "scheduler" && function == "run_batch" {
			symbol.Role, symbol.Marker = profile.RoleStep, profile.MarkerFrame
		}
	default:
		if labelMarker(name, symbol) || symbol.Kind == profile.KindRepeat {
			return
		}
		// Some exporters file runtime calls among the operators.
		if strings.HasPrefix(name, "aclrt") {
			symbol.Role = callRole(name)
		} else {
			symbol.Role = operatorRoles.find(name)
		}
	}
}

func callRole(name string) profile.Role {
	// CANN puts its layer first, as in AscendCL@aclrtMalloc.
	name = name[strings.IndexByte(name, '@')+1:]
	if strings.HasPrefix(name, "aclnn") {
		return profile.RoleNone
	}
	if strings.HasPrefix(name, "MPI_") {
		return operatorRoles.find(name)
	}
	for _, prefix := range callPrefixes {
		if rest, found := strings.CutPrefix(name, prefix); found {
			return callRoles.find(rest)
		}
	}
	return callRoles.find(name)
}

// splitFrame reads "vllm/v1/core.py(12): step" as core and step.
func splitFrame(name string) (file, function string) {
	location, function, found := strings.Cut(name, "): ")
	if !found {
		return "", name
	}
	file, _, _ = strings.Cut(location[strings.LastIndexByte(location, '/')+1:], ".")
	return file, function
}
