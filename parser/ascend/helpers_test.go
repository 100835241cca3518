package ascend_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/goccy/go-json"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/breakdown"
	"stepscope/fixtures/captures"
	"stepscope/parser"
	"stepscope/parser/ascend"
	"stepscope/parser/profile"
	"stepscope/parser/source"
	"stepscope/parser/source/sourcetest"
)

const us = profile.Microsecond

// tree is files by path.
type tree = map[string]string

func readFiles(t *testing.T, files []*source.File, args profile.ArgsStore) (ranks []*profile.Rank, notes []profile.Message) {
	t.Helper()
	found := ascend.Find(files)
	for _, capture := range found.Captures {
		read, err := parser.Read(t.Context(), capture, args)
		require.NoError(t, err)
		ranks = append(ranks, read...)
	}
	return ranks, found.Notes
}

func readTree(t *testing.T, files tree) []*profile.Rank {
	t.Helper()
	ranks, notes := readFiles(t, sourcetest.Memory(t, files), nil)
	require.Empty(t, notes)
	return ranks
}

func readOne(t *testing.T, files tree) *profile.Rank {
	t.Helper()
	ranks := readTree(t, files)
	require.Len(t, ranks, 1)
	return ranks[0]
}

func readReal(t *testing.T, pattern string) []*profile.Rank {
	t.Helper()
	ranks, notes := readFiles(t, sourcetest.Files(t, captures.Path(t, "ascend/"+pattern)), nil)
	require.Empty(t, notes)
	return ranks
}

func refusal(t *testing.T, files tree) string {
	t.Helper()
	found := ascend.Find(sourcetest.Memory(t, files))
	require.Len(t, found.Captures, 1)
	_, err := parser.Read(t.Context(), found.Captures[0], nil)
	require.Error(t, err)
	return err.Error()
}

func timesOf(rank *profile.Rank) breakdown.Times { return breakdown.NewCover(rank).Total() }

func said(messages []profile.Message) (texts []string) {
	for _, message := range messages {
		texts = append(texts, message.Error())
	}
	return texts
}

// work lists a rank's work as "kind name start+length", in microseconds from the first.
func work(rank *profile.Rank) (lines []string) {
	for _, id := range rank.Work {
		symbol, start := rank.SymbolOf(id), rank.Slices.Start[id]-rank.Slices.Start[rank.Work[0]]
		lines = append(lines, fmt.Sprintf("%s %s %g+%g", symbol.Kind, rank.Text(symbol.Name), start.Micros(), rank.Slices.Dur[id].Micros()))
	}
	return lines
}

type total struct {
	count int64
	sum   profile.Time
}

// workByType sums the timeline's work.
func workByType(rank *profile.Rank) map[string]total {
	totals := map[string]total{}
	for _, id := range rank.Work {
		name := rank.Text(rank.SymbolOf(id).Type)
		totals[name] = total{totals[name].count + 1, totals[name].sum + rank.Slices.Dur[id]}
	}
	return totals
}

// totalsByType sums the rows of statistics, and all of them under "".
func totalsByType(rank *profile.Rank) map[string]total {
	totals := map[string]total{}
	for _, row := range rank.Totals {
		for _, name := range []string{"", rank.Text(rank.Symbols[row.Symbol].Type)} {
			totals[name] = total{totals[name].count + row.Count, totals[name].sum + row.Sum}
		}
	}
	return totals
}

func array(events ...string) string { return "[" + strings.Join(events, ", ") + "]" }

// argsStore keeps arguments in memory.
type argsStore struct {
	mutex   sync.Mutex
	last    profile.ArgsID
	objects map[profile.ArgsID]string
}

func newArgsStore() *argsStore { return &argsStore{objects: map[profile.ArgsID]string{}} }

func (s *argsStore) Reserve(count int) profile.ArgsID {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.last += profile.ArgsID(count)
	return s.last - profile.ArgsID(count) + 1
}

func (s *argsStore) Put(first profile.ArgsID, text []byte, ends []uint32) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var start uint32
	for i, end := range ends {
		s.objects[first+profile.ArgsID(i)], start = string(text[start:end]), end
	}
}

func (s *argsStore) get(t *testing.T, id profile.ArgsID) (object map[string]any) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(s.objects[id]), &object))
	return object
}
