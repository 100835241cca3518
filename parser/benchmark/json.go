package benchmark

import (
	"bytes"
	"iter"
	"strings"

	"github.com/goccy/go-json"
)

// jsonMarks are keys, in lower case, of which every JSON result has one.
var jsonMarks = []string{`_ttft_ms"`, `"output_throughput"`, `"tokens_per_second"`, `"avg_latency"`, `"prefill_latency"`}

// readJSON reads one object, an array of them or one on each line.
func (r *reading) readJSON(text string) {
	for line, object := range objects(text) {
		var members map[string]json.RawMessage
		if object == nil || json.Unmarshal(object, &members) != nil {
			r.warn("benchmark.bad_json", line)
			continue
		}
		values := scalars(members)
		tool, ok := values.toolOf()
		if !ok {
			continue
		}
		readDetails(members, values)
		r.add(values, tool, line)
	}
}

// objects yields each outermost object with its first line, or nil for a broken
// one. Python writes Infinity and NaN, which are no JSON: they become strings.
func objects(text string) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for at, line := 0, 1; ; {
			skip := strings.IndexByte(text[at:], '{')
			if skip < 0 {
				return
			}
			line += strings.Count(text[at:at+skip], "\n")
			at += skip
			object, size := cutObject(text[at:])
			if !yield(line, object) {
				return
			}
			line += strings.Count(text[at:at+size], "\n")
			at += size
		}
	}
}

func cutObject(text string) (object []byte, size int) {
	depth, inString, copied := 0, false, 0
	for at := 0; at < len(text); at++ {
		switch char := text[at]; {
		case char == '\n' && (inString || strings.HasPrefix(text[at:], "\n{")):
			return nil, at // this record broke off, and the next may be whole
		case inString && char == '\\':
			at++
		case char == '"':
			inString = !inString
		case inString:
		case char == '{':
			depth++
		case char == '}':
			if depth--; depth == 0 {
				return append(object, text[copied:at+1]...), at + 1
			}
		case char == 'I' || char == 'N' || char == '-':
			for _, word := range [...]string{"Infinity", "-Infinity", "NaN"} {
				if strings.HasPrefix(text[at:], word) {
					object = append(append(object, text[copied:at]...), `"`+word+`"`...)
					copied = at + len(word)
					at = copied - 1
					break
				}
			}
		}
	}
	return nil, len(text)
}

func scalars(members map[string]json.RawMessage) fields {
	values := fields{}
	for key, raw := range members {
		raw = bytes.TrimSpace(raw)
		if len(raw) == 0 || raw[0] == '{' || raw[0] == '[' || string(raw) == "null" {
			continue
		}
		var text string
		if raw[0] != '"' || json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		values[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(text)
	}
	return values
}

type serverInfo struct {
	Model    string       `json:"model_path"`
	Parallel float64      `json:"tp_size"`
	Decode   []serverInfo `json:"decode"`
}

// readDetails takes what it can from the optional nested members; one of another
// shape costs only its own detail.
func readDetails(members map[string]json.RawMessage, values fields) {
	var server serverInfo
	if json.Unmarshal(members["server_info"], &server) == nil {
		if server.Model == "" && len(server.Decode) > 0 {
			server.Model = server.Decode[0].Model
		}
		values["model_path"] = server.Model
		values.put("tp_size", server.Parallel)
	}
	var lengths []float64
	if json.Unmarshal(members["input_lens"], &lengths) == nil && len(lengths) > 0 {
		sum := 0.0
		for _, length := range lengths {
			sum += length
		}
		values.put("mean_input_len", sum/float64(len(lengths)))
	}
	var failures []string
	if json.Unmarshal(members["errors"], &failures) == nil {
		for _, failure := range failures {
			if failure = strings.TrimSpace(failure); failure != "" {
				values["error"] = failure[strings.LastIndexByte(failure, '\n')+1:] // a traceback ends with its cause
				break
			}
		}
	}
}
