package ranks_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/fixtures"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

func fourRanks(vendor fixtures.Vendor) fixtures.Scenario { return fixtures.TensorParallel(vendor, 4) }

// disguise hides what real captures hide: the clocks' offset and, in graphs, the group's name.
func disguise(s *fixtures.Scenario) {
	s.ClockSkew = time.Duration(s.Seed) * 1300 * time.Microsecond
	if s.Seed%2 == 0 {
		s.Mode = fixtures.FullGraph
	}
}

func TestCleanRunsRaiseNothing(t *testing.T) {
	examined.Vary(t, fourRanks, func(t *testing.T, s fixtures.Scenario) {
		disguise(&s)
		result, truth := examined.Simulated(t, s)
		assert.Empty(t, result.LateRanks)
		assert.Empty(t, result.Cluster.SlowLinks)
		assert.Empty(t, result.Cluster.Stages)
		assert.Empty(t, result.Warnings)
		for i, share := range result.Cluster.Shares {
			assert.EqualValues(t, truth.Ranks[i].Waiting, share.Waiting)
			assert.EqualValues(t, truth.Ranks[i].Transfer, share.Transfer)
		}
	})
}

func TestALateRankIsFoundWithItsCostAndReason(t *testing.T) {
	for bucket, plant := range map[breakdown.Bucket]func(*fixtures.Scenario, int){
		breakdown.Compute: func(s *fixtures.Scenario, rank int) {
			s.SlowKernels = map[int]float64{rank: 1.05 + 0.05*float64(s.Seed)}
		},
		breakdown.Idle: func(s *fixtures.Scenario, rank int) {
			s.Mode, s.SlowHost = fixtures.Eager, map[int]float64{rank: 4 + float64(s.Seed)}
		},
	} {
		examined.Vary(t, fourRanks, func(t *testing.T, s fixtures.Scenario) {
			disguise(&s)
			culprit := int(s.Seed % 4)
			plant(&s, culprit)
			result, truth := examined.Simulated(t, s)
			require.Equal(t, []int{culprit}, result.LateRanks)
			late := result.Cluster.Late[0]
			assert.InEpsilon(t, int64(truth.Ranks[culprit].KeptWaiting), int64(late.Cost), 0.1)
			assert.Equal(t, bucket, late.Bucket)
			assert.Equal(t, culprit, late.Evidence.Rank)
		})
	}
}

func TestTwoLateRanksOfOneGroupAreBothNamed(t *testing.T) {
	s := fixtures.TensorParallel(fixtures.DCU, 8)
	s.SlowKernels = map[int]float64{1: 1.4, 6: 1.5}
	result, _ := examined.Simulated(t, s)
	assert.Equal(t, []int{1, 6}, result.LateRanks)
}

func TestARankThatWaitedItselfIsNotBlamed(t *testing.T) {
	s := fourRanks(fixtures.Ascend)
	s.SlowKernels, s.Written = map[int]float64{1: 1.3, 3: 2}, []int{0, 1}
	result, truth := examined.Simulated(t, s)
	assert.Empty(t, result.LateRanks)
	assert.Equal(t, []int{2, 3}, result.Cluster.Missing)
	assert.True(t, result.HasWarning("missing_ranks"))
	assert.InEpsilon(t, int64(truth.Ranks[1].Waiting), int64(result.Cluster.WaitingForMissing), 0.01)

	s.Written = []int{0, 3}
	result, _ = examined.Simulated(t, s)
	assert.Equal(t, []int{3}, result.LateRanks)
}

func TestALoneRankIsSplitOnlyByTheVendorsTransit(t *testing.T) {
	examined.Vary(t, fourRanks, func(t *testing.T, s fixtures.Scenario) {
		s.SlowKernels, s.Written = map[int]float64{2: 1.5}, []int{0}
		result, truth := examined.Simulated(t, s)
		if s.Vendor == fixtures.DCU {
			assert.False(t, result.Cluster.Waiting.Known)
			assert.Equal(t, "split.none", result.Cluster.Basis.ID())
		} else {
			assert.InEpsilon(t, int64(truth.Ranks[0].Waiting), int64(result.Cluster.Waiting.Value), 0.01)
		}
	})
}

func TestCapturesThatBeginApartOrLoseCallsStillMatch(t *testing.T) {
	examined.Vary(t, fourRanks, func(t *testing.T, s fixtures.Scenario) {
		disguise(&s)
		s.Steps, s.SlowKernels = fixtures.Decode(24, 12), map[int]float64{2: 1.5}
		path, _ := fixtures.Capture(t, s)
		_, ranks := examined.Read(t, path, analyzer.Options{})
		ranks[1].Work = ranks[1].Work[len(ranks[1].Work)/7:]
		ranks[0].Work = ranks[0].Work[:len(ranks[0].Work)*9/10]
		lost := len(ranks[3].Work) / 2
		ranks[3].Work = slices.Delete(ranks[3].Work, lost, lost+25)
		var all []analyzer.Examined
		for _, rank := range ranks {
			all = append(all, analyzer.Examine(rank, analyzer.Options{}))
		}
		analysis, _ := analyzer.Combine(all, nil, analyzer.Options{})
		assert.Equal(t, []int{2}, analysis.Result.LateRanks)
		ends := map[int32]profile.Time{}
		for i, detail := range analysis.Details {
			for _, call := range detail.Traffic.Collectives {
				end := call.End() - profile.Time(i)*profile.Time(s.ClockSkew)
				if first, known := ends[call.Match]; known && call.Match >= 0 {
					require.Equal(t, first, end)
				}
				ends[call.Match] = end
			}
		}
		assert.Greater(t, len(ends), len(analysis.Details[2].Traffic.Collectives)*2/3)
	})
}

