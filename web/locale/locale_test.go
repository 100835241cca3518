package locale

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"stepscope/parser/profile"
)

func TestForTakesTheFirstLanguageOnOffer(t *testing.T) {
	for preference, want := range map[string]*Locale{
		"": English, "C": English, "zh": Chinese, "zh_CN.UTF-8": Chinese, "zh_CN.GBK": Chinese, "zh-TW": Chinese,
		"de,zh;q=0.8,en;q=0.5": Chinese, "zh;q=0.1,en-GB": English, "fr": English, "<>": English,
	} {
		assert.Same(t, want, For(preference), preference)
	}
	assert.Same(t, Chinese, For("", "fr", "zh", "en"))
}

func TestMessagesAreWordedWithTermsPluralsAndRanks(t *testing.T) {
	phase := profile.Say("filter.phase", "value", profile.Term("phase.mixed"))
	assert.Equal(t, "阶段：混合", Chinese.Say(phase))
	assert.Equal(t, "Phase: Mixed", English.Error(fmt.Errorf("wrapped: %w", phase)))
	assert.Equal(t, "plain", English.Error(errors.New("plain")))
	assert.Equal(t, "1 more warning", English.T("shell.more_warnings", "count", 1))
	assert.Equal(t, "2 more warnings", English.T("shell.more_warnings", "count", 2))
	assert.Equal(t, "Name: {{.x}} <b>", English.T("filter.kernel", "value", "{{.x}} <b>"))
	assert.Equal(t, `no_such a="b"`, English.Say(profile.Say("no_such", "a", "b")))
	phase.Ranks = []int{7, 0, 1, 2, 4, 5}
	assert.Equal(t, "Phase: Mixed (ranks 0-2, 4, 5, 7)", English.Warning(phase))
}

func TestFillWordsEveryMessageAndLeavesTheOriginal(t *testing.T) {
	type embedded struct{ Own, Unset profile.Message }
	type node struct {
		embedded
		List   []profile.Message
		ByName map[string]profile.Optional[profile.Message]
		Any    any
		Next   *node
		Bulk   []int
	}
	build := func(text string, bulk []int) *node {
		m := profile.Say("bucket.idle")
		m.Text = text
		return &node{embedded: embedded{Own: m}, Bulk: bulk, Next: &node{
			List: []profile.Message{m}, ByName: map[string]profile.Optional[profile.Message]{"a": profile.Some(m)}, Any: [1]profile.Message{m},
		}}
	}
	bulk := []int{1}
	original := build("", bulk)
	filled := Fill(Chinese, original)
	assert.Equal(t, build("空闲", bulk), filled)
	assert.Equal(t, build("", bulk), original)
	assert.Same(t, &bulk[0], &filled.Bulk[0], "data without messages is shared")
}

func TestFigures(t *testing.T) {
	assert.Equal(t,
		[]string{"1,234,567", "1,235", "12.3", "10.0", "0.0123", "7", "0", "33.3%", "<0.1%", "0.0%", "+1.5%", "−2.00 ms", "0.0%", "1.50 KiB", "-48.0 MiB", "–"},
		[]string{
			Count(1234567), Number(1234.6), Number(12.34), Number(9.999), Number(0.01234), Number(7), Number(0),
			Percent(100.0 / 3), Percent(0.001), Percent(0),
			Signed(Percent(1.5)), Signed((-2 * profile.Millisecond).String()), Signed(Percent(-0.01)),
			Bytes(1536), Bytes(-48 << 20), Maybe(profile.Optional[float64]{}, Number),
		})
}

// A database can hold any 64-bit number where a size belongs, and the least of them has no opposite.
func TestEverySizeCanBeSpelled(t *testing.T) {
	assert.Equal(t, "-1.50 KiB", Bytes(-1536))
	assert.Equal(t, "-8.00 EiB", Bytes(math.MinInt64))
}
