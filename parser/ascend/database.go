package ascend

import (
	"cmp"

	"github.com/goccy/go-json"

	"stepscope/parser/database"
	"stepscope/parser/profile"
)

// export is ascend_pytorch_profiler.db or msprof.db being read. Its tables are
// scanned whole and joined here, because the exporter writes few indexes.
type export struct {
	*reading
	in    *input
	texts map[int64]string
}

// sheet is the slices that one connection has read. Its sites are its own until
// the builder adopts them.
type sheet struct {
	*export
	db     *database.DB
	args   profile.ArgsWriter
	object object
	// sites describe themselves later, when the rank's strings are free to use.
	sites    []func(*profile.Rank) (profile.Lane, profile.Symbol)
	numbers  map[siteKey]profile.SiteID
	rows     [][]profile.Row
	backward int
	err      error
}

// siteKey holds the raw ids that tell two sites of a sheet apart.
type siteKey struct{ table, lane, name, detail int64 }

func (r *reading) readDatabase(in *input) error {
	e := &export{reading: r, in: in, texts: map[int64]string{}}
	if first := e.withSheet((*sheet).scanTexts); first.err != nil {
		return first.err
	}
	scans := []func(*sheet){(*sheet).scanDevice, (*sheet).scanFramework, (*sheet).scanRuntime, (*sheet).scanSurroundings}
	sheets := make([]*sheet, len(scans))
	profile.Each(len(scans), func(i int) { sheets[i] = e.withSheet(scans[i]) })
	backward := 0
	for _, s := range sheets {
		if s.err != nil {
			return s.err
		}
		backward += s.backward
	}
	for _, s := range sheets {
		s.handTo(r.builder)
	}
	if backward > 0 {
		r.warn(in, "repaired.backward_rows", "count", backward)
	}
	return nil
}

func (e *export) withSheet(scan func(*sheet)) *sheet {
	s := &sheet{export: e, args: profile.ArgsWriter{Store: e.store}, numbers: map[siteKey]profile.SiteID{}}
	if s.db, s.err = database.Open(e.ctx, e.in.File); s.err == nil {
		defer s.db.Close()
		scan(s)
		s.args.Flush()
	}
	return s
}

// scan visits a table's rows, unless an earlier scan has failed.
func (s *sheet) scan(table string, columns []string, visit func(database.Row)) {
	if s.err == nil {
		s.err = s.db.Scan(table, columns, visit)
	}
}

func (s *sheet) keepsAll() bool { return s.args.Store != nil }

func (s *sheet) scanTexts() {
	s.scan("STRING_IDS", []string{"id", "value"}, func(row database.Row) {
		if text := row.Text(1); text != "N/A" {
			s.texts[row.Int(0)] = text
		}
	})
}

// text reads a column that holds an id in STRING_IDS.
func (s *sheet) text(row database.Row, column int) string { return s.texts[row.IntOr(column, -1)] }

// enum reads one of the tables that name small numbers.
func (s *sheet) enum(table string) map[int64]string {
	names := map[int64]string{}
	s.scan(table, []string{"id", "name"}, func(row database.Row) { names[row.Int(0)] = row.Text(1) })
	return names
}

func (s *sheet) newSite(key siteKey, describe func(*profile.Rank) (profile.Lane, profile.Symbol)) profile.SiteID {
	id := profile.SiteID(len(s.sites))
	s.sites, s.numbers[key] = append(s.sites, describe), id
	return id
}

// add keeps a slice, with the arguments gathered since the last one.
func (s *sheet) add(site profile.SiteID, start, end profile.Time, key uint64) {
	const chunk = 1 << 13
	if end < start {
		s.backward++
	}
	if len(s.rows) == 0 || len(s.rows[len(s.rows)-1]) == chunk {
		s.rows = append(s.rows, make([]profile.Row, 0, chunk))
	}
	last := &s.rows[len(s.rows)-1]
	*last = append(*last, profile.Row{Start: start, Dur: min(end-start, profile.MaxTime), Key: key, Site: site, Args: s.object.flush(&s.args)})
}

func (s *sheet) handTo(b *profile.Builder) {
	sites := make([]profile.SiteID, len(s.sites))
	for i, describe := range s.sites {
		sites[i] = b.Site(describe(b.Rank))
	}
	b.AdoptNumbered(s.rows, sites)
}

// keyIn reads a connection id.
func keyIn(row database.Row, column int) uint64 {
	id := row.IntOr(column, -1)
	return linkKey(uint64(id), id >= 0)
}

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
