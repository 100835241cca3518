package compare

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stepscope/analyzer/advice"
	"stepscope/parser/profile"
)

func TestThreeFactsMakeAStatus(t *testing.T) {
	yes, no, unknown := profile.Some(true), profile.Some(false), profile.Optional[bool]{}
	for _, c := range []struct {
		applied, moved profile.Optional[bool]
		faster         bool
		want           Achievement
	}{
		{yes, yes, true, Achieved},
		{unknown, yes, true, Achieved},
		{yes, yes, false, Partial},
		{yes, no, true, Partial},
		{yes, no, false, NotAchieved},
		{no, yes, true, NotAchieved},
		{unknown, no, true, NotAchieved},
		{unknown, unknown, true, Undetermined},
	} {
		assert.Equal(t, c.want, achievement(advice.Outcome{Applied: c.applied, Moved: c.moved}, c.faster), c)
	}
}
