package profile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestMedianAndPercentile(t *testing.T) {
	assert.Equal(t, Time(25), Median([]Time{40, 10, 30, 20}))
	assert.Equal(t, Time(20), Median([]Time{30, 10, 20}))
	for percent, want := range map[int]int{0: 10, 25: 20, 50: 30, 99: 40} {
		assert.Equal(t, want, Percentile([]int{40, 10, 30, 20}, percent), percent)
	}
}

func TestRangesJoinThreeOrMore(t *testing.T) {
	assert.Equal(t, "0-3, 5, 6, 9", Ranges([]int{9, 3, 2, 1, 0, 5, 6, 6}))
	assert.Empty(t, Ranges(nil))
}

func TestASliceSetHoldsItsRangeAndNothingElse(t *testing.T) {
	const size = 300
	rapid.Check(t, func(t *rapid.T) {
		first := SliceID(rapid.IntRange(0, size).Draw(t, "first"))
		end := SliceID(rapid.IntRange(0, size).Draw(t, "end"))
		set := (&Slices{Start: make([]Time, size)}).NewSet()
		set.AddRange(first, end)
		for id := NoSlice; id < size; id++ {
			if set.Has(id) != (id >= first && id < end) {
				t.Fatalf("slice %d", id)
			}
		}
	})
}

func failOnAWorker(int) { panic("out of range") }

func TestAPanicKeepsTheStackOnWhichItBegan(t *testing.T) {
	defer func() {
		failure := Recovered(recover())
		assert.Equal(t, "out of range", failure.Cause)
		assert.Contains(t, string(failure.Stack), "failOnAWorker")
	}()
	Together(func() { Each(3, failOnAWorker) })
}
