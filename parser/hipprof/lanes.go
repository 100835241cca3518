package hipprof

import (
	"strconv"
	"strings"

	"stepscope/parser/profile"
)

// The timeline and the database of one run get the same lanes and symbols from here.

func hostLane(kind profile.LaneKind, process, thread string) profile.Lane {
	return profile.Lane{Kind: kind, Process: process, Thread: thread, Group: "Process " + process, Name: "Thread " + thread}
}

func streamLane(process string, device int, queue string) profile.Lane {
	return profile.Lane{Kind: profile.LaneStream, Process: process, Device: device, Group: "GPU " + strconv.Itoa(device), Name: "Stream " + queue}
}

// copySymbol counts a fill as compute, as the time model does.
func copySymbol(b *profile.Builder, name string, bytes int64) profile.Symbol {
	if lower := strings.ToLower(name); strings.Contains(lower, "memset") || strings.Contains(lower, "fill") {
		return profile.Symbol{Name: b.Intern(name), Kind: profile.KindKernel}
	}
	return profile.Symbol{Name: b.Intern(name), Kind: profile.KindCopy, Bytes: bytes}
}
