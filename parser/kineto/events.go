package kineto

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"stepscope/parser/chrometrace"
	"stepscope/parser/profile"
)

type category struct {
	lane profile.LaneKind
	kind profile.Kind
}

// categories has today's spellings and, in lower case, those of PyTorch 1.
var categories = map[string]category{
	"python_function":     {profile.LaneFrames, profile.KindFrame},
	"cpu_op":              {profile.LaneOperators, profile.KindOperator},
	"operator":            {profile.LaneOperators, profile.KindOperator},
	"user_annotation":     {profile.LaneOperators, profile.KindAnnotation},
	"cuda_runtime":        {profile.LaneRuntime, profile.KindRuntime},
	"cuda_driver":         {profile.LaneRuntime, profile.KindRuntime},
	"runtime":             {profile.LaneRuntime, profile.KindRuntime},
	"kernel":              {profile.LaneStream, profile.KindKernel},
	"gpu_memset":          {profile.LaneStream, profile.KindKernel},
	"memset":              {profile.LaneStream, profile.KindKernel},
	"gpu_memcpy":          {profile.LaneStream, profile.KindCopy},
	"memcpy":              {profile.LaneStream, profile.KindCopy},
	"cuda_sync":           {profile.LaneDeviceOther, profile.KindControl},
	"gpu_user_annotation": {profile.LaneDeviceOther, profile.KindRepeat},
}

// The arguments that are part of a symbol, by the kind of event that has them.
var (
	operatorArgs   = []string{`"Input Dims"`, `"Input type"`}
	copyArgs       = []string{`"bytes"`}
	collectiveArgs = []string{`"Collective name"`, `"Process Group Name"`, `"dtype"`, `"In msg nelems"`, `"Out msg nelems"`}
)

func inspect(e *chrometrace.Event) {
	switch string(e.Category) {
	case "ac2g", "async_gpu":
		// These arrows repeat the correlation ids, and most have no start.
		e.Drop = true
		return
	case "cpu_op", "Operator":
		e.Qualify(operatorArgs)
		return
	case "cpu_instant_event", "":
		if string(e.Name) == "[memory]" {
			captureChange(e)
		}
		return
	case "python_function", "user_annotation", "gpu_user_annotation":
		return
	case "gpu_memcpy", "Memcpy":
		e.Qualify(copyArgs)
	case "kernel", "Kernel":
		if bytes.Contains(e.Name[:min(len(e.Name), len("void msccl"))], []byte("ccl")) {
			e.Qualify(collectiveArgs)
		}
	}
	e.Key, _ = e.ArgNumber(`"correlation"`)
}

type describer struct{ b *profile.Builder }

func (d describer) describe(site chrometrace.Site) (profile.Lane, profile.Symbol, bool) {
	is, known := categories[strings.ToLower(site.Category)]
	switch {
	case site.Phase == 's':
		is.lane = profile.LaneOperators
	case site.Phase == 'i':
		is = category{profile.LaneHostOther, profile.KindInstant}
	case !known:
		is = category{profile.LaneHostOther, profile.KindOther}
	}
	symbol := profile.Symbol{Name: d.b.Intern(site.Name), Kind: is.kind}
	switch is.kind {
	case profile.KindFrame:
		d.b.Facts.Stacks = true
	case profile.KindOperator:
		args := site.Qualifiers(len(operatorArgs))
		symbol.Inputs, symbol.InputTypes = d.b.Intern(shapesOf(args[0])), d.b.Intern(typesOf(args[1]))
	case profile.KindCopy:
		symbol.Bytes, _ = strconv.ParseInt(site.Qualifiers(len(copyArgs))[0], 10, 64)
	case profile.KindKernel:
		if args := site.Qualifiers(len(collectiveArgs)); args[0] != "" {
			symbol.Kind, symbol.Operation, symbol.Group = profile.KindCollective, d.b.Intern(args[0]), d.b.Intern(args[1])
			in, _ := strconv.ParseInt(args[3], 10, 56)
			out, _ := strconv.ParseInt(args[4], 10, 56)
			symbol.Bytes = max(in, out) * int64(profile.ElementBits(args[2])/8)
		}
	}
	return laneOf(site, is.lane), symbol, true
}

func laneOf(site chrometrace.Site, kind profile.LaneKind) profile.Lane {
	lane := profile.Lane{Kind: kind}
	// SGLang merges its workers' traces, and writes each pid as "[TP01] 1".
	pid := site.Pid
	if worker, own, merged := strings.Cut(pid, "] "); merged {
		lane.Process, pid = strings.TrimPrefix(worker, "["), own
	}
	if kind.OnHost() {
		lane.Thread = site.Tid
		lane.Group, lane.Name = cmp.Or(site.Process, pid), cmp.Or(strings.TrimSpace(site.Thread), site.Tid)
		return lane
	}
	lane.Device, _ = strconv.Atoi(pid)
	lane.Group, lane.Name = "GPU "+pid, "Stream "+strings.TrimPrefix(site.Tid, "stream ")
	return lane
}

func describeCounter(site chrometrace.Site, series string) (profile.Counter, bool) {
	return profile.Counter{Group: site.Name, Name: series}, true
}
