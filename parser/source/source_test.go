package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/parser/profile"
)

// zipOf and tarOf take names and contents in turn. Writing to memory cannot fail.
func zipOf(members ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(members); i += 2 {
		entry, _ := archive.Create(members[i])
		_, _ = io.WriteString(entry, members[i+1])
	}
	archive.Close()
	return out.String()
}

func rawZip(header zip.FileHeader) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	_, _ = archive.CreateRaw(&header)
	archive.Close()
	return out.String()
}

func tarOf(members ...string) string {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for i := 0; i < len(members); i += 2 {
		if target, isLink := strings.CutPrefix(members[i+1], "link to "); isLink {
			_ = archive.WriteHeader(&tar.Header{Name: members[i], Typeflag: tar.TypeLink, Linkname: target})
			continue
		}
		_ = archive.WriteHeader(&tar.Header{Name: members[i], Size: int64(len(members[i+1]))})
		_, _ = io.WriteString(archive, members[i+1])
	}
	archive.Close()
	return out.String()
}

func gzipOf(content string) string {
	var out bytes.Buffer
	stream, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = io.WriteString(stream, content)
	stream.Close()
	return out.String()
}

func zstdOf(content string) string {
	encoder, _ := zstd.NewWriter(nil)
	return string(encoder.EncodeAll([]byte(content), nil))
}

func digits(count int) string {
	random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, count)
	for i := range text {
		text[i] = byte('0' + random.IntN(10))
	}
	return string(text)
}

func onDisk(t *testing.T, files map[string]string) string {
	folder := filepath.Join(t.TempDir(), "in")
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return folder
}

func treeFor(t *testing.T, limits Limits) *Tree {
	scratch := t.TempDir()
	tree := NewTree(t.Context(), Options{Limits: limits, Scratch: scratch})
	t.Cleanup(func() {
		require.NoError(t, tree.Close())
		left, _ := os.ReadDir(scratch)
		assert.Empty(t, left)
	})
	return tree
}

func add(tree *Tree, name, content string) error {
	return tree.AddContent(name, strings.NewReader(content), int64(len(content)))
}

func read(file *File) (string, error) {
	in, err := file.Open()
	if err != nil {
		return "", err
	}
	defer in.Close()
	content, err := io.ReadAll(in)
	return string(content), err
}

func contents(t *testing.T, tree *Tree) map[string]string {
	all := map[string]string{}
	for _, file := range tree.Files() {
		content, err := read(file)
		require.NoError(t, err)
		require.Equal(t, content[:min(len(content), headBytes)], string(file.Head()))
		require.Equal(t, file.Size, file.Progress())
		require.NoError(t, file.Release())
		all[file.Path] = content
	}
	return all
}

func idOf(err error) string {
	message, _ := errors.AsType[profile.Message](err)
	return message.ID()
}

