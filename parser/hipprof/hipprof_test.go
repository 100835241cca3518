package hipprof_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/breakdown"
	"stepscope/fixtures"
	"stepscope/fixtures/database"
	"stepscope/parser/database/databasetest"
	"stepscope/parser/hipprof"
	"stepscope/parser/profile"
	"stepscope/parser/profile/profiletest"
	"stepscope/parser/source"
	"stepscope/parser/source/sourcetest"
	"stepscope/parser/vocabulary"
)

// readAll also returns the ids of the notes and refusals.
func readAll(t testing.TB, files []*source.File) (all []*profile.Rank, said []string) {
	t.Helper()
	found := hipprof.Find(files)
	for _, note := range found.Notes {
		said = append(said, note.ID())
	}
	for _, capture := range found.Captures {
		ranks, err := capture.Read(t.Context(), nil)
		if err != nil {
			var message profile.Message
			require.ErrorAs(t, err, &message)
			said = append(said, message.ID())
		}
		for _, rank := range ranks {
			vocabulary.Label(rank)
			all = append(all, rank.Seal()...)
		}
	}
	return all, said
}

// totalsOf gives "count/nanoseconds" by name, for symbols of one kind other than fills.
func totalsOf(kind profile.Kind, ranks ...*profile.Rank) map[string]string {
	counts, sums := map[string]int64{}, map[string]profile.Time{}
	for _, rank := range ranks {
		add := func(symbol profile.SymbolID, count int64, sum profile.Time) {
			if name := rank.Text(rank.Symbols[symbol].Name); rank.Symbols[symbol].Kind == kind && name != "Memset" {
				counts[name], sums[name] = counts[name]+count, sums[name]+sum
			}
		}
		for i, symbol := range rank.Slices.Symbol {
			add(symbol, 1, rank.Slices.Dur[i])
		}
		for _, total := range rank.Totals {
			add(total.Symbol, total.Count, total.Sum)
		}
	}
	totals := map[string]string{}
	for name, count := range counts {
		totals[name] = fmt.Sprintf("%d/%d", count, sums[name])
	}
	return totals
}

func TestSimulatedRunsReadBackToTheirTruth(t *testing.T) {
	for name, format := range map[string]fixtures.Format{"timeline": fixtures.Hipprof, "database": database.Hipprof} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			truth, err := fixtures.TensorParallel(fixtures.DCU, 2).WriteAs(dir, format)
			require.NoError(t, err)
			ranks, said := readAll(t, sourcetest.Files(t, dir))
			assert.Empty(t, said)
			require.Len(t, ranks, 2)
			for i, rank := range ranks {
				want, got := truth.Ranks[i], breakdown.NewCover(rank).Total()
				assert.Equal(t, want.Slices, rank.CompleteEvents)
				assert.EqualValues(t, want.Compute, got.Compute)
				assert.EqualValues(t, want.Communication, got.Communication)
				assert.EqualValues(t, want.Idle, got.Idle)
				assert.NotEmpty(t, profiletest.Callers(rank, rank.Work[len(rank.Work)-1]))
			}
		})
	}
}

// segment is a timeline of process 5 with one launch and one kernel per index.
func segment(began int64, indexes ...int64) string {
	events := []string{
		`{"args":{"name":"[1] Runtime API IP:10.0.0.1 pid:5"},"ph":"M","pid":1,"name":"process_name"}`,
		`{"args":{"name":"[2] Compute on Device 0 IP:10.0.0.1 pid:5"},"ph":"M","pid":2,"name":"process_name"}`,
	}
	for _, i := range indexes {
		at := began + i*1000
		events = append(events,
			fmt.Sprintf(`{"ph":"X","name":"hipLaunchKernel","pid":1,"tid":"Thread5","ts":%d,"dur":0.1,"cat":"HIP",`+
				`"args":{"BeginNs":"%d","EndNs":"%d","pid":5,"index":%[1]d}}`, i, at, at+100),
			fmt.Sprintf(`{"ph":"X","name":"k","pid":2,"tid":"Stream0","ts":%d.2,"dur":0.5,"cat":"HIPOPS",`+
				`"args":{"BeginNs":"%d","EndNs":"%d","devId":0,"queueId":"0","procId":5,"index":%[1]d}}`, i, at+200, at+701))
	}
	return `{"traceEvents":[` + strings.Join(events, ",\n") + `]}`
}

func TestSegmentsJoinAndOverlapsCountOnce(t *testing.T) {
	const began = 1783424738000000000
	ranks, _ := readAll(t, sourcetest.Memory(t, map[string]string{
		"a.json": segment(began, 1, 2), "b.json": segment(began, 3, 4), "range.json": segment(began, 2, 3),
		"same pid an hour later.json": segment(began+3600e9, 1),
	}))
	require.Len(t, ranks, 2)
	assert.Equal(t, map[string]string{"k": "4/2004"}, totalsOf(profile.KindKernel, ranks[0]))
	assert.Equal(t, 8, ranks[0].CompleteEvents)
	assert.Equal(t, []string{"hipLaunchKernel"}, profiletest.Callers(ranks[0], ranks[0].Work[3]))
}

