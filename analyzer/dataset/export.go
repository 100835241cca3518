package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"stepscope/analyzer/dataset/columns"
	"stepscope/analyzer/dataset/tables"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// ExportRequest says where and how to write Parquet tables.
type ExportRequest struct {
	Request
	Folder string
	// Args adds the table of every event's arguments.
	Args bool
	// Replace lets a rank take the place of another capture's.
	Replace bool
}

// Exported tells what was written.
type Exported struct {
	Tables   []string
	Ranks    []ExportedRank
	Warnings []profile.Message
}

// ExportedRank is one partition.
type ExportedRank struct {
	Rank  int
	Label string
	// Rows runs parallel to Exported.Tables.
	Rows []int

	identity string
	// numbered is set when the capture itself gives the rank's number.
	numbered bool
}

// exporter keeps the events in a staging folder until the ranks are compared,
// since that settles their numbers and the causes of their gaps.
type exporter struct {
	ExportRequest
	Exported
	staging folder
}

// Export writes the ranks of an input as Folder/TABLE/rank=N/data.parquet. Runs
// that export other ranks into the same folder, even at once, add to its tables.
func Export(ctx context.Context, paths []string, request ExportRequest) (_ *Exported, err error) {
	defer func() {
		if message, _ := errors.AsType[profile.Message](err); message.ID() == "store.write" {
			err = profile.Say("export.write", "folder", request.Folder, "error", message.Args["error"])
		}
	}()
	e := &exporter{ExportRequest: request}
	if e.Tables = []string{tables.Steps, tables.Slices, tables.Kernels, tables.Gaps}; request.Args {
		e.Tables = append(e.Tables, tables.Args)
	}
	if _, err := os.Stat(e.Folder); errors.Is(err, fs.ErrNotExist) {
		defer os.Remove(e.Folder) // it goes only if it stayed empty
	}
	if err := os.MkdirAll(e.Folder, 0o777); err != nil {
		return nil, writeFailed(err)
	}
	staging, err := os.MkdirTemp(e.Folder, ".staging-")
	if err != nil {
		return nil, writeFailed(err)
	}
	defer os.RemoveAll(staging)
	e.staging = folder(staging)

	read := request.reading()
	read.keeper = e
	found, err := read.run(ctx, func(tree *source.Tree) error { return tree.AddPaths(paths...) })
	if err != nil {
		return nil, err
	}
	if found.analysis == nil {
		return nil, profile.Say("export.no_capture")
	}
	read.meter.follow(StageSaving, nil)
	e.Warnings, e.Ranks = found.analysis.Result.Warnings, make([]ExportedRank, len(found.order))
	err = read.budget.each(ctx, len(e.Ranks), func(int) int64 { return memoryPerRank }, func(ctx context.Context, position int) error {
		return e.writeRank(ctx, found, position)
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(e.Ranks, func(rank ExportedRank) bool { return slices.Max(rank.Rows) > 0 }) {
		return nil, profile.Say("export.statistics_only")
	}
	return &e.Exported, e.publish()
}

func (e *exporter) withArgs(capture int, read func(profile.ArgsStore) error) error {
	if e.Args {
		return e.staging.withArgs(capture, read)
	}
	return read(nil)
}

func (e *exporter) keepRank(at rankRef, rank *profile.Rank) error {
	return writeColumns(e.staging.events(at), rank)
}

func (e *exporter) staged(table string, position int) string {
	return e.staging.file(fmt.Sprintf("%s-%d", table, position))
}

func (e *exporter) partition(table string, rank int) string {
	return filepath.Join(e.Folder, table, fmt.Sprintf("rank=%d", rank), "data.parquet")
}

func (e *exporter) writeRank(ctx context.Context, found *findings, position int) error {
	ref, result := found.context.Ranks[found.order[position]], found.analysis.Result.Ranks[position]
	events, mapping, err := columns.Map[profile.Rank](e.staging.events(ref), nil)
	if err != nil {
		return writeFailed(err)
	}
	defer mapping.Close()
	rank := &tables.Rank{Events: events, Result: result, Detail: found.analysis.Details[position]}
	if e.Args {
		args, err := e.staging.openArgs(ref.Capture)
		if err != nil {
			return err
		}
		rank.Args = args.get
	}
	rows, errs := make([]int, len(e.Tables)), make([]error, len(e.Tables))
	profile.Each(len(e.Tables), func(i int) {
		// Unlike a store's files, these get the permissions that the user's mask gives.
		file, err := os.Create(e.staged(e.Tables[i], position))
		if err == nil {
			rows[i], err = rank.Write(ctx, e.Tables[i], file)
			err = cmp.Or(err, file.Sync(), file.Close())
		}
		errs[i] = err
	})
	e.Ranks[position] = ExportedRank{Rank: result.Rank, Label: result.Facts.Label, Rows: rows, identity: tables.Identity(result), numbered: events.ID == result.Rank}
	return writeFailed(cmp.Or(errs...))
}

func (e *exporter) publish() error {
	claim := flock.New(filepath.Join(e.Folder, ".stepscope.lock"), flock.SetPermissions(0o666))
	if err := claim.Lock(); err != nil {
		return writeFailed(err)
	}
	defer claim.Close()
	if err := e.placeRanks(); err != nil {
		return err
	}
	for position, rank := range e.Ranks {
		if !e.Args && e.takenByAnother(rank) {
			if err := os.Remove(e.partition(tables.Args, rank.Rank)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return writeFailed(err)
			}
		}
		for _, table := range e.Tables {
			target := e.partition(table, rank.Rank)
			if err := cmp.Or(os.MkdirAll(filepath.Dir(target), 0o777), os.Rename(e.staged(table, position), target)); err != nil {
				return writeFailed(err)
			}
		}
	}
	return nil
}

// placeRanks keeps one capture from silently replacing another. A rank without
// a number of its own takes the first partition that is free or already its own.
func (e *exporter) placeRanks() error {
	placed := map[int]bool{}
	for _, rank := range e.Ranks {
		if rank.numbered && !e.Replace && e.takenByAnother(rank) {
			return profile.Say("export.taken", "folder", e.Folder, "rank", rank.Rank, "label", rank.Label)
		}
		placed[rank.Rank] = rank.numbered
	}
	for i := range e.Ranks {
		if rank := &e.Ranks[i]; !rank.numbered {
			for rank.Rank = 0; placed[rank.Rank] || !e.Replace && e.takenByAnother(*rank); {
				rank.Rank++
			}
			placed[rank.Rank] = true
		}
	}
	return nil
}

func (e *exporter) takenByAnother(rank ExportedRank) bool {
	file, err := os.Open(e.partition(tables.Steps, rank.Rank))
	if err != nil {
		return false // writing there will tell, if it is more than absence
	}
	defer file.Close()
	info, err := file.Stat()
	return err != nil || tables.IdentityOf(file, info.Size()) != rank.identity
}
