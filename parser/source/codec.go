package source

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	inflateBufferBytes = 32 << 10
	// maxZstdWindow admits "zstd --long", whose default window is 128 MB.
	maxZstdWindow = 256 << 20
)

// codec is a compression around a single stream.
type codec struct {
	magics   []string
	suffixes []string
	open     func(io.Reader) (io.Reader, error)
}

var codecs = []*codec{
	{[]string{"\x1f\x8b\x08"}, []string{".gz", ".gzip", ".tgz"}, openGzip},
	{[]string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}, []string{".zst", ".zstd", ".tzst"}, openZstd}, // pzstd starts with a skippable frame
	{strings.Fields("BZh1 BZh2 BZh3 BZh4 BZh5 BZh6 BZh7 BZh8 BZh9"), []string{".bz2", ".tbz2"}, openBzip2},
}

func openBzip2(in io.Reader) (io.Reader, error) { return bzip2.NewReader(in), nil }

func codecOf(head []byte) *codec {
	for _, c := range codecs {
		if slices.ContainsFunc(c.magics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }) {
			return c
		}
	}
	return nil
}

func openGzip(in io.Reader) (io.Reader, error) {
	inflated, err := gzip.NewReader(bufio.NewReaderSize(in, inflateBufferBytes))
	return paddedGzip{inflated}, err
}

// paddedGzip ignores what follows the last stream, as gzip and tar do.
type paddedGzip struct{ *gzip.Reader }

func (p paddedGzip) Read(into []byte) (int, error) {
	n, err := p.Reader.Read(into)
	if errors.Is(err, gzip.ErrHeader) {
		err = io.EOF
	}
	return n, err
}

// With a concurrency of one the decoder starts no goroutine and needs no closing.
func openZstd(in io.Reader) (io.Reader, error) {
	return zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
}

// decoded is stored bytes seen through a file's codecs.
type decoded struct {
	io.Closer
	content io.Reader
	err     error
}

func (d *decoded) Read(into []byte) (int, error) {
	if d.err != nil {
		return 0, d.err
	}
	return d.content.Read(into)
}

func (f *File) decode(stored io.ReadCloser) io.ReadCloser {
	d := &decoded{Closer: stored, content: stored}
	for i := 0; i < len(f.codecs) && d.err == nil; i++ {
		d.content, d.err = f.codecs[i].open(d.content)
	}
	return d
}

// withoutSuffix drops the extension of name if it is one of suffixes.
func withoutSuffix(name string, suffixes ...string) string {
	extension := path.Ext(name)
	if extension != path.Base(name) && slices.Contains(suffixes, strings.ToLower(extension)) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// Stem drops the suffixes of archives and compression from a file name.
func Stem(name string) string {
	for _, c := range codecs {
		name = withoutSuffix(name, c.suffixes...)
	}
	return withoutSuffix(name, ".zip", ".tar")
}
