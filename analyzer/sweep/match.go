package sweep

import (
	"path"
	"slices"
	"strings"
)

// pairRuns pairs runs that alone share a key, trying keys from strict to loose.
// Runs that stay ambiguous are not compared.
func pairRuns(before, after []Run) [][2]Run {
	var pairs [][2]Run
	before, after = slices.Clone(before), slices.Clone(after)
	for _, key := range []func(Run) any{
		func(r Run) any { return [...]any{r.Tool, r.Labels, path.Base(r.Name)} },
		func(r Run) any { return [...]any{r.Tool, r.Labels} },
		func(r Run) any { return [...]any{r.Tool, r.Labels.Model, r.Labels.Parallel} },
		func(r Run) any { return [...]any{r.Tool, r.Labels.Model} },
		func(r Run) any { return r.Tool },
		func(Run) any { return nil },
	} {
		sides := map[any]*[2][]Run{}
		for side, runs := range [...][]Run{before, after} {
			for _, run := range runs {
				if sides[key(run)] == nil {
					sides[key(run)] = new([2][]Run)
				}
				sides[key(run)][side] = append(sides[key(run)][side], run)
			}
		}
		paired := func(r Run) bool { return len(sides[key(r)][0]) == 1 && len(sides[key(r)][1]) == 1 }
		for _, run := range before {
			if paired(run) {
				pairs = append(pairs, [2]Run{run, sides[key(run)][1][0]})
			}
		}
		before, after = slices.DeleteFunc(before, paired), slices.DeleteFunc(after, paired)
	}
	return pairs
}

// setting is a load in full, whichever axis its curve has.
type setting struct{ concurrency, rate float64 }

func settingOf(p Point) setting {
	// A table that leaves the rate out means an unlimited one.
	return setting{ByConcurrency.Load(p), p.RequestRate.Value}
}

// candidate is a point of the later run that waits for its partner.
type candidate struct {
	workload Workload
	point    Point
	taken    bool
}

func matchPoints(before, after Run) []PointChange {
	type exact struct {
		setting
		Workload
	}
	bySetting, measured, byBoth := map[setting][]*candidate{}, map[setting][]*candidate{}, map[exact][]*candidate{}
	for _, curve := range after.Curves {
		for _, p := range after.PointsOf(curve) {
			c, key := &candidate{workload: curve.Workload, point: p}, exact{settingOf(p), curve.Workload}
			bySetting[key.setting], byBoth[key] = append(bySetting[key.setting], c), append(byBoth[key], c)
			if curve.Measured {
				measured[key.setting] = append(measured[key.setting], c)
			}
		}
	}
	changes := []PointChange{}
	for _, curve := range before.Curves {
		for _, p := range before.PointsOf(curve) {
			partner := nearest(curve.Workload, byBoth[exact{settingOf(p), curve.Workload}])
			// Lengths that were set match only exactly, or lengths that were measured.
			if partner == nil && curve.Measured {
				partner = nearest(curve.Workload, bySetting[settingOf(p)])
			} else if partner == nil {
				partner = nearest(curve.Workload, measured[settingOf(p)])
			}
			if partner != nil {
				partner.taken = true
				change := ComparePoints(p, partner.point)
				changes = append(changes, PointChange{curve.Workload, curve.Axis, curve.Axis.Spell(p), p, partner.point, change, change.Verdict()})
			}
		}
	}
	return changes
}

func nearest(workload Workload, candidates []*candidate) (best *candidate) {
	least := 0.0
	for _, c := range candidates {
		if apart, same := distance(workload, c.workload, sameAnswer); same && !c.taken && (best == nil || apart < least) {
			best, least = c, apart
		}
	}
	return best
}

// SameLoad reports whether two points measured the same requests at the same load.
func SameLoad(a, b Point) bool {
	_, same := distance(workloadOf(a), workloadOf(b), sameAnswer)
	return same && settingOf(a) == settingOf(b)
}

// SpellLoad is a label that needs no translation: "8 × 512 → 128".
func SpellLoad(p Point) string { return ByConcurrency.Spell(p) + " × " + workloadOf(p).String() }

// ShortNames drops what the names of runs have in common: their leading folders
// and, where the folders tell them apart, their file's name.
func ShortNames(runs []Run) []string {
	parts := make([][]string, len(runs))
	for i, run := range runs {
		parts[i] = strings.Split(run.Name, "/")
	}
	shared := func(part func([]string) string) bool {
		return !slices.ContainsFunc(parts, func(own []string) bool { return len(own) < 2 || part(own) != part(parts[0]) })
	}
	for len(parts) > 0 && shared(func(own []string) string { return own[0] }) {
		for i := range parts {
			parts[i] = parts[i][1:]
		}
	}
	for len(parts) > 0 && shared(func(own []string) string { return own[len(own)-1] }) {
		for i := range parts {
			parts[i] = parts[i][:len(parts[i])-1]
		}
	}
	short := make([]string, len(runs))
	for i := range parts {
		short[i] = strings.Join(parts[i], "/")
	}
	return short
}
