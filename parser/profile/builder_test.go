package profile

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// sketch adds named slices to a builder.
type sketch struct{ *Builder }

func (s sketch) put(lane Lane, kind Kind, name string, start, end Time, key uint64) SiteID {
	site := s.Site(lane, Symbol{Kind: kind, Name: s.Intern(name)})
	s.Add(Row{Start: start, Dur: end - start, Key: key, Site: site})
	return site
}

func chainOf(rank *Rank, id SliceID) (names []string) {
	for caller := range rank.Callers(id) {
		names = append(names, rank.Text(rank.SymbolOf(caller).Name))
	}
	return names
}

func TestOrderIsThatOfAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var starts, durs []Time
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 99), 0, 200).Draw(t, "slices") {
			starts, durs = append(starts, Time(n/4)), append(durs, Time(n%4))
		}
		want := identity(len(starts))
		slices.SortStableFunc(want, func(i, j int32) int { return cmp.Or(cmp.Compare(starts[i], starts[j]), cmp.Compare(durs[j], durs[i])) })
		got := identity(len(starts))
		permute(got, orderOf(starts, durs))
		require.Equal(t, want, got)
	})
}

func TestEveryKeyFindsItsCall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := sketch{NewBuilder(DCU, nil)}
		calls := rapid.SliceOfNDistinct(rapid.Uint64Range(1, 400), 0, 300, rapid.ID).Draw(t, "calls")
		for i, key := range calls {
			s.put(Lane{Kind: LaneRuntime}, KindRuntime, "", Time(i), Time(i+1), key)
		}
		kernels := rapid.SliceOfN(rapid.Uint64Range(0, 400), 1, 300).Draw(t, "kernels")
		for i, key := range kernels {
			s.put(Lane{Kind: LaneStream}, KindKernel, "", Time(i), Time(i+1), key)
		}
		rank := s.Build().Seal()[0]
		for i, id := range rank.Work {
			require.EqualValues(t, slices.Index(calls, kernels[i]), rank.Slices.Caller[id])
		}
	})
}

func TestAKernelLeadsBackThroughTheLaunchQueue(t *testing.T) {
	s := sketch{NewBuilder(Ascend, nil)}
	main, queue := Lane{Kind: LaneOperators, Thread: "1"}, Lane{Kind: LaneOperators, Thread: "2"}
	stream := s.put(Lane{Kind: LaneStream}, KindKernel, "MatMul", 50, 60, 7)
	s.put(Lane{Kind: LaneStream}, KindKernel, "Add", 70, 80, 0)
	s.put(main, KindEnqueue, "enqueue", 12, 14, 3)
	s.put(main, KindOperator, "aten::mm", 10, 20, 0)
	caller := s.put(main, KindOperator, "aten::add", 20, 25, 0)
	s.put(main, KindAnnotation, "step", 0, 100, 0)
	s.put(queue, KindDequeue, "dequeue", 30, 40, 3)
	s.put(Lane{Kind: LaneRuntime, Thread: "2"}, KindRuntime, "launch", 32, 34, 7)
	s.AddArrows(func() []Arrow { return []Arrow{{From: Anchor{21, caller}, To: Anchor{70, stream}}} })

	rank := s.Build().Seal()[0]
	assert.Equal(t, []string{"launch", "dequeue", "enqueue", "aten::mm", "step"}, chainOf(rank, rank.Work[0]))
	assert.Equal(t, []string{"aten::add", "step"}, chainOf(rank, rank.Work[1]))
	assert.Equal(t, "aten::mm", rank.Text(rank.SymbolOf(rank.Innermost(&rank.Lanes[0], 15)).Name))
	assert.Equal(t, NoSlice, rank.Innermost(&rank.Lanes[0], 100))
}

func TestSealGivesEachDeviceItsOwnRank(t *testing.T) {
	s := sketch{NewBuilder(DCU, nil)}
	for _, process := range []string{"b", "a"} {
		s.put(Lane{Kind: LaneRuntime, Process: process}, KindRuntime, "launch of "+process, 0, 1, 1)
		s.put(Lane{Kind: LaneStream, Process: process}, KindKernel, "k", 2, 3, 1)
	}
	s.put(Lane{Kind: LaneStream, Process: "b", Device: 1}, KindKernel, "k", 2, 3, 1)
	var chains []string
	for _, rank := range s.Build().Seal() {
		require.Len(t, rank.Work, 1)
		assert.Equal(t, 2, rank.CompleteEvents)
		chains = append(chains, chainOf(rank, rank.Work[0])...)
	}
	assert.Equal(t, []string{"launch of a", "launch of b", "launch of b"}, chains)
}
