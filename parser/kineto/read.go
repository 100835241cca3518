package kineto

import (
	"context"
	"path"
	"strconv"

	"stepscope/parser/chrometrace"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

func read(ctx context.Context, file *source.File, args profile.ArgsStore) (*profile.Rank, error) {
	b := profile.NewBuilder(profile.UnknownVendor, args)
	dialect := chrometrace.Dialect{Inspect: inspect, Describe: describer{b}.describe, DescribeCounter: describeCounter, Origin: baseTime}
	trace, err := chrometrace.ReadFile(ctx, file, dialect, b)
	if err != nil {
		return nil, err
	}
	changes := deviceChanges(trace.Captured)
	addMemoryCounters(b, changes)
	rank := b.Build()

	device := busiestDevice(rank)
	readFileName(rank, path.Base(file.Path))
	readHeader(rank, trace.Header, device)
	// A worker that touches a neighbour's card is still one rank.
	for i := range rank.Lanes {
		if lane := &rank.Lanes[i]; rank.Facts.WorldSize > 1 && !lane.Kind.OnHost() && lane.Process == "" {
			lane.Device = device
		}
	}
	inheritShapes(rank)
	followMemory(rank, changes, device)
	return rank, nil
}

func baseTime(header chrometrace.Header) profile.Time {
	nanoseconds, _ := strconv.ParseInt(string(header["baseTimeNanoseconds"]), 10, 63)
	return profile.Time(nanoseconds)
}

// busiestDevice returns -1 for a trace without device events.
func busiestDevice(rank *profile.Rank) int {
	busiest, tasks := -1, map[int]profile.SliceID{}
	for _, lane := range rank.Lanes {
		if lane.Kind == profile.LaneStream {
			if tasks[lane.Device] += lane.End - lane.First; tasks[lane.Device] > tasks[busiest] {
				busiest = lane.Device
			}
		}
	}
	return busiest
}
