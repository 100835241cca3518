package dataset

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/analyzer/steps"
	"stepscope/fixtures"
	"stepscope/fixtures/captures"
	"stepscope/parser/profile"
	"stepscope/samples"
)

func openStore(t *testing.T, config Config) *Store {
	t.Helper()
	if config.Data == "" {
		config.Data = t.TempDir()
	}
	s, err := OpenStore(config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() }) // a test may have closed it
	return s
}

func restart(t *testing.T, s *Store) *Store {
	t.Helper()
	require.NoError(t, s.Close())
	return openStore(t, s.config)
}

func sample(t *testing.T, name string) []byte {
	t.Helper()
	content, err := samples.FS.ReadFile(name + ".zip")
	require.NoError(t, err)
	return content
}

func importSample(t *testing.T, s *Store, name string) string {
	t.Helper()
	id, err := s.ImportContent(name+".zip", sample(t, name))
	require.NoError(t, err)
	return waitReady(t, s, id).ID
}

func importPaths(t *testing.T, s *Store, paths ...string) string {
	t.Helper()
	id, err := s.ImportAnywhere(paths...)
	require.NoError(t, err)
	return waitReady(t, s, id).ID
}

func waitReady(t *testing.T, s *Store, id string) Info {
	t.Helper()
	info, err := s.Wait(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, Ready, info.State)
	return info
}

func open(t *testing.T, s *Store, id string) *Dataset {
	t.Helper()
	d, err := s.Open(id)
	require.NoError(t, err)
	t.Cleanup(d.Close)
	return d
}

func idOf(err error) string {
	if err == nil {
		return ""
	}
	return Reasons(err)[0].ID()
}

func names(t *testing.T, pattern ...string) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(pattern...))
	require.NoError(t, err)
	return found
}

// readWhole touches every stored byte, and returns the size of the arguments.
func readWhole(d *Dataset) (size int, err error) {
	for position := range d.Result.Ranks {
		view, err := d.Timeline(position)
		if err != nil {
			return 0, err
		}
		ids := slices.Clone(view.Rank.Slices.Args)
		for _, measure := range view.Rank.Measures {
			ids = append(ids, measure.Args)
		}
		for _, id := range slices.Sorted(slices.Values(ids)) {
			if id == 0 {
				continue
			}
			args, err := view.Args(id)
			if err != nil {
				return 0, err
			}
			if !bytes.HasPrefix(args, []byte("{")) || !bytes.HasSuffix(args, []byte("}")) {
				return 0, fmt.Errorf("%q is not one object", args)
			}
			size += len(args)
		}
	}
	return size, nil
}

func smallScenario(vendor fixtures.Vendor) fixtures.Scenario {
	scenario := fixtures.HostBound(vendor)
	scenario.Ranks, scenario.Layers, scenario.Steps = 2, 2, fixtures.Decode(4, 8)
	return scenario
}

func TestADatasetOutlivesItsServerAndItsSource(t *testing.T) {
	for _, vendor := range []fixtures.Vendor{fixtures.Ascend, fixtures.DCU} {
		folder, truth := fixtures.Capture(t, smallScenario(vendor))
		direct, err := Analyze(t.Context(), []string{folder}, Request{})
		require.NoError(t, err)
		s := openStore(t, Config{})
		id := importPaths(t, s, folder)
		require.NoError(t, s.Rename(id, "  before \n tuning "))
		require.NoError(t, os.RemoveAll(folder))

		s = restart(t, s)
		d := open(t, s, id)
		assert.Equal(t, []Info{d.Info}, s.List())
		assert.Equal(t, "before tuning", d.Info.Name)
		assert.Equal(t, truth.Ranks[0].Slices+truth.Ranks[1].Slices, d.Info.Slices)
		assert.EqualValues(t, truth.Ranks[1].Compute, d.Result.Ranks[1].Time.Value.Compute)
		assert.True(t, reflect.DeepEqual(direct.Analysis, d.Analysis), "the stored analysis is the direct one")
		size, err := readWhole(d)
		require.NoError(t, err)
		assert.Positive(t, size)
	}
}

func TestRealCapturesGiveOneAnswerReadStoredAndAnalysedAgain(t *testing.T) {
	for _, name := range []string{"ascend/alexnet-text-level2", "ascend/alexnet-db-level1", "ascend/llm-longcat-910c", "dcu/hipprof-dtk2604-all-modes", "dcu/rocm-sglang-decode-graph"} {
		path := captures.Path(t, name)
		direct, err := Analyze(t.Context(), []string{path}, Request{})
		require.NoError(t, err)
		want, err := json.Marshal(direct.Analysis.Result)
		require.NoError(t, err)
		s := openStore(t, Config{})
		id := importPaths(t, s, path)
		for range 2 {
			d := open(t, s, id)
			got, err := json.Marshal(d.Result)
			require.NoError(t, err)
			assert.True(t, bytes.Equal(want, got), name)
			_, err = readWhole(d)
			require.NoError(t, err)
			d.Close()
			s = restart(t, s)
			folder(filepath.Join(s.datasets(), id)).remove(func(name string) bool { return strings.HasPrefix(name, cachePrefix) })
		}
	}
}

