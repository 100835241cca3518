package steps

import (
	"cmp"
	"slices"

	"stepscope/parser/profile"
)

// This file recovers steps from the order of kernels alone. The sequence repeats
// at several scales (layer, pass, request), and nothing in its form says which is
// the step. What does is the model's depth: a pass runs all its layers once. So
// distance is measured in attention kernels, which also makes prefill and decode
// passes about equally long. An anchor is a kernel type that occurs once a pass.
// All of it is a few sweeps over the work, and one sort of each type's distances.

const (
	// A stretch this many times shallower than a pass is a draft pass, or lies between two calls of the anchor in one pass.
	shallowShare = 6
	// modelDepth is more layers than a hybrid model's repeating block has.
	modelDepth = 8
)

type sequence struct {
	rank *profile.Rank
	// depth[i] counts the layer kernels before position i of the work.
	depth []int32
	// layerClass is attention, or matmul in a capture without it.
	layerClass profile.Class
}

func (s *sequence) symbol(at int) *profile.Symbol { return s.rank.SymbolOf(s.rank.Work[at]) }

func (s *sequence) measureDepth() {
	if s.depth != nil {
		return
	}
	s.depth = make([]int32, len(s.rank.Work)+1)
	for _, s.layerClass = range [...]profile.Class{profile.ClassAttention, profile.ClassMatmul} {
		for at := range s.rank.Work {
			if s.depth[at+1] = s.depth[at]; s.symbol(at).Class == s.layerClass {
				s.depth[at+1]++
			}
		}
		if s.depth[len(s.rank.Work)] > 0 {
			return
		}
	}
}

func (s *sequence) cut(training bool) ([]cut, Method) {
	if !training {
		if cuts, method := s.cutAtTokenPicks(); cuts != nil {
			return cuts, method
		}
	}
	s.measureDepth()
	types := s.positionsByType(func(symbol *profile.Symbol) bool { return symbol.Kind != profile.KindCopy })
	if !training && s.layerClass == profile.ClassAttention {
		if marks := s.findAnchor(types); marks != nil {
			return s.cutAround(marks), s.method(marks[0], Medium)
		}
	} else if cuts := s.cutEvenly(types); cuts != nil {
		return cuts, Method{Signal: ByRepetition, Confidence: Low}
	}
	return []cut{{marker: profile.NoSlice}}, Method{Signal: ByNothing, Confidence: Low}
}

func (s *sequence) method(anchor int32, confidence string) Method {
	return Method{Signal: ByRepetition, Confidence: confidence, Anchor: s.rank.Text(s.symbol(int(anchor)).Short)}
}

// positionsByType lists where in the work each wanted kernel type occurs.
func (s *sequence) positionsByType(wanted func(*profile.Symbol) bool) [][]int32 {
	const unwanted = -1
	typeOf, numbers := make([]int32, len(s.rank.Symbols)), make([]int32, s.rank.Strings.Len())
	types := int32(0)
	for i := range typeOf {
		symbol := &s.rank.Symbols[i]
		if typeOf[i] = unwanted; symbol.Kind.IsWork() && wanted(symbol) {
			if numbers[symbol.Type] == 0 {
				types++
				numbers[symbol.Type] = types
			}
			typeOf[i] = numbers[symbol.Type] - 1
		}
	}
	if types == 0 {
		return nil
	}
	counts, total := make([]int32, types), 0
	for _, id := range s.rank.Work {
		if of := typeOf[s.rank.Slices.Symbol[id]]; of != unwanted {
			counts[of]++
			total++
		}
	}
	positions, room := make([][]int32, types), make([]int32, total)
	for of, count := range counts {
		positions[of], room = room[:0:count], room[count:]
	}
	for at, id := range s.rank.Work {
		if of := typeOf[s.rank.Slices.Symbol[id]]; of != unwanted {
			positions[of] = append(positions[of], int32(at))
		}
	}
	return slices.DeleteFunc(positions, func(list []int32) bool { return len(list) == 0 })
}

