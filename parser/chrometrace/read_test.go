package chrometrace

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/goccy/go-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"stepscope/parser/profile"
)

// plainDialect puts process 1 on the host and all others on a device.
var plainDialect = Dialect{
	Inspect: func(e *Event) { e.Key, _ = e.ArgNumber(`"key"`) },
	Describe: func(site Site) (profile.Lane, profile.Symbol, bool) {
		lane := profile.Lane{Kind: profile.LaneStream, Group: site.Process, Name: site.Thread + site.Tid}
		if site.Pid == "1" {
			lane.Kind, lane.Thread = profile.LaneRuntime, site.Tid
			return lane, profile.Symbol{Kind: profile.KindRuntime}, true
		}
		return lane, profile.Symbol{Kind: profile.KindKernel}, true
	},
	DescribeCounter: func(site Site, series string) (profile.Counter, bool) {
		return profile.Counter{Name: site.Name, Unit: series}, true
	},
}

func readWith(input io.Reader, size int) (*profile.Rank, *Trace, error) {
	b := profile.NewBuilder(profile.DCU, nil)
	dialect := plainDialect
	dialect.Describe = func(site Site) (profile.Lane, profile.Symbol, bool) {
		lane, symbol, wanted := plainDialect.Describe(site)
		symbol.Name = b.Intern(site.Name)
		return lane, symbol, wanted
	}
	trace, err := readInRuns(context.Background(), "t.json", newCutter(input, size), dialect, b)
	return b.Build(), trace, err
}

func readText(t *testing.T, text string) *profile.Rank {
	t.Helper()
	rank, _, err := readWith(strings.NewReader(text), runBytes)
	require.NoError(t, err)
	return rank
}

func slicesOf(rank *profile.Rank) (all []string) {
	for i, start := range rank.Slices.Start {
		all = append(all, fmt.Sprintf("%s %d+%d", rank.Text(rank.SymbolOf(profile.SliceID(i)).Name), start, rank.Slices.Dur[i]))
	}
	return all
}

func warningsOf(rank *profile.Rank) (all []string) {
	for _, warning := range rank.Warnings {
		all = append(all, strings.TrimSpace(warning.ID()+" "+warning.Args["count"]))
	}
	return all
}

const (
	first  = `{"ph":"X","name":"a","pid":2,"tid":0,"ts":1,"dur":1}`
	second = `{"ph":"X","name":"b","pid":2,"tid":0,"ts":3,"dur":1}`
)

func TestQuirksLoseAtMostTheDamagedEvent(t *testing.T) {
	between := func(event string) string { return "[" + first + "," + event + "," + second + "]" }
	for name, quirk := range map[string]struct {
		text     string
		warnings []string
	}{
		"clean":             {"[" + first + "," + second + "]", nil},
		"wrapped":           {`{"x":[{"a":1},{"b":2}],"traceEvents":[` + first + "," + second + `],"y":"]"}`, nil},
		"byte order mark":   {"\ufeff[" + first + "," + second + "]", nil},
		"pretty":            {strings.NewReplacer(":", " :\t", ",", " ,\r\n ", "{", "{\n").Replace("[" + first + "," + second + "]"), nil},
		"empty object":      {between("{}"), nil},
		"two arrays":        {"[" + first + "]\n[" + second + "]", nil},
		"no bracket":        {"[" + first + "," + second, []string{"truncated.unclosed"}},
		"cut in an event":   {"[" + first + "," + second + `,{"ph":"X","ts":12`, []string{"truncated"}},
		"cut in a list":     {"[" + first + "," + second + `,{"ph":"X","args":{"dims":[[1],[2]]`, []string{"truncated"}},
		"trailing comma":    {"[" + first + "," + second + ",]", []string{"repaired.stray_comma 1"}},
		"stray commas":      {"[," + first + ",," + second + "]", []string{"repaired.stray_comma 2"}},
		"quote in name":     {between(`{"ph":"X","name":"say "hi","pid":2,"ts":2,"dur":1}`), []string{"repaired.broken_event 1"}},
		"quotes in name":    {between(`{"name":"f("x")","args":{"l":[{"a":1},{"b":2}]},"ph":"X"}`), []string{"repaired.broken_event 1"}},
		"quote in args":     {between(`{"ph":"X","ts":2,"args":{"s":"5" disk"}}`), []string{"repaired.broken_event 1"}},
		"quote in the last": {"[" + first + "," + second + `,{"ph":"X","name":"a"b","ts":2}]`, []string{"repaired.broken_event 1"}},
		"no time":           {between(`{"ph":"X","name":"c","ts":"N/A","dur":1}`), []string{"repaired.broken_event 1"}},
		"lone end":          {between(`{"ph":"E","pid":2,"tid":0,"ts":2}`), []string{"repaired.unmatched_edge 1"}},
		"trailing text":     {"[" + first + "," + second + "] done", []string{"repaired.trailing_text"}},
		"begin and end": {
			`[{"ph":"E","pid":2,"tid":0,"ts":2},{"ph":"B","name":"a","pid":2,"tid":0,"ts":1},` + second + "]", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			rank := readText(t, quirk.text)
			assert.Equal(t, []string{"a 1000+1000", "b 3000+1000"}, slicesOf(rank))
			assert.Equal(t, 2, rank.CompleteEvents)
			assert.Equal(t, quirk.warnings, warningsOf(rank))
		})
	}
}

