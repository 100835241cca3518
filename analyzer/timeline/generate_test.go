package timeline

import (
	"fmt"
	"math/rand/v2"

	"pgregory.net/rapid"

	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/parser/profile"
)

const epoch = 1_700_000_000 * profile.Second

var (
	mainThread   = profile.Lane{Kind: profile.LaneOperators, Name: "main", Thread: "1"}
	mainFrames   = profile.Lane{Kind: profile.LaneFrames, Name: "main", Thread: "1"}
	launchThread = profile.Lane{Kind: profile.LaneOperators, Name: "launch", Thread: "2"}
	launchCalls  = profile.Lane{Kind: profile.LaneRuntime, Name: "launch", Thread: "2"}
)

func stream(number int) profile.Lane {
	return profile.Lane{Kind: profile.LaneStream, Name: fmt.Sprint("Stream ", number)}
}

// sketch builds a rank from a few lines, and keeps its arguments in memory.
type sketch struct {
	*profile.Builder
	args map[profile.ArgsID][]byte
}

func newSketch() *sketch {
	s := &sketch{args: map[profile.ArgsID][]byte{}}
	s.Builder = profile.NewBuilder(profile.Ascend, s)
	return s
}

func (s *sketch) Reserve(int) profile.ArgsID { return profile.ArgsID(len(s.args) + 1) }

func (s *sketch) Put(first profile.ArgsID, text []byte, ends []uint32) {
	start := uint32(0)
	for i, end := range ends {
		s.args[first+profile.ArgsID(i)], start = append([]byte{}, text[start:end]...), end
	}
}

func (s *sketch) add(lane profile.Lane, kind profile.Kind, name string, row profile.Row) {
	symbol := profile.Symbol{Kind: kind, Name: s.Intern(name), Class: profile.Class(len(name) % 3)}
	row.Site, row.Start = s.Site(lane, symbol), epoch+row.Start
	s.Add(row)
}

// view gives the gaps their causes in turn.
func (s *sketch) view() *View {
	rank := s.Build().Seal()[0]
	view := &View{Rank: rank, Index: Build(rank), Cover: breakdown.NewCover(rank), Gaps: &idle.Gaps{}}
	view.Args = func(id profile.ArgsID) ([]byte, error) { return s.args[id], nil }
	for piece := range view.Cover.Pieces(view.Cover.Wall()) {
		if piece.Bucket == breakdown.Idle {
			cause := breakdown.Cause(len(view.Gaps.List) % breakdown.CauseCount)
			view.Gaps.List = append(view.Gaps.List, idle.Gap{Start: piece.Start, End: piece.End, Cause: cause, Next: profile.NoSlice, Culprit: profile.NoSlice})
		}
	}
	return view
}

// drawView makes launch chains that nest, overlap, touch and have no length, in
// rows long enough for a pyramid of two levels. It also returns their extent.
func drawView(t *rapid.T) (*View, profile.Time) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	launches := rapid.SampledFrom([]int{1, 40, 300, 2500}).Draw(t, "launches")
	reach := rapid.SampledFrom([]profile.Time{4, 30, 3000}).Draw(t, "reach")
	upTo := func(limit profile.Time) profile.Time { return profile.Time(random.Int64N(int64(limit))) }
	s := newSketch()
	counter := s.NewSite()
	s.DefineCounter(counter, profile.Counter{Name: "clock"})
	var now profile.Time
	for i := range launches {
		key := uint64(i + 1)
		now += upTo(40)
		s.add(mainThread, profile.KindOperator, fmt.Sprint("op", random.IntN(12)), profile.Row{Start: now, Dur: upTo(reach)})
		s.add(mainThread, profile.KindEnqueue, "enqueue", profile.Row{Start: now + 1, Dur: upTo(3), Key: key})
		taken := now + 2 + upTo(20)
		s.add(launchThread, profile.KindDequeue, "dequeue", profile.Row{Start: taken, Dur: 5, Key: key})
		s.add(launchCalls, profile.KindRuntime, "launch", profile.Row{Start: taken + 1, Dur: 2, Key: key})
		kind := profile.KindKernel + profile.Kind(random.IntN(3))
		s.add(stream(random.IntN(2)), kind, fmt.Sprint("Kernel", random.IntN(12)), profile.Row{Start: taken - 5 + upTo(30), Dur: upTo(reach), Key: key})
		s.AddReading(profile.Reading{Site: counter, At: epoch + now, Value: random.NormFloat64()})
	}
	return s.view(), now + reach + 50
}

func drawWindow(t *rapid.T, extent profile.Time) Window {
	column := profile.Time(1) << rapid.IntRange(0, 17).Draw(t, "level")
	tile := rapid.Int64Range(-1, int64(extent/(column*Columns))+1).Draw(t, "tile")
	return Window{Start: epoch + profile.Time(tile)*column*Columns, Column: column}
}

func drawRange(t *rapid.T, extent profile.Time) (start, end profile.Time) {
	start = profile.Time(rapid.Int64Range(-20, int64(extent)).Draw(t, "start"))
	return start, start + profile.Time(rapid.Int64Range(1, int64(extent)).Draw(t, "length"))
}

func (v *View) slicesOf(row int) (ids []profile.SliceID) {
	t := v.Index.track(v.Rank, row)
	for position := range t.count {
		ids = append(ids, t.at(position))
	}
	return ids
}
