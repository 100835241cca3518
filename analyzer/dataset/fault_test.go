package dataset

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer"
	"stepscope/fixtures"
	"stepscope/parser/source"
)

func assertNothingLeft(t *testing.T, s *Store, datasets int) {
	t.Helper()
	assert.Empty(t, names(t, s.scratch(), "*"))
	assert.Len(t, names(t, s.datasets(), "*"), datasets)
}

// pausedImport starts an import that has listed its files and waits for memory.
func pausedImport(t *testing.T, s *Store, folder string) (id string, resume func()) {
	t.Helper()
	require.NoError(t, s.budget.free.Acquire(t.Context(), s.budget.bytes))
	id, err := s.ImportAnywhere(folder)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		info, _ := s.Get(id)
		return info.Progress != nil && info.Progress.Stage == StageReading && info.Progress.Total > 0
	}, time.Minute, time.Millisecond)
	return id, func() { s.budget.free.Release(s.budget.bytes) }
}

func TestUnusableInputIsNamedAndLeavesNothing(t *testing.T) {
	s := openStore(t, Config{})
	whole := sample(t, "quickstart")
	for want, content := range map[string][]byte{"unusable.unrecognised": []byte("hello"), "unusable.empty": nil, "source.zip_cut": whole[:len(whole)/2]} {
		id, err := s.ImportContent("given", content)
		require.NoError(t, err)
		info, err := s.Wait(t.Context(), id)
		assert.Equal(t, want, idOf(err))
		assert.Equal(t, Failed, info.State)
		_, err = s.Open(id)
		assert.Equal(t, want, idOf(err))
		require.NoError(t, s.Delete(id))
	}
	assert.Empty(t, s.List())
	assertNothingLeft(t, s, 0)
}

func TestADamagedRankIsNamedAndTheOthersLoad(t *testing.T) {
	scenario := smallScenario(fixtures.DCU)
	scenario.Gzip = true
	folder, truth := fixtures.Capture(t, scenario)
	const checksumFromEnd = 6
	damage(t, truth.Ranks[0].Path, func(content []byte) []byte {
		content[len(content)-checksumFromEnd] ^= 1
		return content
	})
	outcome, err := Analyze(t.Context(), []string{folder}, Request{})
	require.NoError(t, err)
	require.Len(t, outcome.Analysis.Result.Ranks, 1)
	assert.Equal(t, 1, outcome.Analysis.Result.Ranks[0].Rank)
	assert.Equal(t, "source.damaged", outcome.Analysis.Result.Warnings[0].ID())
}

func TestCancelDeleteAndStopEndAnImport(t *testing.T) {
	folder, _ := fixtures.Capture(t, smallScenario(fixtures.Ascend))
	s := openStore(t, Config{})
	id, resume := pausedImport(t, s, folder)
	_, err := s.Open(id)
	assert.Equal(t, "not_ready", idOf(err))
	require.NoError(t, s.Cancel(id))
	_, err = s.Wait(t.Context(), id)
	assert.Equal(t, "cancelled", idOf(err))
	resume()

	id, resume = pausedImport(t, s, folder)
	require.NoError(t, s.Delete(id))
	_, err = s.Get(id)
	assert.Equal(t, "not_found.dataset", idOf(err))
	assertNothingLeft(t, s, 0)
	resume()

	id, resume = pausedImport(t, s, folder)
	require.NoError(t, s.Rename(id, "renamed early"))
	resume()
	assert.Equal(t, "renamed early", waitReady(t, s, id).Name)

	pausedImport(t, s, folder)
	s = restart(t, s)
	assert.Len(t, s.List(), 1)
	assertNothingLeft(t, s, 1)
}

func TestASourceThatChangesFailsTheImport(t *testing.T) {
	for name, change := range map[string]func([]byte) []byte{
		"grows":   func(content []byte) []byte { return append(content, ' ') },
		"shrinks": func(content []byte) []byte { return content[:len(content)/2] },
	} {
		folder, truth := fixtures.Capture(t, smallScenario(fixtures.Ascend))
		s := openStore(t, Config{})
		id, resume := pausedImport(t, s, folder)
		damage(t, truth.Ranks[1].Path, change)
		resume()
		_, err := s.Wait(t.Context(), id)
		assert.Equal(t, "source_changed", idOf(err), name)
		assertNothingLeft(t, s, 0)
	}
}

func TestAnUploadThatDropsOrIsTooLargeLeavesNothing(t *testing.T) {
	limits := source.DefaultLimits
	limits.UploadBytes = 1000
	s := openStore(t, Config{Limits: limits})
	_, err := s.NewUpload(1001)
	assert.Equal(t, "limit.upload", idOf(err))
	for want, content := range map[string]io.Reader{
		"upload.dropped": io.MultiReader(strings.NewReader("PK"), iotest.ErrReader(io.ErrUnexpectedEOF)),
		"limit.upload":   bytes.NewReader(make([]byte, 501)),
	} {
		upload, err := s.NewUpload(-1)
		require.NoError(t, err)
		require.NoError(t, upload.Add("first", bytes.NewReader(make([]byte, 500))))
		assert.Equal(t, want, idOf(upload.Add("second", content)))
		upload.Discard()
	}
	assertNothingLeft(t, s, 0)
}

func damage(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, change(content), 0o600))
}

