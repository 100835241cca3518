package launch

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Masked stands for a secret. It means nothing to a shell.
const Masked = "REDACTED"

var (
	// secretName must leave --tokenizer, --max-num-batched-tokens and USE_PER_TOKEN alone.
	secretName = regexp.MustCompile(`(?i)secret|passw|passphrase|credential|authorization|` +
		`(?:api|access|auth|private|license)[-_]?(?:keys?|token|key[-_]?id)(?:[-_]?\d+)?$|(?:^|[-_.])(?:keys?|token|pwd|pass|auth|ak|sk|pat|cookie|sig|signature)(?:[-_]?\d+)?$`)
	harmlessName = regexp.MustCompile(`(?i)per[-_]token$|^(?:old)?pwd$`)

	// inText finds names with values inside JSON, comments, URLs and nested commands.
	inText = regexp.MustCompile(`(?:(--[\w.-]+)[ \t]+|([\w.-]+)\\?["']?[ \t]*[=:][ \t]*)`)
	// textValue is the value after one of those: quoted, a list, or bare.
	textValue  = regexp.MustCompile(`^(?:(?:Bearer|Basic) +)?(?:\\"([^"\\\n$]+)\\"|"([^"\n$]+)"|'([^'\n$]+)'|\[ *"([^\]\n$]+)" *\]|([^-\s"'\\;&|(){}\[\]<>$` + "`" + `][^\s"'\\;&|(){}<>$` + "`" + `]*))`)
	secretText = regexp.MustCompile(`://[^/\s:@"']*:([^/\s"'$]+)@|(?i:bearer) +([\w.~+/=-]+)|` +
		`\b((?:hf_|gh[pousr]_|github_pat_|glpat-|sk-|ms-)[\w-]{20,}|AKIA[A-Z0-9]{16})|` +
		`-----BEGIN [A-Z ]*PRIVATE KEY-----([\w\s+/=:,]+)`)
)

func isSecret(name string) bool {
	return secretName.MatchString(name) && !harmlessName.MatchString(name)
}

// passwordFlags lists the one-letter options that carry a password, by a word of their command.
var passwordFlags = map[string][]string{"sshpass": {"-p"}, "login": {"-p"}, "curl": {"-u", "--user"}, "redis-cli": {"-a"}}

// masker finds the words that are secrets.
type masker struct {
	edits []edit
	// hidden holds the variables that a secret was made of.
	hidden map[string]bool
}

// mask replaces passwords and keys, first by the script's structure and then by their looks.
func mask(text string) (string, error) {
	file, err := parse(text)
	if err != nil {
		return "", err
	}
	m := masker{hidden: map[string]bool{}}
	var assigns []*syntax.Assign
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			assigns = append(assigns, node)
		case *syntax.CallExpr:
			m.arguments(node.Args)
		case *syntax.ArrayExpr:
			var words []*syntax.Word
			for _, element := range node.Elems {
				if element.Value != nil {
					words = append(words, element.Value)
				}
			}
			m.arguments(words)
		case *syntax.BinaryCmd:
			m.pipedPassword(node, text)
		case *syntax.DblQuoted, *syntax.Word:
			for _, name := range secretReferences(text, spanOf(node)) {
				m.hidden[name] = true
			}
		}
		return true
	})
	// Backwards, since a variable is made only of earlier ones.
	for _, assign := range slices.Backward(assigns) {
		if assign.Name != nil && assign.Value != nil && (isSecret(assign.Name.Value) || m.hidden[assign.Name.Value]) {
			m.hide(assign.Value, 0)
		}
	}
	return maskByLooks(apply(text, m.edits)), nil
}

var namedReference = regexp.MustCompile(`([\w.-]+)\\?["']?[ =:]+(?:Bearer )?[\\"']*\$\{?(\w+)`)

// secretReferences lists the variables that stand where a secret goes inside a word, as in "key=$K".
func secretReferences(text string, at span) (names []string) {
	if at.end-at.start > longestValue || at.start > at.end || at.end > len(text) {
		return nil
	}
	for _, match := range namedReference.FindAllStringSubmatch(text[at.start:at.end], -1) {
		if isSecret(match[1]) {
			names = append(names, match[2])
		}
	}
	return names
}

