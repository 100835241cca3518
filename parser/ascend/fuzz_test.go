package ascend_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"stepscope/analyzer/agreement"
	"stepscope/parser"
	"stepscope/parser/ascend"
	"stepscope/parser/database/databasetest"
	"stepscope/parser/profile"
	"stepscope/parser/profile/profiletest"
	"stepscope/parser/source/sourcetest"
)

// readsOrRefuses requires a sound rank or a worded refusal.
func readsOrRefuses(t *testing.T, files tree) {
	for _, capture := range ascend.Find(sourcetest.Memory(t, files)).Captures {
		ranks, err := parser.Read(t.Context(), capture, newArgsStore())
		if _, worded := errors.AsType[profile.Message](err); !worded {
			require.NoError(t, err)
		}
		for _, rank := range ranks {
			for _, id := range rank.Work {
				require.GreaterOrEqual(t, rank.Slices.Dur[id], profile.Time(0))
				require.Less(t, len(profiletest.Callers(rank, id)), rank.Slices.Len())
			}
			agreement.Check(rank)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, content := range []string{wholeTable, twoKernels, kernelTotals, stepRows, memoryRows, allocationRows, transfers, matrix, metadata, info} {
		f.Add(wholeTrace, content)
		f.Add(wholeTable, content)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		readsOrRefuses(t, tree{"trace_view.json": first, "b": second})
	})
}

func FuzzDatabase(f *testing.F) {
	for _, tables := range []string{msprofTables + frameworkTables, analysisTables} {
		f.Add(databasetest.Content(f, "PRAGMA page_size = 512;"+tables))
	}
	f.Fuzz(func(t *testing.T, content string) { readsOrRefuses(t, tree{"a": content}) })
}