func TestOptionsAnalyseAgainAndLast(t *testing.T) {
	s := openStore(t, Config{})
	id := importSample(t, s, "quickstart")
	before := open(t, s, id)
	require.NoError(t, s.SetOptions(id, func(options *analyzer.Options) {
		options.Steps.Phases = map[int]profile.Phase{steps.AllSteps: profile.PhaseMixed}
	}))
	assert.Equal(t, profile.PhaseDecode, before.Result.Phases[0].Phase, "an open dataset does not change")
	_, err := readWhole(before)
	require.NoError(t, err)
	assert.Equal(t, profile.PhaseMixed, open(t, s, id).Result.Phases[0].Phase)
	assert.Len(t, names(t, s.datasets(), id, cachePrefix+"result-*"), 1)

	// With the events gone, only the cache can answer.
	require.NoError(t, os.Remove(names(t, s.datasets(), id, "events-*")[0]))
	assert.Equal(t, profile.PhaseMixed, open(t, restart(t, s), id).Result.Phases[0].Phase)
}

func TestALaunchCommandRedoesOnlyTheAdvice(t *testing.T) {
	s := openStore(t, Config{})
	id := importSample(t, s, "quickstart")
	var options analyzer.Options
	require.NoError(t, options.Advice.SetLaunch("vllm serve model --enforce-eager --api-key hunter2", ""))
	direct, err := Analyze(t.Context(), []string{"../../samples/quickstart.zip"}, Request{Options: options})
	require.NoError(t, err)
	before := open(t, s, id)
	require.NotEqual(t, direct.Analysis.Result.Advice, before.Result.Advice)

	require.NoError(t, os.Remove(names(t, s.datasets(), id, "events-*")[0]))
	require.NoError(t, s.SetOptions(id, func(stored *analyzer.Options) { stored.Advice = options.Advice }))
	assert.NotEqual(t, direct.Analysis.Result.Advice, before.Result.Advice, "an open dataset does not change")
	assert.Equal(t, direct.Analysis.Result, open(t, s, id).Result)
	assert.Equal(t, direct.Analysis.Result, open(t, restart(t, s), id).Result)
	for _, path := range names(t, s.datasets(), id, "*") {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.False(t, bytes.Contains(content, []byte("hunter2")), path)
	}
}

func TestBenchmarksAloneAreASweepWithLabels(t *testing.T) {
	s := openStore(t, Config{})
	id := importSample(t, s, "sweep")
	labels := map[string]profile.RunLabels{"run": {Model: "Qwen", Parallel: 2}}
	require.NoError(t, s.SetLabels(id, labels))
	d := open(t, restart(t, s), id)
	assert.Equal(t, KindSweep, d.Info.Kind)
	assert.Nil(t, d.Analysis)
	assert.NotEmpty(t, d.Benchmarks.Runs)
	assert.Equal(t, labels, d.Labels)
}

func TestAnUploadIsOneDataset(t *testing.T) {
	folder, truth := fixtures.Capture(t, smallScenario(fixtures.DCU))
	s := openStore(t, Config{})
	upload, err := s.NewUpload(0)
	require.NoError(t, err)
	defer upload.Discard()
	for _, path := range names(t, folder, "*.json*") {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, upload.Add("../run 7/trace.json", bytes.NewReader(content)))
	}
	id, err := upload.Start()
	require.NoError(t, err)
	info := waitReady(t, s, id)
	assert.Equal(t, "run 7", info.Name)
	assert.Equal(t, truth.Ranks[0].Slices+truth.Ranks[1].Slices, info.Slices)
	assert.Empty(t, names(t, s.scratch(), "*"))
}

