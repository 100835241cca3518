package chrometrace

import (
	"bytes"
	"iter"
	"strings"

	"github.com/goccy/go-json"

	"stepscope/parser/profile"
)

// Event is one trace event. Its bytes are JSON text without the quotes, still
// escaped, and valid only during Inspect.
type Event struct {
	Phase                        byte
	Name, Category, Pid, Tid, ID []byte
	// Args is the args object with its braces, or empty.
	Args    []byte
	Ts, Dur profile.Time

	// Key becomes profile.Row.Key.
	Key uint64
	// Qualifier separates sites that agree in all else. It starts empty: append
	// what Describe needs from Args, and only what repeats from event to event.
	Qualifier []byte
	// Drop leaves the event out. A dropped slice is not counted.
	Drop bool
	// Damaged leaves it out too, and counts it as a repair.
	Damaged bool
	// Capture also hands the event back in Trace.Captured.
	Capture bool

	// timed is false when ts is missing, or a time is not a number.
	timed bool
}

// Arg returns the value of a member of Args, without quotes if it is a string,
// or nil. Write the key with its quotes, as in `"correlation"`.
func (e *Event) Arg(quotedKey string) []byte {
	text, at := e.findArg(quotedKey)
	if at < 0 {
		return nil
	}
	value, _ := readValue(text, at)
	return value
}

// ArgNumber is Arg for a whole number that is not negative, quoted or not.
func (e *Event) ArgNumber(quotedKey string) (uint64, bool) {
	text, at := e.findArg(quotedKey)
	if at < 0 {
		return 0, false
	}
	if text[at] == '"' {
		at++
	}
	const maxDigits = 20
	var value uint64
	start := at
	for count := 8; count == 8; at += count {
		eight := word(text, at)
		count = leadingDigits(eight)
		value = value*powersOfTen[count] + digitsValue(eight, count)
	}
	return value, at > start && at-start <= maxDigits && !inLiteral[text[at]]
}

// Qualify makes the given arguments part of the event's site, if it has the
// first of them. Site.Qualifiers gives them back.
func (e *Event) Qualify(quotedKeys []string) {
	for i, key := range quotedKeys {
		value := e.Arg(key)
		if i == 0 && value == nil {
			return
		}
		e.Qualifier = append(append(e.Qualifier, value...), 0)
	}
}

// Qualifiers returns the count values that Qualify added, empty where absent.
func (s *Site) Qualifiers(count int) []string {
	values := make([]string, count)
	for i, rest := 0, s.Qualifier; i < count; i++ {
		values[i], rest, _ = strings.Cut(rest, "\x00")
	}
	return values
}

// paddedArgs reaches past Args into the text that it is part of.
func (e *Event) paddedArgs() []byte { return e.Args[:cap(e.Args)] }

// findArg searches instead of parsing. Quotes inside a string are escaped, so a
// match that is followed by a colon is a key, though perhaps of a nested object.
func (e *Event) findArg(quotedKey string) (text []byte, value int) {
	text, name := e.paddedArgs(), quotedKey[1:]
	for at := 1; ; {
		// Quotes are too common to search for, so start from the first letter.
		found := bytes.Index(e.Args[min(at, len(e.Args)):], []byte(name))
		if found < 0 {
			return nil, -1
		}
		opens := text[at+found-1] == '"' && text[at+found-2] != '\\'
		if at = skipSpace(text, at+found+len(name)); opens && text[at] == ':' {
			return text, skipSpace(text, at+1)
		}
	}
}

// members yields the names and values in Args.
func (e *Event) members() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		text := e.paddedArgs()
		for at := 0; at < len(e.Args)-1; at = skipSpace(text, at) {
			var name, value []byte
			if name, at = readKey(text, skipSpace(text, at+1)); at < 0 {
				return
			}
			if value, at = readValue(text, at); at < 0 || !yield(name, value) {
				return
			}
		}
	}
}

// Unescape turns the inside of a JSON string into valid text without control
// bytes, and reports whether that took no repair.
func Unescape(raw string) (text string, sound bool) {
	printable := strings.Map(func(r rune) rune {
		if r < ' ' {
			return ' '
		}
		return r
	}, raw)
	if !strings.Contains(raw, `\`) {
		return printable, printable == raw
	}
	var unescaped string
	if json.Unmarshal([]byte(`"`+printable+`"`), &unescaped) != nil {
		return printable, false
	}
	return unescaped, printable == raw
}
