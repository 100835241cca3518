// Package chart draws SVG for pages and exported reports alike. Positions are
// percentages of the plot, so a chart fills any width and its text keeps its size.
package chart

import (
	"fmt"

	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Paint names a colour of the palette in static/css/_tokens.css.
type Paint string

// Paints that stand for no part of the model.
const (
	Accent Paint = "accent"
	Good   Paint = "good"
	Bad    Paint = "bad"
	Muted  Paint = "ink-faint"
)

const seriesColours = 8

// CSS is the value for a fill or stroke attribute.
func (p Paint) CSS() string { return "var(--" + string(p) + ")" }

// Class is the colour of a kernel class.
func Class(class profile.Class) Paint { return Paint("class-" + class.String()) }

// Bucket is the colour of a bucket.
func Bucket(bucket breakdown.Bucket) Paint { return Paint("bucket-" + bucket.String()) }

// Cause is the colour of an idle cause.
func Cause(cause breakdown.Cause) Paint { return Paint("cause-" + cause.String()) }

// Phase is the colour of a phase.
func Phase(phase profile.Phase) Paint { return Paint("phase-" + phase.String()) }

// Score is the colour of a score and of its bottleneck.
func Score(bottleneck breakdown.Bottleneck) Paint { return Paint("score-" + bottleneck) }

// Series is the colour of the nth run, rank or line.
func Series(n int) Paint { return Paint(fmt.Sprint("series-", n%seriesColours)) }
