package idle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/breakdown"
	"stepscope/fixtures/examined"
	"stepscope/parser/profile"
)

// drawing is an Ascend trace written by hand, in microseconds.
type drawing []string

func (d *drawing) add(pid, tid int, name string, start, length int, more string) {
	*d = append(*d, fmt.Sprintf(`{"ph": "X", "name": %q, "pid": %d, "tid": %d, "ts": %d, "dur": %d, %s}`, name, pid, tid, start, length, more))
}

func (d *drawing) call(name string, start, connection int) {
	d.add(2, 1, "AscendCL@"+name, start, 5, fmt.Sprintf(`"args": {"connection_id": %d}`, connection))
}

func (d *drawing) task(stream int, name, core string, start, length, connection int, model uint32) {
	d.add(3, stream, name, start, length, fmt.Sprintf(`"args": {"Model Id": %d, "Task Type": %q, "connection_id": %d}`, model, core, connection))
}

func (d *drawing) examine(t *testing.T) *analyzer.Rank {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trace_view.json")
	require.NoError(t, os.WriteFile(path, []byte("["+strings.Join(*d, ",")+"]"), 0o600))
	result, _ := examined.Read(t, path, analyzer.Options{})
	return result.Ranks[0]
}

const noModel = 1<<32 - 1

func TestAGraphThatWaitsForItsUpdatesIsHeldUpByTheHost(t *testing.T) {
	const layers = 12
	var d drawing
	d.call("aclmdlRIExecuteAsync", 100, 1)
	d.task(1, "MODEL_EXECUTE", "MODEL_EXECUTE", 110, 1, 1, noModel)
	for layer := range layers {
		at := 120 + 500*layer
		d.task(2, "MatMulV2", "AI_CORE", at, 50, -1, 47)
		d.call("aclmdlRICaptureTaskUpdateEnd", at+420, 2+layer)
		d.task(2, "FusedInferAttentionScore", "MIX_AIC", at+450, 50, -1, 47)
	}
	rank := d.examine(t)
	assert.Equal(t, layers*400*profile.Microsecond, causesOf(rank)[breakdown.CauseLaunch])
	assert.Equal(t, breakdown.HostBound, rank.Bottleneck)
	assert.Empty(t, rank.Warnings)
}

func TestAnExchangeOnAHelperThreadIsAWaitOnlyIfTheHostStandsStill(t *testing.T) {
	for cause, every := range map[breakdown.Cause]int{breakdown.CausePeerWait: 5000, breakdown.CauseLaunch: 100} {
		var d drawing
		for i, at := range []int{100, 5100} {
			d.call("aclnnMm", at, i)
			d.task(1, "MatMulV2", "AI_CORE", at+10, 100, i, noModel)
		}
		for at := 200; at < 5000; at += every {
			d.add(1, 1, "aten::empty", at, 5, `"cat": "cpu_op"`)
		}
		d.add(1, 9, "gloo:all_reduce", 300, 4600, `"cat": "cpu_op"`)
		assert.Equal(t, 4900*profile.Microsecond, causesOf(d.examine(t))[cause], cause)
	}
}

func TestATraceCutOffBeforeItsCollectivesGivesNoVerdict(t *testing.T) {
	var d drawing
	d.add(1, 1, "HcclAllreduce", 150, 5, `"cat": "cpu_op"`)
	d.task(1, "MatMulV2", "AI_CORE", 100, 100, -1, noModel)
	d.task(1, "MatMulV2", "AI_CORE", 900, 100, -1, noModel)
	assert.Equal(t, breakdown.HostBound, d.examine(t).Bottleneck)

	d = append(d, `{"ph": "X", "name": "hcom_allRed`)
	assert.Equal(t, "unknown", string(d.examine(t).Bottleneck))
}

func TestDummyBatchesAreStepsOfTheirOwn(t *testing.T) {
	var d drawing
	for i, function := range []string{"execute_model", "execute_dummy_batch", "execute_dummy_batch"} {
		at := 100 + 1000*i
		d.add(1, 1, "vllm_ascend/worker/worker.py(40): "+function, at, 500, `"cat": "python_function"`)
		d.call("aclnnMm", at+10, i)
		d.task(1, "MatMulV2", "AI_CORE", at+20, 100, i, noModel)
	}
	assert.Len(t, d.examine(t).Steps, 3)
}
