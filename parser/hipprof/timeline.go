package hipprof

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stepscope/parser/chrometrace"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// rowName matches "[3] Compute on Device 0 IP:10.0.0.1 pid:553".
var rowName = regexp.MustCompile(`IP:(\S*) pid:(\d+)`)

// processesIn reads the names of the rows, which open a hipprof timeline.
func processesIn(events []chrometrace.Event) (processes []process) {
	var began profile.Time
	first := slices.IndexFunc(events, func(e chrometrace.Event) bool { return e.Arg(`"BeginNs"`) != nil })
	if first >= 0 {
		start, _ := events[first].ArgNumber(`"BeginNs"`)
		began = profile.Time(start) - events[first].Ts
	}
	for _, e := range events {
		if name := string(e.Arg(`"name"`)); e.Phase == 'M' {
			if match := rowName.FindStringSubmatch(name); match != nil {
				processes = append(processes, process{address: match[1], pid: match[2], began: began, usesDevice: strings.Contains(name, "on Device")})
			}
		}
	}
	if len(processes) == 0 && first >= 0 && strings.HasPrefix(string(events[first].Category), "HIP") {
		// The names of the rows are missing, or come last.
		processes = []process{{pid: string(events[first].Arg(`"pid"`)), began: began, usesDevice: true}}
	}
	return processes
}

// The arguments that place an event.
var (
	hostArgs   = []string{`"pid"`}
	deviceArgs = []string{`"devId"`, `"procId"`, `"queueId"`}
	copyArgs   = append(slices.Clip(deviceArgs), `"Bytes"`)
)

func inspect(e *chrometrace.Event) {
	// Arrows repeat the index that a call shares with its device work.
	if e.Drop = e.Phase != 'X'; e.Drop {
		return
	}
	// Without them, its ts is on another clock than all the rest.
	e.Damaged = !useExactTimes(e)
	switch string(e.Category) {
	case "HIPOPS", "RCCLOPS":
		e.Qualify(deviceArgs)
	case "HIPCOPY":
		e.Qualify(copyArgs)
	default:
		e.Qualify(hostArgs)
	}
	e.Key, _ = e.ArgNumber(`"index"`)
}

// useExactTimes replaces ts and dur, which are rounded and count from the start of the file.
// It reports whether the event has exact times.
func useExactTimes(e *chrometrace.Event) bool {
	start, known := e.ArgNumber(`"BeginNs"`)
	if !known || start > uint64(profile.MaxTime) {
		return false
	}
	e.Ts = profile.Time(start)
	if end, known := e.ArgNumber(`"EndNs"`); known && end <= uint64(profile.MaxTime) {
		e.Dur = profile.Time(end) - e.Ts
	}
	return true
}

func describe(b *profile.Builder, site chrometrace.Site) (profile.Lane, profile.Symbol, bool) {
	args := site.Qualifiers(len(copyArgs))
	onDevice := site.Category == "HIPOPS" || site.Category == "RCCLOPS" || site.Category == "HIPCOPY"
	process := args[0]
	if onDevice {
		process = args[1]
	}
	if match := rowName.FindStringSubmatch(site.Process); match != nil {
		process = processName(match[1], match[2])
	}
	symbol := profile.Symbol{Name: b.Intern(site.Name), Kind: profile.KindKernel}
	if onDevice {
		switch site.Category {
		case "RCCLOPS":
			symbol.Kind = profile.KindCollective
		case "HIPCOPY":
			bytes, _ := strconv.ParseInt(args[3], 10, 64)
			symbol = copySymbol(b, site.Name, bytes)
		}
		device, _ := strconv.Atoi(args[0])
		return streamLane(process, device, args[2]), symbol, true
	}
	lane := hostLane(profile.LaneHostOther, process, strings.TrimPrefix(site.Tid, "Thread"))
	switch symbol.Kind = profile.KindRuntime; site.Category {
	case "HIP", "RCCL": // a collective may carry the index of either call
		lane.Kind = profile.LaneRuntime
	case "HIPTX":
		lane.Kind, symbol.Kind = profile.LaneOperators, profile.KindAnnotation
	case "MPI":
		lane.Kind, symbol.Kind = profile.LaneOperators, profile.KindOperator
	}
	return lane, symbol, true
}

// processName keeps apart the equal pids of several hosts.
func processName(address, pid string) string { return pid + " on " + address }

func readTimeline(ctx context.Context, files []*source.File, args profile.ArgsStore) ([]*profile.Rank, error) {
	b := newBuilder(profile.DCU, files[0], "hipprof JSON", args)
	b.MayRepeat = len(files) > 1
	dialect := chrometrace.Dialect{
		Inspect:  inspect,
		Describe: func(site chrometrace.Site) (profile.Lane, profile.Symbol, bool) { return describe(b, site) },
	}
	for _, file := range files {
		if _, err := chrometrace.ReadFile(ctx, file, dialect, b); err != nil {
			return nil, err
		}
	}
	return []*profile.Rank{b.Build()}, nil
}
