package swimlane

import (
	"fmt"

	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
)

// These bound one request, at several times what the largest screen asks for.
const (
	mostTracks   = 512
	mostTiles    = 128
	longestLabel = 160
)

// Tiles answers a request for tiles: track by track, and within each by time.
type Tiles struct {
	Labels []Label `json:"labels"`
	Tiles  []Tile  `json:"tiles"`
}

// Tile holds records end to end, with times from its own start.
type Tile struct {
	// Marks holds varints, a third of the size of JSON numbers and quicker at both
	// ends. A mark's start and slice count from those of the mark before it.
	//
	//	slices: start, length, length less busy, count (negative if dimmed), longest slice,
	//	        label, number of classes in its mix, then class and time for each
	//	states: start, length, length less time, 1 for a whole piece or 0, state, label, 0
	Marks []byte `json:"marks,omitempty"`
	// Points are a counter's: time, least, greatest, last.
	Points []float64 `json:"points,omitempty"`
	// A record's label is a position in Labels, which holds positions in Tiles.Labels.
	Labels []int `json:"labels"`
}

// Tiles answers for the tiles first to last, whose columns are 2^level nanoseconds wide.
func (a *Axis) Tiles(keys []string, level, first, last int64) (*Tiles, error) {
	reach := int64(profile.MaxTime/2/timeline.Columns) >> min(max(level, 0), 63)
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
			tile.Marks, symbols[i] = sliceRecords(track.Rank, track.Tile(track.number, window, matches[i/count]), window)
		case statesLetter:
			tile.Marks = stateRecords(track.StateTile(window), window)
			for state := range timeline.StateCount {
				tile.Labels = append(tile.Labels, state)
			}
		default:
			tile.Points = counterRecords(track.Series()[track.number].Tile(window), window)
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
