package view

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

// hostBoundRun has decode steps of 10 ms, 6 of them spent launching, after a warm-up of 1 s.
func hostBoundRun(count int) *analyzer.Result {
	const ms = profile.Millisecond
	rank := &analyzer.Rank{}
	for i := range count {
		step := steps.Step{Index: i, Phase: profile.PhaseDecode, Time: breakdown.Times{Wall: 10 * ms, Compute: 4 * ms, Idle: 6 * ms}}
		if i == 0 {
			step.Warmup, step.Time.Wall, step.Time.Idle = true, 1000*ms, 996*ms
		}
		step.Causes[breakdown.CauseLaunch] = step.Time.Idle
		rank.Steps = append(rank.Steps, step)
	}
	verdict := breakdown.Verdict{Bottleneck: breakdown.HostBound, AtStake: 996 * ms}
	return &analyzer.Result{
		Verdict: verdict, Time: profile.Some(rank.Steps[0].Time), Ranks: []*analyzer.Rank{rank},
		Phases: []analyzer.Phase{{Phase: profile.PhaseDecode, Verdict: verdict}},
	}
}

func TestVerdictIsPerTypicalStepWhereThereAreAny(t *testing.T) {
	assert.Equal(t, "Host-bound: the device waits for the host for 6.00 ms of an average 10.0 ms decode step.", VerdictSentence(locale.English, hostBoundRun(5)))
	assert.Equal(t, "Host 瓶颈：采集到的 1.00 s 中，设备有 996 ms 在等待 Host。", VerdictSentence(locale.Chinese, hostBoundRun(1)))
}

func TestVerdictSaysWhenItRestsOnLittle(t *testing.T) {
	run := hostBoundRun(5)
	assert.Empty(t, steadyVerdict(locale.English, run))
	for i := 1; i < 5; i++ {
		step := &run.Ranks[0].Steps[i]
		step.Time, step.Causes = breakdown.Times{Wall: 100, Compute: 100}, breakdown.CauseTimes{}
	}
	assert.Contains(t, steadyVerdict(locale.English, run), "Compute-bound")

	run.Doubts = []profile.Message{profile.Say("doubt.no_host_side")}
	assert.Equal(t, "Probably host-bound: the device is idle for 996 ms of the 1.00 s captured.", VerdictSentence(locale.English, run))
}

func TestManyStepsBecomeMeans(t *testing.T) {
	columns := (&Page{Result: hostBoundRun(100_000)}).stepColumns(locale.English)
	require.Len(t, columns.stacks, mostStepColumns)
	last := columns.stacks[mostStepColumns-1]
	assert.Equal(t, "Steps 99500–99999 · mean 10.0 ms", last.Title)
	assert.InDelta(t, 10e6, chart.Sum(last.Parts), 0)
}

func TestAGiantStepDoesNotFlattenTheRest(t *testing.T) {
	columns := (&Page{Result: hostBoundRun(20)}).stepColumns(locale.English)
	assert.InDelta(t, 10e6, columns.axis.Max, 0)
	assert.Contains(t, columns.note(locale.English), "▲")
}