func TestTheWorkspaceMarksCapturesAndConfinesPaths(t *testing.T) {
	outer := t.TempDir()
	workspace := filepath.Join(outer, "work")
	_, err := smallScenario(fixtures.Ascend).Write(filepath.Join(workspace, "runs", "a"))
	require.NoError(t, err)
	for name, content := range map[string][]byte{"notes.txt": []byte("hello"), "old.zip": sample(t, "quickstart"), ".hidden": nil, "../secret": nil} {
		require.NoError(t, os.WriteFile(filepath.Join(workspace, name), content, 0o600))
	}
	if os.Symlink(outer, filepath.Join(workspace, "out")) != nil || os.Symlink(filepath.Join(workspace, "runs", "a"), filepath.Join(workspace, "latest")) != nil {
		t.Skip("this system makes no links")
	}
	s := openStore(t, Config{Workspace: workspace})
	listing, err := s.Browse(t.Context(), "")
	require.NoError(t, err)
	var marks []string
	for _, entry := range listing.Entries {
		marks = append(marks, entry.Path+":"+string(entry.Mark))
	}
	assert.Equal(t, []string{"runs:capture", "notes.txt:", "old.zip:archive"}, marks)

	for path, want := range map[string]string{
		"runs/a": "", "latest": "", ` "` + filepath.Join(workspace, "old.zip") + `" `: "", "": "workspace.no_path", "runs/b": "source.missing",
		"../secret": "workspace.outside", "../absent": "workspace.outside", outer: "workspace.outside", "out/secret": "workspace.outside",
	} {
		id, err := s.ImportPath(path)
		if assert.Equal(t, want, idOf(err), path) && err == nil {
			waitReady(t, s, id)
		}
	}
	_, err = s.Browse(t.Context(), "out")
	assert.Equal(t, "workspace.outside", idOf(err))
}

var writeFormat = flag.Bool("write-format", false, "add a dataset of today's format to testdata")

// Each folder in testdata is a data folder that some release wrote. Its caches are
// stale by now, so opening it also proves that they are rebuilt.
func TestEveryStoredFormatOpens(t *testing.T) {
	if *writeFormat {
		writeTodaysFormat(t)
	}
	for version := 1; version <= FormatVersion; version++ {
		data := t.TempDir()
		require.NoError(t, os.CopyFS(data, os.DirFS(fmt.Sprint("testdata/format-", version))))
		var truth storedTruth
		require.NoError(t, readJSON(filepath.Join(data, "truth.json"), &truth))
		s := openStore(t, Config{Data: data})
		require.Len(t, s.List(), 1)
		d := open(t, s, s.List()[0].ID)
		size, err := readWhole(d)
		require.NoError(t, err)
		assert.Equal(t, truth, truthOf(d, size))
		require.NoError(t, s.SetOptions(d.Info.ID, func(options *analyzer.Options) { options.Kernels.PeakTFLOPS = 100 }))
		assert.Equal(t, truth, truthOf(open(t, s, d.Info.ID), size), "analysed again from the events")
	}
}

type storedTruth struct {
	Slices, Steps, ArgsBytes int
	Compute, Wall            int64
}

func truthOf(d *Dataset, argsBytes int) storedTruth {
	rank := d.Result.Ranks[0]
	return storedTruth{rank.Slices, len(rank.Steps), argsBytes, int64(rank.Time.Value.Compute), int64(rank.Time.Value.Wall)}
}

func writeTodaysFormat(t *testing.T) {
	scenario := smallScenario(fixtures.Ascend)
	scenario.Ranks, scenario.Layers, scenario.Steps = 1, 1, fixtures.Decode(3, 8)
	folder, truth := fixtures.Capture(t, scenario)
	archive, err := fixtures.Zip(os.DirFS(folder))
	require.NoError(t, err)
	s := openStore(t, Config{})
	id, err := s.ImportContent("tiny.zip", archive)
	require.NoError(t, err)
	size, err := readWhole(open(t, s, waitReady(t, s, id).ID))
	require.NoError(t, err)

	// CopyFS refuses to overwrite, and so keeps a released format as it was.
	target, rank := fmt.Sprint("testdata/format-", FormatVersion), truth.Ranks[0]
	require.NoError(t, os.CopyFS(filepath.Join(target, "datasets"), os.DirFS(s.datasets())))
	require.NoError(t, writeJSON(filepath.Join(target, "truth.json"), storedTruth{rank.Slices, len(rank.Steps), size, int64(rank.Compute), int64(rank.Wall)}))
}

func TestUnchangedPathsAreImportedOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.zip")
	once := func(s *Store) string {
		id, err := s.ImportOnce(path)
		require.NoError(t, err)
		_, err = s.Wait(t.Context(), id)
		require.NoError(t, err)
		return id
	}
	require.NoError(t, os.WriteFile(path, sample(t, "quickstart"), 0o600))
	s := openStore(t, Config{})
	first := once(s)
	s = restart(t, s)
	assert.Equal(t, first, once(s))

	require.NoError(t, os.WriteFile(path, sample(t, "truncated-host-only"), 0o600))
	assert.NotEqual(t, first, once(s))
}
