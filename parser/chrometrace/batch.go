package chrometrace

import (
	"bytes"
	"hash/maphash"
	"math"
	"slices"
	"strconv"

	"stepscope/parser/profile"
)

// batch is what one run held. It takes effect only once its cut is proven.
type batch struct {
	rows     []profile.Row
	readings []profile.Reading
	flowEnds []flowEnd
	edges    []edge
	captured []Captured
	metadata []metadata
	header   Header
	repairs  repairs
	complete int

	// used is how much of the run the walker finished, and inEvents where that left it.
	used     int
	inEvents bool
}

// parser turns runs into batches on one goroutine.
type parser struct {
	dialect *Dialect
	sites   siteCache
	args    profile.ArgsWriter
	seed    maphash.Seed
	walker  walker

	offset int64
	batch  *batch
	// These are filled and then copied, so that a batch has no spare capacity.
	rows     []profile.Row
	readings []profile.Reading
	flowEnds []flowEnd
}

func (p *parser) parse(r *run, inEvents bool) *batch {
	b := &batch{}
	p.batch, p.offset, p.rows, p.readings, p.flowEnds = b, r.offset, p.rows[:0], p.readings[:0], p.flowEnds[:0]
	p.walker.inEvents, p.walker.visitor = inEvents, p
	b.used = p.walker.walk(pad(r.content), r.last)
	b.inEvents = p.walker.inEvents
	b.rows, b.readings, b.flowEnds = slices.Clone(p.rows), slices.Clone(p.readings), slices.Clone(p.flowEnds)
	return b
}

func (p *parser) member(name, value []byte) {
	if p.batch.header == nil {
		p.batch.header = Header{}
	}
	p.batch.header[string(name)] = bytes.Clone(value)
}

func (p *parser) repair(kind repairKind, at, count int) {
	p.batch.repairs[kind].add(tally{count: count, first: p.offset + int64(at)})
}

func (p *parser) event(e *Event, at int) {
	if e.Phase == 'M' {
		p.batch.metadata = append(p.batch.metadata, metadataOf(e))
		return
	}
	if e.timed && p.dialect.Inspect != nil {
		p.dialect.Inspect(e)
	}
	if !e.timed || e.Damaged {
		p.repair(brokenEvent, at, 1)
		return
	}
	if e.Capture {
		p.batch.captured = append(p.batch.captured, Captured{Ts: e.Ts, Args: bytes.Clone(e.Args)})
	}
	if e.Drop {
		return
	}
	switch e.Phase {
	case 'X':
		if e.Dur < 0 {
			p.repair(negativeDuration, at, 1)
		}
		p.batch.complete++
		p.rows = append(p.rows, p.row(e, 'X', at))
	case 'i', 'I':
		e.Dur = 0
		p.rows = append(p.rows, p.row(e, 'i', at))
	case 'B', 'b':
		p.batch.edges = append(p.batch.edges, edge{Row: p.row(e, 'X', at), pair: p.pairOf(e), opens: true, offset: p.offset + int64(at)})
	case 'E', 'e':
		p.batch.edges = append(p.batch.edges, edge{Row: profile.Row{Start: e.Ts}, pair: p.pairOf(e), offset: p.offset + int64(at)})
	case 's', 't', 'f':
		// Flow names are often all different, and say nothing.
		e.Name = nil
		site := p.sites.find('s', e, nil).id
		p.flowEnds = append(p.flowEnds, flowEnd{flow: p.hash(e.Category, e.ID), at: e.Ts, site: site, starts: e.Phase == 's'})
	case 'C':
		if p.dialect.DescribeCounter != nil {
			p.counter(e)
		}
	}
}

func (p *parser) row(e *Event, phase byte, at int) profile.Row {
	site := p.sites.find(phase, e, nil)
	if site.repaired {
		p.repair(damagedName, at, 1)
	}
	return profile.Row{Start: e.Ts, Dur: e.Dur, Key: e.Key, Site: site.id, Args: p.args.Add(e.Args)}
}

func (p *parser) counter(e *Event) {
	for series, digits := range e.members() {
		if value, err := strconv.ParseFloat(string(digits), 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
			p.readings = append(p.readings, profile.Reading{At: e.Ts, Value: value, Site: p.sites.find('C', e, series).id})
		}
	}
}

// pairOf is equal for a begin and its end: by thread, or by id if they are asynchronous.
func (p *parser) pairOf(e *Event) uint64 {
	if e.Phase >= 'a' {
		return p.hash(e.Category, e.ID)
	}
	return p.hash(e.Pid, e.Tid)
}

// hash stands in for two texts. At 64 bits a collision is not a practical concern.
func (p *parser) hash(a, b []byte) uint64 {
	return 31*maphash.Bytes(p.seed, a) + maphash.Bytes(p.seed, b)
}