func TestACollectiveLeadsBackToItsRCCLCall(t *testing.T) {
	trace := strings.NewReplacer(`"HIP"`, `"RCCL"`, `"HIPOPS"`, `"RCCLOPS"`, "hipLaunchKernel", "ncclAllReduce").Replace(segment(1783424738000000000, 1))
	ranks, _ := readAll(t, sourcetest.Memory(t, map[string]string{"a.json": trace}))
	require.Len(t, ranks, 1)
	assert.Equal(t, map[string]string{"k": "1/501"}, totalsOf(profile.KindCollective, ranks[0]))
	assert.Equal(t, []string{"ncclAllReduce"}, profiletest.Callers(ranks[0], ranks[0].Work[0]))
}

const header = `"Name","Calls","TotalDurationNs","AverageNs","Percentage"` + "\n"

func TestADatabaseLeavesOutItsFrontEndAndNamesCallsFromItsStatistics(t *testing.T) {
	db := databasetest.Content(t, `
		CREATE TABLE CONFIG(KEY, PID, RANK_ID, TIME_OF_DAY, IP); CREATE TABLE STR_TABLE(CONFIG_KEY, TYPE, STR_ID, STR_NAME);
		INSERT INTO CONFIG VALUES('w', 5, 3, '0', 'h'), ('f', 4, -1, '0', 'h'); INSERT INTO STR_TABLE VALUES('w', 6, 1, 'k');
		CREATE TABLE HIP_f(BeginNs, EndNs, tid, Name, _Index); INSERT INTO HIP_f VALUES(1, 2, 4, 204, 1);
		CREATE TABLE HIP_w(BeginNs, EndNs, tid, Name, _Index); INSERT INTO HIP_w VALUES(1, 8, 5, 900, 1), (9, 11, 5, 67, 2), (12, 13, 5, 901, 3);
		CREATE TABLE HIPOPS_w(BeginNs, EndNs, dev_id, queue_id, Name, _Index); INSERT INTO HIPOPS_w VALUES(10, 30, 0, '0', '1', 2)`)
	ranks, said := readAll(t, sourcetest.Memory(t, map[string]string{
		"run.db": db, "run.hiptrace.csv": header + "hipNew,1,7,7,1\nhipLaunchKernel,1,2,2,1\n", "other.hipkernel.csv": header + "k,1,1,1,1\n",
	}))
	require.Len(t, ranks, 1)
	assert.Equal(t, 3, ranks[0].ID)
	assert.Equal(t, map[string]string{"hipNew": "1/7", "hipLaunchKernel": "1/2", "HIP call 901": "1/1"}, totalsOf(profile.KindRuntime, ranks[0]))
	assert.Equal(t, []string{"hipprof.statistics_left_out"}, said)
}

func TestStatisticsAreKnownByTheirContent(t *testing.T) {
	ranks, said := readAll(t, sourcetest.Memory(t, map[string]string{
		"a.txt": "\ufeffMy run\r\n\r\nname;calls;totaldurationns\r\nhipMemcpy;2;30\r\nTotal;2;30\r\n",
		"b.txt": "Calls,TotalDurationNs,Name\n3,90,\"k(int, int)\"\n3,90,Total\n",
	}))
	assert.Empty(t, said)
	require.Len(t, ranks, 1)
	assert.Equal(t, profile.DCU, ranks[0].Vendor)
	assert.Equal(t, map[string]string{"k(int, int)": "3/90"}, totalsOf(profile.KindKernel, ranks[0]))
	assert.Equal(t, map[string]string{"hipMemcpy": "2/30"}, totalsOf(profile.KindRuntime, ranks[0]))
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for want, content := range map[string]string{
		"hipprof.perfetto":         strings.Repeat("\x0a\x02\x50\x01", 8),
		"hipprof.counters":         `kernel-name:"_Z1k"` + "\n gpu id 0\n",
		"hipprof.rocprofv3":        `{"rocprofiler-sdk-tool":[]}`,
		"hipprof.calls_only":       header + "hipFree,1,1,1,1\n",
		"hipprof.statistics_row":   header + "k,,1,1,1\n",
		"hipprof.statistics_empty": header,
	} {
		ranks, said := readAll(t, sourcetest.Memory(t, map[string]string{"x": content}))
		assert.Empty(t, ranks)
		assert.Equal(t, []string{want}, said)
	}
	note := hipprof.Find(sourcetest.Memory(t, map[string]string{"my $run.pftrace": "x"})).Notes[0]
	assert.Equal(t, `hipprof --db 'my $run.db' --output-type 0 -o 'my $run'`, note.Args["command"])
}

func FuzzFind(f *testing.F) {
	f.Add(segment(1, 1, 2), segment(1, 2, 3))
	f.Add(header+"k,1,2,2,100\n", header+"hipFree,1,2,2,100\n")
	f.Add(`[{"args":{"name":"CPU HIP API"},"ph":"M","pid":2,"name":"process_name"},{"ph":"X","pid":"6","ts":"1","dur":"1","args":{"dev-id":"0"}}]`, "")
	f.Fuzz(func(t *testing.T, a, b string) {
		ranks, _ := readAll(t, sourcetest.Memory(t, map[string]string{"a": a, "b": b}))
		for _, rank := range ranks {
			require.GreaterOrEqual(t, breakdown.NewCover(rank).Total().Idle, profile.Time(0))
		}
	})
}