func (m *masker) arguments(words []*syntax.Word) {
	var short []string
	for i, w := range words {
		head := ""
		if literal, ok := w.Parts[0].(*syntax.Lit); ok {
			head = literal.Value
		}
		short = append(short, passwordFlags[path.Base(head)]...)
		switch name, _, joined := strings.Cut(head, "="); {
		case joined && isSecret(name):
			m.hide(w, len(name)+1)
		case slices.Contains(short, head) && i+1 < len(words):
			m.hide(words[i+1], 0)
			short = nil
		case !joined && strings.HasPrefix(head, "--") && isSecret(head):
			// vLLM takes several keys after one flag.
			for _, value := range words[i+1:] {
				if strings.HasPrefix(value.Lit(), "--") || strings.HasPrefix(value.Lit(), "-") && len(value.Lit()) <= len("-tp") || isJoinedFlag(value) {
					break
				}
				if m.hide(value, 0); !strings.HasSuffix(head, "key") {
					break
				}
			}
		}
	}
}

func isJoinedFlag(w *syntax.Word) bool {
	literal, ok := w.Parts[0].(*syntax.Lit)
	return ok && strings.HasPrefix(literal.Value, "-") && strings.Contains(literal.Value, "=")
}

// pipedPassword masks "echo PASSWORD | sudo -S" and "... | docker login --password-stdin".
func (m *masker) pipedPassword(pipe *syntax.BinaryCmd, text string) {
	from, ok := pipe.X.Cmd.(*syntax.CallExpr)
	to := spanOf(pipe.Y)
	if !ok || pipe.Op != syntax.Pipe || len(from.Args) < 2 || to.start > to.end || to.end > len(text) {
		return
	}
	if reader := text[to.start:to.end]; strings.Contains(reader, "--password-stdin") || strings.HasPrefix(reader, "sudo -S") {
		m.hide(from.Args[len(from.Args)-1], 0)
	}
}

// hide masks a word from an offset on. A bare reference stays, and its variable is masked instead.
func (m *masker) hide(w *syntax.Word, skip int) {
	syntax.Walk(w, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil {
			m.hidden[p.Param.Value] = true
		}
		return true
	})
	value := w
	if skip > 0 && len(w.Parts) == 2 && spanOf(w.Parts[1]).start == spanOf(w).start+skip {
		value = &syntax.Word{Parts: w.Parts[1:]}
	}
	if reference, _ := soleReference(value); reference == nil || reference.Exp != nil {
		at := spanOf(w)
		m.edits = append(m.edits, edit{span{at.start + skip, at.end}, Masked})
	}
}

func maskByLooks(text string) string {
	var edits []edit
	addGroups := func(offset int, groups []int) {
		for group := range slices.Chunk(groups[min(2, len(groups)):], 2) {
			if group[0] >= 0 {
				edits = append(edits, edit{span{offset + group[0], offset + group[1]}, Masked})
			}
		}
	}
	covered := 0
	for _, at := range inText.FindAllStringSubmatchIndex(text, -1) {
		if name := text[max(at[2], at[4]):max(at[3], at[5])]; at[0] >= covered && isSecret(name) {
			if value := textValue.FindStringSubmatchIndex(text[at[1]:min(len(text), at[1]+longestValue)]); value != nil {
				addGroups(at[1], value)
				covered = at[1] + value[1]
			}
		}
	}
	for _, at := range secretText.FindAllStringSubmatchIndex(text, -1) {
		addGroups(0, at)
	}
	return apply(text, edits)
}

// edit replaces a stretch of text.
type edit struct {
	span
	text string
}

// apply makes the edits. Of two that overlap, the one that begins first swallows the other.
func apply(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.start >= done && e.start <= len(text) {
			out.WriteString(text[done:e.start])
			out.WriteString(e.text)
		}
		done = min(max(done, e.start, e.end), len(text))
	}
	return out.String() + text[done:]
}
