package kernels

import (
	"bytes"
	"cmp"
	"slices"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Node is one path of host calls, top down, with the device time it launched.
// The leaves are kernels.
type Node struct {
	// ID is the same whenever the same filter is asked again. The root is 0.
	ID   int          `json:"id"`
	Name string       `json:"name"`
	Kind profile.Kind `json:"kind"`
	// Kernel is a leaf's full name.
	Kernel string `json:"kernel,omitempty"`
	// Class is the one that leads among the children, by time.
	Class    profile.Class `json:"class"`
	Calls    int64         `json:"kernel_calls"`
	Device   profile.Time  `json:"device_us"`
	Children []Node        `json:"children,omitempty"`
}

// TreeQuery asks for a top-down tree.
type TreeQuery struct {
	Filter
	// AllFrames shows every Python frame, and not only the modules.
	AllFrames bool
	// Focus is the ID of the node to open. Its ancestors come with it, and nothing beside them.
	Focus int
}

// A tree is cut where it could no longer be drawn. Focus opens what was left out.
const (
	smallestShare = 1000
	deepest       = 48
)

type branch struct {
	symbol                      profile.SymbolID
	parent, firstChild, sibling int32
	calls                       int64
	device                      profile.Time
	// mostly is the class that leads among the children.
	mostly profile.Class
}

// treeBuilder visits each host slice once at most, whatever the number of kernels below it.
type treeBuilder struct {
	rank     *profile.Rank
	shown    []bool
	branches []branch
	children map[uint64]int32
	// branchOf holds one more than the branch of each host slice, or zero until it is needed.
	branchOf []int32
	// recent remembers each symbol's last parent and branch, which spares most look-ups.
	recent [][2]int32
	path   []profile.SliceID
	// hasFrames spares the search for Python frames in captures without them.
	hasFrames bool
}

// TopDown groups the filtered device work by the host calls that launched it.
// Work without a launch hangs directly from the root.
func TopDown(rank *profile.Rank, found []steps.Step, query TreeQuery) Node {
	b := &treeBuilder{
		rank: rank, shown: make([]bool, len(rank.Symbols)), branches: make([]branch, 1), children: map[uint64]int32{},
		branchOf: make([]int32, rank.Slices.Len()), recent: make([][2]int32, len(rank.Symbols)),
		hasFrames: slices.ContainsFunc(rank.Lanes, func(lane profile.Lane) bool { return lane.Kind == profile.LaneFrames }),
	}
	for i := range b.shown {
		switch symbol := &rank.Symbols[i]; symbol.Kind {
		case profile.KindFrame:
			b.shown[i] = query.AllFrames || bytes.HasPrefix(rank.Strings.Bytes(symbol.Name), []byte("nn.Module"))
		case profile.KindRuntime:
			b.shown[i] = symbol.Role == profile.RoleGraphLaunch
		default:
			b.shown[i] = Host.lists(symbol)
		}
	}
	query.on(rank, found).selectSide(Device).each(func(id profile.SliceID) {
		leaf := b.child(b.branchAt(rank.Slices.Caller[id]), rank.Slices.Symbol[id])
		b.branches[leaf].calls++
		b.branches[leaf].device += rank.Slices.Dur[id]
	})
	b.sumUp()

	focus := int32(0)
	if query.Focus > 0 && query.Focus < len(b.branches) {
		focus = int32(query.Focus)
	}
	node := b.grow(focus, b.branches[focus].device/smallestShare, deepest)
	for at := focus; at != 0; {
		at = b.branches[at].parent
		above := b.grow(at, 0, 0)
		above.Children = []Node{node}
		node = above
	}
	return node
}

// outer is what a slice ran in. Frames and operators nest in each other but lie
// on separate lanes, so it is the later of the caller and what the other lane ran.
// That one began strictly earlier than the slice, so no chain can loop.
func (b *treeBuilder) outer(id profile.SliceID) profile.SliceID {
	all := &b.rank.Slices
	caller, kind := all.Caller[id], b.rank.SymbolOf(id).Kind
	if !b.hasFrames || kind == profile.KindDequeue {
		return caller
	}
	otherKind := profile.LaneFrames
	if kind == profile.KindFrame {
		otherKind = profile.LaneOperators
	}
	lane := b.rank.Sibling(b.rank.LaneOf(id), otherKind)
	if lane == nil {
		return caller
	}
	other := b.rank.Innermost(lane, all.Start[id])
	for lane.Holds(other) && (all.Start[other] >= all.Start[id] || all.End(other) < all.Start[id]+all.Dur[id]/2) {
		other = all.Caller[other]
	}
	if lane.Holds(other) && (caller == profile.NoSlice || all.Start[other] > all.Start[caller]) {
		return other
	}
	return caller
}

func (b *treeBuilder) branchAt(id profile.SliceID) (at int32) {
	b.path = b.path[:0]
	for ; id != profile.NoSlice; id = b.outer(id) {
		if known := b.branchOf[id]; known != 0 {
			at = known - 1
			break
		}
		b.path = append(b.path, id)
	}
	for _, id := range slices.Backward(b.path) {
		if symbol := b.rank.Slices.Symbol[id]; b.shown[symbol] {
			at = b.child(at, symbol)
		}
		b.branchOf[id] = at + 1
	}
	return at
}

func (b *treeBuilder) child(parent int32, symbol profile.SymbolID) int32 {
	if last := b.recent[symbol]; last[0] == parent && last[1] != 0 {
		return last[1]
	}
	// An operator and its kernel can share a name.
	of := &b.rank.Symbols[symbol]
	key := uint64(parent)<<33 | uint64(of.Type)<<1
	if of.Kind.IsWork() {
		key++
	}
	at, known := b.children[key]
	if !known {
		at = int32(len(b.branches))
		b.branches = append(b.branches, branch{symbol: symbol, parent: parent, sibling: b.branches[parent].firstChild, mostly: of.Class})
		b.children[key], b.branches[parent].firstChild = at, at
	}
	b.recent[symbol] = [2]int32{parent, at}
	return at
}

// sumUp passes times and classes upward. Children always come after their parent.
func (b *treeBuilder) sumUp() {
	for at := range slices.Backward(b.branches) {
		parent := &b.branches[at]
		var byClass [profile.ClassCount]profile.Time
		for child := parent.firstChild; child != 0; child = b.branches[child].sibling {
			below := &b.branches[child]
			parent.calls, parent.device = parent.calls+below.calls, parent.device+below.device
			if byClass[below.mostly] += below.device; byClass[below.mostly] > byClass[parent.mostly] {
				parent.mostly = below.mostly
			}
		}
	}
}

func (b *treeBuilder) grow(at int32, smallest profile.Time, levels int) Node {
	from := &b.branches[at]
	node := Node{ID: int(at), Class: from.mostly, Calls: from.calls, Device: from.device}
	if at != 0 {
		symbol := &b.rank.Symbols[from.symbol]
		node.Name, node.Kind = b.rank.Text(symbol.Short), symbol.Kind
		if symbol.Kind.IsWork() {
			node.Kernel = b.rank.Text(symbol.Type)
		}
	}
	for child := from.firstChild; child != 0 && levels > 0; child = b.branches[child].sibling {
		if b.branches[child].device > smallest {
			node.Children = append(node.Children, b.grow(child, smallest, levels-1))
		}
	}
	slices.SortFunc(node.Children, func(x, y Node) int { return cmp.Or(cmp.Compare(y.Device, x.Device), cmp.Compare(x.ID, y.ID)) })
	return node
}
