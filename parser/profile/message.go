package profile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Message is something to tell the user, in no language yet: a warning, a
// reason, or (as an error) a refusal. web/locale holds the wording under ID.
type Message struct {
	Code string `json:"code"`
	// Text is the sentence, filled in by web/locale on the way out.
	Text    string            `json:"message,omitempty"`
	Variant string            `json:"variant,omitempty"`
	Args    map[string]string `json:"args,omitempty"`
	// Terms are arguments that need translating themselves, as catalog ids.
	Terms map[string]string `json:"terms,omitempty"`
	// Ranks lists the ranks that raised a warning, in a dataset of several.
	Ranks []int `json:"ranks,omitempty"`
}

// Term is the catalog id of a word used as an argument, such as "class.matmul".
type Term string

// Say makes a Message from its id ("code" or "code.variant") and name, value
// pairs. Values print as fmt.Sprint does, so a Time brings its unit.
func Say(id string, pairs ...any) Message {
	var m Message
	m.Code, m.Variant, _ = strings.Cut(id, ".")
	put := func(into *map[string]string, name, value any) {
		if *into == nil {
			*into = map[string]string{}
		}
		(*into)[fmt.Sprint(name)] = fmt.Sprint(value)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if _, isTerm := pair[1].(Term); isTerm {
			put(&m.Terms, pair[0], pair[1])
		} else {
			put(&m.Args, pair[0], pair[1])
		}
	}
	return m
}

// ID is the message's key in the catalogs.
func (m Message) ID() string {
	if m.Variant == "" {
		return m.Code
	}
	return m.Code + "." + m.Variant
}

// IsZero reports whether there is nothing to say.
func (m Message) IsZero() bool { return m.Code == "" }

// Error gives the untranslated form, for logs and tests.
func (m Message) Error() string {
	parts := []string{m.ID()}
	for _, values := range []map[string]string{m.Args, m.Terms} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			parts = append(parts, fmt.Sprintf("%s=%q", name, values[name]))
		}
	}
	return strings.Join(parts, " ")
}

// HasCode reports whether any of the messages has the given code.
func HasCode(messages []Message, code string) bool {
	return slices.ContainsFunc(messages, func(m Message) bool { return m.Code == code })
}

// HasID reports whether any of the messages has the given code and variant.
func HasID(messages []Message, id string) bool {
	return slices.ContainsFunc(messages, func(m Message) bool { return m.ID() == id })
}

// Ranges spells whole numbers compactly, such as "0-3, 7".
func Ranges(numbers []int) string {
	sorted := slices.Compact(slices.Sorted(slices.Values(numbers)))
	var runs []string
	for first := 0; first < len(sorted); {
		last := first
		for last+1 < len(sorted) && sorted[last+1] == sorted[last]+1 {
			last++
		}
		run := strconv.Itoa(sorted[first])
		if last > first+1 {
			run, first = run+"-"+strconv.Itoa(sorted[last]), last
		}
		runs, first = append(runs, run), first+1
	}
	return strings.Join(runs, ", ")
}
