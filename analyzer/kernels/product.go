package kernels

import (
	"slices"
	"strconv"
	"strings"

	"stepscope/parser/profile"
)

// Product is the size of a matrix multiplication: M by K times K by N. A batch is part of M.
type Product struct {
	M int64 `json:"m"`
	N int64 `json:"n"`
	K int64 `json:"k"`
	// InputBits and WeightBits are the operands' element sizes, or 0 when unknown.
	InputBits  int `json:"input_bits,omitzero"`
	WeightBits int `json:"weight_bits,omitzero"`
	// PlainWeight is set when the second operand is known to be in the ND layout.
	PlainWeight bool `json:"plain_weight,omitzero"`
	// Bytes is the least traffic: both operands read and the result written, once each.
	Bytes profile.Optional[float64] `json:"bytes,omitzero"`
}

// Rates are what a matmul achieved. The shares are of the Peak, from 0 to 100.
type Rates struct {
	TFLOPS          float64                   `json:"tflops"`
	GBps            profile.Optional[float64] `json:"gb_per_s,omitzero"`
	ArithmeticShare profile.Optional[float64] `json:"percent_of_peak_tflops,omitzero"`
	BandwidthShare  profile.Optional[float64] `json:"percent_of_peak_bandwidth,omitzero"`
}

func (p Product) rates(seconds float64, peak Peak) Rates {
	rates := Rates{TFLOPS: 2 * float64(p.M) * float64(p.N) * float64(p.K) / seconds / 1e12}
	// Every card here doubles its 16-bit rate at 8 bits. No 32-bit peak is known.
	if peak.TFLOPS.Known && (p.InputBits == 16 || p.InputBits == 8) {
		rates.ArithmeticShare = profile.Some(100 * rates.TFLOPS / (peak.TFLOPS.Value.Value * 16 / float64(p.InputBits)))
	}
	if p.Bytes.Known {
		rates.GBps = profile.Some(p.Bytes.Value / seconds / 1e9)
		if peak.GBps.Known {
			rates.BandwidthShare = profile.Some(100 * rates.GBps.Value / peak.GBps.Value.Value)
		}
	}
	return rates
}

// tensor is an operand with its logical dimensions.
type tensor struct {
	dims   []int64
	bits   int
	format string
}

const (
	fractalFormat = "FRACTAL_NZ"
	// No real tensor has this many elements, and products of two such still fit a float64.
	maxElements = 1 << 50
)

func parseTensors(shapes, types, formats string) (tensors []tensor) {
	typeOf, formatOf := strings.Split(types, ";"), strings.Split(formats, ";")
	for i, shape := range strings.Split(shapes, ";") {
		var t tensor
		for dim := range strings.SplitSeq(shape, ",") {
			size, err := strconv.ParseInt(strings.TrimSpace(dim), 10, 64)
			if err != nil || size <= 0 || size > maxElements/t.elements() {
				t.dims = nil
				break
			}
			t.dims = append(t.dims, size)
		}
		if i < len(typeOf) {
			t.bits = profile.ElementBits(typeOf[i])
		}
		if i < len(formatOf) {
			t.format = formatOf[i]
		}
		if t.tiled() {
			t.untile()
		}
		tensors = append(tensors, t)
	}
	return tensors
}

func (t *tensor) tiled() bool { return strings.HasPrefix(t.format, fractalFormat) }

// untile turns the stored [.., N/n, M/m, m, n] into [.., M, N], padding included.
func (t *tensor) untile() {
	if at := len(t.dims) - 4; at >= 0 {
		d := t.dims[at:]
		t.dims = append(t.dims[:at], d[1]*d[2], d[0]*d[3])
	}
}

func (t *tensor) elements() int64 {
	elements := int64(1)
	for _, size := range t.dims {
		elements *= size
	}
	return elements
}

func (t *tensor) isMatrix() bool { return len(t.dims) >= 2 }
func (t *tensor) rows() int64    { return t.dims[len(t.dims)-2] }
func (t *tensor) columns() int64 { return t.dims[len(t.dims)-1] }

// productOf reads a matmul's size from its symbol's shapes. It is unknown when they do not multiply.
func productOf(inputs, types, formats, outputs string) profile.Optional[Product] {
	tensors := parseTensors(inputs, types, formats)
	if len(tensors) < 2 {
		return profile.Optional[Product]{}
	}
	a, b := &tensors[0], &tensors[1]
	if outputs != "" {
		return productInto(a, b, &parseTensors(outputs, "", "")[0])
	}
	// addmm and its kind take the bias or the result first.
	if len(tensors) > 2 && len(a.dims) > 0 {
		if p := chained(b, &tensors[2]); p.Known && a.columns() == p.Value.N && (a.elements() == p.Value.N || a.elements()/p.Value.N == p.Value.M) {
			return p
		}
	}
	if p := chained(a, b); p.Known || len(b.dims) != 2 {
		return p
	}
	slices.Reverse(b.dims) // a linear layer keeps its weight transposed
	return chained(a, b)
}

func chained(a, b *tensor) profile.Optional[Product] {
	if !a.isMatrix() || !b.isMatrix() || a.columns() != b.rows() || len(b.dims) > 2 && !slices.Equal(a.dims[:len(a.dims)-2], b.dims[:len(b.dims)-2]) {
		return profile.Optional[Product]{}
	}
	return newProduct(a, b, a.elements()/a.columns(), b.columns(), a.columns())
}

// productInto finds K from the result, because the shapes do not say which operand is transposed.
func productInto(a, b, result *tensor) profile.Optional[Product] {
	if !a.isMatrix() || !b.isMatrix() || !result.isMatrix() {
		return profile.Optional[Product]{}
	}
	if a.tiled() && len(result.dims) == len(a.dims)+2 {
		result.untile()
	}
	const widestTile = 64
	fits := func(stored, size int64) bool {
		return stored == size || b.tiled() && stored > size && stored < size+widestTile
	}
	m, n := result.elements()/result.columns(), result.columns()
	k := a.elements() / m
	if (k == a.columns() || k == a.rows()) && (fits(b.rows(), k) && fits(b.columns(), n) || fits(b.rows(), n) && fits(b.columns(), k)) {
		return newProduct(a, b, m, n, k)
	}
	return profile.Optional[Product]{}
}

func newProduct(a, b *tensor, m, n, k int64) profile.Optional[Product] {
	p := Product{M: m, N: n, K: k, InputBits: a.bits, WeightBits: b.bits, PlainWeight: strings.HasSuffix(b.format, "ND")}
	if a.bits > 0 && b.bits > 0 {
		// Quantised products give 16-bit results.
		bits := float64(a.elements())*float64(a.bits) + float64(b.elements())*float64(b.bits) + float64(m)*float64(n)*float64(max(a.bits, 16))
		p.Bytes = profile.Some(bits / 8)
	}
	return profile.Some(p)
}
