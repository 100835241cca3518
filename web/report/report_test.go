package report

import (
	"encoding/csv"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"

	"stepscope/analyzer/advice"
	"stepscope/analyzer/compare"
	"stepscope/analyzer/dataset"
	"stepscope/analyzer/sweep"
	"stepscope/fixtures/captures"
	"stepscope/web/locale"
)

var languages = []*locale.Locale{locale.English, locale.Chinese}

func load(t *testing.T, path string) (Side, error) {
	outcome, err := dataset.Analyze(t.Context(), []string{path}, dataset.Request{})
	if err != nil {
		return Side{}, err
	}
	side := Side{Name: outcome.Name, Sweep: sweep.Analyze(outcome.Benchmarks, sweep.Options{Limits: sweep.Limits{TPOT: 30}})}
	if outcome.Analysis != nil {
		side.Result = outcome.Analysis.Result
	}
	return side, nil
}

func sample(t *testing.T, name string) Side {
	side, err := load(t, "../../samples/"+name+".zip")
	require.NoError(t, err)
	return side
}

func written(t *testing.T, r *Report, format Format) string {
	var out strings.Builder
	require.NoError(t, r.Write(&out, format))
	return out.String()
}

func records(t *testing.T, text string) [][]string {
	reader := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
	reader.FieldsPerRecord = -1
	all, err := reader.ReadAll()
	require.NoError(t, err)
	return all
}

// unworded finds a catalog id or a placeholder where a sentence should be.
var unworded = regexp.MustCompile(`\b(report|compare_\w+|comparison|difference|word|step_signal|overview|vendor|advice)\.[a-z_]+\b|<no value>|NaN|\bInf\b|%!`)

// checkEveryFormat holds for any report: it is worded, and each format is well formed.
func checkEveryFormat(t *testing.T, r *Report) {
	t.Helper()
	for _, format := range []Format{Text, Markdown, CSV} {
		assert.Empty(t, unworded.FindString(written(t, r, format)), "%s as %s", r.Title, format)
	}
	assert.NotEmpty(t, r.Headline, r.Title)
	assert.NotEmpty(t, records(t, written(t, r, CSV)))
	assert.True(t, json.Valid([]byte(written(t, r, JSON))), r.Title)
	_, body, _ := strings.Cut(written(t, r, HTML), "</style>")
	assert.Contains(t, body, html.EscapeString(r.Headline))
	assert.Empty(t, regexp.MustCompile(`<script|<link|<img|href=|NaN|Inf%`).FindString(body), r.Title)
}

func TestSamples(t *testing.T) {
	before, after := sample(t, "host-schedule-bound"), sample(t, "host-schedule-bound-optimized")
	slow, fast := sample(t, "sweep"), sample(t, "sweep-optimized")
	hostOnly := sample(t, "truncated-host-only")
	for _, l := range languages {
		for _, side := range []Side{before, hostOnly, slow} {
			checkEveryFormat(t, Of(side, l))
		}
		for _, pair := range [][2]Side{{before, after}, {before, hostOnly}, {slow, fast}, {before, slow}} {
			checkEveryFormat(t, Compare(pair[0], pair[1], compare.Options{}, l).Report)
		}
	}
	compared := Compare(before, after, compare.Options{}, locale.English)
	assert.Regexp(t, `^host-schedule-bound → host-schedule-bound-optimized\n\nFaster: the time per decode step fell by 4\d\.\d%`, written(t, compared.Report, Text))
	assert.Equal(t, 2, strings.Count(written(t, compared.Report, HTML), `<div class="swimlanes">`))
	assert.Contains(t, written(t, Of(slow, locale.Chinese), Text), "饱和点")
}

func TestEveryRealInput(t *testing.T) {
	var previous Side
	for _, family := range []string{"ascend", "dcu", "bench"} {
		paths, err := filepath.Glob(filepath.Join(captures.Path(t, family), "*"))
		require.NoError(t, err)
		for i, path := range paths {
			side, err := load(t, path)
			if err != nil {
				continue // refusals are the readers' to test
			}
			r := Of(side, languages[i%2])
			checkEveryFormat(t, r)
			for _, format := range []Format{JSON, HTML, CSV} {
				assert.Empty(t, regexp.MustCompile(`/(home|root|usr|workspace|data)/`).FindString(written(t, r, format)), "%s as %s", path, format)
			}
			checkEveryFormat(t, Compare(previous, side, compare.Options{}, languages[i%2]).Report)
			previous = side
		}
	}
}

