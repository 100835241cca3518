package timeline

import (
	"sort"

	"stepscope/parser/profile"
)

// fanout is the number of slices in a block, and of nodes under a peak. Only
// full blocks and nodes are stored, since a query reads no partial one.
const fanout = 32

// track is a Row with its data at hand. Its slices are at positions 0 to count.
type track struct {
	slices  *profile.Slices
	symbols []profile.Symbol
	// order is nil when the slices are consecutive from first.
	order  []profile.SliceID
	first  profile.SliceID
	count  int
	blocks []Block
	// peaks holds the levels of the pyramid from the bottom up.
	peaks []Peak
	mixed bool
	mixes []Mix
}

func (x *Index) track(rank *profile.Rank, row int) *track {
	r := x.Rows[row]
	t := &track{slices: &rank.Slices, symbols: rank.Symbols, count: int(r.Count), mixed: r.Mixed}
	if r.Mixed {
		t.mixes = x.Mixes[r.FirstMix:][:t.count/slicesPerMix]
	}
	t.blocks, t.peaks = x.Blocks[r.FirstBlock:][:t.count/fanout], x.Peaks[r.FirstPeak:][:peaksOver(t.count)]
	if r.Direct {
		t.first = profile.SliceID(r.First)
	} else {
		t.order = x.Order[r.First:][:t.count]
	}
	return t
}

func peaksOver(count int) (peaks int) {
	for count /= fanout; count > 0; count /= fanout {
		peaks += count
	}
	return peaks
}

func (t *track) at(position int) profile.SliceID {
	if t.order != nil {
		return t.order[position]
	}
	return t.first + profile.SliceID(position)
}

func (t *track) start(position int) profile.Time { return t.slices.Start[t.at(position)] }

// noPeak loses against every slice.
var noPeak = Peak{Slice: profile.NoSlice, Dur: -1}

func longestOf(best Peak, peaks []Peak) Peak {
	for _, peak := range peaks {
		if peak.Dur > best.Dur {
			best = peak
		}
	}
	return best
}

// summarise fills the mixes, the blocks and the pyramid.
func (t *track) summarise() {
	t.summariseMixes()
	var through profile.Time
	for i := range t.blocks {
		busy, longest := t.scan(i*fanout, (i+1)*fanout, noPeak)
		through += busy
		t.blocks[i], t.peaks[i] = Block{Start: t.start(i * fanout), BusyThrough: through}, longest
	}
	for level, size := t.peaks, len(t.blocks); size >= fanout; level, size = level[size:], size/fanout {
		for i := range size / fanout {
			level[size+i] = longestOf(noPeak, level[i*fanout:][:fanout])
		}
	}
}

func (t *track) scan(from, to int, best Peak) (busy profile.Time, longest Peak) {
	for position := from; position < to; position++ {
		id := t.at(position)
		dur := t.slices.Dur[id]
		busy += dur
		if float32(dur) > best.Dur {
			best = Peak{Slice: id, Dur: float32(dur)}
		}
	}
	return busy, best
}

// sum returns the total duration and the longest of the slices from up to to.
func (t *track) sum(from, to int) (busy profile.Time, longest Peak) {
	low, high := (from+fanout-1)/fanout, to/fanout
	if low >= high {
		return t.scan(from, to, noPeak)
	}
	head, longest := t.scan(from, low*fanout, noPeak)
	tail, longest := t.scan(high*fanout, to, longest)
	busy = head + tail + t.blocks[high-1].BusyThrough
	if low > 0 {
		busy -= t.blocks[low-1].BusyThrough
	}
	for level, size := t.peaks, len(t.blocks); ; level, size = level[size:], size/fanout {
		lowAbove, highAbove := (low+fanout-1)/fanout, high/fanout
		if lowAbove >= highAbove {
			return busy, longestOf(longest, level[low:high])
		}
		longest = longestOf(longestOf(longest, level[low:lowAbove*fanout]), level[highAbove*fanout:high])
		low, high = lowAbove, highAbove
	}
}

// firstFrom returns the first position, from the given one on, whose slice
// starts at or after when. It gallops, so a near answer is a cheap one.
func (t *track) firstFrom(position int, when profile.Time) int {
	low, step := position/fanout, 1
	for ; low+step < len(t.blocks) && t.blocks[low+step].Start < when; step *= 2 {
		low += step
	}
	if ahead := min(step, len(t.blocks)-low) - 1; ahead > 0 {
		low += sort.Search(ahead, func(i int) bool { return t.blocks[low+1+i].Start >= when })
	}
	// The last block is followed by the slices that fill none.
	from, to := max(position, low*fanout), t.count
	if low+1 < len(t.blocks) {
		to = (low + 1) * fanout
	}
	return from + sort.Search(to-from, func(i int) bool { return t.start(from+i) >= when })
}
