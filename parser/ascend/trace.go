package ascend

import (
	"cmp"
	"strconv"
	"strings"

	"stepscope/parser/chrometrace"
	"stepscope/parser/profile"
)

func (r *reading) readTrace(in *input) error {
	trace := &traceDialect{rank: r.builder.Rank, keepsAll: r.builder.KeepsAll(), settings: &r.exported}
	dialect := chrometrace.Dialect{Inspect: trace.inspect, Describe: trace.describe, DescribeCounter: trace.describeCounter}
	_, err := chrometrace.ReadFile(r.ctx, in.File, dialect, r.builder)
	return err
}

// traceDialect gives the events of trace_view.json and msprof_*.json their meaning.
type traceDialect struct {
	rank     *profile.Rank
	keepsAll bool
	settings *settings
	// processes remembers by pid what slices showed a process to be, for its flows.
	processes map[string]string
}

// processOf names a site's process, from its events if the metadata does not.
func processOf(site chrometrace.Site, q qualifier) string {
	switch _, python := hostKinds[site.Category]; {
	case python, site.Process == mindSporeGroup, site.Category == "async_task_queue", site.Category == "fwdbwd":
		return pythonGroup
	case site.Process == "HCCL" || site.Process == communicationGroup:
		return communicationGroup
	case q.what == isTask:
		return hardwareGroup
	case site.Process != "" && q.what != isCollective && q.what != isPiece:
		return site.Process
	case q.what == isCollective, q.what == isPiece, strings.HasPrefix(site.Name, "hcom_"):
		return communicationGroup
	case q.what == isCall, site.Category == "HostToDevice":
		return cannGroup
	case site.Category == "async_npu":
		return pythonGroup
	case site.Name == "Computing", site.Name == "Free", strings.HasPrefix(site.Name, "Communication"):
		return overlapGroup
	}
	return "Process " + site.Pid
}

const (
	overlapGroup = "Overlap Analysis"
	// MindSpore gives its operators no category.
	mindSporeGroup = "MindSpore"
)

var hostKinds = map[string]profile.Kind{
	"cpu_op": profile.KindOperator, "python_function": profile.KindFrame, "enqueue": profile.KindEnqueue, "dequeue": profile.KindDequeue,
}

func (d *traceDialect) describe(site chrometrace.Site) (profile.Lane, profile.Symbol, bool) {
	q := parseQualifier(site.Qualifier)
	if site.Phase == 's' {
		site.Process = cmp.Or(d.processes[site.Pid], site.Process)
	}
	process := processOf(site, q)
	put(&d.processes, site.Pid, process)
	lane := profile.Lane{Kind: profile.LaneDeviceOther, Group: process, Name: cmp.Or(site.Thread, site.Tid), Device: deviceIn(site)}
	symbol := profile.Symbol{Name: d.rank.Intern(site.Name), Kind: profile.KindAnnotation}
	switch {
	case process == pythonGroup:
		if site.Process == mindSporeGroup {
			symbol.Kind = profile.KindOperator
		}
		lane, symbol = pythonSlice(d.rank, site.Tid, site.Name, cmp.Or(hostKinds[site.Category], symbol.Kind))
	case process == cannGroup || q.what == isCall && !strings.HasPrefix(site.Labels, "NPU"):
		lane, symbol.Kind = hostLane(profile.LaneRuntime, cannGroup, site.Tid), profile.KindRuntime
	case process == "Step Trace" || strings.HasPrefix(site.Thread, "Step Trace"):
	case process == hardwareGroup:
		lane, symbol = d.describeTask(site, q)
	case process == communicationGroup && (q.what == isPiece || strings.HasPrefix(site.Thread, "Plane")), process == overlapGroup:
		symbol.Kind = profile.KindRepeat
	case process == communicationGroup:
		lane, symbol = d.describeCollective(site, q)
	case !strings.HasPrefix(site.Labels, "NPU"):
		lane = hostLane(profile.LaneHostOther, process, site.Tid)
		if site.Category == "GC" {
			symbol.Role = profile.RoleGC
		}
	}
	if site.Phase == 'i' {
		symbol.Kind = profile.KindInstant
	}
	return lane, symbol, true
}

func hostLane(kind profile.LaneKind, group, thread string) profile.Lane {
	return profile.Lane{Kind: kind, Group: group, Name: "Thread " + thread, Thread: thread}
}

const stepMarker = "ProfilerStep#"

func pythonSlice(rank *profile.Rank, thread, name string, kind profile.Kind) (profile.Lane, profile.Symbol) {
	lane := hostLane(profile.LaneOperators, pythonGroup, thread)
	switch {
	case kind == profile.KindFrame:
		lane.Kind = profile.LaneFrames
	case strings.HasPrefix(name, stepMarker):
		kind = profile.KindAnnotation
	}
	return lane, profile.Symbol{Name: rank.Intern(name), Kind: kind}
}

func (d *traceDialect) describeTask(site chrometrace.Site, q qualifier) (profile.Lane, profile.Symbol) {
	t := task{name: site.Name, core: q.word, bytes: q.number, inGraph: q.inGraph, device: deviceIn(site), stream: site.Tid}
	if number, isStream := strings.CutPrefix(site.Thread, "Stream "); isStream {
		t.stream = number
	}
	// The demo dialect keeps its collectives here, and only here.
	if t.scheduled = site.Category != "hccl"; !t.scheduled {
		t.stream = ""
	}
	symbol := t.symbol(d.rank)
	if q.group != "" {
		symbol.Group = d.rank.Intern(q.group)
	}
	return t.lane(), symbol
}

func (d *traceDialect) describeCollective(site chrometrace.Site, q qualifier) (profile.Lane, profile.Symbol) {
	t := task{name: site.Name, core: "HCCL", bytes: payloadBytes(q.number, q.word), inGraph: q.inGraph}
	lane := collectiveLane(deviceIn(site), site.Tid)
	lane.Name = cmp.Or(site.Thread, lane.Name)
	d.settings.nameGroup(strings.TrimSuffix(strings.TrimPrefix(site.Thread, "Group "), " Communication"), groupIn(site.Name))
	return lane, t.symbol(d.rank)
}

// deviceIn reads a process's device from its label, or else from the low bits of
// its id. Older ids mean something else, which unifyDevices makes harmless.
func deviceIn(site chrometrace.Site) int {
	pid, _ := strconv.ParseUint(site.Pid, 10, 64)
	return trailingNumber(site.Labels, int(pid%32))
}

const frequencyCounter = "AI Core Freq"

func (d *traceDialect) describeCounter(site chrometrace.Site, series string) (profile.Counter, bool) {
	counter := profile.Counter{Group: cmp.Or(site.Process, site.Name), Name: site.Name, Device: deviceIn(site)}
	label, unit, hasUnit := strings.Cut(strings.TrimSuffix(series, ")"), "(")
	switch {
	case series == "MHz" || series == "KB":
		counter.Unit = series
	case hasUnit:
		counter.Unit = unit
		fallthrough
	default:
		if label != "value" && !strings.Contains(site.Name, label) {
			counter.Name += " " + label
		}
	}
	switch {
	case site.Name == frequencyCounter:
		counter.Role = profile.CounterFrequency
	case counter.Unit == "KB" && strings.HasSuffix(site.Name, "/HBM"):
		counter.Role = profile.CounterMemory
	case counter.Group == "HBM":
		counter.Role = profile.CounterBandwidth
	case label == "Hit Rate": // a share of one, whatever its heading says
		counter.Unit = ""
	}
	return counter, series != "acc_id"
}