func TestColumnsLineUpInChinese(t *testing.T) {
	text := written(t, Of(sample(t, "quickstart"), locale.Chinese).Only("kernels"), Text)
	rows := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.HasSuffix(line, "%") && !strings.HasSuffix(line, "占比") })
	require.Greater(t, len(rows), 5)
	for _, row := range rows {
		assert.Equal(t, uniseg.StringWidth(rows[0]), uniseg.StringWidth(row), row)
	}
}

func TestOneTableAsCSV(t *testing.T) {
	side := sample(t, "host-schedule-bound")
	rows := records(t, written(t, Of(side, locale.English).Only("kernels"), CSV))
	assert.Equal(t, []string{"Rank", "Kernel", "Class", "Calls", "Mean (us)", "Median (us)", "p95 (us)", "Total (us)", "Share (%)"}, rows[0])
	assert.Len(t, rows, 1+len(side.Result.Ranks[0].Kernels)+len(side.Result.Ranks[1].Kernels))
	top := side.Result.Ranks[0].Kernels[0]
	assert.Equal(t, []string{top.Name, string(top.Total.AppendMicros(nil))}, []string{rows[1][1], rows[1][7]})
}

func traceOf(t *testing.T, scale int, names ...string) Side {
	var events []map[string]any
	for i, name := range names {
		events = append(events,
			map[string]any{"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": 7, "ts": 1000 * i, "dur": 100 * scale, "args": map[string]int{"device": 0, "stream": 7}},
			map[string]any{"ph": "X", "cat": "cpu_op", "name": name, "pid": 9, "tid": 9, "ts": 1000 * i, "dur": 400 * scale})
	}
	text, err := json.Marshal(map[string]any{"schemaVersion": 1, "traceEvents": events})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "=<u>run.json")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	side, err := load(t, path)
	require.NoError(t, err)
	return side
}

func TestNamesStayText(t *testing.T) {
	names := []string{"<u>kernel", "[link](//example.com) **b**", "a|b `c` \\|", "=1+1", "x;@SUM", "red\x1b[31m\n# title", "/home/someone/src/model.py"}
	before, after := traceOf(t, 1, names...), traceOf(t, 2, names...)
	for _, r := range []*Report{Of(before, locale.English), Compare(before, after, compare.Options{}, locale.English).Report} {
		var rendered strings.Builder
		markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markdownhtml.WithUnsafe()))
		require.NoError(t, markdown.Convert([]byte(written(t, r, Markdown)), &rendered))
		for _, page := range []string{rendered.String(), written(t, r, HTML)} {
			assert.NotRegexp(t, `<u>|<a href|<strong>b|<h1>title`, page)
			assert.Contains(t, page, "&lt;u&gt;kernel")
			assert.Contains(t, page, "a|b `c`")
		}
		for _, row := range records(t, written(t, r, CSV)) {
			for _, cell := range row {
				assert.NotRegexp(t, `(^|;)([=@+]|-\D)`, cell)
			}
		}
		for format := range ContentTypes {
			assert.NotRegexp(t, "\x1b|someone|/src/", written(t, r, format), format)
		}
	}
}

func TestTheUsersOwnCommandKeepsItsPaths(t *testing.T) {
	side := sample(t, "quickstart")
	side.Result.Launch = &advice.Review{Command: "vllm serve /models/a", Revised: "vllm serve /models/b"}
	for _, format := range []Format{Text, Markdown, HTML, JSON} {
		assert.Contains(t, written(t, Of(side, locale.English), format), "vllm serve /models/b", format)
	}
}

func TestPathsAreCutToTheirLastName(t *testing.T) {
	for text, want := range map[string]string{
		"/usr/lib/python3/torch/nn.py(12): forward":       "nn.py(12): forward",
		`read C:\Users\someone\run\trace.json`:            "read trace.json",
		"node-7_59186_20260601142437309_ascend_pt/a.csv":  "59186_20260601142437309_ascend_pt/a.csv",
		"gpu3.lab_4242.1786592645631512669.pt.trace.json": "4242.1786592645631512669.pt.trace.json",
		"tp0_rank0.1786592645631512669.pt.trace.json":     "tp0_rank0.1786592645631512669.pt.trace.json",
		"</data/someone/a.py> f@/data/someone//b.py":      "<a.py> f@b.py",
		`\\nas\someone\trace.json`:                        "trace.json",
		"file:///data/someone/a.py":                       "file://a.py",
		"HOME=/home/someone":                              "HOME=~",
		"run/home/someone/rank0/trace.json":               "run~/rank0/trace.json",
		"“/data/x/a.csv” and /opt/b":                      "“a.csv” and b",
		"Default/AllReduce-op5, 3 tokens/s, 1 / 2":        "Default/AllReduce-op5, 3 tokens/s, 1 / 2",
	} {
		assert.Equal(t, want, private(text))
	}
}
