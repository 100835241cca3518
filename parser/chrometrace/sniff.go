package chrometrace

import (
	"bytes"
	"io"
)

// Sniff reads the start of a file. It returns the members and events found
// there, and whether the file is a trace at all.
func Sniff(head []byte) (Header, []Event, bool) {
	head, _ = io.ReadAll(decoded(bytes.NewReader(head)))
	found := sniffer{header: Header{}}
	w := walker{visitor: &found}
	w.walk(pad(head), true)
	return found.header, found.events, len(found.events) > 0 || bytes.Contains(head, []byte(`"traceEvents"`))
}

type sniffer struct {
	header Header
	events []Event
}

func (s *sniffer) event(event *Event, _ int)   { s.events = append(s.events, *event) }
func (s *sniffer) member(name, value []byte)   { s.header[string(name)] = value }
func (s *sniffer) repair(repairKind, int, int) {}
