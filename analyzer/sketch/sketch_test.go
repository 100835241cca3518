package sketch_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/dataset"
	"stepscope/analyzer/sketch"
	"stepscope/fixtures"
	"stepscope/parser/profile"
)

func sketchOf(t *testing.T, s fixtures.Scenario) (sketch.Step, float64) {
	dir, _ := fixtures.Capture(t, s)
	outcome, err := dataset.Analyze(t.Context(), []string{dir}, dataset.Request{})
	require.NoError(t, err)
	rank := outcome.Analysis.Result.Ranks[0]
	require.Len(t, rank.Sketches, 1)
	time := rank.Steps[rank.Sketches[0].Index].Time
	return rank.Sketches[0], time.Busy().Percent(time.Wall)
}

func TestIdleTimeStaysVisible(t *testing.T) {
	step, busy := sketchOf(t, fixtures.HostBound(fixtures.DCU))
	drawn := 0.0
	for _, lane := range step.Lanes {
		for _, mark := range lane.Marks {
			if lane.Kind == profile.LaneStream {
				drawn += 100 * float64(mark.To-mark.From) * float64(mark.Busy) / sketch.Shades / sketch.Columns
			}
		}
	}
	assert.True(t, step.Lanes[0].Kind.OnHost())
	assert.InDelta(t, busy, drawn, 3)
}

func TestManyLanesGiveASmallSketch(t *testing.T) {
	s := fixtures.Healthy(fixtures.DCU)
	s.Streams = 40
	step, _ := sketchOf(t, s)
	assert.LessOrEqual(t, len(step.Lanes), 9)
	assert.Greater(t, len(step.Lanes), 5)
}
