package launch

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/goccy/go-json"
)

var aliases = map[string]string{
	"-tp": "--tensor-parallel-size", "--tp": "--tensor-parallel-size", "--tp-size": "--tensor-parallel-size",
	"-pp": "--pipeline-parallel-size", "--pp-size": "--pipeline-parallel-size",
	"-dp": "--data-parallel-size", "--dp": "--data-parallel-size", "--dp-size": "--data-parallel-size",
	"-ep": "--enable-expert-parallel", "-q": "--quantization", "-sc": "--speculative-config",
	"-cc": "--compilation-config", "-O": "--compilation-config",
}

// place finds a token among the server's words.
type place struct{ word, token int }

// flag is one use of a flag on the server's command line.
type flag struct {
	// name is in its long spelling. key is what followed a dot in it.
	name, key string
	value     token
	places    []place
}

var flagLike = regexp.MustCompile(`^--?[A-Za-z]`)

func readFlags(words []word) []flag {
	var flags []flag
	wantsValue := false
	for w, word := range words {
		for t, argument := range word.tokens {
			if flagLike.MatchString(argument.value) {
				name, value, joined := strings.Cut(argument.value, "=")
				name, key, _ := strings.Cut(name, ".")
				if name = strings.ReplaceAll(name, "_", "-"); aliases[name] != "" {
					name = aliases[name]
				}
				flags = append(flags, flag{name, key, token{value: value, known: argument.known}, []place{{w, t}}})
				wantsValue = !joined
			} else if last := len(flags) - 1; wantsValue {
				flags[last].value, flags[last].places, wantsValue = argument, append(flags[last].places, place{w, t}), false
			}
		}
	}
	// With a bare number, -O is a level and not the JSON.
	for i, f := range flags {
		if level, short := strings.CutPrefix(f.name, "-O"); short || f.name == "--compilation-config" && f.key == "" && len(f.value.value) == 1 {
			flags[i].name, flags[i].value.value = "--optimization-level", cmp.Or(level, f.value.value)
		}
	}
	return flags
}

// Flag returns the value of a flag, by its long name. As in argparse, the last use counts.
func (s *Script) Flag(name string) (value string, present bool) {
	for _, f := range s.flags {
		if f.name == name && f.key == "" {
			value, present = f.value.value, true
		}
	}
	return value, present
}

// Env returns the value of a variable that the server inherits from the script.
func (s *Script) Env(name string) (value string, present bool) {
	if v := s.variables[name]; v != nil && v.exported && len(v.tokens) > 0 {
		return v.tokens[0].value, true
	}
	return "", false
}

// Option returns, as JSON, what a flag's JSON object holds under a dotted key.
func (s *Script) Option(name, key string) (value string, present bool) {
	object, _ := s.object(name)
	found := get(object, key)
	return encode(found), found != nil
}

func get(object map[string]any, key string) (found any) {
	found = object
	for step := range strings.SplitSeq(key, ".") {
		inner, _ := found.(map[string]any)
		found = inner[step]
	}
	return found
}

// object joins a flag's JSON with its dotted forms. ok is false if some of it cannot be read.
func (s *Script) object(name string) (object map[string]any, ok bool) {
	object, ok = map[string]any{}, true
	for _, f := range s.flags {
		if f.name == name && f.key == "" {
			whole, isObject := decode(f.value.value).(map[string]any)
			if ok = isObject && f.value.known; isObject {
				object = whole
			}
		}
	}
	for _, f := range s.flags {
		if f.name == name && f.key != "" {
			key, value := f.key, decode(f.value.value)
			// "key+ a,b" adds to a list.
			if listKey, adds := strings.CutSuffix(key, "+"); adds {
				list, _ := get(object, listKey).([]any)
				for item := range strings.SplitSeq(f.value.value, ",") {
					list = append(list, item)
				}
				key, value = listKey, list
			}
			put(object, key, value)
			ok = ok && f.value.known
		}
	}
	return object, ok
}

// decode reads JSON, and takes anything else as a string, as vLLM does.
func decode(text string) any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if !json.Valid([]byte(text)) || decoder.Decode(&value) != nil {
		return text
	}
	return value
}

func encode(value any) string {
	text, _ := json.MarshalWithOption(value, json.DisableHTMLEscape()) // decoded JSON always encodes
	return string(text)
}

// put sets a dotted key, or deletes it if value is nil.
func put(object map[string]any, key string, value any) {
	head, rest, nested := strings.Cut(key, ".")
	inner, isObject := object[head].(map[string]any)
	switch {
	case !nested && value == nil:
		delete(object, head)
	case !nested:
		object[head] = value
	case isObject:
		put(inner, rest, value)
	case value != nil:
		inner = map[string]any{}
		object[head] = inner
		put(inner, rest, value)
	}
}
