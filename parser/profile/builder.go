package profile

import "slices"

// SiteID stands for a symbol on a lane. A trace names its lanes anywhere in the
// file, so a reader may hand in rows first and say what their sites are later.
type SiteID uint32

// Row is one slice on its way into a Builder.
type Row struct {
	Start, Dur Time
	// Key links device slices to the runtime call, and a dequeue to the enqueue,
	// that has the same Key in the same Process. Zero links nothing.
	Key  uint64
	Site SiteID
	Args ArgsID
}

// Anchor is a moment on the lane of a site.
type Anchor struct {
	At   Time
	Site SiteID
}

// Arrow is a flow whose ends are not yet bound to slices. It also gives device
// work its Caller when no Key does.
type Arrow struct {
	From, To Anchor
	Category StringID
}

// Reading is one counter sample on its way into a Builder.
type Reading struct {
	At    Time
	Value float64
	Site  SiteID
}

// Builder collects the slices, flows and counters of one Rank in any order.
// Readers fill the other fields of the Rank directly. It is not safe for
// concurrent use.
type Builder struct {
	*Rank
	// Args keeps arguments for slices added one at a time. Build flushes it.
	Args ArgsWriter
	// MayRepeat says that files may overlap, so equal slices count once.
	MayRepeat bool
	// ArrowSlack is how long before a device slice an arrow into it may end.
	ArrowSlack Time

	sites    []site
	laneIDs  map[Lane]int32
	series   map[Counter]int32
	rows     [][]Row
	readings [][]Reading
	arrows   []func() []Arrow
}

// site is a lane and symbol, or a counter. Rows of an undefined site are dropped.
type site struct {
	lane, counter int32
	symbol        SymbolID
}

// NewBuilder starts a rank. Without a store the rank is for analysis only, and
// leaves out what only the timeline shows: arguments, most counters and flows.
func NewBuilder(vendor Vendor, store ArgsStore) *Builder {
	return &Builder{
		Rank:    &Rank{ID: UnknownRank, Vendor: vendor},
		Args:    ArgsWriter{Store: store},
		laneIDs: map[Lane]int32{},
		series:  map[Counter]int32{},
	}
}

// KeepsAll reports whether the rank is being read for the timeline too.
func (b *Builder) KeepsAll() bool { return b.Args.Store != nil }

// Expect makes room for up to count more symbols.
func (b *Builder) Expect(count int) {
	b.Symbols, b.Strings.Ends = slices.Grow(b.Symbols, count), slices.Grow(b.Strings.Ends, count)
}

// NewSite reserves a site, for Define or DefineCounter.
func (b *Builder) NewSite() SiteID {
	b.sites = append(b.sites, site{lane: -1, counter: -1})
	return SiteID(len(b.sites) - 1)
}

// Define says which lane and symbol a site stands for. Equal lanes are one lane.
func (b *Builder) Define(id SiteID, lane Lane, symbol Symbol) {
	b.DefineLane(id, lane)
	b.sites[id].symbol = b.AddSymbol(symbol)
}

// DefineLane is Define for a site that only anchors arrows.
func (b *Builder) DefineLane(id SiteID, lane Lane) {
	b.sites[id].lane = indexOf(b.laneIDs, &b.Lanes, lane)
}

// DefineCounter says which counter a site stands for.
func (b *Builder) DefineCounter(id SiteID, counter Counter) {
	b.sites[id].counter = indexOf(b.series, &b.Counters, counter)
}

func indexOf[T comparable](ids map[T]int32, list *[]T, value T) int32 {
	id, known := ids[value]
	if !known {
		id = int32(len(*list))
		ids[value] = id
		*list = append(*list, value)
	}
	return id
}

// Site is NewSite and Define. Readers of large inputs remember the result.
func (b *Builder) Site(lane Lane, symbol Symbol) SiteID {
	id := b.NewSite()
	b.Define(id, lane, symbol)
	return id
}

// Add adds one slice.
func (b *Builder) Add(row Row) { addToChunks(&b.rows, row) }

// AddReading adds one counter sample.
func (b *Builder) AddReading(reading Reading) { addToChunks(&b.readings, reading) }

// addToChunks grows without ever copying.
func addToChunks[T any](chunks *[][]T, value T) {
	last := len(*chunks) - 1
	if last < 0 || len((*chunks)[last]) == cap((*chunks)[last]) {
		*chunks = append(*chunks, make([]T, 0, 64<<min(last+1, 8)))
		last++
	}
	(*chunks)[last] = append((*chunks)[last], value)
}

// Adopt adds many slices and samples at once, and takes over both arguments.
func (b *Builder) Adopt(rows []Row, readings []Reading) {
	if len(rows) > 0 {
		b.rows = append(b.rows, rows[:len(rows):len(rows)])
	}
	if len(readings) > 0 {
		b.readings = append(b.readings, readings[:len(readings):len(readings)])
	}
}

// AdoptNumbered adds complete events whose Site is a position in sites, as a
// reader has them that works on a goroutine of its own. It takes over the chunks.
func (b *Builder) AdoptNumbered(chunks [][]Row, sites []SiteID) {
	for _, rows := range chunks {
		for i := range rows {
			rows[i].Site = sites[rows[i].Site]
		}
		b.Adopt(rows, nil)
		b.CompleteEvents += len(rows)
	}
}

// DeviceRows lists the slices added so far to streams and collective lanes, by start.
func (b *Builder) DeviceRows() []*Row {
	shares := shareOut(b.rows)
	byShare := make([][]*Row, len(shares))
	Each(len(shares), func(share int) {
		for _, rows := range shares[share] {
			for i := range rows {
				if lane := b.sites[rows[i].Site].lane; lane >= 0 && (b.Lanes[lane].Kind == LaneStream || b.Lanes[lane].Kind == LaneCollectives) {
					byShare[share] = append(byShare[share], &rows[i])
				}
			}
		}
	})
	found := slices.Concat(byShare...)
	starts := make([]Time, len(found))
	for i, row := range found {
		starts[i] = row.Start
	}
	permute(found, orderOf(starts, nil))
	return found
}

// AddArrows adds flows. Build calls list only if it has a use for them.
func (b *Builder) AddArrows(list func() []Arrow) { b.arrows = append(b.arrows, list) }

// Build orders and links the slices, and ends the Builder's use. A reader may
// still refine the rank it returns: change a slice's Symbol, set a missing
// Caller, add Measures.
func (b *Builder) Build() *Rank {
	b.Args.Flush()
	b.orderLanes()
	var keys []uint64
	Together(b.arrangeSamples, func() { keys = b.arrangeSlices() })
	if b.MayRepeat {
		keys = b.dropRepeats(keys)
	}
	b.nest()
	b.linkKeys(keys)
	b.bindArrows()
	b.Lanes = slices.DeleteFunc(b.Lanes, func(lane Lane) bool { return lane.First == lane.End })
	return b.Rank
}
