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
		`(?:api|app|access|auth|hf|private|license)[-_]?(?:keys?|token|key[-_]?id)(?:[-_]?\d+)?$|(?:^|[-_.])(?:keys?|token|pwd|pass|auth|ak|sk|pat|cookie|sig|signature)(?:[-_]?\d+)?$`)
	harmlessName = regexp.MustCompile(`(?i)(?:per|bos|eos|pad|unk|stop)[-_]token$|^(?:old)?pwd$`)

	// inText finds names with values inside JSON, YAML, comments, URLs and nested commands.
	inText = regexp.MustCompile(`(?:(--[\w.-]+)(?:["']?(?:,\s*|\n[ \t]*- +)|[ \t]+)|([\w.-]+)\\?["']?(?:,?\s+value)?[ \t]*[=:][ \t]*)`)
	// textValue is the value after one of those: quoted, a list, or bare.
	textValue = regexp.MustCompile(`^(?:(?:Bearer|Basic) +)?(?:\\"([^"\\\n]+)\\"|"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|\[ *"([^\]\n]+)" *\]|` +
		`([^-\s"'\\;&|(){}\[\]<>$\x60](?:[^\s"'\\;&|(){}<>$\x60]|\$[\w$])*))`)
	onlyReference = regexp.MustCompile(`^\$(?:\w+|\{\w+\})$`)
	secretText    = regexp.MustCompile(`://[^/\s:@"']*:([^/\s"']+)@|https?://([\w.~+%-]+)@|(?i:bearer) +([\w.~+/=-]+)|` +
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
	return maskByLooks(apply(text, secretsIn(&level{text: text}, file, secretReferences(text)))), nil
}

// secretsIn returns the edits of the whole script that hide a level's secrets.
func secretsIn(l *level, file *syntax.File, hidden map[string]bool) (edits []edit) {
	m := masker{hidden: hidden}
	var assigns []*syntax.Assign
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			assigns = append(assigns, node)
		case *syntax.CallExpr:
			m.arguments(node.Args)
			if inner, _ := l.inner(node.Args); inner != nil {
				if file, err := parse(inner.text); err == nil {
					edits = append(edits, secretsIn(inner, file, hidden)...)
				}
			}
		case *syntax.ArrayExpr:
			var words []*syntax.Word
			for _, element := range node.Elems {
				if element.Value != nil {
					words = append(words, element.Value)
				}
			}
			m.arguments(words)
		case *syntax.BinaryCmd:
			m.pipedPassword(node, l.text)
		}
		return true
	})
	// Backwards, since a variable is made only of earlier ones.
	for _, assign := range slices.Backward(assigns) {
		if assign.Name != nil && assign.Value != nil && (isSecret(assign.Name.Value) || m.hidden[assign.Name.Value]) {
			m.hide(assign.Value, 0)
		}
	}
	for _, e := range m.edits {
		edits = append(edits, l.lift(e))
	}
	return edits
}

var namedReference = regexp.MustCompile(`(?:([\w.-]+)\\?["']?[ =:]+(?:Bearer )?[\\"']*|://[^/\s:@]*:)\$\{?(\w+)`)

// secretReferences lists the variables that stand where a secret goes, as in "key=$K" or a URL's password.
func secretReferences(text string) map[string]bool {
	names := map[string]bool{}
	for _, match := range namedReference.FindAllStringSubmatch(text, -1) {
		if match[1] == "" || isSecret(match[1]) {
			names[match[2]] = true
		}
	}
	return names
}

// headOf is the literal text that a word begins with, and whether that is in quotes.
func headOf(w *syntax.Word) (head string, quoted bool) {
	part := w.Parts[0]
	if inner, ok := part.(*syntax.DblQuoted); ok && len(inner.Parts) > 0 {
		part, quoted = inner.Parts[0], true
	}
	switch part := part.(type) {
	case *syntax.Lit:
		return part.Value, quoted
	case *syntax.SglQuoted:
		return part.Value, true
	}
	return "", quoted
}

var (
	settingName = regexp.MustCompile(`^[\w.-]+$`)
	nextFlag    = regexp.MustCompile(`^(?:--|-[A-Za-z]{1,2}(?:$|[=.]))`)
)

func (m *masker) arguments(words []*syntax.Word) {
	var short []string
	for i, w := range words {
		head, quoted := headOf(w)
		if flags := passwordFlags[path.Base(head)]; flags != nil {
			short = flags
		}
		name, _, joined := strings.Cut(head, "=")
		switch secret := settingName.MatchString(name) && isSecret(name); {
		case secret && joined && quoted:
			m.edits = append(m.edits, edit{spanOf(w), name + "=" + Masked})
		case secret && joined:
			m.hide(w, len(name)+1)
		case slices.Contains(short, head) && i+1 < len(words):
			m.hide(words[i+1], 0)
			short = nil
		case secret && strings.HasPrefix(head, "--"):
			// vLLM takes several keys after one flag.
			for _, value := range words[i+1:] {
				if next, _ := headOf(value); nextFlag.MatchString(next) {
					break
				}
				if m.hide(value, 0); !strings.HasSuffix(head, "key") {
					break
				}
			}
		}
	}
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
		_, isCommand := node.(*syntax.CmdSubst)
		return !isCommand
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
			if group[0] >= 0 && !onlyReference.MatchString(text[offset+group[0]:offset+group[1]]) {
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
