package hipprof

import (
	"bytes"
	"encoding/binary"
	"path"
	"strings"

	"stepscope/parser/database"
	"stepscope/parser/internal/shell"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// unsupported recognises the other outputs of these profilers, and says what to import instead.
func unsupported(file *source.File) (profile.Message, bool) {
	head := file.Head()
	start := head[:min(len(head), 512)]
	has := func(in []byte, text string) bool { return bytes.Contains(in, []byte(text)) }
	var id string
	switch {
	case isPerfetto(head) || strings.EqualFold(path.Ext(file.Path), ".pftrace"):
		name := strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))
		return profile.Say("hipprof.perfetto", "file", file.Path, "command", "hipprof --db "+shell.Word(name+".db")+" --output-type 0 -o "+shell.Word(name)), true
	case has(start, `kernel-name:"`), has(start, "Index,KernelName,gpu-id"):
		id = "hipprof.counters"
	case has(start, `"rocprofiler-sdk-tool"`), has(start, "Correlation_Id") && has(start, "Start_Timestamp"), database.Is(head) && has(head, "rocpd_"):
		id = "hipprof.rocprofv3"
	case database.Is(head) && has(head, "__section") && has(head, "__lane"):
		id = "hipprof.rocprof_database"
	default:
		return profile.Message{}, false
	}
	return profile.Say(id, "file", file.Path), true
}

// isPerfetto looks for a chain of packets: protobuf fields with the number 1 and a length.
func isPerfetto(head []byte) bool {
	const (
		packetTag = 0x0a
		enough    = 6
	)
	for range enough {
		if len(head) == 0 || head[0] != packetTag {
			return false
		}
		length, size := binary.Uvarint(head[1:])
		if size <= 0 || length == packetTag || length > uint64(len(head)-1-size) {
			return false
		}
		head = head[1+size+int(length):]
	}
	return true
}
