package report

import (
	"cmp"
	"slices"

	"github.com/a-h/templ"

	"stepscope/analyzer/compare"
	"stepscope/parser/profile"
	"stepscope/web/chart"
	"stepscope/web/view"
)

func (r *Report) addItems(result *compare.Result, sides ...Side) {
	scope := []any{"scope", profile.Term("report.scope." + cmp.Or(result.Basis, compare.ByKernelTime))}
	classes := document
	if result.ByClass {
		classes = glance
	}
	r.add(r.section("class_changes", classes, scope...), r.attributionPictures(result, sides),
		r.itemTable(result.Classes, r.column("word.class"), func(item compare.Item) view.Cell { return r.classCell(item.Class) }))
	named := func(item compare.Item) view.Cell { return nameCell(item.Name, item.Short) }
	for _, list := range []struct {
		id, heading string
		reach       reach
		items       []compare.Item
	}{{"kernel_changes", "word.kernel", glance, result.Kernels}, {"operator_changes", "word.name", document, result.Operators}} {
		t := r.itemTable(list.items, r.nameColumn(list.heading), named)
		var none paragraph
		changed := slices.IndexFunc(list.items, func(item compare.Item) bool { return item.Status == compare.Unchanged })
		if changed == 0 {
			none = paragraph(r.t("report.nothing_changed"))
		}
		r.add(r.section(list.id, list.reach, scope...), none, t.top(max(changed, 0)))
	}
}

func (w words) itemTable(items []compare.Item, heading column, name func(compare.Item) view.Cell) table {
	return tableOf(items, func(item compare.Item) []view.Cell {
		tone := toneOf(item.Status)
		time := func(time profile.Time, calls float64) view.Cell {
			return view.MaybeCell(profile.Optional[profile.Time]{Value: time, Known: calls > 0}, view.TimeCell)
		}
		return slices.Concat([]view.Cell{name(item), {Text: w.t("item_status." + string(item.Status)), Tone: tone}}, pairCells(item.Calls.Before, item.Calls.After, view.DecimalCell), []view.Cell{
			time(item.Time.Before, item.Calls.Before), time(item.Time.After, item.Calls.After), timeChangeCell(item.Change, tone), changeCell(item.MedianChange, view.Neutral),
		})
	}, slices.Concat([]column{heading, w.column("report.status")}, w.pairColumns(w.numberColumn("word.calls", "")), []column{
		w.timeColumn(sideIDs[0]), w.timeColumn(sideIDs[1]), w.timeColumn("report.change"), w.percentColumn("report.median_call"),
	})...)
}

// attributionPictures draws both sides' classes on one scale, above their treemaps.
func (w words) attributionPictures(result *compare.Result, sides []Side) any {
	if len(result.Classes) == 0 {
		return nil
	}
	classes := slices.SortedFunc(slices.Values(result.Classes), func(a, b compare.Item) int { return cmp.Compare(b.Time.Before, a.Time.Before) })
	var parts [2][]chart.Part
	var keys []chart.Part
	for _, class := range classes {
		key := chart.Part{Label: w.t("class." + class.Class.String()), Paint: chart.Class(class.Class)}
		keys = append(keys, key)
		for side, time := range []profile.Time{class.Time.Before, class.Time.After} {
			key.Value, key.Text = float64(time), time.String()
			parts[side] = append(parts[side], key)
		}
	}
	whole := max(chart.Sum(parts[0]), chart.Sum(parts[1]))
	var pictures []templ.Component
	for side, id := range sideIDs {
		caption := w.labelled(profile.Term(id), profile.Time(chart.Sum(parts[side])))
		pictures = append(pictures, captioned(caption, templ.Join(chart.BarOf(parts[side], whole), treemap(caption, sides[side].Result, result.Phase))))
	}
	return keyed(beside(pictures...), keys)
}
