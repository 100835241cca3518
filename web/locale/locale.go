// Package locale holds every sentence that users see, in English and Chinese.
package locale

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"

	"stepscope/parser/profile"
)

// Locale words things in one language. It is safe for concurrent use.
type Locale struct {
	// Code is "en" or "zh", as in --lang and the catalogs' file names.
	Code string
	// Tag is the value for HTML's lang attribute.
	Tag     string
	catalog *catalog
}

// The languages.
var (
	English = &Locale{Code: "en", Tag: "en", catalog: newCatalog("en")}
	Chinese = &Locale{Code: "zh", Tag: "zh-CN", catalog: newCatalog("zh")}
)

// For returns the first language on offer among the preferences, or English.
// Each may be a code, an Accept-Language header or a POSIX name like zh_CN.UTF-8.
func For(preferences ...string) *Locale {
	for _, preference := range preferences {
		if !strings.Contains(preference, ";") {
			preference, _, _ = strings.Cut(preference, ".")
		}
		tags, _, _ := language.ParseAcceptLanguage(preference)
		for _, tag := range tags {
			switch base, _ := tag.Base(); base.String() {
			case Chinese.Code:
				return Chinese
			case English.Code:
				return English
			}
		}
	}
	return English
}

type contextKey struct{}

// Context returns a context in which components render in this language.
func (l *Locale) Context(parent context.Context) context.Context {
	return context.WithValue(parent, contextKey{}, l)
}

// From returns the context's language, or English.
func From(ctx context.Context) *Locale {
	if l, ok := ctx.Value(contextKey{}).(*Locale); ok {
		return l
	}
	return English
}

// Has reports whether the catalogs hold id.
func (l *Locale) Has(id string) bool { return l.catalog.find(id) != nil }

// Help words the explanation of id, which stands under ID.help, or is empty if there is none.
func (l *Locale) Help(id string) string {
	if !l.Has(id + ".help") {
		return ""
	}
	return l.T(id + ".help")
}

// T words id with name, value pairs. A value may itself be a profile.Term or a
// profile.Message. A "count" of one picks the "one" form where a message has it.
func (l *Locale) T(id string, pairs ...any) string {
	values := make(map[string]string, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		name := fmt.Sprint(pair[0])
		switch value := pair[1].(type) {
		case profile.Term:
			values[name] = l.T(string(value))
		case profile.Message:
			values[name] = l.Say(value)
		default:
			values[name] = fmt.Sprint(value)
		}
	}
	area := l.catalog.find(id)
	if area == nil {
		return id
	}
	config := i18n.LocalizeConfig{MessageID: id, TemplateData: values}
	if values["count"] == "1" {
		config.PluralCount = 1
	}
	// The error only says that the "other" form stood in for a missing "one".
	text, _ := area.Localize(&config)
	return text
}

// Say words a message, and is empty for the zero message.
func (l *Locale) Say(m profile.Message) string {
	if m.IsZero() {
		return ""
	}
	if !l.Has(m.ID()) {
		return m.Error()
	}
	pairs := make([]any, 0, 2*(len(m.Args)+len(m.Terms)))
	for name, value := range m.Args {
		pairs = append(pairs, name, value)
	}
	for name, id := range m.Terms {
		pairs = append(pairs, name, profile.Term(id))
	}
	return l.T(m.ID(), pairs...)
}

// Lines words each message on a line of its own.
func (l *Locale) Lines(messages []profile.Message) string {
	lines := make([]string, len(messages))
	for i, m := range messages {
		lines[i] = l.Say(m)
	}
	return strings.Join(lines, "\n")
}

// Warning words a message and names the ranks that raised it.
func (l *Locale) Warning(m profile.Message) string {
	if len(m.Ranks) == 0 {
		return l.Say(m)
	}
	return l.T("word.on_ranks", "text", m, "count", len(m.Ranks), "ranks", profile.Ranges(m.Ranks))
}

// Error words the message inside err, or gives its plain text if it has none.
func (l *Locale) Error(err error) string {
	if m, ok := errors.AsType[profile.Message](err); ok {
		return l.Say(m)
	}
	return err.Error()
}

// List joins words with the language's comma.
func (l *Locale) List(words []string) string { return strings.Join(words, l.T("word.comma")) }
