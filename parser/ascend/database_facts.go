package ascend

import (
	"cmp"

	"github.com/goccy/go-json"

	"stepscope/parser/database"
	"stepscope/parser/profile"
)

// scanSurroundings reads everything but slices. It is the only scan that touches the builder.
func (s *sheet) scanSurroundings() {
	found := &s.exported
	s.scan("NPU_INFO", []string{"name"}, func(row database.Row) { found.Device = cmp.Or(found.Device, row.Text(0)) })
	s.scan("RANK_DEVICE_MAP", []string{"rankId"}, func(row database.Row) {
		if rank := row.IntOr(0, -1); rank >= 0 && rank < noID {
			found.rank = profile.Some(int(rank))
		}
	})
	s.scan("META_DATA", []string{"name", "value"}, func(row database.Row) {
		into := map[string]any{
			"ENV_VARIABLES": &found.metadata.Environment, "distributed_args": &found.metadata.Distributed, "parallel_group_info": &found.metadata.Groups,
		}[row.Text(0)]
		if into != nil {
			_ = json.Unmarshal([]byte(row.Text(1)), into) // users write these keys too, in any form
		}
	})
	s.scan("MEMORY_RECORD", []string{"component", "timestamp|time_stamp", "totalAllocated|total_allocated", "totalReserved|total_reserved"},
		func(row database.Row) {
			s.memory.addSample(preferenceOf(s.text(row, 0)), profile.MemorySample{At: row.Time(1), Allocated: row.Int(2), Reserved: row.Int(3)})
		})
	s.scan("OP_MEMORY", []string{"name", "size", "allocationTime|allocation_time", "releaseTime|release_time"}, func(row database.Row) {
		s.memory.addAllocation(s.text(row, 0), profile.Allocation{Bytes: row.Int(1), Start: row.Time(2), End: row.Time(3)})
	})
	s.scanCounters()
}

func (s *sheet) scanCounters() {
	const at, device, value, detail, unit = 0, 1, 2, 3, 4
	b := s.builder
	sites := map[profile.Counter]profile.SiteID{}
	series := func(table string, columns []string, scale float64, describe func(database.Row) profile.Counter) {
		s.scan(table, append([]string{"timestampNs", "deviceId"}, columns...), func(row database.Row) {
			counter := describe(row)
			counter.Device = int(row.Int(device))
			site, known := sites[counter]
			if !known {
				site = b.NewSite()
				b.DefineCounter(site, counter)
				sites[counter] = site
			}
			b.AddReading(profile.Reading{At: row.Time(at), Value: float64(wholeNumber(row.Float(value))) / scale, Site: site})
		})
	}
	series("AICORE_FREQ", []string{"freq"}, 1, func(database.Row) profile.Counter {
		return profile.Counter{Group: frequencyCounter, Name: frequencyCounter, Unit: "MHz", Role: profile.CounterFrequency}
	})
	if !s.keepsAll() {
		return
	}
	series("NPU_MEM", []string{"hbm", "type"}, 1<<10, func(row database.Row) profile.Counter {
		owner := map[string]string{"app": "APP", "device": "Device"}[s.text(row, detail)]
		return profile.Counter{Group: "NPU MEM", Name: owner + "/HBM", Unit: "KB", Role: profile.CounterMemory}
	})
	series("HBM", []string{"bandwidth", "type", "hbmId"}, 1<<20, func(row database.Row) profile.Counter {
		return profile.Counter{Group: "HBM", Name: "HBM " + row.Text(unit) + "/" + s.text(row, detail), Unit: "MB/s", Role: profile.CounterBandwidth}
	})
	series("LLC", []string{"throughput", "mode", "llcId"}, 1<<20, func(row database.Row) profile.Counter {
		return profile.Counter{Group: "LLC", Name: "LLC " + row.Text(unit) + " " + s.text(row, detail) + "/Throughput", Unit: "MB/s"}
	})
}
