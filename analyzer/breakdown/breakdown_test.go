package breakdown

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"stepscope/parser/profile"
)

const horizon = 1200

// randomRank also returns the bucket of every nanosecond, painted one by one.
func randomRank(t *rapid.T) (*profile.Rank, []Bucket) {
	b := profile.NewBuilder(profile.DCU, nil)
	painted := make([]Bucket, horizon)
	for i := range painted {
		painted[i] = Idle
	}
	for range rapid.IntRange(1, 200).Draw(t, "count") {
		kind := profile.Kind(rapid.IntRange(int(profile.KindKernel), int(profile.KindCopy)).Draw(t, "kind"))
		class := profile.Class(rapid.IntRange(0, 2).Draw(t, "class"))
		start, dur := rapid.IntRange(0, horizon-21).Draw(t, "start"), rapid.IntRange(0, 20).Draw(t, "dur")
		lane := profile.Lane{Kind: profile.LaneStream, Name: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "lane")}
		b.Add(profile.Row{Start: profile.Time(start), Dur: profile.Time(dur), Site: b.Site(lane, profile.Symbol{Kind: kind, Class: class})})
		for at := start; at < start+dur; at++ {
			painted[at] = min(painted[at], BucketOf(kind))
		}
	}
	return b.Build().Seal()[0], painted
}

func TestCoverAgreesWithPaintingEveryNanosecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rank, painted := randomRank(t)
		cover := NewCover(rank)
		first, last := cover.Wall()
		wantFirst, wantLast := rank.Extent()
		require.Equal(t, [2]profile.Time{wantFirst, wantLast}, [2]profile.Time{first, last})

		from, to := profile.Time(rapid.IntRange(-5, horizon).Draw(t, "from")), profile.Time(rapid.IntRange(0, horizon).Draw(t, "to"))
		var want [BucketCount]profile.Time
		for at := max(from, first); at < min(to, last); at++ {
			want[painted[at]]++
		}
		got := cover.Between(from, to)
		require.Equal(t, want, [BucketCount]profile.Time{got.Compute, got.Communication, got.Copy, got.Idle})
		require.Equal(t, last-first, cover.Total().Wall)
		for piece := range cover.Pieces(from, to) {
			require.Equal(t, painted[piece.Start], piece.Bucket)
			require.Equal(t, painted[piece.End-1], piece.Bucket)
		}
	})
}

func TestClassesAddUpToTheComputeBucketOfEachStretch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rank, _ := randomRank(t)
		cover := NewCover(rank)
		first, last := cover.Wall()
		edges := []profile.Time{first, first + (last-first)/3, first + (last-first)/2, last}
		for i, classes := range SplitCompute(rank, edges[:3]) {
			var sum profile.Time
			for _, part := range classes {
				sum += part
			}
			require.Equal(t, cover.Between(edges[i], edges[i+1]).Compute, sum)
		}
	})
}

func TestTheLargestWasteFromTwentyIsTheBottleneck(t *testing.T) {
	for _, c := range []struct {
		compute, communication, copy profile.Time
		causes                       CauseTimes
		want                         Bottleneck
		scores                       Scores
	}{
		{81, 0, 0, CauseTimes{CauseLaunch: 19}, ComputeBound, Scores{Host: 19, Compute: 81}},
		{80, 0, 0, CauseTimes{CauseLaunch: 10, CauseUnknown: 10}, HostBound, Scores{Host: 20, Compute: 80}},
		{40, 10, 0, CauseTimes{CauseSync: 25, CausePeerWait: 25}, CommunicationBound, Scores{Host: 25, Communication: 35, Compute: 40}},
		{20, 0, 30, CauseTimes{CauseQueue: 50}, CopyBound, Scores{Compute: 70, Copy: 30}},
		{90, 0, 0, CauseTimes{CauseGC: 10, CauseNoLoad: 900}, ComputeBound, Scores{Host: 10, Compute: 90}},
	} {
		times := Times{Compute: c.compute, Communication: c.communication, Copy: c.copy}
		for _, idle := range c.causes {
			times.Idle += idle
		}
		times.Wall = times.Compute + times.Communication + times.Copy + times.Idle
		verdict := Judge(times, c.causes)
		assert.Equal(t, c.want, verdict.Bottleneck)
		assert.Equal(t, c.scores, verdict.Scores.Value)
	}
	assert.Equal(t, Unknown, Judge(Times{}, CauseTimes{}).Bottleneck)
}
