package chrometrace

import (
	"maps"

	"stepscope/parser/profile"
)

// MaxEventBytes bounds one event, or one member of the header. Real events with
// deep call stacks reach tens of kilobytes.
const MaxEventBytes = 64 << 20

// collector accepts batches in file order.
type collector struct {
	name   string
	parser *parser

	// unfinished is the input from the last proven position on, and inEvents the
	// walker's state there. It is parsed again when it has grown to retryAt,
	// which doubles, so a huge event costs linear time.
	unfinished run
	inEvents   bool
	retryAt    int

	batches []*batch
	names   map[subject]string
	repairs repairs
	trace   Trace
}

func (c *collector) accept(r *run, guessed *batch) error {
	waiting := &c.unfinished
	b, source := guessed, r
	if len(waiting.content) > 0 || c.inEvents != (r.offset > 0) {
		waiting.content, waiting.last = append(waiting.content, r.content...), r.last
		if len(waiting.content) < min(c.retryAt, MaxEventBytes) && !r.last {
			return nil
		}
		b, source = c.parser.parse(waiting, c.inEvents), waiting
	}
	if b.used == tooDeep {
		return profile.Say("trace.too_deep", "file", c.name, "limit", maxDepth)
	}
	waiting.offset, waiting.content = source.offset+int64(b.used), append(waiting.content[:0], source.content[b.used:]...)
	c.inEvents, c.retryAt = b.inEvents, 2*len(waiting.content)
	if len(waiting.content) >= MaxEventBytes {
		return profile.Say("trace.event_too_large", "file", c.name, "offset", waiting.offset, "limit", MaxEventBytes>>20)
	}

	c.batches = append(c.batches, b)
	maps.Copy(c.trace.Header, b.header)
	c.trace.Captured = append(c.trace.Captured, b.captured...)
	for _, m := range b.metadata {
		c.names[m.subject] = m.value
	}
	for kind := range c.repairs {
		c.repairs[kind].add(b.repairs[kind])
	}
	b.captured, b.metadata = nil, nil
	return nil
}

// finish hands everything to the builder.
func (c *collector) finish(sites *siteTable, streamCutOff bool) {
	c.parser.args.Flush()
	b, dialect := sites.builder, c.parser.dialect
	var origin profile.Time
	if dialect.Origin != nil {
		origin = dialect.Origin(c.trace.Header)
	}
	categories := sites.define(dialect, c.names)

	var (
		edges    []edge
		flowEnds [][]flowEnd
	)
	for _, batch := range c.batches {
		edges, flowEnds = append(edges, batch.edges...), append(flowEnds, batch.flowEnds)
	}
	paired := &batch{}
	paired.rows, c.repairs[unmatchedEdge] = rowsOf(edges)
	paired.complete = len(paired.rows)
	c.batches = append(c.batches, paired)

	if origin != 0 {
		profile.Each(len(c.batches), func(i int) { c.batches[i].shift(origin) })
		for i := range c.trace.Captured {
			c.trace.Captured[i].Ts += origin
		}
	}
	for _, batch := range c.batches {
		b.Adopt(batch.rows, batch.readings)
		b.CompleteEvents += batch.complete
	}
	if len(categories) > 0 {
		b.AddArrows(func() []profile.Arrow { return arrowsOf(flowEnds, categories, origin) })
	}
	// The caller's Trace is part of the collector, and must not keep the rows alive.
	c.batches, c.parser = nil, nil

	c.repairs.report(c.name, b.Rank)
	switch cut := c.unfinished; {
	case c.inEvents && len(cut.content) == 0 && !streamCutOff:
		b.Warn("truncated.unclosed", "file", c.name, "offset", cut.offset)
	case c.inEvents || streamCutOff:
		b.Warn("truncated", "file", c.name, "offset", cut.offset+int64(len(cut.content)), "whole", cut.offset)
	case len(cut.content) > 0:
		b.Warn("repaired.trailing_text", "file", c.name, "offset", cut.offset)
	}
}

func (b *batch) shift(origin profile.Time) {
	for i := range b.rows {
		b.rows[i].Start += origin
	}
	for i := range b.readings {
		b.readings[i].At += origin
	}
}
