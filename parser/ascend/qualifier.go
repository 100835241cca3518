package ascend

import (
	"bytes"
	"strconv"
	"strings"

	"stepscope/parser/chrometrace"
)

// A qualifier starts with one of these. It also places an event whose process
// has no name, as when a trace is cut off before its metadata.
const (
	isCall       = 'a'
	isTask       = 't' // then in-graph, core, bytes and group
	isCollective = 'c' // then in-graph, data type and count
	isPiece      = 'p'

	separator = 0
)

func (d *traceDialect) inspect(e *chrometrace.Event) {
	switch e.Phase {
	case 'X', 'B':
		inspectSlice(e)
	case 'C':
		e.Drop = !d.keepsAll && string(e.Name) != frequencyCounter
	case 's', 't', 'f':
		// Keys already join these, and no analysis follows the others.
		e.Drop = !d.keepsAll && string(e.Category) != "HostToDevice" && string(e.Category) != "async_npu"
	}
}

func inspectSlice(e *chrometrace.Event) {
	switch string(e.Category) {
	case "cpu_op", "python_function":
		return
	case "enqueue", "dequeue":
		e.Key = linkKey(e.ArgNumber(`"correlation_id"`))
		return
	}
	if len(e.Args) <= len("{}") {
		return
	}
	if bytes.IndexByte(e.Name, '@') > 0 && e.Arg(`"Task Type"`) == nil {
		e.Key, e.Qualifier = linkKey(e.ArgNumber(`"connection_id"`)), append(e.Qualifier, isCall)
		return
	}
	if core := e.Arg(`"Task Type"`); core != nil {
		var size, group []byte
		if bytes.HasPrefix(e.Name, []byte("MEMCPY")) {
			if size = e.Arg(`"size(B)"`); size == nil {
				size = e.Arg(`"data size(Byte)"`)
			}
		} else if string(core) == "HCCL" {
			group = e.Arg(`"Group Name"`)
		}
		qualify(e, isTask, `"Model Id"`, core, size, group)
	} else if dataType := e.Arg(`"data_type"`); dataType != nil {
		qualify(e, isCollective, `"model id"`, dataType, e.Arg(`"count"`), nil)
	} else if e.Arg(`"task type"`) != nil {
		e.Qualifier = append(e.Qualifier, isPiece)
	} else {
		e.Key = linkKey(e.ArgNumber(`"connection_id"`))
	}
}

func qualify(e *chrometrace.Event, what byte, modelKey string, first, second, third []byte) {
	e.Key = linkKey(e.ArgNumber(`"connection_id"`))
	inGraph := byte('-')
	if linkKey(e.ArgNumber(modelKey)) != 0 {
		inGraph = 'g'
	}
	q := append(append(e.Qualifier, what, inGraph), first...)
	q = append(append(q, separator), second...)
	e.Qualifier = append(append(q, separator), third...)
}

// qualifier is what inspect noted about a site.
type qualifier struct {
	what    byte
	inGraph bool
	word    string
	number  int64
	group   string
}

func parseQualifier(text string) (q qualifier) {
	if text != "" {
		q.what = text[0]
	}
	if len(text) > 1 {
		fields := strings.SplitN(text[2:], string(rune(separator)), 3)
		q.inGraph, q.word, q.group = text[1] == 'g', fields[0], fields[2]
		if number, err := strconv.ParseInt(fields[1], 10, 48); err == nil {
			q.number = max(number, 0)
		}
	}
	return q
}