func TestGroupsThatShareTheirThreeDigitsStayApart(t *testing.T) {
	s := fourRanks(fixtures.Ascend)
	path, _ := fixtures.Capture(t, s)
	_, ranks := examined.Read(t, path, analyzer.Options{})
	var all []analyzer.Examined
	for i, rank := range ranks {
		require.NotEmpty(t, rank.Facts.GroupIDs)
		for group := range rank.Facts.GroupIDs {
			rank.Facts.GroupIDs[group] = []string{"1", "2"}[i/2] + group
		}
		all = append(all, analyzer.Examine(rank, analyzer.Options{}))
	}
	analysis, _ := analyzer.Combine(all, nil, analyzer.Options{})
	match := func(rank int) int32 { return analysis.Details[rank].Traffic.Collectives[0].Match }
	assert.Equal(t, []bool{true, false, true}, []bool{match(0) == match(1), match(1) == match(2), match(2) == match(3)})
}

func TestASlowLinkIsFound(t *testing.T) {
	for seed := range 6 {
		s := fixtures.TensorParallel(fixtures.Ascend, 4+4*(seed%2))
		s.Seed, s.SlowLink = uint64(seed), fixtures.SlowLink{From: seed % 3, To: 3, Factor: 1.3 + 0.7*float64(seed)}
		result, _ := examined.Simulated(t, s)
		require.NotEmpty(t, result.Cluster.SlowLinks)
		assert.Empty(t, result.LateRanks)
		for _, link := range result.Cluster.SlowLinks {
			assert.ElementsMatch(t, []int{s.SlowLink.From, s.SlowLink.To}, []int{link.From, link.To})
			assert.InEpsilon(t, s.SlowLink.Factor, link.Slowdown, 0.1)
		}
	}
}

func TestStagesThatTakeTurns(t *testing.T) {
	examined.Vary(t, fixtures.Pipeline, func(t *testing.T, s fixtures.Scenario) {
		disguise(&s)
		result, _ := examined.Simulated(t, s)
		assert.Equal(t, [][]int{{0, 1}, {2, 3}}, result.Cluster.Stages)
		assert.Equal(t, breakdown.CommunicationBound, result.Bottleneck)
		assert.Empty(t, result.LateRanks)
	})
}

func TestTheRealPipeline(t *testing.T) {
	result, ranks := examined.Real(t, "dcu/torch-k100ai-vllm-hy3-8rank")
	// Renamed files no longer say which stage they are.
	var renamed []analyzer.Examined
	for _, rank := range ranks {
		rank.Facts.Parallel = nil
		renamed = append(renamed, analyzer.Examine(rank, analyzer.Options{}))
	}
	again, _ := analyzer.Combine(renamed, nil, analyzer.Options{})
	for _, result := range []*analyzer.Result{result, again.Result} {
		assert.Equal(t, breakdown.CommunicationBound, result.Bottleneck)
		assert.Equal(t, []int{2, 7}, result.LateRanks)
		assert.Equal(t, [][]int{{0, 1, 2, 3}, {4, 5, 6, 7}}, result.Cluster.Stages)
		for _, rank := range result.Ranks {
			assert.Len(t, rank.Steps, 32)
			assert.Equal(t, breakdown.CausePeerWait, rank.Idle.Longest[0].Cause)
			if rank.Rank >= 4 {
				assert.Equal(t, "gloo:recv", rank.Idle.Culprits[0].Name)
				assert.Greater(t, rank.Idle.Culprits[0].Total.Percent(rank.Time.Value.Idle), 85.0)
			}
		}
	}
}

func TestRealRanksWaitForThoseNotCaptured(t *testing.T) {
	for _, name := range []string{"text-level0", "text-level2", "db-level0", "db-level1"} {
		result, _ := examined.Real(t, "ascend/alexnet-"+name)
		cluster := result.Cluster
		assert.True(t, result.HasWarning("missing_ranks"), name)
		assert.Empty(t, result.LateRanks, name)
		assert.Greater(t, cluster.WaitingForMissing.Percent(cluster.Waiting.Value+cluster.Transfer.Value), 70.0, name)
	}
}

func TestPipelineOrderInRealTrainingIsNotLateness(t *testing.T) {
	result, _ := examined.Real(t, "ascend/llm-training-4rank-partial")
	assert.Empty(t, result.LateRanks)
	assert.Empty(t, result.Cluster.SlowLinks)
	assert.Equal(t, "send_recv", result.Cluster.Collectives[0].Operation)
}
