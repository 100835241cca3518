package timeline

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

func TestRowsHoldEverySliceOnceAndNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		view, _ := drawView(t)
		s := &view.Rank.Slices
		collect := func(band Band) (all []profile.SliceID) {
			for row := range int(band.Rows) {
				ids := view.slicesOf(int(band.FirstRow) + row)
				for i := 1; i < len(ids); i++ {
					if s.End(ids[i-1]) > s.Start[ids[i]]+rounding || s.Start[ids[i-1]] > s.Start[ids[i]] {
						t.Fatalf("slices %d and %d overlap", ids[i-1], ids[i])
					}
				}
				all = append(all, ids...)
			}
			return slices.Sorted(slices.Values(all))
		}
		for i, lane := range view.Rank.Lanes {
			ids := collect(view.Index.Lanes[i])
			require.Len(t, slices.Compact(ids), int(lane.End-lane.First))
			require.Equal(t, [2]profile.SliceID{lane.First, lane.End - 1}, [2]profile.SliceID{ids[0], ids[len(ids)-1]})
		}
		var work []profile.SliceID
		for _, operator := range view.Index.Operators {
			work = append(work, collect(operator.Band)...)
		}
		require.Equal(t, slices.Sorted(slices.Values(view.Rank.Work)), slices.Sorted(slices.Values(work)))

		id := profile.SliceID(rapid.IntRange(0, s.Len()-1).Draw(t, "slice"))
		place := view.Place(id)
		require.Contains(t, view.slicesOf(place.Row), id)
		if view.Rank.SymbolOf(place.Slice).Kind.IsWork() {
			require.Contains(t, view.slicesOf(place.OperatorRow), id)
		}
		if caller := s.Caller[id]; caller != profile.NoSlice && view.Rank.LaneOf(caller) == view.Rank.LaneOf(id) {
			require.Greater(t, place.Row, view.Place(caller).Row)
		}
	})
}

// scanTile is Tile by a linear scan. Of equally long slices any may stand for a
// mark, so it names none.
func scanTile(view *View, row int, window Window, keep func(profile.SliceID) bool) (marks []Mark, longest []profile.Time) {
	s := &view.Rank.Slices
	ids := view.slicesOf(row)
	open := profile.Time(-1)
	for i, id := range ids {
		column := (s.Start[id] - window.Start) / window.Column
		isLast := i+1 == len(ids) || s.Start[ids[i+1]] >= window.Start+(column+1)*window.Column
		wide := s.Dur[id] >= window.Column
		entering := s.Start[id] < window.Start && wide && s.End(id) > window.Start
		if !keep(id) || !entering && (s.Start[id] < window.Start || column >= Columns) {
			continue
		}
		if column != open || wide && isLast {
			marks, longest = append(marks, Mark{Start: s.Start[id], Mix: &Mix{}}), append(longest, 0)
		}
		if open = column; entering {
			open = -1
		}
		last := len(marks) - 1
		marks[last].End, marks[last].Busy, marks[last].Count = s.End(id), marks[last].Busy+s.Dur[id], marks[last].Count+1
		marks[last].Mix.add(view.Rank.SymbolOf(id), s.Dur[id])
		longest[last] = max(longest[last], s.Dur[id])
	}
	return marks, longest
}

func TestTilesEqualALinearScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		view, extent := drawView(t)
		window := drawWindow(t, extent)
		match := view.Match(Query{Text: "1"})
		check := func(row int, got []Mark, keep func(profile.SliceID) bool) {
			want, longest := scanTile(view, row, window, keep)
			require.Len(t, got, len(want))
			for i, mark := range got {
				if mark.Mix != nil && *mark.Mix != *want[i].Mix || (mark.Mix != nil) != (view.Index.Rows[row].Mixed && mark.Count > 1) {
					t.Fatalf("row %d: got the mix %v, want %v", row, mark.Mix, want[i].Mix)
				}
				want[i].Slice, want[i].Mix = mark.Slice, mark.Mix
				if mark != want[i] || view.Rank.Slices.Dur[mark.Slice] != longest[i] || !keep(mark.Slice) {
					t.Fatalf("row %d: got %+v, want %+v with a slice of %d", row, mark, want[i], longest[i])
				}
			}
		}
		for row := range view.Index.Rows {
			plain := view.Tile(row, window, nil)
			require.LessOrEqual(t, len(plain), 2*Columns+1)
			check(row, plain, func(profile.SliceID) bool { return true })
			check(row, view.Tile(row, window, match)[len(plain):], func(id profile.SliceID) bool {
				return strings.Contains(view.Rank.Text(view.Rank.SymbolOf(id).Name), "1")
			})
		}
	})
}