func TestDamagedNamesAreRepairedAndCounted(t *testing.T) {
	rank := readText(t, "[{\"ph\":\"X\",\"name\":\"a\x01\xffb\",\"ts\":1,\"dur\":0},"+`{"ph":"X","name":"\u7b97\"子\\","ts":2,"dur":0}]`)
	assert.Equal(t, []string{"a \ufffdb 1000+0", `算"子\ 2000+0`}, slicesOf(rank))
	assert.Equal(t, []string{"repaired.damaged_name 1"}, warningsOf(rank))
}

func TestUTF16IsRead(t *testing.T) {
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("[" + first + "]")
	require.NoError(t, err)
	assert.Equal(t, []string{"a 1000+1000"}, slicesOf(readText(t, text)))
	_, events, isTrace := Sniff([]byte(text))
	assert.True(t, isTrace)
	assert.Len(t, events, 1)
}

func TestACutStreamGivesWhatCameBefore(t *testing.T) {
	text := "[" + first + "," + second[:20]
	rank, _, err := readWith(io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF)), runBytes)
	require.NoError(t, err)
	assert.Equal(t, []string{"a 1000+1000"}, slicesOf(rank))
	assert.Equal(t, fmt.Sprint(len(text)), rank.Warnings[0].Args["offset"])
}

func TestLinksFlowsCountersAndLateMetadata(t *testing.T) {
	rank := readText(t, `[
		{"ph":"X","name":"launch","pid":1,"tid":7,"ts":1,"dur":1,"args":{"note":"\"key\": 8","monkey":8,"key":9}},
		{"ph":"X","name":"other launch","pid":1,"tid":7,"ts":3,"dur":1},
		{"ph":"X","name":"by key","pid":2,"tid":0,"ts":5,"dur":1,"args":{"key":"9"}},
		{"ph":"X","name":"by flow","pid":2,"tid":0,"ts":7,"dur":1},
		{"ph":"f","cat":"c","id":"x","pid":2,"tid":0,"ts":7},
		{"ph":"s","cat":"c","id":"x","pid":1,"tid":7,"ts":3.5},
		{"ph":"C","name":"clock","pid":2,"ts":2,"args":{"MHz":800}},
		{"ph":"C","name":"clock","pid":2,"ts":1,"args":{"MHz":1800.5, "label":"x"}},
		{"ph":"M","name":"process_name","pid":2,"args":{"name":"Device"}}]`)
	assert.Equal(t, []profile.SliceID{profile.NoSlice, profile.NoSlice, 0, 1}, rank.Slices.Caller)
	assert.Equal(t, "Device", rank.Lanes[1].Group)
	assert.Equal(t, []profile.Counter{{Name: "clock", Unit: "MHz", End: 2}}, rank.Counters)
	assert.Equal(t, []float64{1800.5, 800}, rank.Samples.Value)
}

