package launch

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Past these sizes a value is unknown, so that variables that double each other cost nothing.
const (
	longestValue = 16 << 10
	mostTokens   = 512
	mostExpanded = 1 << 20
)

// span is a stretch of the script's text.
type span struct{ start, end int }

func spanOf(node syntax.Node) span { return span{int(node.Pos().Offset()), int(node.End().Offset())} }

// token is one argument as the program would get it.
type token struct {
	value string
	// known is false where the value depends on something outside the script.
	known bool
	// source is how to write it again.
	source string
}

// word is one word of the script. A variable or an array makes it several tokens.
type word struct {
	span
	tokens []token
}

func (w word) value() string {
	if len(w.tokens) != 1 {
		return ""
	}
	return w.tokens[0].value
}

type variable struct {
	tokens   []token
	exported bool
	level    *level
	// set is NAME=VALUE in the text, behind prefix. To unset it, statement gives way to stub.
	set, statement span
	prefix, stub   string
}

func (s *Script) source(node syntax.Node) string {
	at := spanOf(node)
	return s.reading.text[min(at.start, at.end):min(at.end, len(s.reading.text))]
}

func (s *Script) declare(clause *syntax.DeclClause) {
	for _, assign := range clause.Args {
		v := s.assign(assign, clause.Variant.Value == "export" || s.exportAll, "")
		if v != nil && !assign.Naked && len(clause.Args) == 1 {
			v.statement, v.stub = spanOf(clause), "unset "+assign.Name.Value
		}
	}
}

func (s *Script) assign(assign *syntax.Assign, exported bool, stub string) *variable {
	if assign.Name == nil {
		return nil
	}
	old := s.variables[assign.Name.Value]
	if assign.Naked {
		if old != nil {
			old.exported = old.exported || exported
		}
		return old
	}
	v := &variable{exported: exported || old != nil && old.exported, level: s.reading, set: spanOf(assign), statement: spanOf(assign), stub: stub}
	if assign.Append && old != nil {
		v.tokens = slices.Clone(old.tokens)
	}
	if assign.Array != nil {
		for _, element := range assign.Array.Elems {
			if element.Value != nil && len(v.tokens) < mostTokens {
				v.tokens = append(v.tokens, s.expand(element.Value)...)
			}
		}
	} else {
		scalar := s.evaluate(assign.Value)
		if len(v.tokens) > 0 && len(v.tokens[0].value) < longestValue {
			scalar.value, scalar.known = v.tokens[0].value+scalar.value, scalar.known && v.tokens[0].known
		}
		v.tokens = []token{scalar}
	}
	s.variables[assign.Name.Value] = v
	return v
}

// expand gives the arguments that a word stands for.
func (s *Script) expand(w *syntax.Word) []token {
	reference, quoted := soleReference(w)
	if reference != nil && reference.Index != nil && s.variables[reference.Param.Value] != nil {
		if all, ok := reference.Index.(*syntax.Word); ok && all.Lit() == "@" && s.expanded < mostExpanded {
			tokens := s.variables[reference.Param.Value].tokens
			for _, one := range tokens {
				s.expanded += len(one.value) + 1
			}
			return tokens
		}
	}
	whole := s.evaluate(w)
	if reference == nil || quoted {
		return []token{whole}
	}
	var fields []token
	for field := range strings.FieldsSeq(whole.value) {
		if known := whole.known || !strings.ContainsAny(field, "$`"); known {
			fields = append(fields, token{field, true, quote(field)})
		} else {
			fields = append(fields, token{field, false, field})
		}
	}
	return fields[:min(len(fields), mostTokens)]
}

// soleReference returns the variable reference that is the whole word, if it is one.
func soleReference(w *syntax.Word) (reference *syntax.ParamExp, quoted bool) {
	if len(w.Parts) != 1 {
		return nil, false
	}
	part := w.Parts[0]
	if inner, ok := part.(*syntax.DblQuoted); ok && len(inner.Parts) == 1 {
		part, quoted = inner.Parts[0], true
	}
	if reference, _ = part.(*syntax.ParamExp); reference != nil && reference.Param == nil {
		return nil, false
	}
	return reference, quoted
}

func (s *Script) evaluate(w *syntax.Word) token {
	if w == nil {
		return token{known: true}
	}
	result := token{known: true, source: s.source(w)}
	var value strings.Builder
	s.evaluateParts(w.Parts, bareEscape, &value, &result.known)
	result.value = value.String()
	return result
}

var (
	bareEscape   = regexp.MustCompile(`\\(?:\n|(.))`)
	quotedEscape = regexp.MustCompile("\\\\(?:\n|([$`\"\\\\]))")
)

func (s *Script) evaluateParts(parts []syntax.WordPart, escape *regexp.Regexp, out *strings.Builder, known *bool) {
	for _, part := range parts {
		if out.Len() > longestValue {
			*known = false
			return
		}
		switch part := part.(type) {
		case *syntax.Lit:
			out.WriteString(escape.ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
			// The shell outside may have expanded what looks literal in here.
			*known = *known && !part.Dollar && (s.reading.outer == nil || !strings.Contains(part.Value, "$"))
		case *syntax.DblQuoted:
			s.evaluateParts(part.Parts, quotedEscape, out, known)
		case *syntax.ParamExp:
			value := s.lookUp(part)
			out.WriteString(value.value)
			*known = *known && value.known
		default:
			out.WriteString(s.source(part))
			*known = false
		}
	}
}

// lookUp understands $NAME and ${NAME:-default}.
func (s *Script) lookUp(p *syntax.ParamExp) token {
	unknown := token{value: s.source(p)}
	if s.expanded > mostExpanded || p.Param == nil || p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil {
		return unknown
	}
	hasDefault := p.Exp != nil && (p.Exp.Op == syntax.DefaultUnsetOrNull || p.Exp.Op == syntax.DefaultUnset)
	switch v := s.variables[p.Param.Value]; {
	case p.Exp != nil && !hasDefault:
	case v != nil && len(v.tokens) > 0:
		s.expanded += len(v.tokens[0].value)
		return v.tokens[0]
	case hasDefault:
		return s.evaluate(p.Exp.Word)
	}
	return unknown
}

var plain = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote writes a value as one word. syntax.Quote would put JSON that holds an
// apostrophe or Chinese punctuation into $'...', which nobody can read.
func quote(value string) string {
	if plain.MatchString(value) {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}
