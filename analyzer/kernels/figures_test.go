package kernels

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"stepscope/parser/profile"
)

func TestQuantilesEqualThoseOfSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.SampledFrom([]*rapid.Generator[uint32]{
			rapid.Uint32(), rapid.Uint32Range(0, 3), rapid.Uint32Range(math.MaxUint32-1, math.MaxUint32),
		}).Draw(t, "spread")
		size := rapid.IntRange(1, 600).Draw(t, "size")
		values := rapid.SliceOfN(value, size, size).Draw(t, "values")
		sorted := slices.Sorted(slices.Values(values))
		var stat Stat
		setQuantiles(&stat, values)
		for percent, got := range map[int]profile.Optional[profile.Time]{25: stat.P25, 50: stat.P50, 75: stat.P75, 95: stat.P95} {
			require.EqualValues(t, sorted[int(math.Ceil(float64(size*percent)/100))-1], got.Value)
		}
	})
}

func TestProductFromShapes(t *testing.T) {
	for _, c := range []struct {
		name, inputs, formats, outputs string
		want                           [3]int64
	}{
		{"transposed weight", "12,2048;5120,2048", "ND;ND", "12,5120", [3]int64{12, 5120, 2048}},
		{"transposed input", "32,4096;32,9216", "ND;ND", "4096,9216", [3]int64{4096, 9216, 32}},
		{"NZ weight", "4,3072;384,192,16,32;12288", "ND;FRACTAL_NZ;ND", "4,12288", [3]int64{4, 12288, 3072}},
		{"padded NZ weight", "4,100;7,7,16,16", "ND;FRACTAL_NZ", "4,100", [3]int64{4, 100, 100}},
		{"all NZ", "9496,256,16,16;64,256,16,16", "FRACTAL_NZ;FRACTAL_NZ", "64,9496,16,16", [3]int64{151936, 1024, 4096}},
		{"permuted batch", "8,4,512;8,512,128", "ND;ND", "4,8,128", [3]int64{32, 128, 512}},
		{"mm", "46,2880;2880,512", "", "", [3]int64{46, 512, 2880}},
		{"addmm", "512;46,2880;2880,512;;", "", "", [3]int64{46, 512, 2880}},
		{"linear", "2,23,2880;512,2880;512", "", "", [3]int64{46, 512, 2880}},
		{"bmm", "8,4,64;8,64,16", "", "", [3]int64{32, 16, 64}},
		{"scaled", "16,64;64,16;16,1;1,16", "", "", [3]int64{16, 16, 64}},
		{"convolution", "32,3,224,224;64,3,7,7", "", "", [3]int64{}},
		{"no match", "4,5;6,7", "ND;ND", "4,7", [3]int64{}},
		{"not numbers", "N/A;-1,0", "", "", [3]int64{}},
		{"too large", "99999999999,99999999999;99999999999,2", "", "", [3]int64{}},
	} {
		got := productOf(c.inputs, "", c.formats, c.outputs).Value
		assert.Equal(t, c.want, [3]int64{got.M, got.N, got.K}, c.name)
	}
}

func TestRatesAgainstThePeak(t *testing.T) {
	peak := Peak{TFLOPS: sourced(100, enteredPeak), GBps: sourced(1000, enteredPeak)}
	rates := func(types string) Rates {
		return productOf("1000,1000;1000,1000", types, "", "").Value.rates(100e-6, peak)
	}
	wide := rates("DT_BF16;DT_BF16")
	assert.InDelta(t, 20, wide.TFLOPS, 1e-9)
	assert.InDelta(t, 20, wide.ArithmeticShare.Value, 1e-9)
	assert.InDelta(t, 60, wide.GBps.Value, 1e-9)
	assert.InDelta(t, 6, wide.BandwidthShare.Value, 1e-9)
	assert.InDelta(t, 10, rates("INT8;INT8").ArithmeticShare.Value, 1e-9)
	assert.False(t, rates("FLOAT;FLOAT").ArithmeticShare.Known)
	assert.False(t, rates("").GBps.Known)
}

func TestBounds(t *testing.T) {
	for _, c := range []struct {
		matrix, vector, load float64
		want                 Bound
	}{
		{0.9, 0, 0.962, BoundArithmetic}, {0.7, 0, 0.875, BoundNeither}, {0.6, 0, 0.97, BoundMemory}, {0.12, 0, 0.82, BoundMemory},
		{0.03, 0, 0.33, BoundNeither}, {0, 0.044, 0.996, BoundMemory}, {0, 0.9, 0.75, BoundArithmetic}, {0, 0.2, 0.72, BoundMemory},
	} {
		pipes := Pipes{Matrix: profile.Some(c.matrix), Vector: profile.Some(c.vector), Load: profile.Some(c.load)}
		assert.Equal(t, c.want, pipes.bound(), c)
	}
	assert.Equal(t, BoundUnknown, Pipes{Matrix: profile.Some(0.3)}.bound(), "without the load pipe, a low matrix share says nothing")
}
