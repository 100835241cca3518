package hipprof

import (
	"maps"

	"stepscope/parser/profile"
)

// dtkCalls names the API ids seen in DTK 26.04. The database stores no names of calls.
var dtkCalls = map[string]string{
	"7": "hipMalloc", "11": "hipEventRecord", "17": "__hipPopCallConfiguration", "25": "hipStreamWaitEvent",
	"34": "hipMemcpyAsync", "56": "__hipPushCallConfiguration", "67": "hipLaunchKernel", "75": "hipStreamSynchronize",
	"100": "hipEventDestroy", "102": "hipPointerGetAttribute", "115": "hipDriverGetVersion", "119": "hipGetLastError",
	"127": "hipFree", "157": "hipMemcpy", "164": "hipExtModuleLaunchKernel", "165": "hipDeviceSynchronize",
	"171": "hipMemsetAsync", "176": "hipEventSynchronize", "183": "hipModuleLaunchKernel", "185": "hipExtLaunchKernel",
	"193": "hipGetDeviceProperties", "195": "hipMemcpyWithStream", "204": "hipGetDevice", "263": "hipGraphLaunch",
	"321": "hipStreamGetCaptureInfo", "323": "hipStreamIsCapturing",
}

// usage is how often something ran, and for how long in all.
type usage struct {
	calls int64
	total profile.Time
}

func (u usage) plus(other usage) usage { return usage{u.calls + other.calls, u.total + other.total} }

// nameCalls also names an id after the row of the run's statistics that has
// the same count and total, unless another id or row has them too.
func nameCalls(scans []tableScan, tables []*statistics) map[string]string {
	used := map[string]usage{}
	for _, scan := range scans {
		for _, s := range scan.spots {
			if s.table.kind == profile.KindRuntime {
				used[s.name] = used[s.name].plus(s.usage)
			}
		}
	}
	ids := map[usage][]string{}
	for id, u := range used {
		ids[u] = append(ids[u], id)
	}
	names := maps.Clone(dtkCalls)
	for _, table := range tables {
		matched := map[string]string{}
		for _, row := range table.rows {
			if same := ids[row.usage]; len(same) == 1 {
				matched[same[0]] = row.name
			}
		}
		// A table of another run matches a short call or two by chance.
		if table.kind == profile.KindRuntime && 2*len(matched) > len(used) {
			maps.Copy(names, matched)
		}
	}
	return names
}
