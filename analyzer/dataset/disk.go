package dataset

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/goccy/go-json"

	"stepscope/analyzer/dataset/columns"
)

// writeFile makes a file appear whole or not at all.
func writeFile(path string, write func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "*"+partSuffix)
	if err != nil {
		return writeFailed(err)
	}
	if err = cmp.Or(write(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // or else at the next start
	}
	return writeFailed(err)
}

// writeColumns does not wait for the disk. A cache need not: if the power fails,
// so does its checksum, and it is built again. Other files get syncFiles.
func writeColumns[T any](path string, value *T) error {
	return writeFile(path, func(file *os.File) error { return columns.Write(file, value) })
}

func writeJSON(path string, value any) error {
	return writeFile(path, func(file *os.File) error { return cmp.Or(json.NewEncoder(file).Encode(value), file.Sync()) })
}

func syncFiles(paths ...string) error {
	for _, path := range paths {
		// Windows flushes only what is open for writing.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err == nil {
			err = cmp.Or(file.Sync(), file.Close())
		}
		if err != nil {
			return writeFailed(err)
		}
	}
	return nil
}

// syncFolder makes renames durable. Windows has no such call and needs none.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	opened, err := os.Open(path)
	if err == nil {
		err = cmp.Or(opened.Sync(), opened.Close())
	}
	return writeFailed(err)
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	return damaged(path, err)
}
