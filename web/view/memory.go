package view

import (
	"cmp"
	"context"
	"math"
	"time"

	"stepscope/analyzer/memory"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

func memoryConclusion(ctx context.Context, m *memory.Result) (title, lede string) {
	if m == nil {
		return T(ctx, "section.memory"), ""
	}
	peak := locale.Bytes(m.PeakAllocated)
	switch {
	case m.Growth != nil:
		title = T(ctx, "memory.grows", "rate", locale.Bytes(m.GrowthPerStep.Value))
		lede = T(ctx, "memory.grows_unbounded", "steps", m.StepsCompared, "rise", locale.Bytes(m.Growth.Bytes))
		if left := m.Growth.StepsLeft; left.Known {
			lede = T(ctx, "memory.grows_until_full", "steps", m.StepsCompared, "rise", locale.Bytes(m.Growth.Bytes),
				"left", locale.Count(left.Value), "time", roughly(ctx, m.Growth.TimeLeft.Value))
		}
		return title, lede
	case m.StepsCompared < memory.FewestSteps:
		return T(ctx, "memory.peaks", "peak", peak), T(ctx, "memory.too_few_steps", "needed", memory.FewestSteps, "steps", m.StepsCompared)
	}
	return T(ctx, "memory.steady", "peak", peak), T(ctx, "memory.steady_lede", "steps", m.StepsCompared)
}

// roughly spells seconds in the largest unit of which there are two.
func roughly(ctx context.Context, seconds float64) string {
	for _, unit := range []struct {
		id   string
		size time.Duration
	}{{"memory.days", 24 * time.Hour}, {"memory.hours", time.Hour}, {"memory.minutes", time.Minute}} {
		if count := seconds / unit.size.Seconds(); count >= 2 {
			return T(ctx, unit.id, "n", locale.Number(math.Round(count)))
		}
	}
	return T(ctx, "memory.seconds", "n", locale.Number(math.Ceil(seconds)))
}

func memoryFigures(ctx context.Context, m *memory.Result) []Figure {
	allocated := explained(ctx, "memory.peak_allocated", locale.Bytes(m.PeakAllocated))
	if m.Capacity.Known {
		share := 100 * float64(m.PeakAllocated) / float64(m.Capacity.Value)
		allocated.Note = T(ctx, "memory.of_card", "share", locale.Percent(share), "size", locale.Bytes(m.Capacity.Value))
	}
	reserved, unused := explained(ctx, "memory.peak_reserved", locale.Absent), explained(ctx, "memory.fragmentation", locale.Absent)
	if f := m.Fragmentation.Value; m.Fragmentation.Known {
		reserved.Value, unused.Value, unused.Tone = locale.Bytes(m.PeakReserved), locale.Percent(f.Percent), warnIf(f.High)
		if unused.Note = T(ctx, "memory.unused", "size", locale.Bytes(f.Bytes)); f.Rising {
			unused.Note = T(ctx, "memory.unused_rising", "size", locale.Bytes(f.Bytes))
		}
	}
	growth := explained(ctx, "memory.growth", locale.Maybe(m.GrowthPerStep, locale.Bytes))
	if growth.Tone = warnIf(m.Growth != nil); m.Growth == nil && m.StepsCompared >= memory.FewestSteps {
		growth.Value = T(ctx, "kernels.none")
	}
	return []Figure{allocated, reserved, unused, growth}
}

// memoryLines draws the curve as steps, since a level holds until the next record.
func memoryLines(ctx context.Context, p *Page, m *memory.Result) (lines []chart.Line, x, y chart.Axis) {
	origin := cmp.Or(p.Result.Origin, m.Curve[0].At)
	low, high := m.PeakAllocated, max(m.PeakAllocated, m.PeakReserved)
	line := func(id string, paint chart.Paint, level func(profile.MemorySample) int64) chart.Line {
		drawn := chart.Line{Label: T(ctx, id), Paint: paint}
		for i, sample := range m.Curve {
			at := float64(sample.At - origin)
			drawn.Points = append(drawn.Points, chart.Point{X: at, Y: float64(level(m.Curve[max(0, i-1)]))}, chart.Point{X: at, Y: float64(level(sample))})
			low = min(low, level(sample))
		}
		return drawn
	}
	lines = append(lines, line("memory.allocated", chart.Series(0), func(s profile.MemorySample) int64 { return s.Allocated }))
	lines[0].Filled = true
	if m.PeakReserved > 0 {
		lines = append(lines, line("memory.reserved", chart.Series(1), func(s profile.MemorySample) int64 { return s.Reserved }))
	}
	return lines, chart.Durations(m.Curve[0].At-origin, m.Curve[len(m.Curve)-1].At-origin), chart.Sizes(low, high)
}

// around is a span that shows what the host was doing at one instant.
func around(at profile.Time) profile.Span {
	const margin = 200 * profile.Microsecond
	return profile.Span{Start: at - margin, End: at + margin}
}

// holdersTable lists operators by the memory that they hold. resident gets a row of its own.
func holdersTable(ctx context.Context, p *Page, id string, holders []memory.Holder, resident int64) Table {
	table := Table{ID: id, Columns: []Column{
		{Label: T(ctx, "memory.allocated_by"), Name: true},
		figureColumn(ctx, "word.share"), figureColumn(ctx, "memory.size"), figureColumn(ctx, "memory.tensors"),
	}}
	whole := resident
	for _, holder := range holders {
		whole += holder.Bytes
	}
	add := func(name Cell, bytes int64, count Cell) {
		table.Rows = append(table.Rows, []Cell{name, ShareCell(100*float64(bytes)/float64(max(whole, 1)), chart.Series(0)), BytesCell(bytes), count})
	}
	if resident > 0 {
		add(Cell{Text: T(ctx, "memory.resident"), Tip: T(ctx, "memory.resident.help")}, resident, TextCell(locale.Absent))
	}
	for _, holder := range holders {
		name := TextCell(holder.Operator)
		switch {
		case holder.Rest:
			name.Text = T(ctx, "memory.other_operators")
		case holder.Operator == "":
			name.Text = T(ctx, "memory.no_operator")
		}
		if !holder.Rest && p.Rank().Has.Host {
			name.Href = ownSpanURL(p, around(holder.At))
		}
		add(name, holder.Bytes, CountCell(holder.Count))
	}
	return table
}

// growingElsewhere lists the other ranks whose memory grows.
func growingElsewhere(p *Page) (ranks []int) {
	for _, rank := range p.Result.Ranks {
		if rank != p.Rank() && rank.Memory != nil && rank.Memory.Growth != nil {
			ranks = append(ranks, rank.Rank)
		}
	}
	return ranks
}
