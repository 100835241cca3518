// Package kineto reads the traces that torch.profiler writes on DCU, ROCm and CUDA.
package kineto

import (
	"bytes"
	"context"
	"hash/maphash"
	"path"
	"slices"
	"strings"

	"stepscope/parser/chrometrace"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// Find returns one capture per worker's trace.
func Find(files []*source.File) source.Found {
	var (
		traces  []*source.File
		instead []profile.Message
		seen    = map[uint64]bool{}
		seed    = maphash.MakeSeed()
	)
	for _, file := range files {
		switch head := file.Head(); {
		case Recognises(head):
			// A trace is often kept both packed and unpacked.
			fingerprint := maphash.Bytes(seed, head)
			if strings.Contains(path.Base(file.Path), ".async_llm.") {
				instead = append(instead, profile.Say("kineto.front_end", "file", file.Path))
			} else if !seen[fingerprint] {
				traces, seen[fingerprint] = append(traces, file), true
			}
		case bytes.HasPrefix(head, []byte("-----")) && bytes.Contains(head, []byte("Self CPU %")):
			instead = append(instead, profile.Say("kineto.summary_table", "file", file.Path))
		}
	}
	if len(traces) == 0 {
		return source.Found{Notes: instead[:min(len(instead), 1)]}
	}
	var found source.Found
	for _, file := range traces {
		found.Captures = append(found.Captures, source.Capture{
			Label: file.Path,
			Files: []*source.File{file},
			Read: func(ctx context.Context, args profile.ArgsStore) ([]*profile.Rank, error) {
				rank, err := read(ctx, file, args)
				if err != nil {
					return nil, err
				}
				return workersOnly(rank, file, len(traces) == 1)
			},
		})
	}
	return found
}

// Recognises reports whether a file starts as a Kineto trace does. Ascend's
// traces share its host categories, but not its header or its ids.
func Recognises(head []byte) bool {
	header, events, isTrace := chrometrace.Sniff(head)
	if header["deviceProperties"] != nil || header["schemaVersion"] != nil && (isTrace || header["distributedInfo"] != nil) {
		return true
	}
	return slices.ContainsFunc(events, func(e chrometrace.Event) bool {
		_, known := categories[strings.ToLower(string(e.Category))]
		return known && (e.Arg(`"External id"`) != nil || e.Arg(`"correlation"`) != nil || e.Arg(`"Ev Idx"`) != nil)
	})
}

// workersOnly leaves out the traces that servers write beside their workers':
// a front end's, which has no operators, and those of capturing graphs.
func workersOnly(rank *profile.Rank, file *source.File, alone bool) ([]*profile.Rank, error) {
	var calls, tasks profile.SliceID
	for _, lane := range rank.Lanes {
		switch lane.Kind {
		case profile.LaneOperators, profile.LaneRuntime:
			calls += lane.End - lane.First
		case profile.LaneStream:
			tasks += lane.End - lane.First
		}
	}
	// While a graph is captured its kernels are launched but do not run.
	const callsPerTask = 100
	capturesGraphs := tasks < calls/callsPerTask && bytes.Contains(rank.Strings.Data, []byte("StreamBeginCapture"))
	switch isEmpty := calls+tasks == 0 && (!alone || !rank.Facts.Stacks); {
	case isEmpty && len(rank.Warnings) > 0:
		return nil, rank.Warnings[0]
	case isEmpty:
		return nil, profile.Say("kineto.empty", "file", file.Path)
	case capturesGraphs && !alone:
		return nil, profile.Say("kineto.graph_capture", "file", file.Path)
	}
	return []*profile.Rank{rank}, nil
}
