package swimlane

import (
	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
)

// Pick asks for a slice or gap: the one that Selected names, the one Move places
// from it along Track, or the one of Track at a time.
type Pick struct {
	Selected, Track string
	Move            int
	// With an Until after At, the longest gap between them is meant.
	At, Until profile.Time
}

// Selection is a slice or a gap, and what to draw for it. It is zero if there is nothing to select.
type Selection struct {
	Key     string  `json:"key"`
	Place   Place   `json:"place"`
	Related []Place `json:"related"`
	Arrows  []Arrow `json:"arrows"`
	Caller  string  `json:"caller"`
	Callee  string  `json:"callee"`
	// Panel is left for the caller to render from the fields below.
	Panel string `json:"panel"`

	Member timeline.Member `json:"-"`
	// One of these is set.
	Slice *timeline.Slice `json:"-"`
	Gap   *timeline.Gap   `json:"-"`
}

// Place is a stretch of a track.
type Place struct {
	Track string `json:"track"`
	From  int64  `json:"from"`
	To    int64  `json:"to"`
}

// Arrow is a link of a launch chain, or a flow that the capture draws.
type Arrow struct {
	From Place `json:"from"`
	To   Place `json:"to"`
	Flow bool  `json:"flow"`
}

// Select describes what a pick means.
func (a *Axis) Select(pick Pick) (*Selection, error) {
	picked, err := a.resolve(pick)
	if err != nil || picked.number < 0 {
		return &Selection{}, err
	}
	s := &Selection{Key: key(picked.Member, picked.letter, picked.number), Member: picked.Member, Related: []Place{}, Arrows: []Arrow{}}
	if picked.letter == gapLetter {
		a.describeGap(s, picked.Gap(picked.number))
		return s, nil
	}
	slice, err := picked.Slice(profile.SliceID(picked.number))
	if err != nil {
		return nil, err
	}
	a.describeSlice(s, slice)
	return s, nil
}

func (a *Axis) resolve(pick Pick) (target, error) {
	if pick.Selected != "" {
		picked, err := a.find("sel", pick.Selected, sliceLetter, gapLetter)
		switch {
		case err != nil || pick.Move == 0:
		case picked.letter == gapLetter:
			picked.number = min(max(picked.number+pick.Move, 0), picked.count()-1)
		default:
			var track target
			if track, err = a.find("track", pick.Track, rowLetter); err == nil && track.ID == picked.ID {
				picked.number = int(track.Beside(track.number, profile.SliceID(picked.number), pick.Move))
			}
		}
		return picked, err
	}
	track, err := a.find("track", pick.Track, rowLetter, statesLetter)
	if err != nil {
		return track, err
	}
	if track.letter == rowLetter {
		track.letter, track.number = sliceLetter, int(track.Nearest(track.number, track.Zero+pick.At))
		return track, nil
	}
	gap, found := track.LongestGap(track.Zero+pick.At, track.Zero+pick.Until)
	if !found {
		gap = track.GapNear(track.Zero + pick.At)
	}
	track.letter, track.number = gapLetter, gap
	return track, nil
}

func (a *Axis) place(member timeline.Member, place timeline.Place) Place {
	row := place.Row
	if a.options.ByOperator && place.OperatorRow != timeline.NoRow {
		row = place.OperatorRow
	}
	return Place{Track: key(member, rowLetter, row), From: int64(place.Start - member.Zero), To: int64(place.End - member.Zero)}
}

func (a *Axis) relate(s *Selection, places ...timeline.Place) {
	for _, place := range places {
		s.Related = append(s.Related, a.place(s.Member, place))
	}
}

func (a *Axis) join(s *Selection, arrows []timeline.Arrow, flow bool) {
	for _, arrow := range arrows {
		s.Arrows = append(s.Arrows, Arrow{From: a.place(s.Member, arrow.From), To: a.place(s.Member, arrow.To), Flow: flow})
		a.relate(s, arrow.From, arrow.To)
	}
}

func (a *Axis) describeSlice(s *Selection, slice *timeline.Slice) {
	s.Slice, s.Place = slice, a.place(s.Member, slice.Place)
	a.join(s, slice.Flows, true)
	a.join(s, slice.Chain, false)
	if len(slice.Callers) > 0 {
		s.Caller = SliceKey(s.Member, slice.Callers[0].Slice)
	}
	if len(slice.Launched.First) == 0 {
		return
	}
	// One link at a time toward the first work, so that going back retraces the way.
	next := slice.Launched.First[0].Slice
	for caller := range s.Member.Rank.Callers(next) {
		if caller == slice.Slice {
			break
		}
		next = caller
	}
	s.Callee = SliceKey(s.Member, next)
}

func (a *Axis) describeGap(s *Selection, gap *timeline.Gap) {
	s.Gap = gap
	s.Place = Place{Track: key(s.Member, statesLetter, 0), From: int64(gap.Start - s.Member.Zero), To: int64(gap.End - s.Member.Zero)}
	a.join(s, gap.Chain, false)
	if gap.Culprit.Known {
		a.relate(s, gap.Culprit.Value)
		s.Caller = SliceKey(s.Member, gap.Culprit.Value.Slice)
	}
	if gap.Next.Known {
		a.relate(s, gap.Next.Value)
		s.Callee = SliceKey(s.Member, gap.Next.Value.Slice)
	}
}

// Exactly names the gap or the work of the first rank that runs from start to end, if there is one.
func (a *Axis) Exactly(start, end profile.Time) string {
	member := a.Members[0]
	start, end = member.Zero+start, member.Zero+end
	if gap := member.GapNear(start); gap >= 0 && member.Gaps.List[gap].Start == start && member.Gaps.List[gap].End == end {
		return key(member, gapLetter, gap)
	}
	if id := member.WorkFrom(start, end); id != profile.NoSlice {
		return SliceKey(member, id)
	}
	return ""
}

// Found is a match of a search.
type Found struct {
	Key      string `json:"key"`
	Position int    `json:"position"`
	Count    int    `json:"count"`
}

// Search returns the match after the selected slice or, without one, after a
// time. A negative Move searches backwards.
func (a *Axis) Search(pick Pick) Found {
	from := timeline.Cursor{At: pick.At, Member: -1}
	if selected, err := a.find("sel", pick.Selected, sliceLetter); err == nil {
		id := profile.SliceID(selected.number)
		from = timeline.Cursor{At: selected.Rank.Slices.Start[id] - selected.Zero, Member: selected.position, Slice: id}
	}
	found := timeline.Search(a.Members, a.options.Query, from, pick.Move < 0)
	return Found{Key: SliceKey(a.Members[found.Member], found.Slice), Position: found.Position, Count: found.Count}
}
