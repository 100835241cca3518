package launch

import (
	"slices"
	"strings"
)

// Setting is one thing that a launch command can say: a variable, a flag, or a
// key in a flag's JSON object.
type Setting struct {
	// Name is a variable, or a flag in its long spelling.
	Name string
	// Key is a dotted path into the flag's JSON. Value is then JSON too.
	Key   string
	Value string
	// Absent asks for the setting to be taken out.
	Absent bool
}

// Set is a variable or a flag with its value, which is empty for a switch.
func Set(name, value string) Setting { return Setting{Name: name, Value: value} }

// SetOption is a key in a flag's JSON object.
func SetOption(flag, key, value string) Setting { return Setting{Name: flag, Key: key, Value: value} }

// Drop is the absence of a variable or a flag.
func Drop(name string) Setting { return Setting{Name: name, Absent: true} }

// IsFlag tells a flag from a variable.
func (s Setting) IsFlag() bool { return strings.HasPrefix(s.Name, "-") }

// Label names the setting without its value.
func (s Setting) Label() string { return strings.TrimSpace(s.Name + " " + s.Key) }

// Value returns what the script gives a setting, whatever value the setting asks for.
func (s *Script) Value(setting Setting) (value string, present bool) {
	switch {
	case setting.Key != "":
		return s.Option(setting.Name, setting.Key)
	case setting.IsFlag():
		return s.Flag(setting.Name)
	}
	return s.Env(setting.Name)
}

// Has reports whether the script already says what the setting does.
func (s *Script) Has(setting Setting) bool {
	value, present := s.Value(setting)
	if setting.Absent || !present {
		return setting.Absent && !present
	}
	return setting.Value == "" || strings.EqualFold(value, setting.Value)
}

// Paste writes settings for pasting: variables on lines of their own, then the
// flags, with the keys of each JSON flag merged. Flags to drop have no such form.
func Paste(settings []Setting) string {
	var lines, flags []string
	for i, setting := range settings {
		switch {
		case !setting.IsFlag():
			lines = append(lines, setting.statement())
		case setting.Absent:
		case setting.Key == "":
			flags = append(flags, setting.arguments())
		case slices.IndexFunc(settings, func(other Setting) bool { return other.Name == setting.Name }) == i:
			flags = append(flags, merged(setting.Name, map[string]any{}, settings).arguments())
		}
	}
	return strings.TrimSpace(strings.Join(append(lines, strings.Join(flags, " ")), "\n"))
}

func (s Setting) statement() string {
	if s.Absent {
		return "unset " + s.Name
	}
	return "export " + s.assignment()
}

func (s Setting) assignment() string { return s.Name + "=" + quote(s.Value) }

func (s Setting) arguments() string {
	switch {
	case s.Absent:
		return ""
	case s.Value == "":
		return s.Name
	}
	return s.Name + " " + quote(s.Value)
}

// merged is the flag with the settings' keys put into its object.
func merged(name string, object map[string]any, settings []Setting) Setting {
	for _, setting := range settings {
		switch {
		case setting.Name != name || setting.Key == "":
		case setting.Absent:
			put(object, setting.Key, nil)
		default:
			put(object, setting.Key, decode(setting.Value))
		}
	}
	return Setting{Name: name, Value: encode(object), Absent: len(object) == 0}
}
