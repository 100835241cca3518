package chrometrace

import "bytes"

// walker follows the structure of a trace through one text after another. What
// it reports does not depend on where the texts were cut, because it takes back
// whatever it cannot finish and leaves it for the next text.
type walker struct {
	// inEvents tells whether the position is inside the array of events.
	inEvents bool
	event    Event
	visitor  visitor
}

type visitor interface {
	event(event *Event, at int)
	member(name, value []byte)
	repair(kind repairKind, at, count int)
}

// walk reads a padded text and returns how much of it was used, or tooDeep.
// last says that no more text follows.
func (w *walker) walk(text []byte, last bool) int {
	length := len(text) - padding
	for at := 0; ; {
		if at = skipSpace(text, at); at >= length {
			return length
		}
		var next int
		if w.inEvents {
			next = w.stepInEvents(text, at, last)
		} else {
			next = w.stepOutside(text, at, last)
		}
		// An unfinished string can also be a stray quote in the last few events.
		if next == malformed || next == incomplete && last {
			next = w.recover(text, at, last)
		}
		switch next {
		case incomplete:
			return at
		case tooDeep:
			return tooDeep
		}
		at = next
	}
}

// stepInEvents reads one event with the comma after it, or the closing bracket.
func (w *walker) stepInEvents(text []byte, at int, last bool) int {
	switch text[at] {
	case '{':
		end := w.event.scan(text, at)
		if end == isDocument {
			return malformed
		}
		if end < 0 {
			return end
		}
		next := skipSpace(text, end)
		if text[next] == ',' {
			if next = skipSpace(text, next+1); text[next] == ']' {
				w.visitor.repair(strayComma, end, 1)
			}
		} else if next >= len(text)-padding && !last {
			// Its comma is in the next text, where it would look stray.
			return incomplete
		}
		if w.event.Phase != 0 {
			w.visitor.event(&w.event, at)
		} else if w.event.timed {
			w.visitor.repair(brokenEvent, at, 1)
		}
		return next
	case ',':
		w.visitor.repair(strayComma, at, 1)
		return at + 1
	case ']':
		w.inEvents = false
		return at + 1
	}
	return malformed
}

// stepOutside reads one member of the document, or the way into the events.
func (w *walker) stepOutside(text []byte, at int, last bool) int {
	switch text[at] {
	case '[':
		w.inEvents = true
		return at + 1
	case '{':
		// Events can follow a stray bracket, or stand one to a line without any.
		end := w.event.scan(text, at)
		if end == incomplete && (w.event.Phase != 0 || !last) {
			return incomplete
		}
		if w.inEvents = end > 0 && w.event.Phase != 0; w.inEvents {
			return at
		}
		return at + 1
	case ',', '}':
		return at + 1
	}
	name, start := readKey(text, at)
	if start < 0 {
		return start
	}
	if string(name) == "traceEvents" && text[start] == '[' {
		return start
	}
	_, end := readValue(text, start)
	if end > 0 {
		w.visitor.member(name, text[start:end])
	}
	return end
}

// recover skips from damage to the next sound event, or to the end of the events.
func (w *walker) recover(text []byte, damage int, last bool) int {
	content := text[:len(text)-padding]
	resume := incomplete
	// The search gives up on text that is all false starts, to stay linear.
	const patience = 1000
	for at, tries := damage, 0; resume < 0 && tries < patience; tries++ {
		if at = nextEventStart(content, at+1); at < 0 {
			break
		}
		if end := w.event.scan(text, at); end > 0 && w.event.Phase != 0 {
			resume, w.inEvents = at, true
		} else if end == incomplete && !last {
			return incomplete
		}
	}
	if resume < 0 && last && w.inEvents {
		if resume = closingBracket(content, damage); resume < 0 {
			return incomplete
		}
	}
	if resume >= 0 {
		w.visitor.repair(brokenEvent, damage, max(1, bytes.Count(content[damage:resume], []byte(`"ph"`))))
	}
	return resume
}

// nextEventStart guesses where an event begins: at a brace after `},` and before
// a quote. The same bytes occur in strings and arguments, so it is only a guess.
func nextEventStart(content []byte, from int) int {
	for from < len(content) {
		found := bytes.IndexByte(content[from:], '{')
		if found < 0 {
			break
		}
		at := from + found
		before, hasComma := bytes.CutSuffix(bytes.TrimRight(content[:at], " \t\r\n"), []byte(","))
		if hasComma && bytes.HasSuffix(bytes.TrimRight(before, " \t\r\n"), []byte("}")) &&
			bytes.HasPrefix(bytes.TrimLeft(content[at+1:], " \t\r\n"), quote) {
			return at
		}
		from = at + 1
	}
	return -1
}

// closingBracket finds the end of the events after a damaged last one. A trace
// that was cut off has none.
func closingBracket(content []byte, damage int) int {
	at := bytes.LastIndexByte(content, ']')
	if at <= damage || !bytes.HasSuffix(bytes.TrimRight(content[:at], " \t\r\n,"), []byte("}")) {
		return -1
	}
	if rest := bytes.TrimSpace(content[at+1:]); len(rest) > 0 && rest[len(rest)-1] != '}' {
		return -1
	}
	return at
}
