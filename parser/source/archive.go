package source

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/simplifiedchinese"

	"stepscope/parser/profile"
)

// directoryBytesPerFile bounds a zip's directory, which is loaded whole before
// its entries can be counted.
const directoryBytesPerFile = 400

var officePart = regexp.MustCompile(`^(?:\[Content_Types\]\.xml|_rels/|docProps/|xl/)`)

func isZip(head []byte) bool {
	// Office documents are zips too, but to the user they are one file.
	const firstNameAt = 30
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) && !officePart.Match(head[min(firstNameAt, len(head)):])
}

func isTar(head []byte) bool {
	const magicAt = 257
	return len(head) > magicAt && (bytes.HasPrefix(head[magicAt:], []byte("ustar\x00")) || bytes.HasPrefix(head[magicAt:], []byte("ustar  \x00")))
}

// otherArchive names an archive format that cannot be read.
func otherArchive(head []byte) string {
	for _, format := range [...]struct{ name, magic string }{
		{"7z", "7z\xbc\xaf\x27\x1c"}, {"rar", "Rar!\x1a\x07"}, {"xz", "\xfd7zXZ\x00"}, {"lz4", "\x04\x22\x4d\x18"}, {"split zip", "PK\x07\x08"},
	} {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return format.name
		}
	}
	return ""
}

// member makes the File for an entry of an archive, or nil for litter.
func member(archive *File, name string, size int64, stored func() (io.ReadCloser, error)) *File {
	if !utf8.ValidString(name) {
		// Chinese Windows writes names in its own code page.
		name, _ = simplifiedchinese.GB18030.NewDecoder().String(name)
	}
	if name = cleanName(name); isLitter(name) {
		return nil
	}
	return &File{
		Path: path.Join(Stem(archive.Path), name), Size: size, origin: archive.origin, stored: stored,
		archived: true, beside: path.Join(path.Dir(archive.Path), name),
	}
}

// seekable gives an archive's content at any offset, unpacking it if need be.
// A stream that is cut off gives what it has.
func (t *Tree) seekable(archive *File) (*io.SectionReader, error) {
	content, err := archive.Open()
	if err != nil {
		return nil, err
	}
	if plain, ok := content.(*section); ok {
		t.held = append(t.held, plain)
		return plain.SectionReader, nil
	}
	defer content.Close()
	t.unpacking.Store(archive)
	defer t.unpacking.Store(nil)
	kept, err := t.keep(content)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return kept, err
}

func (t *Tree) addZip(archive *File, depth int) error {
	content, err := t.seekable(archive)
	if err != nil {
		return err
	}
	directory := &rationed{ReaderAt: content, left: int64(t.limits.Files)*directoryBytesPerFile + 1<<20, refusal: t.limits.TooManyFiles()}
	reader, err := zip.NewReader(directory, content.Size())
	switch {
	case errors.Is(err, zip.ErrFormat):
		return profile.Say("source.zip_cut", "file", archive.Path)
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return err
	}
	directory.refusal = nil
	reader.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	if err := t.count(len(reader.File)); err != nil {
		return err
	}
	for _, entry := range reader.File {
		const encrypted = 1
		switch {
		case entry.Flags&encrypted != 0:
			return profile.Say("source.encrypted", "file", archive.Path)
		case entry.Method != zip.Store && entry.Method != zip.Deflate && entry.Method != zstd.ZipMethodWinZip:
			return profile.Say("source.zip_method", "file", archive.Path, "method", entry.Method)
		}
		// The zip reader holds each member to the size that it declares.
		if err := archive.origin.expand(int64(entry.UncompressedSize64)); err != nil {
			return err
		}
	}
	for _, entry := range reader.File {
		if file := member(archive, entry.Name, int64(entry.UncompressedSize64), entry.Open); file != nil && entry.Mode().IsRegular() {
			if err := t.add(file, depth); err != nil {
				return err
			}
		}
	}
	return nil
}

// rationed refuses to read more than is left, for as long as it has a refusal.
type rationed struct {
	io.ReaderAt
	left    int64
	refusal error
}

func (r *rationed) ReadAt(into []byte, offset int64) (int, error) {
	if r.refusal != nil {
		if r.left -= int64(len(into)); r.left < 0 {
			return 0, r.refusal
		}
	}
	return r.ReaderAt.ReadAt(into, offset)
}

// addTar lists a tar. A compressed one is unpacked first: it has no directory,
// and captures are only recognised once all files are known.
func (t *Tree) addTar(archive *File, depth int) error {
	content, err := t.seekable(archive)
	if err != nil {
		return err
	}
	reader := tar.NewReader(content)
	// A hard link repeats the content of an earlier member.
	earlier := map[string]*io.SectionReader{}
	for {
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			t.Notes = append(t.Notes, profile.Say("truncated.archive", "file", archive.origin.name))
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		}
		if err := t.count(1); err != nil {
			return err
		}
		var stored *io.SectionReader
		switch offset, _ := content.Seek(0, io.SeekCurrent); {
		case header.Typeflag == tar.TypeLink:
			if stored = earlier[header.Linkname]; stored != nil {
				err = archive.origin.expand(stored.Size())
			}
		case header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"]+header.PAXRecords["GNU.sparse.size"] != "":
			if err = archive.origin.expand(header.Size); err == nil {
				stored, err = t.keep(reader)
			}
		case header.Typeflag == tar.TypeReg:
			stored, err = io.NewSectionReader(content, offset, min(header.Size, content.Size()-offset)), nil
		case header.Typeflag == tar.TypeSymlink && leadsOut(header):
			t.Notes = append(t.Notes, profile.Say("source.link_only", "file", cleanName(header.Name), "archive", archive.origin.name))
			continue
		default:
			continue
		}
		if err != nil {
			return err
		}
		if stored == nil {
			continue
		}
		earlier[header.Name] = stored
		if file := member(archive, header.Name, stored.Size(), sectionOpener(stored, 0, stored.Size())); file != nil {
			if err := t.add(file, depth); err != nil {
				return err
			}
		}
	}
}

// leadsOut reports whether a symbolic link's content cannot be in its archive.
func leadsOut(link *tar.Header) bool {
	return path.IsAbs(link.Linkname) || strings.HasPrefix(path.Join(path.Dir(link.Name), link.Linkname), "../")
}
