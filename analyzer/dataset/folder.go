package dataset

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"stepscope/analyzer"
	"stepscope/analyzer/dataset/columns"
	"stepscope/analyzer/timeline"
	"stepscope/parser/profile"
)

// FormatVersion is that of what cannot be rebuilt: the events, the arguments
// and the description. Adding or removing a field does not change it.
const FormatVersion = 1

// The files of a dataset besides its ranks; docs/storage.md describes them.
const (
	descriptionFile = "dataset.json"
	settingsFile    = "settings.json"
	contextFile     = "input.cols"
	// deletedFile is the description of a dataset that waits for its last reader.
	deletedFile = "deleted.json"
	cachePrefix = "cache-"
	partSuffix  = ".part"
)

// description never changes once a dataset is published.
type description struct {
	Format  int       `json:"format"`
	Kind    Kind      `json:"kind"`
	Source  string    `json:"source"`
	Created time.Time `json:"created"`
	// Stamp stands for the files and options of an ImportOnce.
	Stamp string `json:"stamp,omitempty"`
}

// settings is all that can change.
type settings struct {
	Name    string                       `json:"name"`
	Options analyzer.Options             `json:"options"`
	Labels  map[string]profile.RunLabels `json:"labels,omitempty"`
	Summary Summary                      `json:"summary"`
}

// storedResult is an analysis without its details.
type storedResult struct {
	Result *analyzer.Result
	// Order leads from the result's ranks to those of the inputContext.
	Order []int
}

// folder is the directory of one dataset.
type folder string

func (f folder) file(name string) string { return filepath.Join(string(f), name) }

func (f folder) events(at rankRef) string {
	return f.file(fmt.Sprintf("events-%d-%d.cols", at.Capture, at.Part))
}

func (f folder) args(capture int) (blocks, index string) {
	name := f.file(fmt.Sprintf("args-%d", capture))
	return name + ".s2", name + ".cols"
}

// cacheKey goes into a cache's name and covers all that its content depends on,
// so a stale cache is never opened and no file is ever replaced under a reader.
func cacheKey(parts ...any) string {
	key := fnv.New64a()
	_ = json.NewEncoder(key).Encode(parts) // they are numbers and options, which came from JSON
	return fmt.Sprintf("%016x", key.Sum64())
}

func indexPrefix() string {
	return cachePrefix + "index-" + cacheKey(timeline.IndexVersion, columns.Fingerprint[timeline.Index]())
}

func (f folder) index(at rankRef) string {
	return f.file(fmt.Sprintf("%s-%d-%d.cols", indexPrefix(), at.Capture, at.Part))
}

// analysis names the two caches. Advice has no bearing on the details.
func (f folder) analysis(options analyzer.Options) (result, details string) {
	rules := cacheKey(analyzer.RulesVersion, columns.Fingerprint[analyzer.Analysis]())
	result = f.file(cachePrefix + "result-" + cacheKey(rules, options) + ".cols")
	options.Advice = analyzer.Options{}.Advice
	return result, f.file(cachePrefix + "details-" + cacheKey(rules, options) + ".cols")
}

// pruneCaches removes the caches that options have no use for.
func (f folder) pruneCaches(options analyzer.Options) {
	result, details := f.analysis(options)
	index := indexPrefix()
	f.remove(func(name string) bool {
		return strings.HasPrefix(name, cachePrefix) && !strings.HasPrefix(name, index) && f.file(name) != result && f.file(name) != details
	})
}

// remove leaves for next time what cannot go now, as on Windows while it is mapped.
func (f folder) remove(unwanted func(name string) bool) {
	entries, _ := os.ReadDir(string(f))
	for _, entry := range entries {
		if unwanted(entry.Name()) {
			_ = os.Remove(f.file(entry.Name()))
		}
	}
}

func (f folder) size() (bytes int64) {
	entries, _ := os.ReadDir(string(f))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

func (f folder) withArgs(capture int, read func(profile.ArgsStore) error) error {
	blocksPath, indexPath := f.args(capture)
	var blocks []argsBlock
	var readErr error
	err := writeFile(blocksPath, func(out *os.File) (err error) {
		args := newArgsWriter(out)
		if readErr = read(args); readErr != nil {
			return readErr
		}
		blocks, err = args.finish()
		return err
	})
	if err = cmp.Or(readErr, err); err != nil {
		return err
	}
	return writeColumns(indexPath, &blocks)
}

func (f folder) keepRank(at rankRef, rank *profile.Rank) error {
	// This mostly waits for the disk, so it does not take a core's turn.
	durable := make(chan error, 1)
	go func() {
		blocks, index := f.args(at.Capture)
		durable <- cmp.Or(writeColumns(f.events(at), rank), syncFiles(f.events(at), blocks, index))
	}()
	err := writeColumns(f.index(at), timeline.Build(rank))
	return cmp.Or(<-durable, err)
}

func (f folder) keepAnalysis(analysis *analyzer.Analysis, order []int, options analyzer.Options) error {
	result, details := f.analysis(options)
	if err := writeColumns(details, &analysis.Details); err != nil {
		return err
	}
	return writeColumns(result, &storedResult{analysis.Result, order})
}
