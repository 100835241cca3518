package ascend

import (
	"bytes"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"stepscope/parser/profile"
	"stepscope/parser/table"
)

// withJSON opens a side file for read, and words what goes wrong.
func withJSON(in *input, read func(*json.Decoder) error) error {
	return withContent(in, func(content io.Reader) error {
		if err := read(json.NewDecoder(table.Decode(content))); err != nil {
			return profile.Say("side_file_damaged", "file", in.Path, "reason", err)
		}
		return nil
	})
}

func readJSON(in *input, into any) error {
	return withJSON(in, func(stream *json.Decoder) error { return stream.Decode(into) })
}

// figure is a number that some versions write as a string.
type figure float64

func (f *figure) UnmarshalJSON(text []byte) error {
	digits := string(bytes.Trim(text, `"`))
	if digits == "null" || digits == "" || strings.EqualFold(digits, "N/A") {
		return nil
	}
	value, err := strconv.ParseFloat(digits, 64)
	if err == nil && !math.IsNaN(value) {
		*f = figure(value)
	}
	return err
}

// count is a whole number that is not negative, written as a number or a string.
// Anything else leaves it unknown.
type count profile.Optional[int]

func countOf(text string) count {
	number, err := strconv.ParseFloat(strings.Trim(text, `"`), 64)
	if err == nil && number >= 0 && number < 1<<31 {
		return count(profile.Some(int(number)))
	}
	return count{}
}

func (c *count) UnmarshalJSON(text []byte) error {
	*c = countOf(string(text))
	return nil
}
