// Package launch reads a server's launch command or script, and writes it back
// with changed settings. The text is parsed and never run: nothing here looks at
// the environment or the disk, and what only a shell could know stays unknown.
package launch

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"stepscope/parser/profile"
)

// MaxBytes bounds a script. Real ones have a few thousand.
const MaxBytes = 256 << 10

// Engine is the server that a command starts.
type Engine string

// The engines.
const (
	VLLM       Engine = "vllm"
	SGLang     Engine = "sglang"
	FastDeploy Engine = "fastdeploy"
)

// Script is a launch script, read as far as its first server command.
type Script struct {
	// Text is the script with its secrets masked.
	Text   string
	Engine Engine
	// Servers counts the server commands in it.
	Servers int

	variables map[string]*variable
	exportAll bool
	// expanded counts the bytes that references have stood for.
	expanded int
	// statement is where the top-level statement with the server begins, and
	// program where the server's own command does.
	statement, program int
	// isolated says that a wrapper such as docker or sudo keeps exported variables from the server.
	isolated bool
	words    []word
	end      int
}

// Parse masks and reads a script. Errors are profile.Messages, and never quote the text.
func Parse(text string) (*Script, error) {
	if len(text) > MaxBytes {
		return nil, profile.Say("launch.too_long", "limit", MaxBytes>>10)
	}
	text, err := mask(tidy(text))
	if err != nil {
		return nil, err
	}
	return read(text)
}

func read(text string) (*Script, error) {
	file, err := parse(text)
	if err != nil {
		return nil, err
	}
	s := &Script{Text: text, variables: map[string]*variable{}}
	for _, statement := range file.Stmts {
		if s.Servers == 0 {
			s.statement = spanOf(statement).start
		}
		syntax.Walk(statement, s.visit)
	}
	if s.Servers == 0 {
		return nil, profile.Say("launch.no_server")
	}
	return s, nil
}

var (
	pasteLitter = regexp.MustCompile("(?m)^(?:```.*|\\$ )")
	brokenJoin  = regexp.MustCompile(`\\[ \t]+\n`)
)

// tidy undoes what editors, chat programs and web pages do to a command.
func tidy(text string) string {
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u3000", " ", "\x00", "").Replace(text)
	return strings.TrimSpace(brokenJoin.ReplaceAllString(pasteLitter.ReplaceAllString(text, ""), "\\\n")) + "\n"
}

func parse(text string) (*syntax.File, error) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
	if err == nil {
		return file, nil
	}
	var at syntax.Pos
	if failure, ok := errors.AsType[syntax.ParseError](err); ok {
		at = failure.Pos
	} else if failure, ok := errors.AsType[syntax.LangError](err); ok {
		at = failure.Pos
	}
	return nil, profile.Say("launch.syntax", "line", at.Line(), "column", at.Col())
}

func (s *Script) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CmdSubst:
		return false
	case *syntax.DeclClause:
		if s.Servers == 0 {
			s.declare(node)
		}
	case *syntax.CallExpr:
		s.call(node)
	}
	return true
}

var allExport = regexp.MustCompile(`^-[a-z]*a`)

func (s *Script) call(call *syntax.CallExpr) {
	words := make([]word, len(call.Args))
	for i, argument := range call.Args {
		words[i] = word{spanOf(argument), s.expand(argument)}
	}
	engine, program, first := findServer(words)
	if engine != "" {
		s.Servers++
	}
	switch {
	case engine != "" && s.Servers == 1:
		s.Engine, s.program, s.words, s.end = engine, words[program].start, words[first:], words[len(words)-1].end
		s.readWrappers(words[:program])
		for _, assign := range call.Assigns {
			s.assign(assign, true, "")
		}
	case s.Servers > 0:
	case len(words) == 0:
		for _, assign := range call.Assigns {
			s.assign(assign, s.exportAll, ":")
		}
	case words[0].value() == "unset":
		for _, name := range words[1:] {
			delete(s.variables, name.value())
		}
	case words[0].value() == "set" && len(words) > 1:
		s.exportAll = s.exportAll || allExport.MatchString(words[1].value())
	}
}

// findServer returns the engine, the word that names the program and the first of its arguments.
func findServer(words []word) (engine Engine, program, first int) {
	if len(words) == 0 || slices.Contains([]string{"echo", "printf", "pkill", "pgrep", "grep"}, words[0].value()) {
		return "", 0, 0
	}
	for i := range words {
		name := words[i].value()
		for _, engine := range []Engine{VLLM, SGLang, FastDeploy} {
			if path.Base(name) == string(engine) && i+1 < len(words) && words[i+1].value() == "serve" {
				return engine, i, i + 2
			}
			module := strings.TrimPrefix(name, "-m")
			if strings.HasPrefix(module, string(engine)+".entrypoints.") || module == string(engine)+".launch_server" {
				return engine, interpreter(words[:i]), i + 1
			}
		}
	}
	return "", 0, 0
}

// interpreter finds the Python in front of a module's name.
func interpreter(before []word) int {
	at := max(len(before)-1, 0)
	for at > 0 && strings.HasPrefix(before[at].value(), "-") {
		at--
	}
	return at
}

var assignment = regexp.MustCompile(`(?s)^(?:--env=)?([A-Za-z_]\w*)=(.*)$`)

func (s *Script) isolate() {
	if !s.isolated {
		for _, v := range s.variables {
			v.exported = false
		}
	}
	s.isolated = true
}

// readWrappers takes the variables that env or docker pass on.
func (s *Script) readWrappers(words []word) {
	for i, w := range words {
		if slices.Contains([]string{"docker", "podman", "nerdctl", "kubectl", "sudo", "ssh"}, path.Base(w.value())) {
			s.isolate()
		}
		if match := assignment.FindStringSubmatch(w.value()); match != nil {
			v := &variable{tokens: []token{{value: match[2], known: w.tokens[0].known}}, exported: true, set: w.span, statement: w.span}
			if strings.HasPrefix(w.value(), "--env=") {
				v.prefix = "--env="
			} else if i > 0 && slices.Contains([]string{"-e", "--env"}, words[i-1].value()) {
				v.statement.start = words[i-1].start
			}
			s.variables[match[1]] = v
		}
	}
}
