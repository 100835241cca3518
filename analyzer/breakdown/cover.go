package breakdown

import (
	"iter"
	"slices"
	"sort"

	"stepscope/parser/profile"
)

// checkpointEvery trades the size of a Cover against the cost of Between.
const checkpointEvery = 64

// Cover tiles a device's wall with pieces, each in one bucket. Neighbours differ.
type Cover struct {
	// Piece i runs from Edges[i] to Edges[i+1].
	Edges   []profile.Time
	Buckets []Bucket
	// Checkpoints[k] totals the pieces before k*checkpointEvery.
	Checkpoints [][BucketCount]profile.Time
}

// Piece is one stretch of a Cover.
type Piece struct {
	Start, End profile.Time
	Bucket     Bucket
}

// NewCover sweeps a rank's work once. Work comes by start, so the time that a
// bucket covers from now on is a single stretch, known by where it ends.
func NewCover(rank *profile.Rank) *Cover {
	cover := &Cover{}
	if len(rank.Work) == 0 {
		return cover
	}
	// Most work is followed by a gap, if only of a nanosecond.
	cover.Edges, cover.Buckets = make([]profile.Time, 0, 2*len(rank.Work)+1), make([]Bucket, 0, 2*len(rank.Work))
	var coveredTo [Idle]profile.Time
	now := rank.Slices.Start[rank.Work[0]]
	for bucket := range coveredTo {
		coveredTo[bucket] = now
	}
	advance := func(to profile.Time) {
		for bucket, end := range coveredTo {
			if end = min(end, to); end > now {
				cover.extend(now, Bucket(bucket))
				now = end
			}
		}
		if to > now {
			cover.extend(now, Idle)
			now = to
		}
	}
	for _, id := range rank.Work {
		advance(rank.Slices.Start[id])
		bucket := BucketOf(rank.SymbolOf(id).Kind)
		coveredTo[bucket] = max(coveredTo[bucket], rank.Slices.End(id))
	}
	advance(max(coveredTo[Compute], coveredTo[Communication], coveredTo[Copy]))
	cover.Edges = append(cover.Edges, now)
	if len(cover.Edges) < cap(cover.Edges)*3/4 {
		cover.Edges, cover.Buckets = slices.Clone(cover.Edges), slices.Clone(cover.Buckets)
	}

	var running [BucketCount]profile.Time
	for i, bucket := range cover.Buckets {
		if i%checkpointEvery == 0 {
			cover.Checkpoints = append(cover.Checkpoints, running)
		}
		running[bucket] += cover.Edges[i+1] - cover.Edges[i]
	}
	return cover
}

func (c *Cover) extend(from profile.Time, bucket Bucket) {
	if last := len(c.Buckets) - 1; last < 0 || c.Buckets[last] != bucket {
		c.Edges, c.Buckets = append(c.Edges, from), append(c.Buckets, bucket)
	}
}

// Wall returns the first start and last end of device work, or zeros.
func (c *Cover) Wall() (start, end profile.Time) {
	if len(c.Edges) == 0 {
		return 0, 0
	}
	return c.Edges[0], c.Edges[len(c.Edges)-1]
}

// Total splits the whole wall.
func (c *Cover) Total() Times { return c.Between(c.Wall()) }

// Between splits the part of the wall from start to end, in logarithmic time.
func (c *Cover) Between(start, end profile.Time) Times {
	from, to := c.before(start), c.before(max(start, end))
	times := Times{
		Compute: to[Compute] - from[Compute], Communication: to[Communication] - from[Communication],
		Copy: to[Copy] - from[Copy], Idle: to[Idle] - from[Idle],
	}
	times.Wall = times.Compute + times.Communication + times.Copy + times.Idle
	return times
}

// pieceAt returns the piece that holds t, clamped to the first and last.
func (c *Cover) pieceAt(t profile.Time) int {
	return max(sort.Search(len(c.Buckets), func(i int) bool { return c.Edges[i] > t })-1, 0)
}

func (c *Cover) before(t profile.Time) (totals [BucketCount]profile.Time) {
	if len(c.Buckets) == 0 || t <= c.Edges[0] {
		return totals
	}
	last := c.pieceAt(t)
	totals = c.Checkpoints[last/checkpointEvery]
	for i := last - last%checkpointEvery; i <= last; i++ {
		totals[c.Buckets[i]] += min(c.Edges[i+1], t) - c.Edges[i]
	}
	return totals
}

// Pieces yields the pieces that touch the time from start to end, unclipped.
func (c *Cover) Pieces(start, end profile.Time) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for i := c.pieceAt(start); i < len(c.Buckets) && c.Edges[i] < end; i++ {
			if c.Edges[i+1] > start && !yield(Piece{c.Edges[i], c.Edges[i+1], c.Buckets[i]}) {
				return
			}
		}
	}
}
