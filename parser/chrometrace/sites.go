package chrometrace

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"stepscope/parser/profile"
)

// siteTable numbers the distinct sites of a trace for all parsers.
type siteTable struct {
	mutex   sync.Mutex
	builder *profile.Builder
	byKey   map[string]*siteEntry
}

// siteEntry is a site as the file spells it.
type siteEntry struct {
	id       profile.SiteID
	repaired bool
	key      string
}

// siteCache saves one parser from taking the table's lock for every event.
type siteCache struct {
	table *siteTable
	known map[string]*siteEntry
	key   []byte
}

// maxCachedSites bounds each core's share of a trace in which every name differs.
const maxCachedSites = 1 << 16

// A key is the phase, the lengths of five fields, and then those and the series.
const (
	keyFields = 5
	keyPrefix = 1 + 4*keyFields
)

func (c *siteCache) find(phase byte, e *Event, series []byte) *siteEntry {
	key := c.key[:0]
	key = append(key, phase)
	for _, length := range [keyFields]int{len(e.Pid), len(e.Tid), len(e.Category), len(e.Name), len(e.Qualifier)} {
		key = binary.LittleEndian.AppendUint32(key, uint32(length))
	}
	key = append(append(append(key, e.Pid...), e.Tid...), e.Category...)
	key = append(append(append(key, e.Name...), e.Qualifier...), series...)
	c.key = key
	if entry := c.known[string(key)]; entry != nil {
		return entry
	}
	entry := c.table.add(key)
	if c.known == nil || len(c.known) == maxCachedSites {
		c.known = map[string]*siteEntry{}
	}
	c.known[entry.key] = entry
	return entry
}

func (t *siteTable) add(key []byte) *siteEntry {
	fresh := &siteEntry{key: string(key)}
	_, _, sound := fresh.site()
	fresh.repaired = !sound

	t.mutex.Lock()
	defer t.mutex.Unlock()
	if entry := t.byKey[fresh.key]; entry != nil {
		return entry
	}
	fresh.id = t.builder.NewSite()
	t.byKey[fresh.key] = fresh
	return fresh
}

// site takes a key apart again. sound is false if the name needed repair.
func (s *siteEntry) site() (site Site, series string, sound bool) {
	var fields [keyFields]string
	rest := s.key[keyPrefix:]
	for i := range fields {
		length := binary.LittleEndian.Uint32([]byte(s.key[1+4*i : 5+4*i]))
		fields[i], rest = rest[:length], rest[length:]
	}
	site = Site{Phase: s.key[0], Pid: plain(fields[0]), Tid: plain(fields[1]), Category: plain(fields[2]), Qualifier: fields[4]}
	site.Name, sound = Unescape(fields[3])
	return site, plain(rest), sound
}

func plain(raw string) string {
	text, _ := Unescape(raw)
	return text
}

// metadata is one event that names a process or thread.
type metadata struct {
	subject
	value string
}

type subject struct{ property, pid, tid string }

func metadataOf(e *Event) metadata {
	m := metadata{subject: subject{property: string(e.Name), pid: plain(string(e.Pid))}}
	switch m.property {
	case "thread_name":
		m.tid, m.value = plain(string(e.Tid)), plain(string(e.Arg(`"name"`)))
	case "process_name":
		m.value = plain(string(e.Arg(`"name"`)))
	case "process_labels":
		m.value = plain(string(e.Arg(`"labels"`)))
	}
	return m
}

// define asks the dialect what each site is. The order is fixed so that symbols
// get the same numbers on every run. It returns the category of each flow site.
func (t *siteTable) define(dialect *Dialect, names map[subject]string) map[profile.SiteID]profile.StringID {
	categories := map[profile.SiteID]profile.StringID{}
	b := t.builder
	for _, key := range slices.Sorted(maps.Keys(t.byKey)) {
		entry := t.byKey[key]
		site, series, _ := entry.site()
		site.Process = names[subject{"process_name", site.Pid, ""}]
		site.Labels = names[subject{"process_labels", site.Pid, ""}]
		site.Thread = names[subject{"thread_name", site.Pid, site.Tid}]
		if site.Phase == 'C' {
			if counter, wanted := dialect.DescribeCounter(site, series); wanted {
				b.DefineCounter(entry.id, counter)
			}
			continue
		}
		switch lane, symbol, wanted := dialect.Describe(site); {
		case !wanted:
		case site.Phase == 's':
			b.DefineLane(entry.id, lane)
			categories[entry.id] = b.Intern(site.Category)
		default:
			b.Define(entry.id, lane, symbol)
		}
	}
	return categories
}
