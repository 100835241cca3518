package ascend

import (
	"strconv"

	"github.com/goccy/go-json"

	"stepscope/parser/profile"
)

// object builds the arguments of a slice that came from a table. It keeps the
// order of the columns, which a map would lose, and reuses one buffer.
type object struct{ encoded []byte }

func (o *object) key(name string) {
	opener := byte(',')
	if len(o.encoded) == 0 {
		opener = '{'
	}
	o.encoded = append(appendString(append(o.encoded, opener), name), ':')
}

// text adds a member unless its value is missing.
func (o *object) text(name, value string) {
	if value != "" && value != "N/A" {
		o.key(name)
		o.encoded = appendString(o.encoded, value)
	}
}

// id adds a member unless its value is one of those that mean none.
func (o *object) id(name string, value int64) {
	if value >= 0 && value != noID {
		o.key(name)
		o.encoded = strconv.AppendInt(o.encoded, value, 10)
	}
}

// flush ends the object and stores it.
func (o *object) flush(writer *profile.ArgsWriter) profile.ArgsID {
	id := writer.Add(append(o.encoded, '}'))
	o.encoded = o.encoded[:0]
	return id
}

func appendString(out []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(text) // a string always encodes
			return append(out, quoted...)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}
