package chrometrace

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"stepscope/parser/profile"
)

// siteTable numbers the distinct sites of a trace for all parsers. Keys are known
// by their 64-bit hash, so that a million sites give the collector nothing to scan.
type siteTable struct {
	seed maphash.Seed

	mutex   sync.Mutex
	builder *profile.Builder
	byHash  map[uint64]siteRef
	entries []siteEntry
	keys    strings.Builder
}

type siteRef struct {
	id       profile.SiteID
	repaired bool
}

// siteEntry finds a site's key, which spells it as the file does, in siteTable.keys.
type siteEntry struct {
	start  int
	length uint32
	id     profile.SiteID
}

// siteCache saves one parser from taking the table's lock for every event.
type siteCache struct {
	table *siteTable
	known map[uint64]siteRef
	key   []byte
}

// maxCachedSites bounds each core's share of a trace in which every name differs.
const maxCachedSites = 1 << 16

// A key is the phase, the lengths of five fields, and then those and the series.
const (
	keyFields = 5
	keyPrefix = 1 + 4*keyFields
)

func (c *siteCache) find(phase byte, e *Event, series []byte) siteRef {
	key := c.key[:0]
	key = append(key, phase)
	for _, length := range [keyFields]int{len(e.Pid), len(e.Tid), len(e.Category), len(e.Name), len(e.Qualifier)} {
		key = binary.LittleEndian.AppendUint32(key, uint32(length))
	}
	key = append(append(append(key, e.Pid...), e.Tid...), e.Category...)
	key = append(append(append(key, e.Name...), e.Qualifier...), series...)
	c.key = key
	hash := maphash.Bytes(c.table.seed, key)
	site, known := c.known[hash]
	if !known {
		if len(c.known) == maxCachedSites {
			clear(c.known)
		}
		_, sound := Unescape(string(e.Name))
		site = c.table.add(hash, key, !sound)
		c.known[hash] = site
	}
	return site
}

func (t *siteTable) add(hash uint64, key []byte, repaired bool) siteRef {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	site, known := t.byHash[hash]
	if !known {
		site = siteRef{t.builder.NewSite(), repaired}
		t.byHash[hash] = site
		t.entries = append(t.entries, siteEntry{t.keys.Len(), uint32(len(key)), site.id})
		t.keys.Grow(len(key))
		t.keys.Write(key)
	}
	return site
}

func (t *siteTable) keyOf(entry siteEntry) string {
	return t.keys.String()[entry.start:][:entry.length]
}

// siteOf takes a key apart again.
func siteOf(key string) (site Site, series string) {
	var fields [keyFields]string
	rest := key[keyPrefix:]
	for i := range fields {
		length := binary.LittleEndian.Uint32([]byte(key[1+4*i : 5+4*i]))
		fields[i], rest = rest[:length], rest[length:]
	}
	site = Site{Phase: key[0], Pid: plain(fields[0]), Tid: plain(fields[1]), Category: plain(fields[2]), Qualifier: fields[4]}
	site.Name = plain(fields[3])
	return site, plain(rest)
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
	t.byHash = nil
	slices.SortFunc(t.entries, func(a, b siteEntry) int { return strings.Compare(t.keyOf(a), t.keyOf(b)) })
	b.Expect(len(t.entries))
	for _, entry := range t.entries {
		// A copy, since a lane's name would otherwise keep all keys alive.
		site, series := siteOf(strings.Clone(t.keyOf(entry)))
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