func TestWhatAFolderHolds(t *testing.T) {
	type files = map[string]string
	large := digits(5 << 20)
	for name, c := range map[string]struct{ given, want files }{
		"plain":           {files{"a/t.json": "T", "empty": "", ".DS_Store": "x", "a/._t.json": "x"}, files{"in/a/t.json": "T", "in/empty": ""}},
		"compressed":      {files{"a.json.gz": gzipOf("A"), "b.json.ZST": zstdOf("B")}, files{"in/a.json": "A", "in/b.json": "B"}},
		"misnamed":        {files{"a.json": gzipOf("A"), "b.gz": "B", "c.bin": zipOf("d", "D")}, files{"in/a.json": "A", "in/b.gz": "B", "in/c.bin/d": "D"}},
		"joined gzip":     {files{"a.gz": gzipOf("A") + gzipOf("B") + strings.Repeat("\x00", 512)}, files{"in/a": "AB"}},
		"read ahead":      {files{"a.gz": gzipOf(large), "b.zip": zipOf("c", large+"!")}, files{"in/a": large, "in/b/c": large + "!"}},
		"spooled":         {files{"a.tgz": gzipOf(tarOf("b", large[:300_001], "c.zip", zipOf("d.zip", zipOf("e", large[:200_000]))))}, files{"in/a/b": large[:300_001], "in/a/c/d/e": large[:200_000]}},
		"macOS zip":       {files{"r.zip": zipOf("w/", "", "w/t", "T", "__MACOSX/w/._t", "x")}, files{"in/r/w/t": "T"}},
		"Windows zip":     {files{"r.zip": zipOf("\xb2\xc9\xbc\xaf\\t", "T")}, files{"in/r/采集/t": "T"}},
		"zip of zips":     {files{"all.zip": zipOf("0.zip", zipOf("t.gz", gzipOf("0")), "1.zip", zipOf("t", "1"))}, files{"in/all/0/t": "0", "in/all/1/t": "1"}},
		"tars":            {files{"a.tar": tarOf("./t", "A"), "b.tgz": gzipOf(tarOf("t", "B", "u", "link to t")), "c.tar.zst": zstdOf(tarOf("z.zip", zipOf("t", "C")))}, files{"in/a/t": "A", "in/b/t": "B", "in/b/u": "B", "in/c/z/t": "C"}},
		"names that rise": {files{"r.zip": zipOf("../../t", "T", "/etc/u", "U")}, files{"in/r/t": "T", "in/r/etc/u": "U"}},
		"unpacked beside": {files{"t": "T", "t.gz": gzipOf("T"), "w/u": "U", "r.zip": zipOf("w/u", "U"), "w.tar": tarOf("u", "U")}, files{"in/t": "T", "in/w/u": "U"}},
		"only alike":      {files{"t": "old", "t.gz": gzipOf("new")}, files{"in/t": "old", "(2)/in/t": "new"}},
	} {
		t.Run(name, func(t *testing.T) {
			tree := treeFor(t, Limits{})
			require.NoError(t, tree.AddPaths(onDisk(t, c.given)))
			assert.Equal(t, c.want, contents(t, tree))
			assert.Empty(t, tree.Notes)
		})
	}
}

func TestSeveralPathsAreNamedFromTheirCommonFolder(t *testing.T) {
	folder := onDisk(t, map[string]string{"a/t": "A", "b/t": "B", "c/t": "C"})
	tree := treeFor(t, Limits{})
	require.NoError(t, tree.AddPaths(filepath.Join(folder, "a/t"), filepath.Join(folder, "b"), filepath.Join(folder, "b/t"), filepath.Join(folder, "b")))
	assert.Equal(t, map[string]string{"a/t": "A", "b/t": "B"}, contents(t, tree))
	assert.Equal(t, "source.missing", idOf(tree.AddPaths(filepath.Join(folder, "d"))))
}

func TestAZip64DirectoryIsRead(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes 65,537 members")
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	const members = 1<<16 + 1
	for i := range members {
		_, _ = archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i)})
	}
	require.NoError(t, archive.Close())
	tree := treeFor(t, Limits{})
	require.NoError(t, add(tree, "many.zip", out.String()))
	assert.Len(t, tree.Files(), members)
}

func TestAnArchiveThatCannotBeReadIsNamed(t *testing.T) {
	whole := zipOf("t", digits(1000))
	for want, content := range map[string]string{
		"source.zip_cut":        whole[:len(whole)/2],
		"source.encrypted":      rawZip(zip.FileHeader{Name: "t", Flags: 1}),
		"source.zip_method":     rawZip(zip.FileHeader{Name: "t", Method: 9}),
		"source.archive_format": "7z\xbc\xaf\x27\x1c...",
		"source.damaged":        "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00\xff\xff\xff\xff",
	} {
		tree := treeFor(t, Limits{})
		require.NoError(t, add(tree, "given", content))
		require.Len(t, tree.Notes, 1, want)
		assert.Equal(t, want, tree.Notes[0].ID())
		assert.Empty(t, tree.Files())
	}
}

