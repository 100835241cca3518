package view

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/parser/profile"
)

func parsedQuery(t *testing.T, text string) url.Values {
	query, err := url.ParseQuery(text)
	require.NoError(t, err)
	return query
}

func TestFilterIsReadFromTheURL(t *testing.T) {
	filter, err := ParseFilter(parsedQuery(t, "rank=3,0,3&phase=decode&steps=9-4&class=matmul,kv_cache&kernel=a,b&from=0&to=1500"))
	require.NoError(t, err)
	assert.Equal(t, Filter{
		Ranks: []int{3, 0}, Phase: profile.Some(profile.PhaseDecode), Steps: profile.Some(StepRange{4, 9}),
		Classes: []profile.Class{profile.ClassMatmul, profile.ClassKVCache}, Kernel: "a,b",
		From: profile.Some[profile.Time](0), To: profile.Some[profile.Time](1500),
	}, filter)
	assert.True(t, filter.KeepsStep(9, profile.PhaseDecode))
	assert.False(t, filter.KeepsStep(10, profile.PhaseDecode))
	assert.False(t, filter.KeepsStep(9, profile.PhasePrefill))
}

func TestFilterNamesTheParameterThatMakesNoSense(t *testing.T) {
	for name, value := range map[string]string{"rank": "one", "phase": "warm", "steps": "1-2-3", "class": "matmul,", "from": "1ms", "to": "1e99"} {
		_, err := ParseFilter(url.Values{name: {value}})
		assert.Equal(t, profile.Say("request.bad_parameter", "name", name, "value", value), err)
	}
}

func TestAddressesKeepTheFilterAndStayRelative(t *testing.T) {
	p := &Page{Path: "datasets/a/idle", DatasetID: "a", Query: parsedQuery(t, "rank=1&gaps.sort=2&lang=zh"), Result: &analyzer.Result{Origin: 1000}}
	assert.Equal(t, "./datasets/a/idle?gaps.sort=2&phase=decode", p.Here("rank", "", "phase", profile.PhaseDecode))
	assert.Equal(t, "datasets/a/timeline?kernel=a%26b&rank=1", p.To(TimelineSection, "kernel", "a&b"))
	assert.Equal(t, "compare?before=a", p.To(CompareSection))
	assert.Equal(t, "datasets/a/timeline?from=5&rank=2&to=9", p.SpanURL(profile.Span{Rank: 2, Start: 1005, End: 1009}))
}
