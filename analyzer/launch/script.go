// Package launch reads a server's launch command or script, and writes it back
// with changed settings. The text is parsed and never run: nothing here looks at
// the environment or the disk, and what only a shell could know stays unknown.
package launch

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"stepscope/parser/profile"
)

// MaxBytes bounds a script. Real ones have a few thousand.
const MaxBytes = 64 << 10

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
	// reading is the level being read, and home the one with the server. The offsets below are into home.
	reading, home *level
	// statement is where the top-level statement with the server begins, and
	// program where the server's own command does.
	statement, program int
	// passEnv is how a variable gets past a wrapper, such as docker or sudo, that keeps exported ones from the server.
	passEnv string
	words   []word
	flags   []flag
	end     int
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
	s.walk(&level{text: text}, file)
	if s.Servers == 0 {
		return nil, profile.Say("launch.no_server")
	}
	return s, nil
}

func (s *Script) walk(l *level, file *syntax.File) {
	for _, statement := range file.Stmts {
		if s.reading = l; s.Servers == 0 {
			s.statement = spanOf(statement).start
		}
		syntax.Walk(statement, s.visit)
	}
	s.reading = l.outer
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
	if engine == "" && s.readInner(call, words) {
		return
	}
	image := slices.IndexFunc(words, func(w word) bool { return serverImage.MatchString(w.value()) })
	byImage := engine == "" && image > 0 && slices.ContainsFunc(words[:image], func(w word) bool { return w.value() == "run" }) && image+1 < len(words)
	if byImage {
		engine, program, first = VLLM, image, image+1
	}
	if engine != "" {
		s.Servers++
	}
	switch {
	case engine != "" && s.Servers == 1:
		s.Engine, s.program, s.words, s.end = engine, words[program].start, words[first:], words[len(words)-1].end
		s.home, s.flags = s.reading, readFlags(s.words)
		if s.inherit(call, words[:program]) {
			s.passEnv = "env "
		}
		if byImage {
			s.passEnv = "-e "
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

var (
	// serverImage has the server as its entry point.
	serverImage  = regexp.MustCompile(`^[\w.:/-]*\bvllm-openai[\w.:@-]*$`)
	serverInText = regexp.MustCompile(`(?:vllm|sglang|fastdeploy)(?:\s+serve|\.entrypoints\.|\.launch_server)`)
)

// readInner reads the server's command from a quoted argument, if it is there.
func (s *Script) readInner(call *syntax.CallExpr, words []word) bool {
	inner, index := s.reading.inner(call.Args)
	if inner == nil || !serverInText.MatchString(inner.text) {
		return false
	}
	file, err := parse(inner.text)
	if err != nil {
		return false
	}
	variables, statement := maps.Clone(s.variables), s.statement
	if s.Servers == 0 {
		s.inherit(call, words[:index])
	}
	if s.walk(inner, file); s.Servers == 0 {
		s.variables, s.statement = variables, statement
	}
	return true
}

// findServer returns the engine, the word that names the program and the first that may hold its arguments.
func findServer(words []word) (engine Engine, program, first int) {
	// After eval, the quotes of a revised flag would be read twice.
	if len(words) == 0 || slices.Contains([]string{"echo", "printf", "pkill", "pgrep", "grep", "eval"}, words[0].value()) {
		return "", 0, 0
	}
	before, beforeAt := "", 0
	for i, w := range words {
		for _, one := range w.tokens {
			module := strings.ReplaceAll(strings.TrimPrefix(one.value, "-m"), "/", ".")
			for _, engine := range []Engine{VLLM, SGLang, FastDeploy} {
				switch name := string(engine); {
				case one.value == "serve" && path.Base(before) == name:
					return engine, beforeAt, i
				case strings.HasPrefix(module, name+".entrypoints.") || module == name+".launch_server" || strings.HasSuffix(module, name+".entrypoints.openai.api_server.py"):
					if len(w.tokens) > 1 {
						return engine, i, i
					}
					return engine, interpreter(words[:i]), i
				}
			}
			before, beforeAt = one.value, i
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

// inherit takes the variables that a call's prefixes and wrappers pass on, and reports whether a wrapper keeps others back.
func (s *Script) inherit(call *syntax.CallExpr, words []word) (isolated bool) {
	for _, assign := range call.Assigns {
		s.assign(assign, true, "")
	}
	for i, w := range words {
		if !isolated && slices.Contains([]string{"docker", "podman", "nerdctl", "kubectl", "sudo", "ssh"}, path.Base(w.value())) {
			isolated = true
			for name, v := range s.variables {
				s.variables[name] = &variable{tokens: v.tokens, level: v.level}
			}
		}
		if match := assignment.FindStringSubmatch(w.value()); match != nil {
			v := &variable{tokens: []token{{value: match[2], known: w.tokens[0].known}}, exported: true, level: s.reading, set: w.span, statement: w.span}
			if strings.HasPrefix(w.value(), "--env=") {
				v.prefix = "--env="
			} else if i > 0 && slices.Contains([]string{"-e", "--env"}, words[i-1].value()) {
				v.statement.start = words[i-1].start
			}
			s.variables[match[1]] = v
		}
	}
	return isolated
}