func TestACutKeepsWhatCameBefore(t *testing.T) {
	text := digits(5 << 20)
	packed, archive := gzipOf(text), gzipOf(tarOf("first", "F", "second", text))
	tree := treeFor(t, Limits{})
	require.NoError(t, add(tree, "a.gz", packed[:len(packed)/2]))
	require.NoError(t, add(tree, "b.tgz", archive[:len(archive)/2]))
	files := tree.Files()
	require.Len(t, files, 3)
	inflated := func(packed string) int64 {
		stream, _ := gzip.NewReader(strings.NewReader(packed[:len(packed)/2]))
		size, _ := io.Copy(io.Discard, stream)
		return size
	}
	const tarBlocksBefore = 3 * 512
	for file, want := range map[*File]struct {
		size int64
		err  error
	}{files[0]: {inflated(packed), io.ErrUnexpectedEOF}, files[2]: {inflated(archive) - tarBlocksBefore, nil}} {
		content, err := read(file)
		assert.Equal(t, want.err, err)
		assert.True(t, strings.HasPrefix(text, content))
		assert.InDelta(t, want.size, len(content), 16, "inflaters differ by the last few symbols")
		assert.NoError(t, file.Release())
	}
	assert.Equal(t, "truncated.archive", tree.Notes[0].ID())
}

func TestDamageIsReportedEvenIfTheReaderIgnoresIt(t *testing.T) {
	for _, packed := range []string{gzipOf(digits(200_000)), zipOf("t", digits(200_000)), zipOf("t", digits(2000)), zstdOf(digits(400_000))} {
		damaged := []byte(packed)
		damaged[len(damaged)*3/4] ^= 1
		tree := treeFor(t, Limits{})
		require.NoError(t, add(tree, "given", string(damaged)))
		require.Len(t, tree.Files(), 1)
		_, _ = read(tree.Files()[0])
		assert.Equal(t, "source.damaged", idOf(tree.Files()[0].Release()))
	}
}

func TestLimits(t *testing.T) {
	limits := Limits{ExpandedBytes: 3 << 20, Ratio: 100, RatioFloor: 1 << 20, Files: 5, Nesting: 3}
	zeros, text := strings.Repeat("\x00", 2<<20), digits(2<<20)
	for _, c := range []struct{ want, content string }{
		{"", zipOf("a.zip", zipOf("t.gz", gzipOf("T")))},
		{"limit.nesting", zipOf("a.zip", zipOf("t.gz", gzipOf(gzipOf("T"))))},
		{"limit.files", zipOf("1", "", "2", "", "3", "", "4", "", "5", "", "6", "")},
		{"limit.files", tarOf("1", "", "2", "", "3", "", "4", "", "5", "", "6", "")},
		{"limit.ratio", zipOf("t", zeros)},
		{"limit.ratio", gzipOf(zeros)},
		{"limit.ratio", zstdOf(tarOf("t", zeros))},
		{"", gzipOf(text)},
		{"limit.expanded", gzipOf(text + text)},
		{"limit.expanded", tarOf("t", text, "u", "link to t", "v", "link to t")},
		{"limit.expanded", rawZip(zip.FileHeader{Name: "t", UncompressedSize64: 1 << 62})},
	} {
		tree := treeFor(t, limits)
		err := add(tree, "given", c.content)
		for _, file := range tree.Files() {
			// Reading twice must not count twice.
			_, _ = read(file)
			_, _ = read(file)
			err = errors.Join(err, file.Release())
		}
		assert.Equal(t, c.want, idOf(err))
	}
}

func TestLinksDoNotLeadOutOfARootOrRoundInCircles(t *testing.T) {
	folder := onDisk(t, map[string]string{"root/a/t": "T", "root/common": "S", "secret": "X"})
	for link, target := range map[string]string{"inside": "../common", "outside": "../../secret", "absolute": filepath.Join(folder, "secret"), "circle": "."} {
		if err := os.Symlink(target, filepath.Join(folder, "root/a", link)); err != nil {
			t.Skip("this system makes no links:", err)
		}
	}
	root, err := os.OpenRoot(filepath.Join(folder, "root"))
	require.NoError(t, err)
	defer root.Close()
	tree := treeFor(t, Limits{})
	require.NoError(t, tree.AddConfined(root, "a"))
	assert.Equal(t, map[string]string{"a/t": "T", "a/inside": "S"}, contents(t, tree))
	assert.Len(t, tree.Notes, 2)
	assert.Error(t, tree.AddConfined(root, "../secret"))
}

