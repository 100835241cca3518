package launch

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// level is the script, or a command quoted inside it as after "bash -c".
// Edits are made to a level's text and then lifted into the script.
type level struct {
	text  string
	outer *level
	// For each offset in text, at is the offset in the outer text and open the quote that is open there.
	at   []int
	open []string
}

var commandFlag = regexp.MustCompile(`^-[a-z]*c$`)

// inner returns the command that a call hands to another shell, and the index of its word.
func (l *level) inner(words []*syntax.Word) (inner *level, index int) {
	index = 1 + slices.IndexFunc(words, func(w *syntax.Word) bool {
		return slices.Contains([]string{"bash", "sh", "zsh", "su"}, path.Base(w.Lit()))
	})
	switch flag := slices.IndexFunc(words[index:], func(w *syntax.Word) bool { return commandFlag.MatchString(w.Lit()) }); {
	case index > 0 && flag >= 0 && index+flag+1 < len(words):
		index += flag + 1
	case len(words) > 1 && slices.Contains([]string{"ssh", "sshpass", "eval"}, words[0].Lit()):
		index = len(words) - 1
	default:
		return nil, 0
	}
	return l.unquote(spanOf(words[index])), index
}

// unquote takes one layer of quotes off a word. References stay as they are written.
func (l *level) unquote(word span) *level {
	inner := &level{outer: l}
	var text strings.Builder
	open := ""
	for i, end := word.start, min(word.end, len(l.text)); i < end; i++ {
		start, char := i, l.text[i:i+1]
		switch {
		case char == open:
			open = ""
			continue
		case open == "" && (char == `"` || char == "'"):
			open = char
			continue
		case char == `\` && i+1 < end && (open == "" || open == `"` && strings.ContainsAny(l.text[i+1:i+2], "$`\"\\\n")):
			if i++; l.text[i] == '\n' {
				continue
			}
		}
		if text.Len() == 0 {
			inner.at, inner.open = []int{start}, []string{open}
		}
		text.WriteByte(l.text[i])
		inner.at, inner.open = append(inner.at, i+1), append(inner.open, open)
	}
	inner.text = text.String()
	return inner
}

var withinQuotes = map[string]*strings.Replacer{
	"'": strings.NewReplacer("'", `'\''`),
	`"`: strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`"),
}

// lift turns an edit of this level into one of the whole script.
func (l *level) lift(e edit) edit {
	for ; l.outer != nil; l = l.outer {
		start, end := min(e.start, len(l.text)), min(e.end, len(l.text))
		if escape := withinQuotes[l.open[start]]; escape != nil {
			e.text = escape.Replace(e.text)
		} else if e.text != "" {
			e.text = quote(e.text)
		}
		if l.open[start] != l.open[end] {
			e.text += l.open[start] + l.open[end]
		}
		e.span = span{l.at[start], l.at[end]}
	}
	return e
}
