package profile

import "hash/maphash"

// StringID indexes a rank's Strings. Zero is the empty string.
type StringID uint32

// Strings holds each distinct text of a rank once, end to end.
type Strings struct {
	Data []byte
	// Ends[i] is where string i+1 ends in Data.
	Ends []uint64

	byHash lookup[StringID]
}

// Text returns a copy of a string, which may outlive a mapped rank.
func (r *Rank) Text(id StringID) string { return string(r.Strings.Bytes(id)) }

// Bytes returns a string without copying it.
func (s *Strings) Bytes(id StringID) []byte {
	switch id {
	case 0:
		return nil
	case 1:
		return s.Data[:s.Ends[0]]
	}
	return s.Data[s.Ends[id-2]:s.Ends[id-1]]
}

// Len is one more than the highest StringID.
func (s *Strings) Len() int { return len(s.Ends) + 1 }

// Intern returns the id of text, adding it if it is new. It is for readers,
// before Seal, and not safe for concurrent use.
func (r *Rank) Intern(text string) StringID {
	s := &r.Strings
	if text == "" {
		return 0
	}
	id, slot, known := s.byHash.find(maphash.String(lookupSeed, text), func(id StringID) bool { return string(s.Bytes(id)) == text })
	if !known {
		s.Data = append(s.Data, text...)
		s.Ends = append(s.Ends, uint64(len(s.Data)))
		id = StringID(len(s.Ends))
		s.byHash[slot] = id
	}
	return id
}
