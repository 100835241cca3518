package columns

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"reflect"
	"unsafe"

	"github.com/edsrzf/mmap-go"
	"github.com/goccy/go-json"

	"stepscope/parser/profile"
)

// A file is a header, the sections, a JSON directory and a trailer.
const (
	magic   = "STEPCOLS"
	version = 1
	// The header is the magic number and the version, as 8 bytes.
	headerBytes = 16
	// The trailer is the directory's length and checksum, as 4 bytes each.
	trailerBytes = 8
	alignment    = 8
	// checkedBytes is how much one checksum covers, so that all cores can verify.
	checkedBytes = 4 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// ErrDamaged marks a file that is not what was written.
var ErrDamaged = errors.New("damaged")

type directory struct {
	Shapes []shape `json:"shapes"`
	// Sections ends with the packed one.
	Sections []section `json:"sections"`
}

type section struct {
	Offset    int      `json:"offset"`
	Size      int      `json:"size"`
	Checksums []uint32 `json:"crc32c"`
}

// Write stores a value, which must hold no cycle of pointers.
func Write[T any](to io.Writer, value *T) error {
	e := encoder{plans: map[reflect.Type]*encodeFunc{}}
	if (*e.plan(reflect.TypeFor[T]()))(unsafe.Pointer(value)); e.err != nil {
		return e.err
	}
	// The buffer keeps its first error for Flush.
	out := bufio.NewWriterSize(to, 64<<10)
	offset := 0
	put := func(content []byte) {
		_, _ = out.Write(content)
		offset += len(content)
	}
	put(binary.LittleEndian.AppendUint64([]byte(magic), version))
	listed := directory{Shapes: describe(reflect.TypeFor[T]())}
	for _, content := range append(e.sections, e.packed) {
		put(make([]byte, -offset&(alignment-1)))
		entry := section{Offset: offset, Size: len(content)}
		for len(content) > 0 {
			piece := content[:min(len(content), checkedBytes)]
			entry.Checksums, content = append(entry.Checksums, crc32.Checksum(piece, castagnoli)), content[len(piece):]
			put(piece)
		}
		listed.Sections = append(listed.Sections, entry)
	}
	text, err := json.Marshal(listed)
	if err != nil {
		return err
	}
	put(text)
	put(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), crc32.Checksum(text, castagnoli)))
	return out.Flush()
}

// Mapping holds the memory of a mapped value. Touching that value after Close
// ends the process.
type Mapping struct {
	content mmap.MMap
	path    string
	mapped  os.FileInfo
}

// Overwritten reports whether something has written into the file, which makes
// the value unsafe to touch. Removing or replacing the file does no harm.
func (m *Mapping) Overwritten() bool {
	now, err := os.Stat(m.path)
	return err == nil && os.SameFile(now, m.mapped) && (now.Size() != m.mapped.Size() || !now.ModTime().Equal(m.mapped.ModTime()))
}

// Close unmaps the file.
func (m *Mapping) Close() error { return m.content.Unmap() }

// Map reads a value whose bulk stays in the file. Changes to it are private.
// The sections' checksums are tested unless trusted says otherwise of the file.
func Map[T any](path string, trusted func(os.FileInfo) bool) (*T, *Mapping, error) {
	return read[T](path, trusted, true)
}

// Load reads a value wholly into memory, having tested every checksum.
func Load[T any](path string) (*T, error) {
	value, mapping, err := read[T](path, nil, false)
	if err != nil {
		return nil, err
	}
	return value, mapping.Close()
}

func read[T any](path string, trusted func(os.FileInfo) bool, inPlace bool) (*T, *Mapping, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	if info.Size() < headerBytes+trailerBytes {
		return nil, nil, fmt.Errorf("%w: it is cut off", ErrDamaged)
	}
	content, err := mmap.Map(file, mmap.COPY, 0)
	if err != nil {
		return nil, nil, err
	}
	value, mapping := new(T), &Mapping{content, path, info}
	listed, err := readDirectory(content)
	if err == nil && (trusted == nil || !trusted(info)) {
		err = listed.verify(file)
	}
	if err == nil {
		err = listed.decode(content, reflect.TypeFor[T](), unsafe.Pointer(value), inPlace)
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%w: %w", ErrDamaged, err), mapping.Close())
	}
	return value, mapping, nil
}

func readDirectory(content []byte) (*directory, error) {
	if string(content[:len(magic)]) != magic {
		return nil, errors.New("it is not a column file")
	}
	if found := binary.LittleEndian.Uint64(content[len(magic):]); found != version {
		return nil, fmt.Errorf("it has version %d, not %d", found, version)
	}
	end := len(content) - trailerBytes
	start := end - int(binary.LittleEndian.Uint32(content[end:]))
	if start < headerBytes || crc32.Checksum(content[start:end], castagnoli) != binary.LittleEndian.Uint32(content[end+4:]) {
		return nil, errors.New("its directory fails its checksum")
	}
	var listed directory
	if err := json.Unmarshal(content[start:end], &listed); err != nil {
		return nil, err
	}
	for _, s := range listed.Sections {
		if s.Offset < headerBytes || s.Offset%alignment != 0 || s.Size < 0 || s.Size > start-s.Offset || len(s.Checksums) != (s.Size+checkedBytes-1)/checkedBytes {
			return nil, errors.New("a section lies outside it")
		}
	}
	return &listed, nil
}

// verify reads the file rather than its mapping, which would stay resident.
func (listed *directory) verify(file io.ReaderAt) error {
	type piece struct {
		content  *io.SectionReader
		checksum uint32
	}
	var pieces []piece
	for _, s := range listed.Sections {
		for i, checksum := range s.Checksums {
			skipped := i * checkedBytes
			pieces = append(pieces, piece{io.NewSectionReader(file, int64(s.Offset+skipped), int64(min(checkedBytes, s.Size-skipped))), checksum})
		}
	}
	errs := make([]error, len(pieces))
	profile.Each(len(pieces), func(i int) {
		sum := crc32.New(castagnoli)
		_, errs[i] = io.CopyBuffer(sum, pieces[i].content, make([]byte, min(pieces[i].content.Size(), 64<<10)))
		if errs[i] == nil && sum.Sum32() != pieces[i].checksum {
			errs[i] = errors.New("a section fails its checksum")
		}
	})
	return cmp.Or(errs...)
}

func (listed *directory) decode(content []byte, target reflect.Type, into unsafe.Pointer, inPlace bool) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	d := decoder{shapes: listed.Shapes, inPlace: inPlace, plans: map[pairing]*decodeFunc{}}
	for _, s := range listed.Sections {
		d.sections = append(d.sections, content[s.Offset:][:s.Size])
	}
	last := len(d.sections) - 1
	d.packed, d.sections = string(d.sections[last]), d.sections[:last]
	(*d.plan(0, target))(into)
	return nil
}

// Clone copies a value and all that it refers to.
func Clone[T any](value T) (clone T, err error) {
	t := reflect.TypeFor[T]()
	e := encoder{plans: map[reflect.Type]*encodeFunc{}}
	(*e.plan(t))(unsafe.Pointer(&value))
	d := decoder{shapes: describe(t), packed: string(e.packed), sections: e.sections, plans: map[pairing]*decodeFunc{}}
	(*d.plan(0, t))(unsafe.Pointer(&clone))
	return clone, e.err
}
