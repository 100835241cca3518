package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/a-h/templ"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/sketch"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/locale"
)

// sketched is a step's sketch and the rank that it is from.
type sketched struct {
	sketch.Step
	rank int
}

// sketchOf finds the picture of a phase, or of the main one, in the first rank that has any.
func sketchOf(result *analyzer.Result, phase profile.Optional[profile.Phase]) (sketched, bool) {
	for _, rank := range result.Ranks {
		for _, wanted := range []profile.Optional[profile.Phase]{phase, mainPhase(rank)} {
			if at := slices.IndexFunc(rank.Sketches, func(s sketch.Step) bool { return profile.Some(s.Phase) == wanted }); at >= 0 {
				return sketched{rank.Sketches[at], rank.Rank}, true
			}
		}
	}
	return sketched{}, false
}

func mainPhase(rank *analyzer.Rank) profile.Optional[profile.Phase] {
	if len(rank.Phases) == 0 {
		return profile.Optional[profile.Phase]{}
	}
	return profile.Some(rank.Phases[0].Phase)
}

// stepPictures draws steps under each other on one scale.
func (w words) stepPictures(labels []string, steps ...sketched) templ.Component {
	longest := slices.MaxFunc(steps, func(a, b sketched) int { return cmp.Compare(a.Length, b.Length) }).Length
	axis := chart.Durations(0, longest)
	axis.Max = float64(longest)
	axis.Ticks = slices.DeleteFunc(axis.Ticks, func(tick chart.Tick) bool { return tick.Value > axis.Max })
	var pictures []templ.Component
	keys := map[chart.Paint]chart.Part{}
	for i, step := range steps {
		caption := w.t("report.step_caption", "label", labels[i], "rank", step.rank, "step", step.Index, "time", step.Length)
		pictures = append(pictures, captioned(caption, swimlanes(step.Step, axis)))
		for _, lane := range step.Lanes {
			for _, mark := range lane.Marks {
				id, paint := lookOf(lane, mark.Look)
				if _, known := keys[paint]; !known {
					keys[paint] = chart.Part{Label: w.t(id), Paint: paint}
				}
			}
		}
	}
	return keyed(templ.Join(pictures...), slices.SortedFunc(maps.Values(keys), func(a, b chart.Part) int { return cmp.Compare(a.Paint, b.Paint) }))
}

// lookOf gives a mark's catalog id and colour.
func lookOf(lane sketch.Lane, look sketch.Look) (string, chart.Paint) {
	switch {
	case !lane.Kind.OnHost():
		return "class." + look.Class.String(), chart.Class(look.Class)
	case look.Sync:
		return "report.host_waits", chart.Muted
	}
	return "report.host_works", chart.Score(breakdown.HostBound)
}

func laneName(l *locale.Locale, lane sketch.Lane) string {
	return private(l.T("report.lane."+lane.Kind.String(), "name", lane.Name))
}

type shape struct {
	path    string
	paint   chart.Paint
	opacity float64
}

// shapesOf joins the marks that look alike into one path each, which keeps the file small.
func shapesOf(lane sketch.Lane, perColumn float64) (shapes []shape) {
	places := map[sketch.Look]int{}
	for _, mark := range lane.Marks {
		if _, known := places[mark.Look]; !known {
			_, paint := lookOf(lane, mark.Look)
			places[mark.Look], shapes = len(shapes), append(shapes, shape{paint: paint, opacity: float64(mark.Busy) / sketch.Shades})
		}
		left := chart.Num(float64(mark.From) * perColumn)
		shapes[places[mark.Look]].path += "M" + left + " 0H" + chart.Num(float64(mark.To)*perColumn) + "V1H" + left + "Z"
	}
	return shapes
}
