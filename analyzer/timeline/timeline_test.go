package timeline

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/parser/profile"
)

// oneLaunch is a matmul on its way from Python to the device, and a kernel that
// nothing launched.
func oneLaunch() *View {
	s := newSketch()
	s.add(mainFrames, profile.KindFrame, "model.py: forward", profile.Row{Start: 0, Dur: 100})
	stack := s.Args.Add([]byte(`{"Call stack": "a.py(1): f;\r\nb.py(2): g"}`))
	s.add(mainThread, profile.KindOperator, "aten::mm", profile.Row{Start: 10, Dur: 30, Args: stack})
	s.add(mainThread, profile.KindEnqueue, "Enqueue", profile.Row{Start: 20, Dur: 5, Key: 1})
	s.add(launchThread, profile.KindDequeue, "Dequeue", profile.Row{Start: 50, Dur: 20, Key: 1})
	s.add(launchCalls, profile.KindRuntime, "launch", profile.Row{Start: 55, Dur: 5, Key: 7})
	args := s.Args.Add([]byte(`{"Task Id": 12345678901234567890, "note": "a \"b\"", "dims": [1, 2]}`))
	s.add(stream(0), profile.KindKernel, "MatMul", profile.Row{Start: 200, Dur: 40, Key: 7, Args: args})
	s.add(stream(0), profile.KindKernel, "Cast", profile.Row{Start: 300, Dur: 10, Args: s.Args.Add([]byte(`{"a": nan}`))})
	s.add(stream(0), profile.KindOther, "marker", profile.Row{Start: 400, Dur: 10})
	return s.view()
}

func describe(t *testing.T, view *View, name string) *Slice {
	t.Helper()
	slice, err := view.Slice(Search([]Member{{View: view}}, Query{Name: name}, Cursor{}, false).Slice)
	require.NoError(t, err)
	require.Equal(t, name, slice.Name)
	return slice
}

func labels(places []Place) (names []string) {
	for _, place := range places {
		names = append(names, place.Label)
	}
	return names
}

func links(arrows []Arrow) (names []string) {
	for _, arrow := range arrows {
		names = append(names, arrow.From.Label+" > "+arrow.To.Label)
	}
	return names
}

func TestALaunchChainIsFoundFromEitherEnd(t *testing.T) {
	view := oneLaunch()
	chain := []string{"launch > MatMul", "Dequeue > launch", "Enqueue > Dequeue"}

	kernel := describe(t, view, "MatMul")
	assert.Equal(t, []string{"launch", "Dequeue", "Enqueue", "aten::mm"}, labels(kernel.Callers))
	assert.Equal(t, []string{"model.py: forward"}, labels(kernel.Stack))
	assert.Equal(t, []string{"a.py(1): f", "b.py(2): g"}, kernel.CallStack)
	assert.Equal(t, chain, links(kernel.Chain))
	assert.Equal(t, profile.Some[profile.Time](145), kernel.Latency)

	for _, name := range []string{"aten::mm", "model.py: forward"} {
		host := describe(t, view, name)
		assert.Equal(t, []string{"MatMul"}, labels(host.Launched.First))
		assert.Equal(t, chain, links(host.Chain))
	}
	assert.Equal(t, profile.Some[profile.Time](25), describe(t, view, "aten::mm").Self)
}

func TestArgumentsKeepTheirDigitsAndSurviveBadJSON(t *testing.T) {
	view := oneLaunch()
	assert.Equal(t, []Argument{{"Task Id", "12345678901234567890"}, {"dims", "[1, 2]"}, {"note", `a "b"`}}, describe(t, view, "MatMul").Arguments)
	assert.Equal(t, []Argument{{"args", `{"a": nan}`}}, describe(t, view, "Cast").Arguments)
}

func TestAFilterDimsOnlyTheSideThatItSpeaksOf(t *testing.T) {
	view := oneLaunch()
	lit := func(query Query) (names []string) {
		for _, band := range view.Index.Lanes[1:] {
			for _, mark := range view.Tile(int(band.FirstRow), Window{Start: epoch, Column: 2}, view.Match(query)) {
				if !mark.Dimmed {
					names = append(names, view.Place(mark.Slice).Label)
				}
			}
		}
		return names
	}
	host := []string{"aten::mm", "Dequeue", "launch"}
	assert.Equal(t, append(host, "Cast"), lit(Query{Name: "Cast"}))
	assert.Equal(t, append(host, "Cast"), lit(Query{Classes: []profile.Class{view.Rank.SymbolOf(describe(t, view, "Cast").Slice).Class}}))
	assert.Equal(t, []string{"aten::mm", "MatMul", "Cast", "marker"}, lit(Query{Name: "aten::mm"}))
	assert.Equal(t, host, lit(Query{Name: "absent"}))
	assert.Equal(t, []string{"MatMul"}, lit(Query{Text: "matm"}))
}

func TestTheKeyboardMovesAlongAndAcrossRows(t *testing.T) {
	view := oneLaunch()
	matmul, cast, operator := describe(t, view, "MatMul"), describe(t, view, "Cast"), describe(t, view, "aten::mm")
	assert.Equal(t, cast.Slice, view.Beside(matmul.Row, matmul.Slice, 1))
	assert.Equal(t, matmul.Slice, view.Beside(matmul.Row, matmul.Slice, -1))
	assert.Equal(t, matmul.Slice, view.Beside(matmul.Row, operator.Slice, 0))
	assert.Equal(t, cast.Slice, view.Nearest(matmul.Row, epoch+280))
}

func TestOperatorTypesBeyondTheLimitShareTheLastLane(t *testing.T) {
	s := newSketch()
	for i := range profile.Time(operatorLanes + 9) {
		s.add(stream(int(i)), profile.KindKernel, fmt.Sprint("k", int(i)), profile.Row{Start: i * 5000, Dur: 2000 - i})
	}
	view := s.view()
	require.Len(t, view.Index.Operators, operatorLanes)
	rest := view.Index.Operators[operatorLanes-1]
	assert.EqualValues(t, 10, rest.Types)
	assert.EqualValues(t, rest.FirstRow, describe(t, view, "k1005").OperatorRow)

	summary := Summarise([]Member{{View: view, Zero: epoch}}, 1005*5000, 1006*5000+10, 5)
	assert.Equal(t, []Kernel{{"k1005", "k1005", profile.ClassAttention, 1, 995}, {"k1006", "k1006", profile.ClassAttention, 1, 10}}, summary.Kernels)
}
