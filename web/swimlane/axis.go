// Package swimlane turns the timeline's answers into what its script reads;
// static/js/timeline/types.js describes the same shapes. Times go out as plain
// nanoseconds on an axis that the ranks share, since an epoch does not fit a
// JavaScript number.
package swimlane

import (
	"fmt"
	"slices"

	"stepscope/analyzer"
	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
	"stepscope/web/locale"
)

// sparsest is how many times its longest rank a dataset may span. Beyond that
// its ranks are on different clocks or from different runs, and one clock would
// show little but the void between them.
const sparsest = 4

// OnOneClock reports whether the ranks can show unaligned.
func OnOneClock(result *analyzer.Result) bool {
	var longest profile.Time
	for _, rank := range result.Ranks {
		longest = max(longest, rank.End-rank.Origin)
	}
	return (result.End-result.Origin)/sparsest < longest
}

// Options say which ranks show, and how.
type Options struct {
	// Ranks holds rank ids. Empty means all.
	Ranks []int
	// Aligned starts the device work of all ranks at the same time.
	Aligned bool
	// ByOperator gives device work a lane for each operator type, not each stream.
	ByOperator bool
	// Query dims what it does not keep.
	Query timeline.Query
}

// Axis is the ranks that show, on one time axis.
type Axis struct {
	Members []timeline.Member
	// Ranks runs parallel to Members.
	Ranks []*analyzer.Rank

	options Options
	origin  profile.Time
	words   *locale.Locale
}

// Shows reports whether a rank is among those asked for, if any are, and has something to draw.
func Shows(rank *analyzer.Rank, asked []int) bool {
	return rank.End > rank.Origin && (len(asked) == 0 || slices.Contains(asked, rank.Rank))
}

// NewAxis opens the ranks that are asked for and have events, in the order of the result.
func NewAxis(analysis *analyzer.Analysis, open func(position int) (*timeline.View, error), options Options, words *locale.Locale) (*Axis, error) {
	result := analysis.Result
	axis := &Axis{options: options, origin: result.Origin, words: words}
	zeros := zerosOf(analysis, options.Aligned || !OnOneClock(result))
	for position, rank := range result.Ranks {
		if !Shows(rank, options.Ranks) {
			continue
		}
		view, err := open(position)
		if err != nil {
			return nil, err
		}
		axis.Members = append(axis.Members, timeline.Member{View: view, ID: rank.Rank, Zero: zeros[position]})
		axis.Ranks = append(axis.Ranks, rank)
	}
	if len(axis.Members) == 0 {
		return nil, profile.Say("timeline.no_rank", "ranks", profile.Ranges(options.Ranks))
	}
	return axis, nil
}

// zerosOf does not depend on which ranks show, so that a view outlives a change of rank.
func zerosOf(analysis *analyzer.Analysis, aligned bool) []profile.Time {
	ranks := analysis.Result.Ranks
	zeros := slices.Repeat([]profile.Time{analysis.Result.Origin}, len(ranks))
	if !aligned {
		return zeros
	}
	var lead profile.Time
	for i, rank := range ranks {
		zeros[i] = rank.Origin
		if rank.Has.Device {
			zeros[i], _ = analysis.Details[i].Cover.Wall()
		}
		lead = max(lead, zeros[i]-rank.Origin)
	}
	for i := range zeros {
		zeros[i] -= lead
	}
	return zeros
}

// The letters of a key.
const (
	sliceLetter    = 's'
	gapLetter      = 'g'
	rowLetter      = 'r'
	statesLetter   = 'b'
	counterLetter  = 'c'
	laneLetter     = 'l'
	operatorLetter = 'o'
	groupLetter    = 'x'
)

// key names a slice, gap, track or lane in an address: its rank, a letter and a
// number, such as "0.s1234".
func key[T ~int | ~int32](member timeline.Member, letter rune, number T) string {
	return fmt.Sprintf("%d.%c%d", member.ID, letter, number)
}

// SliceKey names a slice for the sel parameter.
func SliceKey(member timeline.Member, id profile.SliceID) string { return key(member, sliceLetter, id) }

// target is what a key names.
type target struct {
	timeline.Member
	position int
	letter   rune
	number   int
}

// find reads a key that must have one of the given letters and name something that exists.
func (a *Axis) find(parameter, text string, letters ...rune) (target, error) {
	var (
		found target
		rank  int
	)
	_, err := fmt.Sscanf(text, "%d.%c%d\n", &rank, &found.letter, &found.number)
	found.position = slices.IndexFunc(a.Members, func(member timeline.Member) bool { return member.ID == rank })
	if err == nil && found.position >= 0 && slices.Contains(letters, found.letter) {
		found.Member = a.Members[found.position]
		if found.number >= 0 && found.number < found.count() {
			return found, nil
		}
	}
	return found, profile.Say("request.bad_parameter", "name", parameter, "value", text)
}

func (t target) count() int {
	switch t.letter {
	case sliceLetter:
		return t.Rank.Slices.Len()
	case gapLetter:
		return len(t.Gaps.List)
	case rowLetter:
		return len(t.Index.Rows)
	case counterLetter:
		return len(t.Series())
	}
	return 1
}
