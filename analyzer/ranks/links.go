package ranks

import (
	"cmp"
	"math"
	"slices"

	"stepscope/parser/profile"
)

const (
	// A slow link takes this many times as long as the median of its like.
	slowFactor = 1.2
	// Below this many bytes a link's time is latency.
	fewestBytes = 64 << 10
	fewestAlike = 3
)

// route identifies a Link.
type route struct {
	from, to         int
	group, transport string
}

// compareLinks sums the traffic per pair of ranks. Bandwidth depends on the
// transport and on the messages, so a link is judged only beside others that carried the same.
func compareLinks(members []Member) (links, slow []Link) {
	type load struct {
		operation, transport string
		size                 int
	}
	type leg struct {
		link    int
		bytes   int64
		transit profile.Time
	}
	numbers, alike := map[route]int{}, map[load][]leg{}
	for _, member := range members {
		for _, one := range member.Traffic.Links {
			if one.From == one.To || one.Bytes <= 0 || one.Transit <= 0 {
				continue
			}
			way := route{from: one.From, to: one.To, transport: one.Transport}
			if one.From != member.Rank && one.To != member.Rank {
				way.group = one.Group
			}
			if _, known := numbers[way]; !known {
				numbers[way] = len(links)
				links = append(links, Link{From: way.from, To: way.to, Group: way.group, Transport: way.transport})
			}
			link := &links[numbers[way]]
			link.Bytes, link.Transit = link.Bytes+one.Bytes, link.Transit+one.Transit
			if one.Bytes >= fewestBytes {
				like := load{one.Operation, one.Transport, int(math.Round(math.Log2(float64(one.Bytes))))}
				alike[like] = append(alike[like], leg{numbers[way], one.Bytes, one.Transit})
			}
		}
	}
	taken, expected := make([]profile.Time, len(links)), make([]profile.Time, len(links))
	for _, legs := range alike {
		if len(legs) < fewestAlike {
			continue
		}
		rates := make([]float64, len(legs))
		for i, one := range legs {
			rates[i] = float64(one.bytes) / float64(one.transit)
		}
		usual := profile.Percentile(rates, 50)
		for _, one := range legs {
			taken[one.link] += one.transit
			expected[one.link] += profile.Time(float64(one.bytes) / usual)
		}
	}
	for i := range links {
		link := &links[i]
		link.Bandwidth = float64(link.Bytes) / float64(link.Transit)
		if expected[i] > 0 && float64(taken[i]) >= slowFactor*float64(expected[i]) {
			link.Slowdown = float64(taken[i]) / float64(expected[i])
			slow = append(slow, *link)
		}
	}
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	slices.SortStableFunc(slow, func(a, b Link) int { return cmp.Compare(b.Slowdown, a.Slowdown) })
	return links, slow
}
