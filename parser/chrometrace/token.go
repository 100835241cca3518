package chrometrace

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"stepscope/parser/profile"
)

// The functions here take a text that ends in padding zero bytes, so that they
// can load eight bytes anywhere and stop at the end without testing for it.
// Each returns the position after what it read, or one of these.
const (
	incomplete = -1 // the text ended first
	malformed  = -2
	tooDeep    = -3
)

const (
	padding = 16
	// maxDepth bounds the nesting of arguments. Real ones reach five.
	maxDepth = 1000

	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

func word(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at:]) }

// failure tells a text that ends too soon from one that is wrong at this position.
func failure(text []byte, at int) int {
	if at >= len(text)-padding {
		return incomplete
	}
	return malformed
}

func skipSpace(text []byte, at int) int {
	const spaces uint64 = 1<<' ' | 1<<'\n' | 1<<'\r' | 1<<'\t'
	for c := text[at]; c <= ' ' && spaces>>(c&63)&1 != 0; c = text[at] {
		at++
	}
	return at
}

// skipString reads from just inside the opening quote. It lets control bytes
// pass, because profilers write them unescaped.
func skipString(text []byte, at int) int {
	for {
		// Most strings are short enough that calling IndexByte would cost more.
		quotes := word(text, at) ^ '"'*ones
		if found := (quotes - ones) &^ quotes & highs; found != 0 {
			at += bits.TrailingZeros64(found) / 8
		} else if found := bytes.IndexByte(text[at:], '"'); found >= 0 {
			at += found
		} else {
			return incomplete
		}
		escapes := 0
		for text[at-1-escapes] == '\\' {
			escapes++
		}
		if at++; escapes%2 == 0 {
			return at
		}
	}
}

// leadingDigits counts the ASCII digits at the start of eight bytes.
func leadingDigits(eight uint64) int {
	return bits.TrailingZeros64(((eight+0x46*ones)|(eight-0x30*ones))&highs) / 8
}

// digitsValue converts the first count of eight bytes, which are digits.
func digitsValue(eight uint64, count int) uint64 {
	eight = eight << (64 - 8*uint(count)) & (0x0f * ones)
	eight = (eight * (10<<8 + 1)) >> 8 & 0x00ff00ff00ff00ff
	eight = (eight * (100<<16 + 1)) >> 16 & 0x0000ffff0000ffff
	return (eight * (10000<<32 + 1)) >> 32
}

// inLiteral marks the bytes of numbers, true, false, null, NaN and Infinity.
var inLiteral = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c == '.' || c == '-' || c == '+'
	}
	return table
}()

func skipLiteral(text []byte, start int) int {
	at := start + leadingDigits(word(text, start))
	for inLiteral[text[at]] {
		at++
	}
	if at == start || at >= len(text)-padding {
		return failure(text, at)
	}
	return at
}

// skipNested reads an object or array. It finds the end without checking the
// grammar inside, except that a string must be followed by punctuation: that is
// what stops a stray quote from swallowing the events after it.
func skipNested(text []byte, at int) int {
	for depth := 0; ; {
		switch text[at] {
		case '"':
			if at = skipString(text, at+1); at < 0 {
				return at
			}
			at = skipSpace(text, at)
			if c := text[at]; c != ':' && c != ',' && c != '}' && c != ']' {
				return failure(text, at)
			}
			continue
		case '{', '[':
			if depth++; depth > maxDepth {
				return tooDeep
			}
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1
			}
		case 0:
			return failure(text, at)
		}
		at++
	}
}

// skipObject reads an object. Nearly all args are flat, and then the first
// closing brace outside a string is the end; vectorised searches can show that.
func skipObject(text []byte, at int) int {
	const shortEnough = 4096
	inside := text[at+1 : min(at+shortEnough, len(text))]
	if end := bytes.IndexByte(inside, '}'); end >= 0 {
		inside = inside[:end]
		if bytes.IndexByte(inside, '{') < 0 && bytes.IndexByte(inside, '\\') < 0 && bytes.Count(inside, quote)%2 == 0 {
			return at + end + 2
		}
	}
	return skipNested(text, at)
}

var quote = []byte{'"'}

// readValue returns any value, without its quotes if it is a string.
func readValue(text []byte, at int) (value []byte, end int) {
	switch text[at] {
	case '"':
		if end = skipString(text, at+1); end < 0 {
			return nil, end
		}
		return text[at+1 : end-1], end
	case '{':
		end = skipObject(text, at)
	case '[':
		end = skipNested(text, at)
	default:
		end = skipLiteral(text, at)
	}
	if end < 0 {
		return nil, end
	}
	return text[at:end], end
}

// readMicros reads microseconds, quoted or not. The usual form, up to 16 digits
// and a fraction, is converted eight digits at a time.
func readMicros(text []byte, start int) (value profile.Time, ok bool, end int) {
	at, closer := start, 0
	if text[at] == '"' {
		at, closer = at+1, 1
	}
	eight := word(text, at)
	count := leadingDigits(eight)
	whole := digitsValue(eight, count)
	if at += count; count == 8 {
		eight = word(text, at)
		more := leadingDigits(eight)
		whole = whole*powersOfTen[more] + digitsValue(eight, more)
		at += more
	}
	var tenths uint64 // of a nanosecond
	if text[at] == '.' {
		eight = word(text, at+1)
		decimals := leadingDigits(eight)
		kept := min(decimals, 4)
		tenths = digitsValue(eight, kept) * powersOfTen[4-kept]
		at += 1 + decimals
	}
	usual := count > 0 && whole < uint64(profile.MaxTime/profile.Microsecond)-1 && at < len(text)-padding
	if c := text[at]; usual && (closer == 1 && c == '"' || closer == 0 && !inLiteral[c]) {
		return profile.Time(whole*1000 + (tenths+5)/10), true, at + closer
	}
	digits, end := readValue(text, start)
	value, ok = profile.ParseTime(bytes.TrimSpace(digits), profile.Microsecond)
	return value, ok, end
}

var powersOfTen = [...]uint64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// readKey reads a member's name and colon, up to its value.
func readKey(text []byte, at int) (key []byte, end int) {
	if text[at] != '"' {
		return nil, failure(text, at)
	}
	if end = skipString(text, at+1); end < 0 {
		return nil, end
	}
	key, end = text[at+1:end-1], skipSpace(text, end)
	if text[end] != ':' {
		return nil, failure(text, end)
	}
	return key, skipSpace(text, end+1)
}

// pad appends the padding. The capacity ends with it, for Event.paddedArgs.
func pad(content []byte) []byte {
	content = append(content, make([]byte, padding)...)
	return content[:len(content):len(content)]
}
