package chart

// Heat is a grid of cells, darker for larger values.
type Heat struct {
	Rows, Columns []string
	Cells         []HeatCell
	// Low is the palest value and High the darkest.
	Low, High float64
	Paint     Paint
	// RowTitle and ColumnTitle name the axes.
	RowTitle, ColumnTitle string
}

// HeatCell is one cell of a Heat. Text shows where there is room, and Ring singles the cell out.
type HeatCell struct {
	Row, Column     int
	Value           float64
	Text, Tip, Href string
	Ring            bool
}

// mostLettered is how many columns leave room for text.
const mostLettered = 16

func (h Heat) height() int {
	const tallest, shortest, wanted = 28, 6, 480
	return len(h.Rows) * min(max(wanted/len(h.Rows), shortest), tallest)
}

// axes count from the top left corner.
func (h Heat) axes() (x, y Axis) {
	labelled := func(labels []string, title string, place func(i int) float64) Axis {
		const mostLabels = 24
		axis := Axis{Max: float64(len(labels)), Title: title}
		for i := 0; i < len(labels); i += (len(labels) + mostLabels - 1) / mostLabels {
			axis.Ticks = append(axis.Ticks, Tick{place(i), labels[i]})
		}
		return axis
	}
	return labelled(h.Columns, h.ColumnTitle, func(i int) float64 { return float64(i) + 0.5 }),
		labelled(h.Rows, h.RowTitle, func(i int) float64 { return float64(len(h.Rows)-i) - 0.5 })
}

// shade stays light enough for text to be read on it.
func (h Heat) shade(value float64) string {
	const palest, darkest = 0.06, 0.6
	share := 0.5
	if h.High > h.Low {
		share = min(max((value-h.Low)/(h.High-h.Low), 0), 1)
	}
	return Num(palest + share*(darkest-palest))
}
