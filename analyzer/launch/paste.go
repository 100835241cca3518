package launch

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	invisible  = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u3000", " ", "\u200b", "", "\x00", "")
	straighten = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)
	// Curly quotes are only prose unless one opens a value.
	curlyValue = regexp.MustCompile(`(?:\s-[\w.-]+ +|\w=|\{ *)[‘’“”]`)

	repairs = []struct {
		fault *regexp.Regexp
		with  string
	}{
		{regexp.MustCompile("(?m)^```.*"), ""},
		{regexp.MustCompile(`(?m)^(?:\([\w.-]+\) )?(?:\$|(?:\[[\w.-]+@[^\]\n]+\]|[\w.-]+@[\w.-]+:\S*|bash-[\d.]+)[#$]) `), ""},
		{regexp.MustCompile(`(?m)^>( +-)`), "$1"},
		{regexp.MustCompile(`\\[ \t]+\n`), "\\\n"},
		// A shell would end the command at a flag that is commented out, which nobody means.
		{regexp.MustCompile(`\\\n(?:[ \t]*#.*\n)+([ \t]*-)`), "\\\n$1"},
		{regexp.MustCompile(`((?:serve|\s-[\w.-]+) +|\w=)<([\pL\d_./-]+)>`), "$1$2"},
		{regexp.MustCompile(`(\s)[–—]([a-z]+[-_ ])`), "$1--$2"},
	}
)

// tidy undoes what editors, terminals, chat programs and web pages do to a command.
func tidy(text string) string {
	if text = invisible.Replace(text); curlyValue.MatchString(text) {
		text = straighten.Replace(text)
	}
	for _, repair := range repairs {
		text = repair.fault.ReplaceAllString(text, repair.with)
	}
	return rejoin(strings.TrimSpace(fromManifest(text)) + "\n")
}

// rejoin continues a command whose flags stand on lines of their own without backslashes.
func rejoin(text string) string {
	file, err := parse(text)
	if err != nil {
		return text
	}
	var edits []edit
	for i := 1; i < len(file.Stmts); i++ {
		gap := span{spanOf(file.Stmts[i-1]).end, spanOf(file.Stmts[i]).start}
		if gap.start < gap.end && gap.end < len(text) && flagLike.MatchString(text[gap.end:]) && strings.Trim(text[gap.start:gap.end], " \t\n\\") == "" {
			edits = append(edits, edit{gap, " \\\n  "})
		}
	}
	return apply(text, edits)
}

var manifestKey = regexp.MustCompile(`(?m)^[ -]*"?(?:command|args)"?:`)

// fromManifest writes the containers of a Kubernetes or Compose file as shell. Other text is returned as it is.
func fromManifest(text string) string {
	if !manifestKey.MatchString(text) {
		return text
	}
	var commands []string
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document any
		if decoder.Decode(&document) != nil {
			break
		}
		commands = append(commands, containers(document)...)
	}
	if len(commands) == 0 {
		return text
	}
	return strings.Join(commands, "\n")
}

func containers(node any) (commands []string) {
	children, _ := node.([]any)
	object, _ := node.(map[string]any)
	if command := commandOf(object); command != "" {
		return []string{environmentOf(object) + command}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		children = append(children, object[key])
	}
	for _, child := range children {
		commands = append(commands, containers(child)...)
	}
	return commands
}

var kubernetesReference = regexp.MustCompile(`^\$\((\w+)\)$`)

// commandOf is a container's command, or "" if it starts no server.
func commandOf(container map[string]any) string {
	var words, written []string
	for _, key := range []string{"entrypoint", "command", "args"} {
		if line, isLine := container[key].(string); isLine {
			words, written = append(words, line), append(written, strings.TrimSpace(line))
		}
		list, _ := container[key].([]any)
		for _, item := range list {
			word := fmt.Sprint(item)
			if words = append(words, word); kubernetesReference.MatchString(word) {
				written = append(written, kubernetesReference.ReplaceAllString(word, `"$$$1"`))
			} else {
				written = append(written, quote(word))
			}
		}
	}
	command := strings.Join(written, " ")
	if flag := slices.IndexFunc(words, commandFlag.MatchString); flag > 0 && flag+2 == len(words) && strings.HasSuffix(words[0], "sh") {
		command = words[flag+1]
	}
	image, _ := container["image"].(string)
	if _, err := read(command); err != nil {
		// With flags alone, the image's entry point is the server.
		if len(words) == 0 || !serverImage.MatchString(image) && (image != "" || !strings.Contains(command, "--model")) {
			return ""
		}
		command = "vllm serve " + command
	}
	if image != "" {
		return "# " + quote(strings.Fields(image + " -")[0]) + "\n" + command
	}
	return command
}

func environmentOf(container map[string]any) string {
	var lines strings.Builder
	export := func(name, value any) {
		if name := fmt.Sprint(name); value != nil && assignment.MatchString(name+"=") {
			lines.WriteString(Set(name, fmt.Sprint(value)).statement() + "\n")
		}
	}
	for _, key := range []string{"env", "environment"} {
		byName, _ := container[key].(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			export(name, byName[name])
		}
		list, _ := container[key].([]any)
		for _, item := range list {
			if entry, ok := item.(map[string]any); ok {
				export(entry["name"], entry["value"])
			} else if name, value, ok := strings.Cut(fmt.Sprint(item), "="); ok {
				export(name, value)
			}
		}
	}
	return lines.String()
}