func TestSumsEqualALinearScanAtEveryLevelOfThePyramid(t *testing.T) {
	const count = fanout*fanout*fanout*2 + 77
	s := newSketch()
	for i := range profile.Time(count) {
		s.add(stream(0), profile.KindKernel, "kkk"[i%3:], profile.Row{Start: i * 100_000, Dur: i * 7919 % 99_991})
	}
	view := s.view()
	track := view.Index.track(view.Rank, 0)
	require.True(t, view.Index.Rows[0].Direct)
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, count).Draw(t, "from")
		to := count - rapid.IntRange(0, count-from).Draw(t, "short of the end")
		busy, longest := track.sum(from, to)
		wantBusy, wantLongest := track.scan(from, to, noPeak)
		require.Equal(t, wantBusy, busy)
		require.Equal(t, wantLongest, longest)
		var wantMix Mix
		track.scanMix(&wantMix, from, to)
		require.Equal(t, wantMix, *track.mix(from, to))
		require.Equal(t, to, track.firstFrom(from, epoch+profile.Time(to)*100_000))
	})
}

func scanStates(view *View, start, end profile.Time) (times StateTimes) {
	for piece := range view.Cover.Pieces(start, end) {
		if piece.Bucket != breakdown.Idle {
			times[piece.Bucket] += min(piece.End, end) - max(piece.Start, start)
		}
	}
	for _, gap := range view.Gaps.List {
		times[IdleState(gap.Cause)] += max(min(gap.End, end)-max(gap.Start, start), 0)
	}
	return times
}

func TestStateTilesAccountForEveryNanosecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		view, extent := drawView(t)
		window := drawWindow(t, extent)
		var got StateTimes
		for _, mark := range view.StateTile(window) {
			got[mark.State] += mark.Time - max(window.Start-mark.Start, 0) - max(mark.End-window.end(), 0)
		}
		require.Equal(t, scanStates(view, window.Start, window.end()), got)
	})
}

func TestCounterTilesKeepTheExtremesAndTheLastValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		view, extent := drawView(t)
		window := drawWindow(t, extent)
		var want []Point
		for i, at := range view.Rank.Samples.At {
			value, last := view.Rank.Samples.Value[i], len(want)-1
			point := Point{At: at, Bounds: Bounds{value, value}, Last: value}
			switch {
			case at < window.Start:
				want = []Point{point}
			case at >= window.end():
			case last >= 0 && want[last].At >= window.Start && at < window.columnEnd(want[last].At):
				want[last].Bounds, want[last].Last = want[last].with(point.Bounds), value
			default:
				want = append(want, point)
			}
		}
		require.Equal(t, want, view.Series()[0].Tile(window))
	})
}

func TestSummariesEqualALinearScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		view, extent := drawView(t)
		start, end := drawRange(t, extent)
		summary := Summarise([]Member{{View: view, Zero: epoch}}, start, end, 100)
		start, end = epoch+start, epoch+end
		require.Equal(t, scanStates(view, start, end), summary.States[0])

		s := &view.Rank.Slices
		want, got := map[string]tally{}, map[string]tally{}
		for _, id := range view.Rank.Work {
			if s.Start[id] < end && (s.End(id) > start || s.Start[id] == start) {
				name := view.Label(s.Symbol[id])
				total := want[name]
				total.add(min(s.End(id), end)-max(s.Start[id], start), 1)
				want[name] = total
			}
		}
		for _, kernel := range summary.Kernels {
			got[kernel.Type] = tally{time: kernel.Time, count: kernel.Count}
		}
		require.Equal(t, want, got)
	})
}

func TestSearchWalksTheMatchesOfAllRanksInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		view, _ := drawView(t)
		members := []Member{{View: view, Zero: epoch}, {View: view, Zero: epoch + profile.Time(rapid.IntRange(0, 2).Draw(t, "shift"))}}
		var want []Cursor
		for i, member := range members {
			for id, symbol := range view.Rank.Slices.Symbol {
				if strings.Contains(view.Label(symbol), "Kernel1") {
					want = append(want, Cursor{view.Rank.Slices.Start[id] - member.Zero, i, profile.SliceID(id)})
				}
			}
		}
		slices.SortFunc(want, Cursor.compare)
		query, count := Query{Text: "kERNEL1"}, len(want)
		if count == 0 {
			require.Zero(t, Search(members, query, Cursor{}, false))
			return
		}
		at := rapid.IntRange(0, count-1).Draw(t, "match")
		next, previous := (at+1)%count, (at+count-1)%count
		require.Equal(t, Found{want[next], next + 1, count}, Search(members, query, want[at], false))
		require.Equal(t, Found{want[previous], previous + 1, count}, Search(members, query, want[at], true))
	})
}

func TestLaunchedWorkIsTheReverseOfTheCallers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		view, _ := drawView(t)
		root := profile.SliceID(rapid.IntRange(0, int(slices.Min(view.Rank.Work))-1).Draw(t, "host slice"))
		var want Launched
		for _, id := range view.Rank.Work {
			if slices.Contains(slices.Collect(view.Rank.Callers(id)), root) {
				want.Count++
				want.Time += view.Rank.Slices.Dur[id]
			}
		}
		got := view.launchedBy(root)
		require.Len(t, got.First, min(want.Count, listed))
		got.First = nil
		require.Equal(t, want, got)
	})
}