func TestASecondNameIsNoSecondCapture(t *testing.T) {
	folder := onDisk(t, map[string]string{"rank0/trace": "T"})
	for link, target := range map[string]string{"latest": "rank0", "rank0/newest": "trace"} {
		if err := os.Symlink(target, filepath.Join(folder, link)); err != nil {
			t.Skip("this system makes no links:", err)
		}
	}
	tree := treeFor(t, Limits{})
	require.NoError(t, tree.AddPaths(folder))
	assert.Equal(t, map[string]string{"in/rank0/trace": "T"}, contents(t, tree))
}

func TestALinkOutOfATarIsReported(t *testing.T) {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	require.NoError(t, archive.WriteHeader(&tar.Header{Name: "run/latest", Typeflag: tar.TypeSymlink, Linkname: "rank0"}))
	require.NoError(t, archive.WriteHeader(&tar.Header{Name: "run/rank1", Typeflag: tar.TypeSymlink, Linkname: "/mnt/rank1"}))
	require.NoError(t, archive.Close())
	tree := treeFor(t, Limits{})
	require.NoError(t, add(tree, "a.tar", out.String()))
	assert.Equal(t, []profile.Message{profile.Say("source.link_only", "file", "run/rank1", "archive", "a.tar")}, tree.Notes)
}

func TestAnEmptyPathIsNotTheCurrentFolder(t *testing.T) {
	assert.Equal(t, "source.empty_path", idOf(treeFor(t, Limits{}).AddPaths("")))
}

func TestAZipThatBeginsWithASpreadsheetIsOpened(t *testing.T) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	sheet := zipOf("[Content_Types].xml", "x")
	entry, _ := archive.CreateHeader(&zip.FileHeader{Name: "notes.xlsx"})
	_, _ = io.WriteString(entry, sheet)
	require.NoError(t, archive.Close())
	tree := treeFor(t, Limits{})
	require.NoError(t, add(tree, "a.zip", out.String()))
	assert.Equal(t, map[string]string{"a/notes.xlsx": sheet}, contents(t, tree))
}

func TestLocalExtractsOnlyWhatIsPacked(t *testing.T) {
	folder := onDisk(t, map[string]string{"a.db": "A", "b.zip": zipOf("b.db", "B")})
	tree := treeFor(t, Limits{})
	require.NoError(t, tree.AddPaths(folder))
	plain, packed := tree.Files()[0], tree.Files()[1]
	place, err := plain.Local()
	require.NoError(t, err)
	require.NoError(t, plain.Release())
	assert.Equal(t, filepath.Join(folder, "a.db"), place)
	assert.FileExists(t, place)

	place, err = packed.Local()
	require.NoError(t, err)
	content, _ := os.ReadFile(place)
	assert.Equal(t, "B", string(content))
	require.NoError(t, packed.Release())
	assert.NoFileExists(t, place)
}

func TestAFileThatChangesOrACancelEndsTheReading(t *testing.T) {
	folder := onDisk(t, map[string]string{"a": "A", "b.gz": gzipOf("B")})
	ctx, cancel := context.WithCancel(t.Context())
	tree := NewTree(ctx, Options{})
	require.NoError(t, tree.AddPaths(folder))
	cancel()
	for _, file := range tree.Files() {
		_, err := read(file)
		assert.ErrorIs(t, err, context.Canceled)
	}
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a"), []byte("grown"), 0o600))
	assert.Equal(t, "source_changed", idOf(tree.Files()[0].Release()))
}

func FuzzTree(f *testing.F) {
	for _, seed := range []string{zipOf("a/t.gz", gzipOf("T"), "../z", zipOf("t", "T")), tarOf("t", "T", "u", "link to t"), gzipOf(tarOf("t", "T")), zstdOf("T")} {
		f.Add(seed)
	}
	scratch := f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		const most = 1 << 20
		tree := NewTree(t.Context(), Options{Scratch: scratch, Limits: Limits{ExpandedBytes: most, RatioFloor: most, Files: 50, Nesting: 4}})
		defer tree.Close()
		if err := add(tree, "given", content); err != nil {
			require.NotEmpty(t, idOf(err), "unworded: %v", err)
		}
		for _, file := range tree.Files() {
			require.False(t, strings.HasPrefix(file.Path, "/") || strings.Contains("/"+file.Path+"/", "/../"), file.Path)
			text, _ := read(file)
			require.LessOrEqual(t, len(text), most+len(content))
		}
	})
}
