package profile

import (
	"cmp"
	"runtime"
	"slices"
)

// orderLanes puts host threads above devices, with the lanes of a thread together.
func (b *Builder) orderLanes() {
	order := identity(len(b.Lanes))
	slices.SortStableFunc(order, func(i, j int32) int { return compareLanes(&b.Lanes[i], &b.Lanes[j]) })
	moved := make([]int32, len(order))
	for to, from := range order {
		moved[from] = int32(to)
	}
	for i, s := range b.sites {
		if s.lane >= 0 {
			b.sites[i].lane = moved[s.lane]
		}
	}
	permute(b.Lanes, order)
}

func compareLanes(a, b *Lane) int {
	if a.Kind.OnHost() != b.Kind.OnHost() {
		return cmp.Compare(a.Kind, b.Kind)
	}
	return cmp.Or(
		compareNumbered(a.Process, b.Process), cmp.Compare(a.Device, b.Device), compareNumbered(a.Thread, b.Thread),
		cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group), compareNumbered(a.Name, b.Name),
	)
}

// compareNumbered puts "Stream 9" before "Stream 10".
func compareNumbered(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// arrangeSlices turns the rows into ordered columns and returns their keys.
func (b *Builder) arrangeSlices() []uint64 {
	shares := shareOut(b.rows)
	cursors := make([][]SliceID, len(shares))
	Each(len(shares), func(share int) {
		counts := make([]SliceID, len(b.Lanes))
		for _, rows := range shares[share] {
			for i := range rows {
				if lane := b.sites[rows[i].Site].lane; lane >= 0 {
					counts[lane]++
				}
			}
		}
		cursors[share] = counts
	})
	var total SliceID
	for lane := range b.Lanes {
		b.Lanes[lane].First = total
		for _, cursor := range cursors {
			cursor[lane], total = total, total+cursor[lane]
		}
		b.Lanes[lane].End = total
	}

	s := &b.Slices
	s.Start, s.Dur, s.Symbol = make([]Time, total), make([]Time, total), make([]SymbolID, total)
	if b.KeepsAll() {
		s.Args = make([]ArgsID, total)
	}
	keys := make([]uint64, total)
	Each(len(shares), func(share int) { b.scatter(shares[share], cursors[share], keys) })
	b.rows = nil
	// This is the peak of an import. Collecting now lets all that follows reuse the rows' memory.
	if total > 1<<19 {
		runtime.GC()
	}
	Each(len(b.Lanes), func(lane int) { b.sortLane(&b.Lanes[lane], keys) })
	return keys
}

// shareOut cuts chunks into one consecutive share per core.
func shareOut[T any](chunks []T) [][]T {
	return slices.Collect(slices.Chunk(chunks, len(chunks)/runtime.GOMAXPROCS(0)+1))
}

func (b *Builder) scatter(chunks [][]Row, cursor []SliceID, keys []uint64) {
	s := b.Slices
	for chunk, rows := range chunks {
		for i := range rows {
			row := &rows[i]
			site := b.sites[row.Site]
			if site.lane < 0 {
				continue
			}
			at := cursor[site.lane]
			cursor[site.lane]++
			s.Start[at], s.Dur[at], s.Symbol[at], keys[at] = row.Start, max(row.Dur, 0), site.symbol, row.Key
			if s.Args != nil {
				s.Args[at] = row.Args
			}
		}
		chunks[chunk] = nil
	}
}

func (b *Builder) sortLane(lane *Lane, keys []uint64) {
	s, first, end := &b.Slices, lane.First, lane.End
	order := orderOf(s.Start[first:end], s.Dur[first:end])
	if order == nil {
		return
	}
	permute(s.Start[first:end], order)
	permute(s.Dur[first:end], order)
	permute(s.Symbol[first:end], order)
	permute(keys[first:end], order)
	if s.Args != nil {
		permute(s.Args[first:end], order)
	}
}

// dropRepeats keeps one of the slices of a lane that agree in time, symbol and key.
func (b *Builder) dropRepeats(keys []uint64) []uint64 {
	type identity struct {
		symbol SymbolID
		key    uint64
	}
	s := &b.Slices
	var kept SliceID
	for i := range b.Lanes {
		lane, first := &b.Lanes[i], kept
		var tied map[identity]bool
		for id := lane.First; id < lane.End; id++ {
			if last := kept - 1; last < first || s.Start[last] != s.Start[id] || s.Dur[last] != s.Dur[id] {
				tied = nil
			} else if is, was := (identity{s.Symbol[id], keys[id]}), (identity{s.Symbol[last], keys[last]}); is == was || tied[is] {
				b.CompleteEvents--
				continue
			} else if tied == nil {
				tied = map[identity]bool{was: true}
			} else {
				tied[was] = true
			}
			s.Start[kept], s.Dur[kept], s.Symbol[kept], keys[kept] = s.Start[id], s.Dur[id], s.Symbol[id], keys[id]
			if s.Args != nil {
				s.Args[kept] = s.Args[id]
			}
			kept++
		}
		lane.First, lane.End = first, kept
	}
	s.Start, s.Dur, s.Symbol, s.Args = s.Start[:kept], s.Dur[:kept], s.Symbol[:kept], s.Args[:min(int(kept), len(s.Args))]
	return keys[:kept]
}

// arrangeSamples turns the readings into one ordered range per counter.
func (b *Builder) arrangeSamples() {
	visit := func(do func(counter *Counter, reading Reading)) {
		for _, chunk := range b.readings {
			for _, reading := range chunk {
				if counter := b.sites[reading.Site].counter; counter >= 0 {
					do(&b.Counters[counter], reading)
				}
			}
		}
	}
	visit(func(counter *Counter, _ Reading) { counter.End++ })
	total := 0
	for i := range b.Counters {
		counter := &b.Counters[i]
		counter.First, counter.End, total = total, total, total+counter.End
	}
	s := Samples{At: make([]Time, total), Value: make([]float64, total)}
	visit(func(counter *Counter, reading Reading) {
		s.At[counter.End], s.Value[counter.End] = reading.At, reading.Value
		counter.End++
	})
	b.Samples, b.readings = s, nil
	b.Counters = slices.DeleteFunc(b.Counters, func(c Counter) bool { return c.First == c.End })
	Each(len(b.Counters), func(i int) {
		first, end := b.Counters[i].First, b.Counters[i].End
		if order := orderOf(s.At[first:end], nil); order != nil {
			permute(s.At[first:end], order)
			permute(s.Value[first:end], order)
		}
	})
}
