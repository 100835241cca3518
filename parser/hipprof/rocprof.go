package hipprof

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"stepscope/parser/chrometrace"
	"stepscope/parser/internal/gfx"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

var rocprofDeviceArgs = []string{`"dev-id"`}

func isRocprof(events []chrometrace.Event) bool {
	return slices.ContainsFunc(events, func(e chrometrace.Event) bool {
		return e.Phase == 'M' && string(e.Arg(`"name"`)) == "CPU HIP API" ||
			len(e.Category) == 0 && e.Arg(`"BeginNs"`) != nil && e.Arg(`"DurationNs"`) != nil
	})
}

// readRocprof reads the timeline of rocprof v1, where only arrows link a call to its work.
func readRocprof(ctx context.Context, file *source.File, args profile.ArgsStore) ([]*profile.Rank, error) {
	b := newBuilder(profile.ROCm, file, "rocprof JSON", args)
	// Arrows have whole microseconds, and slices nanoseconds.
	b.ArrowSlack = profile.Microsecond
	rows := rocprofRows{b: b, lanes: map[[2]string]profile.Lane{}}
	trace, err := chrometrace.ReadFile(ctx, file, chrometrace.Dialect{Inspect: inspectRocprof, Describe: rows.describe}, b)
	if err != nil {
		return nil, err
	}
	b.Vendor, _ = gfx.ByArchitecture(slices.Concat(trace.Header["otherData"], b.Strings.Data))
	return []*profile.Rank{b.Build()}, nil
}

func inspectRocprof(e *chrometrace.Event) {
	if e.Phase != 'X' {
		return
	}
	// Ranges have no BeginNs, but their ts is on the same clock here.
	useExactTimes(e)
	e.Qualify(rocprofDeviceArgs)
}

// rocprofRows remembers the lane of each row for the arrows, which are described after the slices.
type rocprofRows struct {
	b     *profile.Builder
	lanes map[[2]string]profile.Lane
}

func (r rocprofRows) describe(site chrometrace.Site) (profile.Lane, profile.Symbol, bool) {
	row := [2]string{site.Pid, site.Tid}
	if site.Phase == 's' {
		lane, known := r.lanes[row]
		return lane, profile.Symbol{}, known
	}
	lane := profile.Lane{Kind: profile.LaneRuntime, Thread: site.Tid, Group: site.Process, Name: "Thread " + site.Tid}
	symbol := profile.Symbol{Name: r.b.Intern(site.Name), Kind: profile.KindRuntime}
	id := site.Qualifiers(len(rocprofDeviceArgs))[0]
	device, _ := strconv.Atoi(id)
	switch {
	case site.Process == "COPY" || id != "" && isCopyName(site.Name):
		lane, symbol = streamLane("", device, site.Tid), copySymbol(r.b, site.Name, 0)
	case strings.HasPrefix(site.Process, "GPU") || id != "":
		if id == "" {
			device, _ = strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(site.Process, "GPU")))
		}
		lane, symbol.Kind = streamLane("", device, site.Tid), profile.KindKernel
		if site.Name == "<barrier packet>" {
			symbol.Kind = profile.KindControl
		}
	case strings.Contains(site.Process, "HSA"):
		lane.Kind = profile.LaneHostOther
	case strings.Contains(site.Process, "Markers"):
		lane.Kind, symbol.Kind = profile.LaneOperators, profile.KindAnnotation
	}
	r.lanes[row] = lane
	return lane, symbol, true
}