func TestLimitsAreRefusedByName(t *testing.T) {
	_, _, err := readWith(strings.NewReader(`[{"ph":"X","args":{"a":`+strings.Repeat("[", 2*maxDepth)), runBytes)
	assert.ErrorContains(t, err, "trace.too_deep")
	_, _, err = readWith(strings.NewReader(`[{"ph":"X","name":"`+strings.Repeat("x", MaxEventBytes+2*runBytes)), runBytes)
	assert.ErrorContains(t, err, "trace.event_too_large")
}

// The names and arguments here all look like boundaries between events.
func TestTheResultDoesNotDependOnTheCuts(t *testing.T) {
	events := []string{
		first, second, `{"ph":"X","name":"}, {\"ph\":\"X\"}, {","ts":4,"dur":2}`,
		`{"ph":"X","name":"n","ts":5,"dur":1,"args":{"l":[{"ph":"X","ts":1}, {"ph":"X","ts":2}, {"ph":"X","ts":3}]}}`,
		`{"ph":"X","name":"}, {","ts":6,"dur":1}`, `{"ph":"X","name":"bro"ken","ts":7,"dur":1}`,
	}
	rapid.Check(t, func(t *rapid.T) {
		chosen := rapid.SliceOfN(rapid.SampledFrom(events), 1, 30).Draw(t, "events")
		text := `{"h":[{"a":1}, {"b":2}],"traceEvents":[` + strings.Join(chosen, ", ") + `],"t":[{"c":1}, {"d":2}],"z":1}`
		text = text[:rapid.IntRange(len(text)/2, len(text)).Draw(t, "length")]
		want, wantTrace, err := readWith(strings.NewReader(text), runBytes)
		require.NoError(t, err)
		size := rapid.IntRange(16, 400).Draw(t, "run")
		for _, input := range []io.Reader{strings.NewReader(text), bytes.NewBufferString(text)} {
			got, trace, err := readWith(input, size)
			require.NoError(t, err)
			require.Equal(t, slicesOf(want), slicesOf(got))
			require.Equal(t, want.Warnings, got.Warnings)
			require.Equal(t, wantTrace.Header, trace.Header)
		}
	})
}

// FuzzScan holds the scanner to what goccy makes of the same event.
func FuzzScan(f *testing.F) {
	f.Add(first)
	f.Add(`{"name":"a\"}\\","ts":"1736412474714258.990","dur":346.56690625,"args":{"a":"}","b":[{"c":1e-5}]},"ph":"X"}`)
	f.Add(`{ "cat" : "k", "ts" : 1.5e3, "args" : {"x": "y"}, "s": null }`)
	f.Fuzz(func(t *testing.T, text string) {
		var members map[string]json.RawMessage
		var e Event
		end := e.scan(pad([]byte("{"+strings.TrimPrefix(text, "{"))), 0)
		if !strings.HasPrefix(text, "{") || strings.Contains(text, `\u`) || !json.Valid([]byte(text)) ||
			json.Unmarshal([]byte(text), &members) != nil || end == isDocument || end == tooDeep {
			return
		}
		require.Equal(t, len(strings.TrimRight(text, " \t\r\n")), end)
		var name string
		if raw := members["name"]; bytes.HasPrefix(raw, quote) && json.Unmarshal(raw, &name) == nil {
			if got, sound := Unescape(string(e.Name)); sound {
				require.Equal(t, name, got)
			}
		}
		if raw := members["args"]; bytes.HasPrefix(raw, []byte("{")) {
			require.Equal(t, string(raw), string(e.Args))
		}
		if want, ok := profile.ParseTime(strings.Trim(string(members["ts"]), `"`), profile.Microsecond); ok {
			require.Equal(t, want, e.Ts)
		}
	})
}

// FuzzRead checks that no input crashes the reader or depends on how it is cut.
func FuzzRead(f *testing.F) {
	f.Add(`{"a":1,"traceEvents":[`+first+`, `+second+`, {"ph":"C","ts":1,"args":{"v":1}}, {"ph":"M","name":"thread_name","args":{"name":"x"}}]}`, uint8(9))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		want, _, wantErr := readWith(strings.NewReader(text), runBytes)
		got, _, err := readWith(strings.NewReader(text), 16+int(size))
		require.Equal(t, wantErr, err)
		require.Equal(t, slicesOf(want), slicesOf(got))
	})
}
