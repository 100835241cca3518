package vocabulary

import "strings"

// glossary finds known terms in a name, in one pass over a trie.
//
// Names are read as words, split at punctuation, at digits and where the case
// rises, so MatMulV2, mat_mul and matmul all hold the term "matmul". A term
// covers whole words: "cat" is not in "scatter". One that ends in * may stop
// inside a word, and ^ and $ tie it to the start and the end of the name.
type glossary struct {
	nodes []glossaryNode
}

type glossaryNode struct {
	next [symbolCount]uint16
	// whole and open are one more than the first entry whose term ends here.
	whole, open uint8
}

// Letters and digits are symbols 1 to 36. Zero separates words.
const (
	symbolStart = 37 + iota
	symbolEnd
	symbolCount
)

const noEntry = -1

func symbolOf(c byte) uint8 {
	switch {
	case isLower(c | 0x20):
		return c | 0x20 - 'a' + 1
	case isDigit(c):
		return c - '0' + 27
	}
	return 0
}

func isLower(c byte) bool { return c-'a' < 26 }
func isUpper(c byte) bool { return c-'A' < 26 }
func isDigit(c byte) bool { return c-'0' < 10 }

// newGlossary indexes the terms of count entries.
func newGlossary(count int, termsOf func(entry int) string) *glossary {
	size := 1
	for entry := range count {
		size += len(termsOf(entry))
	}
	g := &glossary{nodes: make([]glossaryNode, 1, size)}
	for entry := count - 1; entry >= 0; entry-- {
		for term := range strings.FieldsSeq(termsOf(entry)) {
			term, open := strings.CutSuffix(term, "*")
			if node := g.add(term); open {
				node.open = uint8(entry + 1)
			} else {
				node.whole = uint8(entry + 1)
			}
		}
	}
	return g
}

func (g *glossary) add(term string) *glossaryNode {
	at := uint16(0)
	for _, c := range []byte(term) {
		symbol := symbolOf(c)
		switch c {
		case '^':
			symbol = symbolStart
		case '$':
			symbol = symbolEnd
		}
		if g.nodes[at].next[symbol] == 0 {
			g.nodes[at].next[symbol] = uint16(len(g.nodes))
			g.nodes = append(g.nodes, glossaryNode{})
		}
		at = g.nodes[at].next[symbol]
	}
	return &g.nodes[at]
}

// beginsWord flags the first symbol of a word in a spelling.
const beginsWord = 0x80

func spell(into []uint8, name string) []uint8 {
	into = append(into, symbolStart|beginsWord)
	for i := range len(name) {
		c, symbol := name[i], symbolOf(name[i])
		if symbol == 0 {
			continue
		}
		if i == 0 || symbolOf(name[i-1]) == 0 || isDigit(c) != isDigit(name[i-1]) ||
			isUpper(c) && (isLower(name[i-1]) || i+1 < len(name) && isLower(name[i+1])) {
			symbol |= beginsWord
		}
		into = append(into, symbol)
	}
	return append(into, symbolEnd|beginsWord)
}

// find returns the first entry that has a term in name, or noEntry.
func (g *glossary) find(name string) int {
	var room [256]uint8
	spelling := spell(room[:0], name)
	// An absent entry is zero, which wraps round to the largest value.
	const none = ^uint8(0)
	best := none
	for first, symbol := range spelling {
		if symbol&beginsWord == 0 {
			continue
		}
		node := &g.nodes[0]
		for i := first; i < len(spelling); i++ {
			next := node.next[spelling[i]&^beginsWord]
			if next == 0 {
				break
			}
			node = &g.nodes[next]
			best = min(best, node.open-1)
			if i+1 == len(spelling) || spelling[i+1]&beginsWord != 0 {
				best = min(best, node.whole-1)
			}
		}
	}
	if best == none {
		return noEntry
	}
	return int(best)
}
