package agreement_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/agreement"
	"stepscope/parser/profile"
)

const ms = profile.Millisecond

// twoSteps is, in milliseconds:
//
//	          0    10   20   30   40   50   60   70   80
//	stream    copy [kernel  ]     copy [fused   ]     copy
//	carrier             [AivKernel]
//	group               [all-reduce]
//	windows        [step 1        ]    [step 2  ]
func twoSteps(steps ...profile.VendorStep) *profile.Rank {
	b := profile.NewBuilder(profile.Ascend, nil)
	add := func(lane profile.LaneKind, symbol profile.Symbol, start, end profile.Time) {
		b.Add(profile.Row{Start: start * ms, Dur: (end - start) * ms, Key: 1, Site: b.Site(profile.Lane{Kind: lane}, symbol)})
	}
	add(profile.LaneRuntime, profile.Symbol{Kind: profile.KindRuntime}, 0, 1)
	for _, start := range []profile.Time{0, 42, 80} {
		add(profile.LaneStream, profile.Symbol{Kind: profile.KindCopy}, start, start+3)
	}
	add(profile.LaneStream, profile.Symbol{Kind: profile.KindKernel}, 10, 30)
	add(profile.LaneStream, profile.Symbol{Kind: profile.KindRepeat, Carrier: true, Core: profile.CoreVector}, 20, 40)
	add(profile.LaneCollectives, profile.Symbol{Kind: profile.KindCollective}, 20, 40)
	add(profile.LaneStream, profile.Symbol{Kind: profile.KindCollective, Role: profile.RoleFusedCollective}, 50, 70)
	rank := b.Build().Seal()[0]
	rank.StepWindows = []profile.StepWindow{{Number: 1, Start: 10 * ms, End: 40 * ms}, {Number: 2, Start: 50 * ms, End: 70 * ms}}
	rank.VendorSteps = steps
	return rank
}

func row(step string, computing, exposed, communication, free profile.Time) profile.VendorStep {
	return profile.VendorStep{Step: step, Computing: computing * ms, Exposed: exposed * ms, Communication: communication * ms, Free: free * ms}
}

func fromDatabase(step profile.VendorStep) profile.VendorStep {
	step.FromDatabase = true
	return step
}

func TestEachOfTheVendorsRulesIsFollowed(t *testing.T) {
	for name, steps := range map[string][]profile.VendorStep{
		"text":                      {row("1", 20, 10, 20, 10), row("2", 20, 0, 0, 0)},
		"text, gap in neither step": {row("1", 20, 10, 20, 0), row("2", 20, 0, 0, 0)},
		"text since late 2025":      {row("1", 20, 10, 20, 20), row("2", 20, 0, 0, 13)},
		"text without markers":      {row("", 40, 10, 20, 10)},
		"a step without work":       {row("1", 20, 10, 20, 10), row("2", 20, 0, 0, 0), row("3", 0, 0, 0, 0)},
		"database":                  {fromDatabase(row("1", 30, 0, 20, 0)), fromDatabase(row("2", 20, 0, 0, 0))},
	} {
		result := agreement.Check(twoSteps(steps...))
		assert.True(t, result.Agrees, name)
		assert.Zero(t, result.Worst, name)
		assert.Equal(t, result.Vendor, result.Recomputed, name)
	}
}

func TestDisagreementNamesTheLargestDifference(t *testing.T) {
	result := agreement.Check(twoSteps(row("1", 20, 10, 20, 7), row("2", 25, 0, 0, 0)))
	assert.False(t, result.Agrees)
	assert.Equal(t, 5*ms, result.Worst)
	require.Len(t, result.Warnings, 1)
	assert.EqualError(t, result.Warnings[0],
		`vendor_mismatch count="2" difference="5.00 ms" figure="Computing" ours="20.0 ms" step="2" steps="2" vendor="25.0 ms"`)
}

func TestStepsWithoutWindowsAreComparedInSum(t *testing.T) {
	for computing, agrees := range map[profile.Time]bool{20: true, 21: false} {
		rank := twoSteps(row("1", 20, 10, 20, 99), row("2", computing, 0, 0, 99))
		rank.StepWindows = nil
		assert.Equal(t, agrees, agreement.Check(rank).Agrees)
	}
}

func TestNothingToCheck(t *testing.T) {
	assert.Nil(t, agreement.Check(twoSteps()))
	assert.Nil(t, agreement.Check(&profile.Rank{VendorSteps: []profile.VendorStep{row("1", 1, 0, 0, 0)}}))
}