func TestADamagedFileIsRebuiltOrNamedAndHarmsNoOtherDataset(t *testing.T) {
	s := openStore(t, Config{})
	id, other := importSample(t, s, "quickstart"), importSample(t, s, "quickstart")
	want := open(t, s, other).Result.Scores
	for _, file := range names(t, s.datasets(), id, "*") {
		for _, change := range []func([]byte) []byte{
			func(content []byte) []byte { return content[:len(content)/2] },
			func(content []byte) []byte {
				clear(content[len(content)/2:][:16])
				content[len(content)/2] = '"'
				return content
			},
		} {
			name, data := filepath.Base(file), t.TempDir()
			require.NoError(t, os.CopyFS(filepath.Join(data, "datasets"), os.DirFS(s.datasets())))
			damage(t, filepath.Join(data, "datasets", id, name), change)
			copied := openStore(t, Config{Data: data})
			d, err := copied.Open(id)
			if err == nil {
				assert.Equal(t, want, d.Result.Scores)
				_, err = readWhole(d)
				d.Close()
			}
			if strings.HasPrefix(name, cachePrefix) {
				assert.NoError(t, err, name)
			} else if assert.Equal(t, "damaged_dataset", idOf(err), name) {
				assert.Equal(t, name, Reasons(err)[0].Args["file"])
			}
			require.NoError(t, copied.Delete(id))
			assert.Equal(t, want, open(t, copied, other).Result.Scores)
			assertNothingLeft(t, copied, 1)
		}
	}
}

func TestDamageIsNoticedWithoutARestart(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be cut short here")
	}
	for _, change := range []func([]byte) []byte{
		func(content []byte) []byte { return content[:100] },
		func(content []byte) []byte {
			content[100] ^= 1
			return content
		},
	} {
		s := openStore(t, Config{})
		id := importSample(t, s, "quickstart")
		_, err := readWhole(open(t, s, id))
		require.NoError(t, err)
		events := names(t, s.datasets(), id, "events-*")[0]
		damage(t, events, change)
		require.NoError(t, os.Chtimes(events, time.Time{}, time.Now().Add(time.Second))) // clocks are coarse
		_, err = readWhole(open(t, s, id))
		assert.Equal(t, "damaged_dataset", idOf(err))
	}
}

func TestANewerFormatIsRefusedByNameAndLeftAlone(t *testing.T) {
	s := openStore(t, Config{})
	id := importSample(t, s, "quickstart")
	damage(t, filepath.Join(s.datasets(), id, descriptionFile), func([]byte) []byte { return []byte(`{"format":99,"kind":{"changed":true}}`) })
	newerCache := filepath.Join(s.datasets(), id, cachePrefix+"of-the-future")
	require.NoError(t, os.WriteFile(newerCache, nil, 0o600))
	s = restart(t, s)
	_, err := s.Open(id)
	assert.EqualError(t, err, `newer_format found="99" name="quickstart" supported="1"`)
	assert.Equal(t, "newer_format", idOf(s.Rename(id, "changed")))
	assert.FileExists(t, newerCache)
}

func TestASecondStoreIsRefusedAndForeignFilesStay(t *testing.T) {
	s := openStore(t, Config{})
	upload, err := s.NewUpload(0)
	require.NoError(t, err)
	require.NoError(t, upload.Add("quickstart.zip", bytes.NewReader(sample(t, "quickstart"))))
	_, err = OpenStore(s.config)
	assert.Equal(t, "store.in_use", idOf(err))
	id, err := upload.Start()
	require.NoError(t, err)
	waitReady(t, s, id)

	foreign := filepath.Join(s.datasets(), "imagenet")
	require.NoError(t, os.Mkdir(foreign, 0o700))
	assert.Len(t, restart(t, s).List(), 1)
	assert.DirExists(t, foreign)
}

func TestADeletedDatasetStaysReadableUntilItIsClosed(t *testing.T) {
	s := openStore(t, Config{})
	id := importSample(t, s, "quickstart")
	d := open(t, s, id)
	require.NoError(t, s.Delete(id))
	_, err := s.Open(id)
	assert.Equal(t, "not_found.dataset", idOf(err))
	_, err = readWhole(d)
	require.NoError(t, err)
	d.Close()
	assertNothingLeft(t, s, 0)
	assert.NotEmpty(t, d.Result.Ranks[0].Kernels[0].Name, "the result is not mapped")
}

func TestEightImportsAndFiftyViewersWhileDatasetsChangeAndGo(t *testing.T) {
	s := openStore(t, Config{MemoryBytes: 32 << 20})
	var viewed []string
	for range keptOpen + 2 {
		viewed = append(viewed, importSample(t, s, "quickstart"))
	}
	want, err := readWhole(open(t, s, viewed[0]))
	require.NoError(t, err)
	const deleted = 3
	var all sync.WaitGroup
	for viewer := range 50 {
		all.Go(func() {
			for round := range 6 {
				at := (viewer + round) % len(viewed)
				d, err := s.Open(viewed[at])
				if at >= len(viewed)-deleted && idOf(err) == "not_found.dataset" || !assert.NoError(t, err) {
					continue
				}
				runtime.Gosched()
				size, err := readWhole(d)
				assert.NoError(t, err)
				assert.Equal(t, want, size)
				d.Close()
			}
		})
	}
	content := sample(t, "dcu-decode")
	for range 8 {
		all.Go(func() {
			id, err := s.ImportContent("dcu.zip", content)
			if assert.NoError(t, err) {
				_, err = s.Wait(t.Context(), id)
				assert.NoError(t, err)
			}
		})
	}
	for i := range deleted {
		all.Go(func() { assert.NoError(t, s.Delete(viewed[len(viewed)-1-i])) })
		all.Go(func() {
			assert.NoError(t, s.SetOptions(viewed[0], func(options *analyzer.Options) { options.Kernels.PeakTFLOPS++ }))
		})
	}
	all.Wait()
	assert.InDelta(t, deleted, open(t, s, viewed[0]).Options.Kernels.PeakTFLOPS, 0, "no change is lost")
	assertNothingLeft(t, s, len(viewed)-deleted+8)
}
