package swimlane

import (
	"fmt"
	"math"

	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
)

// These bound one request, at several times what the largest screen asks for.
const (
	mostTracks   = 512
	mostTiles    = 128
	longestLabel = 160
)

// finestShare is the part of a mark below which a class could not fill a pixel of its row.
const finestShare = 40

// Tiles answers a request for tiles: track by track, and within each by time.
type Tiles struct {
	Labels []Label `json:"labels"`
	Tiles  []Tile  `json:"tiles"`
}

// Tile holds records end to end, with times from its own start.
//
//	slices:   start, length, busy, count (negative if dimmed), longest slice, label,
//	          and the number of classes in its mix, each then given as class, time
//	states:   start, length, time, 1 for a whole piece and else 0, state, label, 0
//	counters: time, least, greatest, last
type Tile struct {
	Values any `json:"values"`
	// A record's label is a position in Labels, which holds positions in Tiles.Labels.
	Labels []int `json:"labels"`
}

// Tiles answers for the tiles first to last, whose columns are 2^level nanoseconds wide.
func (a *Axis) Tiles(keys []string, level, first, last int64) (*Tiles, error) {
	reach := int64(4*longestAxis/timeline.Columns) >> min(max(level, 0), 63)
	if level < 0 || reach == 0 || first < -reach || last > reach || first > last || last-first >= mostTiles || len(keys) > mostTracks {
		return nil, profile.Say("request.bad_parameter", "name", "level, first, last", "value", fmt.Sprint(level, first, last))
	}
	tracks := make([]target, len(keys))
	matches := make([]*timeline.Match, len(keys))
	for i, text := range keys {
		var err error
		if tracks[i], err = a.find("tracks", text, rowLetter, statesLetter, counterLetter); err != nil {
			return nil, err
		}
		matches[i] = tracks[i].Match(a.options.Query)
	}

	count := int(last - first + 1)
	answer := &Tiles{Labels: a.stateLabels(), Tiles: make([]Tile, len(tracks)*count)}
	symbols := make([][]profile.SymbolID, len(answer.Tiles))
	profile.Each(len(answer.Tiles), func(i int) {
		track, tile := tracks[i/count], &answer.Tiles[i]
		column := profile.Time(1) << level
		window := timeline.Window{Start: track.Zero + profile.Time(first+int64(i%count))*timeline.Columns*column, Column: column}
		tile.Labels = []int{}
		switch track.letter {
		case rowLetter:
			tile.Values, symbols[i] = sliceRecords(track.Rank, track.Tile(track.number, window, matches[i/count]), window)
		case statesLetter:
			tile.Values = stateRecords(track.StateTile(window), window)
			for state := range timeline.StateCount {
				tile.Labels = append(tile.Labels, state)
			}
		default:
			tile.Values = counterRecords(track.Series()[track.number].Tile(window), window)
		}
	})

	labels := labeller{axis: a, answer: answer, positions: map[[2]int]int{}, meanings: map[string]string{}}
	for i, used := range symbols {
		for _, symbol := range used {
			answer.Tiles[i].Labels = append(answer.Tiles[i].Labels, labels.position(tracks[i/count], symbol))
		}
	}
	return answer, nil
}

// labeller lists each symbol once in an answer.
type labeller struct {
	axis      *Axis
	answer    *Tiles
	positions map[[2]int]int
	meanings  map[string]string
}

func (l *labeller) position(track target, symbol profile.SymbolID) int {
	position, known := l.positions[[2]int{track.position, int(symbol)}]
	if known {
		return position
	}
	paint, meaning := Look(&track.Rank.Symbols[symbol])
	if l.meanings[meaning] == "" {
		l.meanings[meaning] = l.axis.words.T(meaning)
	}
	name := fmt.Sprintf("%.*s", longestLabel, track.Label(symbol))
	l.positions[[2]int{track.position, int(symbol)}] = len(l.answer.Labels)
	l.answer.Labels = append(l.answer.Labels, Label{Name: name, Note: l.meanings[meaning], Paint: paint})
	return len(l.answer.Labels) - 1
}

func sliceRecords(rank *profile.Rank, marks []timeline.Mark, window timeline.Window) (records []int64, symbols []profile.SymbolID) {
	records = make([]int64, 0, 7*len(marks))
	labels := map[profile.SymbolID]int{}
	for _, mark := range marks {
		symbol := rank.Slices.Symbol[mark.Slice]
		label, known := labels[symbol]
		if !known {
			label, labels[symbol], symbols = len(symbols), len(symbols), append(symbols, symbol)
		}
		count := int64(mark.Count)
		if mark.Dimmed {
			count = -count
		}
		records = append(records, int64(mark.Start-window.Start), int64(mark.End-mark.Start), int64(mark.Busy), count, int64(mark.Slice), int64(label), 0)
		classes := len(records) - 1
		if mark.Mix == nil {
			continue
		}
		for class, time := range mark.Mix {
			if time > mark.Busy/finestShare {
				records = append(records, int64(class), int64(time))
				records[classes]++
			}
		}
	}
	return records, symbols
}

func stateRecords(marks []timeline.StateMark, window timeline.Window) []int64 {
	records := make([]int64, 0, 7*len(marks))
	for _, mark := range marks {
		var whole int64
		if mark.Whole {
			whole = 1
		}
		records = append(records, int64(mark.Start-window.Start), int64(mark.End-mark.Start), int64(mark.Time), whole, int64(mark.State), int64(mark.State), 0)
	}
	return records
}

func counterRecords(points []timeline.Point, window timeline.Window) []float64 {
	records := make([]float64, 0, 4*len(points))
	for _, point := range points {
		records = append(records, float64(point.At-window.Start), finite(point.Min), finite(point.Max), finite(point.Last))
	}
	return records
}

// finite keeps one wild sample from costing the whole answer, since JSON cannot spell it.
func finite(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return max(-math.MaxFloat32, min(value, math.MaxFloat32))
}
