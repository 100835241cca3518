package chrometrace

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// flowEnd is the start or an end of an arrow.
type flowEnd struct {
	flow   uint64
	at     profile.Time
	site   profile.SiteID
	starts bool
}

// arrowsOf gives each end the nearest start of its flow before it in the file,
// since ids can repeat. An end that comes first gets the flow's last start.
func arrowsOf(chunks [][]flowEnd, categories map[profile.SiteID]profile.StringID, origin profile.Time) []profile.Arrow {
	count := 0
	for _, chunk := range chunks {
		count += len(chunk)
	}
	arrows := make([]profile.Arrow, 0, count/2)
	starts := make(map[uint64]*flowEnd, count/2)
	join := func(end *flowEnd) bool {
		start := starts[end.flow]
		if start != nil {
			arrows = append(arrows, profile.Arrow{
				From:     profile.Anchor{At: start.at + origin, Site: start.site},
				To:       profile.Anchor{At: end.at + origin, Site: end.site},
				Category: categories[end.site],
			})
		}
		return start != nil
	}
	var early []*flowEnd
	for _, chunk := range chunks {
		for i := range chunk {
			if end := &chunk[i]; end.starts {
				starts[end.flow] = end
			} else if !join(end) {
				early = append(early, end)
			}
		}
	}
	for _, end := range early {
		join(end)
	}
	return arrows
}

// edge is the begin or the end of a slice that is written as two events.
type edge struct {
	profile.Row
	pair   uint64
	offset int64
	opens  bool
}

// rowsOf matches begins with ends, and counts those that have no partner.
func rowsOf(edges []edge) (rows []profile.Row, unmatched tally) {
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Compare(a.Start, b.Start) })
	open := map[uint64][]int{}
	closed := make([]bool, len(edges))
	for i, e := range edges {
		switch stack := open[e.pair]; {
		case e.opens:
			open[e.pair] = append(stack, i)
		case len(stack) > 0:
			begin := stack[len(stack)-1]
			open[e.pair] = stack[:len(stack)-1]
			edges[begin].Dur = e.Start - edges[begin].Start
			closed[begin], closed[i] = true, true
		}
	}
	for i, e := range edges {
		if !closed[i] {
			unmatched.add(tally{count: 1, first: e.offset})
		} else if e.opens {
			rows = append(rows, e.Row)
		}
	}
	return rows, unmatched
}
