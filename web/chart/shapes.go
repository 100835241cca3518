package chart

import (
	"iter"
	"strings"
)

// Part is one coloured piece of a bar, or one entry of a legend.
type Part struct {
	Label string
	Paint Paint
	Value float64
	// Text is the spelled value, Help explains the label, and Href makes a link.
	Text, Help, Href string
}

func (p Part) tip() string { return strings.TrimSpace(p.Label + "  " + p.Text) }

// Stack is one column of Columns.
type Stack struct {
	// Label stands on the axis; Title heads the tooltip.
	Label, Title, Href string
	Parts              []Part
	// Faint marks a column that does not count, such as a warm-up step.
	Faint bool
}

func (s Stack) tip() string {
	lines := []string{s.Title}
	for _, part := range s.Parts {
		if part.Value > 0 {
			lines = append(lines, part.tip())
		}
	}
	return strings.Join(lines, "\n")
}

// Sum adds up the parts' values.
func Sum(parts []Part) (total float64) {
	for _, part := range parts {
		total += part.Value
	}
	return total
}

type extent struct{ from, size float64 }

// laidOut puts the parts end to end on a scale where whole is 100, cut off there.
func laidOut(parts []Part, whole float64) iter.Seq2[extent, Part] {
	return func(yield func(extent, Part) bool) {
		from := 0.0
		for _, part := range parts {
			if size := min(100*part.Value/whole, 100-from); size > 0 {
				if !yield(extent{from, size}, part) {
					return
				}
				from += size
			}
		}
	}
}

// slots divides the width among columns, of which a few do not grow huge.
func slots(stacks []Stack) Axis {
	const fewest, mostLabels = 8, 16
	margin := float64(max(fewest-len(stacks), 0)) / 2
	axis := Axis{Min: -margin, Max: float64(len(stacks)) + margin}
	every := max(1, int(roundStep(float64(len(stacks)+1)/mostLabels)))
	for i := 0; i < len(stacks); i += every {
		axis.Ticks = append(axis.Ticks, Tick{float64(i) + 0.5, stacks[i].Label})
	}
	return axis
}

// Line is one series of Lines.
type Line struct {
	Label  string
	Paint  Paint
	Points []Point
	// Dots marks every point, and Filled shades the area below.
	Dots, Dashed, Filled bool
}

// Point is a place on a Line. One with a Tip is always marked, and Ring singles it out.
type Point struct {
	X, Y float64
	Tip  string
	Ring bool
}

func (l Line) path(x, y Axis) string {
	var path strings.Builder
	command := "M"
	for _, point := range l.Points {
		path.WriteString(command + Num(x.X(point.X)) + " " + Num(y.Y(point.Y)))
		command = "L"
	}
	return path.String()
}

func (l Line) area(x, y Axis) string {
	return l.path(x, y) + "V100H" + Num(x.X(l.Points[0].X)) + "Z"
}

// Keys returns the legend of some lines.
func Keys(lines []Line) []Part {
	keys := make([]Part, len(lines))
	for i, line := range lines {
		keys[i] = Part{Label: line.Label, Paint: line.Paint}
	}
	return keys
}
