package ascend

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"stepscope/parser/profile"
	"stepscope/parser/vocabulary"
)

// traffic is the vendor's account of the collectives, from communication.json
// and its matrix or from analysis.db. Both count in ms and in 10^6 bytes.
type traffic struct {
	transfers []transfer
	links     map[link]profile.Link
	// operations corrects the matrix, which files reduceScatter under "reduce".
	operations map[[2]string]string
	// sizes holds what the demo dialect gives instead: bytes by collective name.
	sizes map[string]int64
}

type transfer struct {
	profile.Transfer
	name, group string
}

type link struct {
	group, operation, transport string
	from, to                    int
}

// totalEntry repeats the sum of a step's collectives.
const totalEntry = "Total Op Info"

// wholeNumber rounds, within bounds that keep sums from overflowing.
func wholeNumber(value float64) int64 { return int64(math.Round(min(max(value, -1<<53), 1<<53))) }

func fromMillis(value float64) profile.Time { return profile.Time(wholeNumber(value * 1e6)) }

func fromMegabytes(value float64) int64 { return wholeNumber(value * 1e6) }

// shortGroup shortens a group's id to the digits that its collectives' names carry.
func shortGroup(id string) string { return id[max(len(id)-3, 0):] }

func (t *traffic) addTransfer(name, group string, figures profile.Transfer) {
	if name != totalEntry {
		t.transfers = append(t.transfers, transfer{Transfer: figures, name: name, group: group})
	}
}

// addLink sums the entries named "<operation>-total". The others, such as
// "-top1", are single collectives that those already hold.
func (t *traffic) addLink(name, group string, from, to int, entry linkEntry) {
	if t.links == nil {
		t.links, t.operations = map[link]profile.Link{}, map[[2]string]string{}
	}
	group = shortGroup(group)
	operation, sample, _ := strings.Cut(name, "-")
	if sample != "total" && sample != "" {
		key := [2]string{group, operation}
		t.operations[key] = max(t.operations[key], entry.Example)
		return
	}
	if from >= 0 && to >= 0 && name != totalEntry {
		key := link{group: group, operation: operation, transport: entry.Transport, from: from, to: to}
		sum := t.links[key]
		sum.Bytes, sum.Transit = sum.Bytes+fromMegabytes(float64(entry.Size)), sum.Transit+fromMillis(float64(entry.Transit))
		t.links[key] = sum
	}
}

func (t *traffic) addTo(rank *profile.Rank) {
	slices.SortFunc(t.transfers, func(a, b transfer) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.name, b.name)) })
	rank.Transfers = slices.Grow(rank.Transfers, len(t.transfers))
	for _, one := range t.transfers {
		group := cmp.Or(groupIn(one.name), shortGroup(one.group))
		if one.group != "" {
			put(&rank.Facts.GroupIDs, group, max(rank.Facts.GroupIDs[group], one.group))
		}
		one.Name, one.Group = rank.Intern(one.name), rank.Intern(group)
		rank.Transfers = append(rank.Transfers, one.Transfer)
	}
	for _, key := range slices.SortedFunc(maps.Keys(t.links), compareLinks) {
		sum := t.links[key]
		sum.Group, sum.Transport, sum.From, sum.To = key.group, key.transport, key.from, key.to
		sum.Operation = cmp.Or(vocabulary.Operation(cmp.Or(t.operations[[2]string{key.group, key.operation}], key.operation)), key.operation)
		if members := rank.Facts.Groups[key.group]; max(key.from, key.to) < len(members) {
			sum.From, sum.To = members[key.from], members[key.to]
		}
		rank.Links = append(rank.Links, sum)
	}
	for i := range rank.Symbols {
		if symbol := &rank.Symbols[i]; len(t.sizes) > 0 && symbol.Kind == profile.KindCollective && symbol.Bytes == 0 {
			symbol.Bytes = t.sizes[rank.Text(symbol.Name)]
		}
	}
}

func compareLinks(a, b link) int {
	return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.operation, b.operation),
		cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), cmp.Compare(a.transport, b.transport))
}
