package chart

import (
	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
	"stepscope/web/locale"
)

const flameRow = 22

// frame is a node in its place. from and size are percentages of the width.
type frame struct {
	extent
	node  *kernels.Node
	depth int
}

// framesOf lays a tree out from the top. The focus and its ancestors take the whole width.
func framesOf(root *kernels.Node, focus int) (frames []frame, depth int) {
	for root.ID != focus && focus > root.ID && len(root.Children) == 1 {
		frames, depth, root = append(frames, frame{extent{0, 100}, root, depth}), depth+1, &root.Children[0]
	}
	var place func(node *kernels.Node, from float64, level int)
	place = func(node *kernels.Node, from float64, level int) {
		frames, depth = append(frames, frame{extent{from, node.Device.Percent(root.Device)}, node, level}), max(depth, level+1)
		for i := range node.Children {
			place(&node.Children[i], from, level+1)
			from += node.Children[i].Device.Percent(root.Device)
		}
	}
	place(root, 0, depth)
	return frames, depth
}

func (f frame) label(l *locale.Locale) string {
	if f.depth == 0 {
		return l.T("attribution.all_work")
	}
	return f.node.Name
}

func (f frame) tip(l *locale.Locale, whole profile.Time) string {
	return f.label(l) + "\n" + l.T("attribution.frame", "time", f.node.Device, "share", locale.Percent(f.node.Device.Percent(whole)), "count", locale.Count(f.node.Calls))
}