// cutAtTokenPicks anchors on sampling. It returns nil if the capture does not sample.
func (s *sequence) cutAtTokenPicks() ([]cut, Method) {
	var best []int32
	deep := false
	for _, positions := range s.positionsByType(func(symbol *profile.Symbol) bool { return symbol.Role == profile.RoleTokenPick }) {
		s.measureDepth()
		// Routing and quantisation take a maximum in every layer, with a kernel of the same family.
		marks := s.passEnds(positions)
		spansModel := len(marks) > 0 && s.passDepth(s.distances(marks)) >= modelDepth
		if spansModel && !deep || spansModel == deep && len(marks) > len(best) {
			best, deep = marks, spansModel
		}
	}
	if best == nil {
		return nil, Method{}
	}
	confidence := Medium
	if len(best) > 2 && s.isRegular(best) {
		confidence = High
	}
	return s.cutAround(best), s.method(best[0], confidence)
}

// distances returns the depth before each mark and after the last.
func (s *sequence) distances(marks []int32) []int32 {
	distances, from := make([]int32, 0, len(marks)+1), int32(0)
	for _, mark := range marks {
		distances, from = append(distances, s.depth[mark]-from), s.depth[mark]
	}
	return append(distances, s.depth[len(s.depth)-1]-from)
}

// passDepth is the distance that the middle layer kernel lies in, so that many short ones do not sway it.
func (s *sequence) passDepth(distances []int32) int32 {
	covered := int32(0)
	for _, distance := range slices.Sorted(slices.Values(distances)) {
		if covered += distance; covered > s.depth[len(s.depth)-1]/2 {
			return distance
		}
	}
	return 0
}

// passEnds keeps the last of each cluster of positions.
func (s *sequence) passEnds(positions []int32) (marks []int32) {
	distances := s.distances(positions)
	pass := s.passDepth(distances)
	for i, position := range positions {
		if pass > 0 && (i+1 == len(positions) || distances[i+1]*shallowShare > pass) {
			marks = append(marks, position)
		}
	}
	return marks
}

// isRegular reports whether the marks cover the capture without long holes.
func (s *sequence) isRegular(marks []int32) bool {
	distances := s.distances(marks)
	usual := profile.Percentile(slices.Clone(distances[1:len(marks)]), 50)
	holes := int32(0)
	for _, distance := range distances {
		// Linear attention runs up to three times as many kernels in prefill.
		if distance > 4*usual {
			holes += distance
		}
	}
	return holes <= s.depth[len(s.depth)-1]/10
}

// findAnchor returns the marks of the finest repetition that spans a whole
// model, or else of the coarsest that spans several layers and pauses as passes do.
func (s *sequence) findAnchor(types [][]int32) (coarsest []int32) {
	type scale struct {
		marks []int32
		types int
	}
	byCount := map[int]*scale{}
	var scales []*scale
	for _, positions := range types {
		if len(positions) < 2 || len(positions) > int(s.depth[len(s.depth)-1])/2 {
			continue
		}
		if marks := s.passEnds(positions); len(marks) > 1 && s.isRegular(marks) {
			if byCount[len(marks)] == nil {
				byCount[len(marks)] = &scale{marks: marks}
				scales = append(scales, byCount[len(marks)])
			}
			byCount[len(marks)].types++
		}
	}
	// One type alone can repeat by chance.
	if slices.ContainsFunc(scales, func(of *scale) bool { return of.types > 1 && s.layersBetween(of.marks) >= modelDepth }) {
		scales = slices.DeleteFunc(scales, func(of *scale) bool { return of.types == 1 })
	}
	slices.SortFunc(scales, func(a, b *scale) int { return cmp.Compare(len(b.marks), len(a.marks)) })
	for _, of := range scales {
		switch layers := s.layersBetween(of.marks); {
		case layers >= modelDepth:
			return of.marks
		case layers > 1 && (coarsest == nil || 2*len(of.marks) < len(coarsest)) && s.pausesBetween(of.marks):
			coarsest = of.marks
		}
	}
	return coarsest
}

// pausesBetween reports whether the device waited for the host between the middle two marks.
func (s *sequence) pausesBetween(marks []int32) bool {
	const longestDispatch = 30 * profile.Microsecond
	_, pause := s.longestPause(int(marks[len(marks)/2-1])+1, int(marks[len(marks)/2]))
	return pause > longestDispatch
}

// layersBetween counts the calls of the most frequent layer kernel between the middle two marks.
func (s *sequence) layersBetween(marks []int32) (layers int) {
	calls := map[profile.StringID]int{}
	for at := marks[len(marks)/2-1]; at < marks[len(marks)/2]; at++ {
		if symbol := s.symbol(int(at)); symbol.Class == s.layerClass {
			calls[symbol.Type]++
			layers = max(layers, calls[symbol.Type])
		}
	}
	return layers
}
