package sweep

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"stepscope/parser/profile"
)

// Workload is the kind of request that a curve was measured with.
type Workload struct {
	InputLen  profile.Optional[int] `json:"input_len,omitzero"`
	OutputLen profile.Optional[int] `json:"output_len,omitzero"`
	// Measured marks lengths that are means of what was sent, not settings.
	Measured bool   `json:"measured,omitempty"`
	Dataset  string `json:"dataset,omitempty"`
}

// String is a label that needs no translation: "640 → 512", "≈6616 → 57".
func (w Workload) String() string {
	if !w.InputLen.Known && !w.OutputLen.Known {
		return cmp.Or(w.Dataset, "–")
	}
	spell := func(length profile.Optional[int]) string {
		if !length.Known {
			return "?"
		}
		return strconv.Itoa(length.Value)
	}
	label := spell(w.InputLen) + " → " + spell(w.OutputLen)
	if w.Measured {
		return "≈" + label
	}
	return label
}

func workloadOf(p Point) Workload {
	if p.InputLen.Known || p.OutputLen.Known {
		return Workload{InputLen: p.InputLen, OutputLen: p.OutputLen}
	}
	rounded := func(mean profile.Optional[float64]) profile.Optional[int] {
		return profile.Optional[int]{Value: int(math.Round(mean.Value)), Known: mean.Known}
	}
	return Workload{InputLen: rounded(p.MeanInputLen), OutputLen: rounded(p.MeanOutputLen), Measured: true, Dataset: p.Dataset}
}

// Mean lengths move with the sample of prompts and, for output, with the model's
// answers. These are the factors within which they still count as the same.
const (
	sameLength = 1.1
	sameAnswer = 1.5
)

// distance is how far apart two workloads are, if they can be the same one.
func distance(a, b Workload, outputFactor float64) (float64, bool) {
	input, output := factor(a.InputLen, b.InputLen), factor(a.OutputLen, b.OutputLen)
	switch {
	case !a.Measured && !b.Measured:
		return 1, a == b
	case a.Dataset != "" && b.Dataset != "":
		return 1, a.Dataset == b.Dataset
	case a.InputLen.Known != b.InputLen.Known:
		return 0, false
	}
	return input * output, input <= sameLength && output <= outputFactor
}

func factor(a, b profile.Optional[int]) float64 {
	if a.Value <= 0 || b.Value <= 0 {
		return 1
	}
	return float64(max(a.Value, b.Value)) / float64(min(a.Value, b.Value))
}

// series is the points of one curve, repeats included, before it is judged.
type series struct {
	Curve
	points []Point
}

// splitSeries sorts a run's points into curves.
func splitSeries(points []Point) []series {
	var all []series
	for _, same := range byWorkload(points) {
		all = append(all, same.byAxis()...)
	}
	return all
}

// nearby bounds how many neighbours in order of length are tried as a match.
const nearby = 32

func byWorkload(points []Point) []series {
	points = slices.Clone(points)
	slices.SortStableFunc(points, func(a, b Point) int {
		wa, wb := workloadOf(a), workloadOf(b)
		return cmp.Or(cmp.Compare(wa.InputLen.Or(math.MaxInt), wb.InputLen.Or(math.MaxInt)), cmp.Compare(wa.OutputLen.Or(math.MaxInt), wb.OutputLen.Or(math.MaxInt)))
	})
	var all []series
	for _, p := range points {
		workload, from := workloadOf(p), max(len(all)-nearby, 0)
		at := slices.IndexFunc(all[from:], func(s series) bool {
			_, same := distance(s.Workload, workload, sameLength)
			return same
		})
		switch {
		case at >= 0:
			all[from+at].points = append(all[from+at].points, p)
		case len(all) == 1 && !usable(p) && workload == Workload{Measured: true}:
			// A failure leaves no lengths to go by.
			all[0].points = append(all[0].points, p)
		default:
			all = append(all, series{Curve{Workload: workload}, []Point{p}})
		}
	}
	return all
}

// byAxis takes as the axis the setting that varies more, and makes one curve for
// each value of the other when both were swept.
func (s series) byAxis() []series {
	concurrencies, rates := map[float64]bool{}, map[float64]bool{}
	both := map[[2]float64]bool{}
	for _, p := range s.points {
		concurrency, rate := ByConcurrency.Load(p), ByRequestRate.Load(p)
		concurrencies[concurrency], rates[rate], both[[2]float64{concurrency, rate}] = true, true, true
	}
	other := ByRequestRate
	s.Axis = ByConcurrency
	// Sweeps of the rate often end with an unlimited one, which has a concurrency.
	if len(rates) > len(concurrencies) || concurrencies[0] && len(rates) == len(concurrencies) && !rates[0] {
		s.Axis, other = other, s.Axis
	}
	grid := len(both) > max(len(concurrencies), len(rates))
	slices.SortStableFunc(s.points, func(a, b Point) int {
		if grid && other.Load(a) != other.Load(b) {
			return cmp.Compare(other.Load(a), other.Load(b))
		}
		return cmp.Compare(s.Axis.Load(a), s.Axis.Load(b))
	})
	if !grid {
		return []series{s}
	}
	var parts []series
	for i, p := range s.points {
		if i == 0 || other.Load(p) != other.Load(s.points[i-1]) {
			parts = append(parts, series{Curve: Curve{Workload: s.Workload, Axis: s.Axis, Fixed: other.Spell(p)}})
		}
		parts[len(parts)-1].points = append(parts[len(parts)-1].points, p)
	}
	return parts
}

// place makes the curve for points that start at the given index of their run.
// Of several measurements at one load it takes the last of the best kind.
func (s series) place(first int) Curve {
	curve := s.Curve
	for i, p := range s.points {
		last := len(curve.Points) - 1
		switch {
		case i == 0 || s.Axis.Load(p) != s.Axis.Load(s.points[i-1]) || s.Axis.Load(p) == 0:
			curve.Points = append(curve.Points, first+i)
		case trust(p) >= trust(s.points[curve.Points[last]-first]):
			curve.Points[last] = first + i
		}
	}
	return curve
}

func trust(p Point) int {
	switch {
	case !usable(p):
		return 0
	case p.Status == profile.PointPartial:
		return 1
	case p.Profiled:
		return 2
	}
	return 3
}
