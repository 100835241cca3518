package timeline

import (
	"bytes"
	"slices"

	"stepscope/parser/profile"
)

// Query picks slices by what they are. Its parts must all hold.
type Query struct {
	// Classes keeps device work of these classes, and leaves the host alone.
	Classes []profile.Class
	// Name keeps slices with this name or type. The host is left alone unless
	// one of its slices has the name, and so is the device if only the host has.
	Name string
	// Text keeps slices whose name or type contains it, in any letter case.
	Text string
}

func (q Query) equal(other Query) bool {
	return q.Text == other.Text && slices.Equal(q.Classes, other.Classes) && q.Name == other.Name
}

// Match is a Query decided for every symbol of a rank. A nil Match keeps everything.
type Match struct {
	query Query
	// These are indexed by symbol, and nil for a side that is left alone.
	host, device []bool
}

// on returns the symbols that a lane keeps, or nil if it is left alone.
func (m *Match) on(lane *profile.Lane) []bool {
	switch {
	case m == nil:
		return nil
	case lane.Kind.OnHost():
		return m.host
	}
	return m.device
}

// Match decides a query. The last answer is kept, since every pan asks again.
func (v *View) Match(query Query) *Match {
	if query.equal(Query{}) {
		return nil
	}
	if last := v.lastMatch.Load(); last != nil && last.query.equal(query) {
		return last
	}
	match := newMatch(v.Rank, query)
	v.lastMatch.Store(match)
	return match
}

func newMatch(rank *profile.Rank, query Query) *Match {
	named := symbolsWith(rank, func(text []byte) bool { return len(text) > 0 && string(text) == query.Name })
	var hostNamed, workNamed bool
	for i, is := range named {
		kind := rank.Symbols[i].Kind
		hostNamed = hostNamed || is && kind > profile.KindOther && kind < profile.KindKernel
		workNamed = workNamed || is && kind.IsWork()
	}
	// Events of no known kind, and instants, occur on either side.
	if query.Name != "" && !hostNamed && !workNamed {
		workNamed = true
		hostNamed = slices.Contains(named, true)
	}

	wanted := bytes.ToLower([]byte(query.Text))
	containing := symbolsWith(rank, func(text []byte) bool { return len(wanted) == 0 || bytes.Contains(bytes.ToLower(text), wanted) })
	side := func(byName bool, classes []profile.Class) []bool {
		if !byName && len(classes) == 0 && len(wanted) == 0 {
			return nil
		}
		kept := make([]bool, len(named))
		for i := range kept {
			symbol := &rank.Symbols[i]
			inClass := len(classes) == 0 || symbol.Kind.IsWork() && slices.Contains(classes, symbol.Class)
			kept[i] = containing[i] && inClass && (named[i] || !byName)
		}
		return kept
	}
	return &Match{query: query, host: side(hostNamed, nil), device: side(workNamed, query.Classes)}
}

// symbolsWith tells for each symbol whether any of its names passes the test,
// which sees each distinct name once.
func symbolsWith(rank *profile.Rank, test func(text []byte) bool) []bool {
	verdicts := make([]profile.Optional[bool], rank.Strings.Len())
	passes := func(id profile.StringID) bool {
		if !verdicts[id].Known {
			verdicts[id] = profile.Some(test(rank.Strings.Bytes(id)))
		}
		return verdicts[id].Value
	}
	passing := make([]bool, len(rank.Symbols))
	for i := range rank.Symbols {
		symbol := &rank.Symbols[i]
		passing[i] = passes(symbol.Name) || passes(symbol.Type) || passes(symbol.Short)
	}
	return passing
}
