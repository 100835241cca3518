package columns

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type row struct {
	Start int64
	Kind  uint8
	Parts [3]float32
}

type sample struct {
	Name     string
	Rows     []row
	Hidden   []string `json:"-"`
	ByName   map[string][]int16
	Next     *sample
	Phases   [2]struct{ Names []string }
	Optional *row
}

func written[T any](t testing.TB, value *T) string {
	t.Helper()
	var content bytes.Buffer
	require.NoError(t, Write(&content, value))
	path := filepath.Join(t.TempDir(), "value.cols")
	require.NoError(t, os.WriteFile(path, content.Bytes(), 0o600))
	return path
}

func manyRows(count int) []row {
	rows := make([]row, count)
	for i := range rows {
		rows[i] = row{Start: int64(i) << 33, Kind: uint8(i), Parts: [3]float32{1, 2, float32(i)}}
	}
	return rows
}

func TestAnyValueComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Make[sample]().Draw(t, "value")
		value.Rows = append(value.Rows, manyRows(rapid.IntRange(0, 400).Draw(t, "rows"))...)
		clone, err := Clone(value)
		require.NoError(t, err)
		require.Equal(t, value, clone)
	})
}

func TestEmptyAndNilStayApart(t *testing.T) {
	value := &sample{Rows: []row{}, ByName: map[string][]int16{"nil": nil, "empty": {}}, Next: &sample{Hidden: []string{}}}
	loaded, err := Load[sample](written(t, value))
	require.NoError(t, err)
	assert.True(t, reflect.DeepEqual(value, loaded), "%#v", loaded)
}

func TestBulkIsMappedAndChangesToItArePrivate(t *testing.T) {
	value := &sample{Name: "mapped", Rows: manyRows(300_000)}
	path := written(t, value)
	mapped, mapping, err := Map[sample](path, nil)
	require.NoError(t, err)
	assert.True(t, reflect.DeepEqual(value, mapped))
	assert.Equal(t, unsafe.Pointer(&mapping.content[headerBytes]), unsafe.Pointer(&mapped.Rows[0]))

	mapped.Rows[0].Kind = 99
	require.NoError(t, mapping.Close())
	loaded, err := Load[sample](path)
	require.NoError(t, err)
	assert.True(t, reflect.DeepEqual(value, loaded))
}

func TestFieldsAreMatchedByName(t *testing.T) {
	type laterRow struct {
		Note  string
		Parts [4]float32
		Added int32
		Start int64
	}
	type later struct {
		Added []int
		Next  *later
		Rows  []laterRow
		Name  string
	}
	path := written(t, &sample{
		Name: "outer", Rows: manyRows(1000), Hidden: []string{"gone"}, ByName: map[string][]int16{"gone": make([]int16, 5000)},
		Next: &sample{Name: "inner", Rows: manyRows(500)}, Optional: &row{},
	})
	value, err := Load[later](path)
	require.NoError(t, err)
	assert.Equal(t, "inner", value.Next.Name)
	assert.Equal(t, laterRow{Start: 999 << 33, Parts: [4]float32{1, 2, 999, 0}}, value.Rows[999])
	assert.Equal(t, laterRow{Start: 499 << 33, Parts: [4]float32{1, 2, 499, 0}}, value.Next.Rows[499])
	assert.Nil(t, value.Added)
	assert.NotEqual(t, Fingerprint[sample](), Fingerprint[later]())

	_, err = Load[struct{ Name int }](path)
	assert.ErrorContains(t, err, "a stored string cannot become int")
}

func TestAFunctionCannotBeStored(t *testing.T) {
	type withFunction struct{ Do func() }
	require.NoError(t, Write(new(bytes.Buffer), &withFunction{}))
	assert.ErrorContains(t, Write(new(bytes.Buffer), &withFunction{func() {}}), "cannot be stored")
}

func TestEveryChangedByteAndEveryCutIsNoticed(t *testing.T) {
	path := written(t, &sample{Name: "checked", Rows: manyRows(200)})
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	for at := 0; at < len(whole); at += 1 + at/64 {
		changed := bytes.Clone(whole)
		changed[at] ^= 4
		for _, content := range [][]byte{changed, whole[:at]} {
			require.NoError(t, os.WriteFile(path, content, 0o600))
			_, err := Load[sample](path)
			require.ErrorIs(t, err, ErrDamaged, "at byte %d", at)
		}
	}
}

// FuzzDecode gets past the checksums, to the lengths that they protect.
func FuzzDecode(f *testing.F) {
	whole, err := os.ReadFile(written(f, &sample{Name: "seed", Rows: manyRows(3), ByName: map[string][]int16{"a": {1}}, Next: &sample{}}))
	require.NoError(f, err)
	listed, err := readDirectory(whole)
	require.NoError(f, err)
	f.Add(whole[headerBytes:][:listed.Sections[0].Size])
	f.Fuzz(func(t *testing.T, packed []byte) {
		var value sample
		described := directory{Shapes: listed.Shapes, Sections: []section{{Size: len(packed)}}}
		if described.decode(packed, reflect.TypeFor[sample](), unsafe.Pointer(&value), false) == nil {
			require.NoError(t, Write(new(bytes.Buffer), &value))
		}
		framed := append(binary.LittleEndian.AppendUint64([]byte(magic), version), packed...)
		framed = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(framed, uint32(len(packed))), crc32.Checksum(packed, castagnoli))
		if listed, err := readDirectory(framed); err == nil {
			_ = listed.verify(bytes.NewReader(framed))
		}
	})
}
