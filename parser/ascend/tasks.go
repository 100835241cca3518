package ascend

import (
	"hash/maphash"
	"slices"
	"strings"

	"stepscope/parser/profile"
)

// call is one row of a kernel table.
type call struct {
	start, dur profile.Time
	task       int32
	args       profile.ArgsID
	pipes      pipes
}

// tasks is a table of device tasks, not yet joined to a rank.
type tasks struct {
	distinct []*task
	// numbers is keyed by hash, which keeps it small although every collective has a name of its own.
	numbers map[uint64]int32
	// symbols follows distinct, once a rank has been asked for them.
	symbols []profile.Symbol
	calls   []call
	windows []profile.StepWindow
	clock   clockSamples
	// waited sums the gaps that the rows state before them, unless some do not.
	waited profile.Time
	silent bool
	// startless marks a table without the column of start times.
	startless bool

	// These count rows. A rounded row's start has lost digits, and a coarse
	// row's may have.
	untimed, rounded, coarse, implausible int
}

var taskSeed = maphash.MakeSeed()

// number may give a task two numbers if hashes collide, which costs nothing but room.
func (t *tasks) number(of task) int32 {
	hash := maphash.Comparable(taskSeed, of)
	number, known := t.numbers[hash]
	if !known || *t.distinct[number] != of {
		if t.numbers == nil {
			t.numbers = map[uint64]int32{}
		}
		number = int32(len(t.distinct))
		t.distinct, t.numbers[hash] = append(t.distinct, new(of)), number
	}
	return number
}

// detach copies a task's cells, which share memory with their whole row.
func (t *task) detach() {
	for _, cell := range [...]*string{&t.name, &t.opType, &t.core, &t.inputs, &t.inputTypes, &t.inputFormats, &t.outputs, &t.stream} {
		*cell = strings.Clone(*cell)
	}
}

// symbolsIn ends the numbering of tasks, and returns a symbol for each.
func (t *tasks) symbolsIn(rank *profile.Rank) []profile.Symbol {
	if t.symbols == nil {
		t.numbers, t.symbols = nil, make([]profile.Symbol, len(t.distinct))
		rank.Symbols = slices.Grow(rank.Symbols, len(t.distinct))
		for i := range t.distinct {
			t.symbols[i] = t.distinct[i].symbol(rank)
		}
	}
	return t.symbols
}

func (t *tasks) absorb(block *tasks) {
	numbers := make([]int32, len(block.distinct))
	for i, of := range block.distinct {
		known := len(t.distinct)
		if numbers[i] = t.number(*of); len(t.distinct) > known {
			t.distinct[known].detach()
		}
	}
	for i := range block.calls {
		block.calls[i].task = numbers[block.calls[i].task]
	}
	t.calls = append(t.calls, block.calls...)
	t.windows = append(t.windows, block.windows...)
	t.clock.absorb(block.clock)
	t.untimed, t.rounded, t.coarse = t.untimed+block.untimed, t.rounded+block.rounded, t.coarse+block.coarse
	t.implausible += block.implausible
	t.waited, t.silent = min(t.waited+block.waited, profile.MaxTime), t.silent || block.silent
}

// lostStarts reports whether a spreadsheet rounded the start times, either to an
// exponent or to the fifteen digits that it keeps of any number.
func (t *tasks) lostStarts() bool {
	const beyondChance = 4
	return t.rounded > 0 || t.coarse == len(t.calls) && t.coarse >= beyondChance
}
