package ascend

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"stepscope/parser/profile"
)

// eachEntry streams a communication file, which can hold a kilobyte for each of
// a million collectives: step > "collective" or "p2p" > name@group > entry.
func eachEntry[T any](r *reading, in *input, visit func(name, group string, entry *T)) error {
	return withJSON(in, func(stream *json.Decoder) error {
		entry := func(key string) error {
			var value T
			if err := cmp.Or(stream.Decode(&value), r.ctx.Err()); err != nil {
				return err
			}
			name, group, _ := strings.Cut(key, "@")
			visit(strings.Clone(name), strings.Clone(group), &value)
			return nil
		}
		return eachMember(stream, func(step string) error {
			return eachMember(stream, func(section string) error {
				switch section {
				case "collective", "p2p":
					return eachMember(stream, entry)
				case "op":
					return r.traffic.readDemoCalls(stream, step)
				}
				return stream.Decode(new(json.RawMessage))
			})
		})
	})
}

var errNoObject = errors.New("expected an object")

// eachMember calls read for each member of the next object, to decode its value.
func eachMember(stream *json.Decoder, read func(key string) error) error {
	opener, err := stream.Token()
	if err != nil || opener == nil {
		return err
	}
	if opener != json.Delim('{') {
		return errNoObject
	}
	for {
		token, err := stream.Token()
		key, isKey := token.(string)
		if err != nil || !isKey {
			return err
		}
		if err := read(key); err != nil {
			return err
		}
	}
}

// readDemoCalls reads the demo dialect, which lists sizes by collective and has no times.
func (t *traffic) readDemoCalls(stream *json.Decoder, name string) error {
	var calls []struct {
		Bytes figure `json:"sizeBytes"`
	}
	err := stream.Decode(&calls)
	if calls = slices.Compact(calls); len(calls) == 1 {
		put(&t.sizes, name, wholeNumber(float64(calls[0].Bytes)))
	}
	return err
}

type transferEntry struct {
	Times struct {
		Start   json.Number `json:"Start Timestamp(us)"`
		Elapsed figure      `json:"Elapse Time(ms)"`
		Transit figure      `json:"Transit Time(ms)"`
	} `json:"Communication Time Info"`
}

func (r *reading) readTransfers(in *input) error {
	err := eachEntry(r, in, func(name, group string, entry *transferEntry) {
		times := entry.Times
		start, _ := profile.ParseTime(times.Start, profile.Microsecond)
		r.traffic.addTransfer(name, group, profile.Transfer{
			Start: start, Elapsed: fromMillis(float64(times.Elapsed)), Transit: fromMillis(float64(times.Transit)),
		})
	})
	if err != nil {
		r.traffic.transfers = nil
	}
	return err
}

type linkEntry struct {
	Transport string `json:"Transport Type"`
	Size      figure `json:"Transit Size(MB)"`
	Transit   figure `json:"Transit Time(ms)"`
	Example   string `json:"Op Name"`
}

func (r *reading) readLinks(in *input) error {
	err := eachEntry(r, in, func(name, group string, pairs *map[string]linkEntry) {
		for pair, entry := range *pairs {
			from, to, _ := strings.Cut(pair, "-")
			r.traffic.addLink(name, group, trailingNumber(from, -1), trailingNumber(to, -1), entry)
		}
	})
	if err != nil {
		r.traffic.links = nil
	}
	return err
}
