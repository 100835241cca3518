package sweep

import (
	"cmp"
	"regexp"
	"slices"

	"stepscope/parser/profile"
)

// Scaling compares one model at two parallel sizes.
type Scaling struct {
	Model        string `json:"model,omitempty"`
	FromRun      string `json:"from_run"`
	ToRun        string `json:"to_run"`
	FromParallel int    `json:"from_parallel"`
	ToParallel   int    `json:"to_parallel"`
	// Speedup is the geometric mean over the points; EfficiencyPercent is its share
	// of the growth in devices.
	Speedup           float64        `json:"speedup"`
	EfficiencyPercent float64        `json:"efficiency_percent"`
	Points            []ScalingPoint `json:"points"`
}

// ScalingPoint is one load that ran at both sizes.
type ScalingPoint struct {
	Workload          Workload `json:"workload"`
	Axis              Axis     `json:"axis"`
	Load              string   `json:"load"`
	Speedup           float64  `json:"speedup"`
	EfficiencyPercent float64  `json:"efficiency_percent"`
}

var parallelInName = regexp.MustCompile(`(?i)tp[-_=]?\d+| #\d+$`)

// scalingOf compares each run with the same model at the next larger size. Runs
// are first matched by a name that differs only in that size, so that a "before"
// is never set against an "after", and then by their labels.
func scalingOf(runs []Run) []Scaling {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.Labels.Parallel == 0 })
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.Labels.Parallel, b.Labels.Parallel) })
	scalings := []Scaling{}
	for _, byName := range []bool{true, false} {
		key := func(r Run) [4]string {
			key := [4]string{string(r.Tool), r.Labels.Model, r.Labels.Hardware}
			if byName || r.Labels.Model == "" {
				key[3] = parallelInName.ReplaceAllString(r.Name, "")
			}
			return key
		}
		families := map[[4]string][]Run{}
		for _, run := range runs {
			families[key(run)] = append(families[key(run)], run)
		}
		var rest []Run
		for _, run := range runs {
			switch family := families[key(run)]; {
			case len(family) == 1:
				rest = append(rest, run)
			case family[0].Name == run.Name:
				scalings = append(scalings, scaleFamily(family)...)
			}
		}
		runs = rest
	}
	return scalings
}

func scaleFamily(family []Run) (scalings []Scaling) {
	for i := 1; i < len(family); i++ {
		if family[i].Labels.Parallel == family[i-1].Labels.Parallel {
			return nil // which of the two belongs with the other sizes is unknown
		}
		if scaling := scale(family[i-1], family[i]); len(scaling.Points) > 0 {
			scalings = append(scalings, scaling)
		}
	}
	return scalings
}

func scale(from, to Run) Scaling {
	scaling := Scaling{Model: from.Labels.Model, FromRun: from.Name, ToRun: to.Name, FromParallel: from.Labels.Parallel, ToParallel: to.Labels.Parallel}
	growth := float64(to.Labels.Parallel) / float64(from.Labels.Parallel)
	gain := func(change profile.Optional[float64]) (speedup, efficiency float64) {
		return 1 + change.Value/100, (100 + change.Value) / growth
	}
	compared := CompareRuns(from, to)
	for _, point := range compared.Points {
		if point.Change.Throughput.Known {
			speedup, efficiency := gain(point.Change.Throughput)
			scaling.Points = append(scaling.Points, ScalingPoint{point.Workload, point.Axis, point.Load, speedup, efficiency})
		}
	}
	scaling.Speedup, scaling.EfficiencyPercent = gain(compared.Change.Throughput)
	return scaling
}
