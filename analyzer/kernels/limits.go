package kernels

import (
	"slices"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Limits says what holds a rank's kernels back. Every list is longest first.
type Limits struct {
	Peak Peak `json:"peak,omitzero"`
	// Bounds splits the time of compute kernels by what limits them, indexed by Bound.
	Bounds [BoundCount]profile.Time `json:"-"`
	// Types and Shapes hold the longest compute kernels, by type and by type and
	// shape, as far as the capture has pipe counters or shapes for them.
	Types  []Limit `json:"types,omitempty"`
	Shapes []Limit `json:"shapes,omitempty"`
	// Matmuls pools the plain matrix products of the typical steps, by profile.Phase.
	Matmuls [profile.PhaseCount]Matmuls `json:"-"`
	// Fallbacks ran on the AI CPU for want of a kernel for the cores.
	Fallbacks []Stat `json:"ai_cpu_fallbacks,omitempty"`
	// Tiling is the attention time that was spent on the AI CPU, preparing the real kernel.
	Tiling profile.Time `json:"-"`
	// CoresKnown says that the capture tells where kernels ran, and so would show a fallback.
	CoresKnown bool `json:"-"`
	// Conversions only change a tensor's layout or data type.
	Conversions []Stat `json:"conversions,omitempty"`
	// Frequency is nil when the capture does not record the clock.
	Frequency *Frequency `json:"frequency,omitempty"`
	Experts   Experts    `json:"-"`
}

// Limit is a row of kernels with what limits them.
type Limit struct {
	Stat
	InputFormats string                  `json:"input_formats,omitempty"`
	Core         profile.Core            `json:"core,omitzero"`
	Blocks       int32                   `json:"blocks,omitzero"`
	Pipes        profile.Optional[Pipes] `json:"pipes,omitzero"`
	Bound        Bound                   `json:"bound"`
	// Product is known for a matmul whose shapes can be read, and Rates then too.
	Product profile.Optional[Product] `json:"product,omitzero"`
	Rates   profile.Optional[Rates]   `json:"rates,omitzero"`
}

// Matmuls sums up matrix products. The other times are parts of Total.
type Matmuls struct {
	Total profile.Time
	// Bounds is indexed by Bound.
	Bounds [BoundCount]profile.Time
	// Wide has weights of 16 bits, and Plain has them in ND and not the cube's own layout.
	Wide, Plain profile.Time
}

const (
	maxLimitRows = 100
	// An AI CPU call shorter than this costs no more than a launch.
	shortestFallback = 20 * profile.Microsecond
)

// isTiling picks attention on the AI CPU, which only tiles the real kernel, on a stream beside it.
func isTiling(symbol *profile.Symbol) bool {
	return symbol.Core == profile.CoreCPU && symbol.Class == profile.ClassAttention
}

func findLimits(device *selection, found []steps.Step, options Options) Limits {
	rank := device.rank
	compute := device.only(func(symbol *profile.Symbol) bool { return symbol.Kind == profile.KindKernel && !isTiling(symbol) })
	limits := Limits{Frequency: findFrequency(rank), Experts: findExperts(compute)}
	limits.Peak = peakOf(rank, limits.Frequency, options)

	conversions := compute.only(func(symbol *profile.Symbol) bool { return symbol.Role == profile.RoleConversion })
	limits.Conversions = conversions.totals(conversions.group(false))
	limits.Fallbacks = findFallbacks(compute)
	for _, t := range device.only(isTiling).bySymbol {
		limits.Tiling += t.sum
	}
	limits.CoresKnown = slices.ContainsFunc(rank.Symbols, func(s profile.Symbol) bool {
		return s.Kind == profile.KindKernel && s.Core != profile.CoreUnknown && s.Core != profile.CoreOther
	})

	pipes := sumPipes(rank)
	described := compute.only(func(symbol *profile.Symbol) bool {
		return symbol.Core != profile.CoreCPU && (symbol.Inputs != 0 || len(rank.Measures) > 0)
	})
	shapes := described.group(true)
	rows := described.limits(shapes, pipes, limits.Peak)
	limits.addTimes(compute, shapes, rows, found)
	limits.Shapes = longest(rows, func(row *Limit) bool { return row.Inputs != "" })
	limits.Types = longest(described.limits(described.group(false), pipes, limits.Peak), func(row *Limit) bool { return row.Pipes.Known })
	return limits
}

func longest(rows []Limit, wanted func(*Limit) bool) []Limit {
	rows = slices.DeleteFunc(rows, func(row Limit) bool { return !wanted(&row) })
	rows = longestFirst(rows, func(row *Limit) *Stat { return &row.Stat })
	return slices.Clone(rows[:min(len(rows), maxLimitRows)])
}

// only returns the part of a selection whose symbols pass the test.
func (s *selection) only(test func(*profile.Symbol) bool) *selection {
	part := *s
	part.bySymbol = make([]tally, len(s.bySymbol))
	for i, t := range s.bySymbol {
		if t.count > 0 && test(&s.rank.Symbols[i]) {
			part.bySymbol[i] = t
		}
	}
	return &part
}

// limits returns a row for each of the grouping's, in its order.
func (s *selection) limits(g *grouping, pipes []pipeSums, peak Peak) []Limit {
	sums := make([]pipeSums, len(g.symbols))
	for symbol := range pipes {
		if row := g.rowOf[symbol]; row != noRow {
			sums[row].add(pipes[symbol])
		}
	}
	rows := make([]Limit, len(g.symbols))
	for i, t := range s.tallies(g) {
		symbol, row := g.symbols[i], &rows[i]
		row.Stat, row.Core, row.Pipes = s.stat(symbol, t, g.byShape), symbol.Core, sums[i].mean()
		if row.Pipes.Known {
			row.Bound = row.Pipes.Value.bound()
		}
		if !g.byShape {
			continue
		}
		row.InputFormats, row.Blocks = s.rank.Text(symbol.InputFormats), symbol.Blocks
		if symbol.Role == profile.RoleProduct && row.Total > 0 {
			if row.Product = productOf(row.Inputs, row.InputTypes, row.InputFormats, s.rank.Text(symbol.Outputs)); row.Product.Known {
				row.Rates = profile.Some(row.Product.Value.rates(row.Total.Seconds()/float64(row.Count), peak))
			}
		}
	}
	return rows
}

// addTimes fills Bounds and Matmuls from the rows by shape.
func (l *Limits) addTimes(compute *selection, shapes *grouping, rows []Limit, found []steps.Step) {
	rank := compute.rank
	boundOf := func(symbol profile.SymbolID) Bound {
		if row := shapes.rowOf[symbol]; row != noRow {
			return rows[row].Bound
		}
		return BoundUnknown
	}
	for symbol, t := range compute.bySymbol {
		l.Bounds[boundOf(profile.SymbolID(symbol))] += t.sum
	}
	for i := range found {
		pooled := &l.Matmuls[found[i].Phase]
		if !found[i].Typical() {
			continue
		}
		for _, id := range rank.Work[found[i].FirstWork:found[i].EndWork] {
			symbol, took := rank.Slices.Symbol[id], rank.Slices.Dur[id]
			if rank.Symbols[symbol].Role != profile.RoleProduct {
				continue
			}
			pooled.Total += took
			pooled.Bounds[boundOf(symbol)] += took
			if row := shapes.rowOf[symbol]; row != noRow && rows[row].Product.Value.WeightBits == 16 {
				pooled.Wide += took
				if rows[row].Product.Value.PlainWeight {
					pooled.Plain += took
				}
			}
		}
	}
}

// findFallbacks leaves out the AI CPU tasks that only prepare a kernel's tiling.
// Those have no shapes and come once per call on the cores.
func findFallbacks(compute *selection) []Stat {
	rank := compute.rank
	onCPU := compute.only(func(symbol *profile.Symbol) bool { return symbol.Core == profile.CoreCPU })
	// Per type: calls without shapes on the AI CPU, less calls on the cores.
	surplus := map[profile.StringID]int64{}
	for i, t := range onCPU.bySymbol {
		if symbol := &rank.Symbols[i]; t.count > 0 && symbol.Inputs == 0 {
			surplus[symbol.Type] += t.count
		}
	}
	for i, t := range compute.bySymbol {
		symbol := &rank.Symbols[i]
		if _, suspect := surplus[symbol.Type]; suspect && symbol.Core != profile.CoreCPU {
			surplus[symbol.Type] -= t.count
		}
	}
	onCPU.keep(func(symbol *profile.Symbol) bool { return symbol.Inputs != 0 || surplus[symbol.Type] != 0 })
	return slices.DeleteFunc(onCPU.totals(onCPU.group(true)), func(stat Stat) bool { return stat.Max.Or(stat.Mean) < shortestFallback })
}
