package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"stepscope/parser/profile"
)

func tickLabels(axis Axis) (labels []string) {
	for _, tick := range axis.Ticks {
		labels = append(labels, tick.Label)
	}
	return labels
}

func TestTicksAreRoundAndShareAUnit(t *testing.T) {
	assert.Equal(t, []string{"0 ms", "0.5 ms", "1 ms", "1.5 ms"}, tickLabels(Durations(0, 1400*profile.Microsecond)))
	assert.Equal(t, []string{"0 GiB", "20 GiB", "40 GiB", "60 GiB"}, tickLabels(Sizes(0, 59<<30)))
	assert.Equal(t, []string{"-1,000", "0", "1,000", "2,000", "3,000"}, tickLabels(Numbers(-800, 2900)))
	assert.InDelta(t, 50, Axis{Min: 1, Max: 16, Log: true}.X(4), 1e-9)
}

func TestAnAxisHoldsItsValuesWithFewTicks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := rapid.Int64Range(-1e12, 1e12).Draw(t, "low")
		high := low + rapid.Int64Range(0, 1e13).Draw(t, "span")
		axis := Durations(profile.Time(low), profile.Time(high))
		assert.InDelta(t, 50, axis.X(float64(low)), 50.1)
		assert.InDelta(t, 50, axis.X(float64(high)), 50.1)
		assert.InDelta(t, 5, len(axis.Ticks), 3)
	})
}

func TestPartsAreLaidEndToEndAndCutAtTheWhole(t *testing.T) {
	var got []extent
	for at := range laidOut([]Part{{Value: 1}, {}, {Value: 2}, {Value: 5}, {Value: 1}}, 4) {
		got = append(got, at)
	}
	assert.Equal(t, []extent{{0, 25}, {25, 50}, {75, 25}}, got)
}
