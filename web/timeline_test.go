package web

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/fixtures/captures"
	"stepscope/web/swimlane"
)

// kinetoTrace writes a torch.profiler trace of kernels given as stream, start and duration in microseconds.
func kinetoTrace(t *testing.T, folder string, rank int, name string, kernels [][3]int64) string {
	var events []string
	for _, kernel := range kernels {
		events = append(events, fmt.Sprintf(
			`{"ph":"X","cat":"kernel","name":%q,"pid":0,"tid":%d,"ts":%d,"dur":%d,"args":{"device":0,"stream":%[2]d,"note":%[1]q}}`,
			name, kernel[0], kernel[1], kernel[2]))
	}
	path := filepath.Join(folder, fmt.Sprintf("rank%d.pt.trace.json", rank))
	text := fmt.Sprintf(`{"schemaVersion":1,"distributedInfo":{"rank":%d},"traceEvents":[%s]}`, rank, strings.Join(events, ",\n"))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestTimelineRefusesWhatDoesNotExist(t *testing.T) {
	s := newSite(t)
	page := "datasets/" + s.sample("quickstart") + "/timeline/"
	for _, address := range []string{
		"outline?rank=9", "tiles?tracks=0.r9999", "tiles?tracks=0.r-1", "tiles?tracks=0.s1", "tiles?tracks=0.c99", "tiles?tracks=",
		"tiles?tracks=0.r0&level=-1", "tiles?tracks=0.r0&level=60", "tiles?tracks=0.r0&first=2&last=1", "tiles?tracks=0.r0&last=100000",
		"tiles?tracks=0.r0&level=30&first=9999999999&last=9999999999", "selection", "selection?sel=0.s99999999", "selection?sel=0.g99999999",
		"selection?sel=7.s1", "selection?sel=0.s1x", "selection?sel=0.s1&move=1", "range?at=soon", "search?q=a&at=9223372036854775807",
	} {
		got := s.do(http.MethodGet, page+address, "")
		assert.Equal(t, http.StatusBadRequest, got.status, "%s: %s", address, got.body)
	}
	assert.Zero(t, decoded[swimlane.Found](t, s.get(page+"search?q=no+such+name")).Count)
	assert.Contains(t, s.get(page+"range?at=5&until=1"), "No device work")
}

func TestRanksOnDifferentClocksShareAnAxis(t *testing.T) {
	folder := t.TempDir()
	kinetoTrace(t, folder, 0, "gemm", [][3]int64{{1, 5_000, 10}})
	kinetoTrace(t, folder, 1, "gemm", [][3]int64{{1, 1_700_000_000_000_000, 20}})
	s := newSite(t)
	page := "datasets/" + s.load(folder) + "/timeline/"
	outline := decoded[swimlane.Outline](t, s.get(page+"outline"))
	assert.Equal(t, [2]int64{0, 20_000}, [2]int64{outline.Start, outline.End})
	assert.EqualValues(t, 1_700_000_000_000_000_000-5_000_000, decoded[swimlane.Outline](t, s.get(page+"outline?rank=1")).Shift)
}

func TestStatisticsAloneSayWhyThereIsNoTimeline(t *testing.T) {
	s := newSite(t)
	id := s.load(captures.Path(t, "dcu/hipprof-stats-bw-vllm-qwen35-27b"))
	assert.Contains(t, s.get("datasets/"+id+"/timeline"), "This input has no timeline")
}

func TestARealKernelShowsItsChainShapesAndStack(t *testing.T) {
	s := newSite(t)
	page := "datasets/" + s.load(captures.Path(t, "ascend/alexnet-text-level2")) + "/timeline/"
	found := decoded[swimlane.Found](t, s.get(page+"search?rank=0&kernel=MatMulV2&move=1"))
	selection := decoded[swimlane.Selection](t, s.get(page+"selection?sel="+found.Key))
	assert.EqualValues(t, 356_987, selection.Place.To-selection.Place.From)
	for _, text := range []string{
		"[32, 9216] [4096, 9216] [4096]", "Node@launch", "Dequeue@aclnnAddmm", "aten::linear", "nn.Module: Linear_0", "connection_id", "Matrix pipe",
	} {
		assert.Contains(t, selection.Panel, text)
	}
}
