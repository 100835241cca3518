package report

import (
	"bufio"
	"bytes"
	"regexp"
	"strings"
	"unicode"

	"github.com/goccy/go-json"

	"stepscope/web/locale"
)

var (
	homeFolder = regexp.MustCompile(`(?:[A-Za-z]:)?(?:^|[/\\])(?:home\d*|Users)[/\\][^/\\\s"']+`)
	// folders finds an absolute path up to its last name, after what precedes it.
	folders = regexp.MustCompile(`(^|file://|[\s"'“‘(\[{<（=,;:@|，：\x60])(?:[A-Za-z]:|~|(?:/|\\\\)[^/\\\s"'<>]+)(?:[/\\]+[^/\\\s"'<>]+)*[/\\]+([^/\\\s])`)
	// hostName finds the HOST_PID with which torch_npu, MindSpore and torch.profiler begin a capture's name.
	hostName = regexp.MustCompile(`[\w.-]+_(\d+(?:_\d{14,}_ascend_(?:pt|ms)|\.\d{13,}\.pt\.trace))`)
)

// private cuts absolute paths to their last name and drops user and host names, because
// reports are made to be sent on. It also turns control characters into spaces.
func private(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, anonymous(text))
}

func mayBePrivate(text string) bool {
	return strings.ContainsAny(text, `/\`) || strings.Contains(text, "_ascend_") || strings.Contains(text, ".pt.trace")
}

func anonymous(text string) string {
	if !mayBePrivate(text) {
		return text
	}
	text = hostName.ReplaceAllString(text, "$1")
	return folders.ReplaceAllString(homeFolder.ReplaceAllString(text, "~"), "$1$2")
}

// FileName is the name, without extension, under which to save a report on what has this name.
func FileName(name string) string {
	return strings.NewReplacer("/", "-", `\`, "-").Replace(private(name))
}

// typedKeys hold text for the user to paste, whose paths are not from the capture.
var typedKeys = regexp.MustCompile(`"(paste|command|revised)": $`)

// writeJSON writes the result as the API gives it, less the paths.
func (r *Report) writeJSON(out *bufio.Writer) error {
	text, err := json.MarshalIndent(locale.Fill(r.l, r.result), "", "  ")
	if err != nil {
		return err
	}
	// Indented JSON has one value on each line, and a string holds no line end.
	for line := range bytes.Lines(append(text, '\n')) {
		if mayBePrivate(string(line)) {
			line = privateLine(line)
		}
		_, _ = out.Write(line) // Flush reports the error
	}
	return nil
}

var lastString = regexp.MustCompile(`^(\s*(?:"(?:[^"\\]|\\.)*": )?)("(?:[^"\\]|\\.)*")(,?\n)$`)

func privateLine(line []byte) []byte {
	parts := lastString.FindSubmatch(line)
	var value string
	if parts == nil || typedKeys.Match(parts[1]) || json.Unmarshal(parts[2], &value) != nil {
		return line
	}
	parts[2], _ = json.Marshal(anonymous(value)) // any string can be written
	return bytes.Join(parts[1:], nil)
}
