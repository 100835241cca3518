package timeline

import (
	"cmp"
	"math"
	"sort"

	"stepscope/parser/profile"
)

// Cursor is a place in the order of a search: by time on the axis, then by
// member, then by slice.
type Cursor struct {
	At     profile.Time
	Member int
	Slice  profile.SliceID
}

func (c Cursor) compare(other Cursor) int {
	return cmp.Or(cmp.Compare(c.At, other.At), cmp.Compare(c.Member, other.Member), cmp.Compare(c.Slice, other.Slice))
}

// Found is one match and its place among all of them.
type Found struct {
	Cursor
	// Position counts from 1 to Count. With a Count of 0 nothing was found.
	Position, Count int
}

// slicesPerShare cuts long lanes up, so that one lane keeps all cores busy.
const slicesPerShare = 1 << 18

// share is a run of one lane's slices, and what a search found in it.
type share struct {
	member     int
	wanted     []bool
	first, end profile.SliceID
	// behind and ahead lie on either side of the cursor.
	behind, ahead matches
}

type matches struct {
	count       int
	first, last Cursor
}

func (m *matches) merge(other matches) {
	if other.count == 0 {
		return
	}
	if m.count == 0 || other.first.compare(m.first) < 0 {
		m.first = other.first
	}
	if m.count == 0 || other.last.compare(m.last) > 0 {
		m.last = other.last
	}
	m.count += other.count
}

// Search returns the match after the cursor or, backwards, before it, and goes
// round at the ends. It reads four bytes a slice, once.
func Search(members []Member, query Query, from Cursor, backwards bool) Found {
	wanted := make([]*Match, len(members))
	profile.Each(len(members), func(i int) { wanted[i] = members[i].Match(query) })
	var shares []share
	for i, member := range members {
		for at := range member.Rank.Lanes {
			lane := &member.Rank.Lanes[at]
			symbols := wanted[i].on(lane)
			for first := int(lane.First); first < int(lane.End) && symbols != nil; first += slicesPerShare {
				end := min(first+slicesPerShare, int(lane.End))
				shares = append(shares, share{member: i, wanted: symbols, first: profile.SliceID(first), end: profile.SliceID(end)})
			}
		}
	}
	if !backwards && from.Slice < math.MaxInt32 {
		from.Slice++
	}
	profile.Each(len(shares), func(i int) { shares[i].search(members[shares[i].member], from) })

	var behind, ahead matches
	for i := range shares {
		behind.merge(shares[i].behind)
		ahead.merge(shares[i].ahead)
	}
	count := behind.count + ahead.count
	switch {
	case count == 0:
		return Found{}
	case backwards && behind.count > 0:
		return Found{behind.last, behind.count, count}
	case backwards:
		return Found{ahead.last, count, count}
	case ahead.count > 0:
		return Found{ahead.first, behind.count + 1, count}
	}
	return Found{behind.first, 1, count}
}

func (s *share) search(member Member, from Cursor) {
	columns, wanted := &member.Rank.Slices, s.wanted
	cursorOf := func(id profile.SliceID) Cursor { return Cursor{columns.Start[id] - member.Zero, s.member, id} }
	between := func(first, end profile.SliceID) (found matches) {
		for _, symbol := range columns.Symbol[first:end] {
			if wanted[symbol] {
				found.count++
			}
		}
		if found.count > 0 {
			for !wanted[columns.Symbol[first]] {
				first++
			}
			for !wanted[columns.Symbol[end-1]] {
				end--
			}
			found.first, found.last = cursorOf(first), cursorOf(end-1)
		}
		return found
	}
	split := s.first + profile.SliceID(sort.Search(int(s.end-s.first), func(i int) bool {
		return cursorOf(s.first+profile.SliceID(i)).compare(from) >= 0
	}))
	s.behind, s.ahead = between(s.first, split), between(split, s.end)
}
