package launch

import (
	"slices"
	"strings"
)

// Revise returns the script with the settings made, and the rest of its text
// untouched. It leaves out, and returns, the keys of JSON that it cannot read.
func (s *Script) Revise(settings []Setting) (revised *Script, left []Setting) {
	revised = s
	for _, setting := range settings {
		if revised.Has(setting) {
			continue
		}
		edits, possible := revised.editsFor(setting)
		if next, err := read(apply(revised.Text, edits)); possible && err == nil && next.Has(setting) {
			revised = next
		} else {
			left = append(left, setting)
		}
	}
	return revised, left
}

func (s *Script) editsFor(setting Setting) (edits []edit, possible bool) {
	switch {
	case !setting.IsFlag():
		return []edit{s.setVariable(setting)}, true
	case setting.Key == "":
		return s.setFlag(setting), true
	}
	object, readable := s.object(setting.Name)
	return s.setFlag(merged(setting.Name, object, []Setting{setting})), readable
}

func (s *Script) setVariable(setting Setting) edit {
	v := s.variables[setting.Name]
	switch {
	case setting.Absent && v.stub != "":
		return v.level.lift(edit{v.statement, v.stub})
	case setting.Absent:
		return v.level.lift(edit{span{v.statement.start, len(v.level.text) - len(trimBlanks(v.level.text[v.statement.end:]))}, ""})
	case v != nil && v.exported && v.set != span{}:
		return v.level.lift(edit{v.set, v.prefix + setting.assignment()})
	case s.passEnv != "":
		return s.home.lift(edit{span{s.program, s.program}, s.passEnv + setting.assignment() + " "})
	}
	return s.home.lift(edit{span{s.statement, s.statement}, setting.statement() + "\n"})
}

func trimBlanks(text string) string {
	for {
		shorter := strings.TrimPrefix(strings.TrimLeft(text, " \t"), "\\\n")
		if shorter == text {
			return text
		}
		text = shorter
	}
}

// setFlag writes a flag where it was last used, or else at the end, and takes out its other uses.
func (s *Script) setFlag(setting Setting) []edit {
	uses := slices.DeleteFunc(slices.Clone(s.flags), func(f flag) bool { return f.name != setting.Name })
	if len(uses) == 0 {
		return []edit{s.home.lift(edit{span{s.end, s.end}, s.separator() + setting.arguments()})}
	}
	replaced := map[place]string{}
	for _, use := range uses {
		// What follows a switch is not its value, but perhaps the model.
		if isSwitch(setting.Name) {
			use.places = use.places[:1]
		}
		for _, at := range use.places {
			replaced[at] = ""
		}
	}
	replaced[uses[len(uses)-1].places[0]] = setting.arguments()

	var edits []edit
	for w, word := range s.words {
		var kept []string
		touched := false
		for t, argument := range word.tokens {
			text, changed := replaced[place{w, t}]
			if touched = touched || changed; !changed {
				text = argument.source
			}
			if text != "" {
				kept = append(kept, text)
			}
		}
		if touched && len(kept) == 0 {
			word.start = len(strings.TrimRight(s.home.text[:word.start], " \t\\\n"))
		}
		if touched {
			edits = append(edits, s.home.lift(edit{word.span, strings.Join(kept, " ")}))
		}
	}
	return edits
}

func isSwitch(name string) bool {
	return slices.ContainsFunc([]string{"--enable-", "--disable-", "--enforce-", "--no-", "--use-", "--async-"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

// separator continues the command in its own style: on one line, or a flag to a line.
func (s *Script) separator() string {
	command := s.home.text[s.program:s.end]
	at := strings.LastIndex(command, "\\\n")
	if at < 0 {
		return " "
	}
	line := command[at+2:]
	return " \\\n" + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
