package profile

import (
	"testing"

	"github.com/goccy/go-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestParseTimeKeepsEveryDigit(t *testing.T) {
	for text, want := range map[string]Time{
		"1736412474714258.990": 1736412474714258990,
		"1736412474994600":     1736412474994600000,
		"346.56690625":         346567,
		"8827.472999999998":    8827473,
		"0.0004":               0,
		"-1.5":                 -1500,
		".5":                   500,
		"1e-05":                0,
		"5.42118E+14":          542118000000000000,
	} {
		got, ok := ParseTime(text, Microsecond)
		assert.True(t, ok, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "N/A", "-", "1.2.3", "1e", "1 ", "1e99", "99999999999999999999"} {
		_, ok := ParseTime(text, Microsecond)
		assert.False(t, ok, text)
	}
}

func TestTimeSurvivesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Time(rapid.Int64Range(-4e18, 4e18).Draw(t, "ns"))
		text, err := json.Marshal(want)
		require.NoError(t, err)
		var got Time
		require.NoError(t, json.Unmarshal(text, &got))
		require.Equal(t, want, got)
	})
}

func TestTimeIsSpelledWithThreeDigits(t *testing.T) {
	for value, want := range map[Time]string{
		0: "0 ns", 999: "999 ns", 1234: "1.23 µs", 999_600: "1.00 ms", -69_760_000: "-69.8 ms", 136 * Second: "136 s",
	} {
		assert.Equal(t, want, value.String())
	}
}

func TestUnknownFiguresAreAbsentAndZeroIsNot(t *testing.T) {
	text, err := json.Marshal(struct {
		Zero    Optional[Time] `json:"zero,omitzero"`
		Unknown Optional[Time] `json:"unknown,omitzero"`
	}{Zero: Some(Time(0))})
	require.NoError(t, err)
	assert.JSONEq(t, `{"zero":0}`, string(text))
}
