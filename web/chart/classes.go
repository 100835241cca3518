package chart

import (
	"stepscope/analyzer/kernels"
	"stepscope/parser/profile"
	"stepscope/web/locale"
)

// Classes gives each class's share of the summed time, for a Bar and its Legend.
// Classes keep one order, so that two bars can be read against each other.
func Classes(l *locale.Locale, stats []kernels.Stat, href func(profile.Class) string) (parts []Part) {
	var totals [profile.ClassCount]profile.Time
	for i := range stats {
		totals[stats[i].Class] += stats[i].Total
	}
	whole := kernels.Sum(stats)
	for i := range totals {
		// Other is class zero, and goes last.
		class := profile.Class((i + 1) % profile.ClassCount)
		if totals[class] == 0 {
			continue
		}
		part := TimePart(l, "class."+class.String(), Class(class), totals[class])
		part.Text = locale.Percent(totals[class].Percent(whole))
		if href != nil {
			part.Href = href(class)
		}
		parts = append(parts, part)
	}
	return parts
}

// inkOn is the CSS class of text that can be read on a class's colour.
func inkOn(class profile.Class) string {
	switch class {
	case profile.ClassMatmul, profile.ClassKVCache, profile.ClassMoE, profile.ClassSampling:
		return "on-dark"
	}
	return "on-light"
}
