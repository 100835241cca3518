package chrometrace

// The first four bytes after the opening quote tell the members of an event apart.
const (
	keyPhase    = 'p' | 'h'<<8 | '"'<<16 | ':'<<24
	keyTs       = 't' | 's'<<8 | '"'<<16 | ':'<<24
	keyID       = 'i' | 'd'<<8 | '"'<<16 | ':'<<24
	keyBinding  = 'b' | 'p'<<8 | '"'<<16 | ':'<<24
	keyPid      = 'p' | 'i'<<8 | 'd'<<16 | '"'<<24
	keyTid      = 't' | 'i'<<8 | 'd'<<16 | '"'<<24
	keyCategory = 'c' | 'a'<<8 | 't'<<16 | '"'<<24
	keyDur      = 'd' | 'u'<<8 | 'r'<<16 | '"'<<24
	keyName     = 'n' | 'a'<<8 | 'm'<<16 | 'e'<<24
	keyArgs     = 'a' | 'r'<<8 | 'g'<<16 | 's'<<24
	keyEvents   = 1
)

var keysByName = map[string]uint32{
	"ph": keyPhase, "ts": keyTs, "id": keyID, "pid": keyPid, "tid": keyTid, "cat": keyCategory,
	"dur": keyDur, "name": keyName, "args": keyArgs, "traceEvents": keyEvents,
}

// isDocument is scan's answer for the object that holds traceEvents.
const isDocument = -4

// scan reads the object at text[at] into e, and returns the position after it.
func (e *Event) scan(text []byte, at int) int {
	e.Phase, e.Ts, e.Dur, e.Key, e.Drop, e.Damaged, e.Capture, e.timed = 0, 0, 0, 0, false, false, false, false
	e.Name, e.Category, e.Pid, e.Tid, e.ID, e.Args = nil, nil, nil, nil, nil, nil
	e.Qualifier = e.Qualifier[:0]
	badDuration := false
	for at = skipSpace(text, at+1); text[at] != '}'; {
		start := word(text, at)
		key, length := uint32(start>>8), 0
		switch key {
		case keyPhase, keyTs, keyID, keyBinding:
			length = len(`"ph":`)
		case keyPid, keyTid, keyCategory, keyDur:
			if byte(start>>40) == ':' {
				length = len(`"pid":`)
			}
		case keyName, keyArgs:
			if uint16(start>>40) == '"'|':'<<8 {
				length = len(`"name":`)
			}
		}
		if length > 0 && byte(start) == '"' {
			at = skipSpace(text, at+length)
		} else {
			var name []byte
			if name, at = readKey(text, at); at < 0 {
				return at
			}
			key = keysByName[string(name)]
		}

		switch key {
		case keyTs:
			e.Ts, e.timed, at = readMicros(text, at)
		case keyDur:
			var ok bool
			e.Dur, ok, at = readMicros(text, at)
			badDuration = !ok
		case keyPhase:
			var phase []byte
			if phase, at = readValue(text, at); len(phase) > 0 {
				e.Phase = phase[0]
			}
		case keyName:
			e.Name, at = readValue(text, at)
		case keyCategory:
			e.Category, at = readValue(text, at)
		case keyPid:
			e.Pid, at = readValue(text, at)
		case keyTid:
			e.Tid, at = readValue(text, at)
		case keyID:
			e.ID, at = readValue(text, at)
		case keyArgs:
			isObject := text[at] == '{'
			if e.Args, at = readValue(text, at); !isObject {
				e.Args = nil
			}
		case keyEvents:
			return isDocument
		default:
			_, at = readValue(text, at)
		}
		if at < 0 {
			return at
		}

		if at = skipSpace(text, at); text[at] == ',' {
			at = skipSpace(text, at+1)
		} else if text[at] != '}' {
			return failure(text, at)
		}
	}
	e.timed = e.timed && (!badDuration || e.Phase != 'X')
	return at + 1
}
