package profile

import "hash/maphash"

var lookupSeed = maphash.MakeSeed()

// lookup finds the id of a value by its hash. It holds neither the values nor
// pointers, so it stays small and cheap with a million names.
type lookup[ID ~uint32] map[uint64]ID

// find returns the id that is accepts, or else the slot in which to store a new one.
func (l *lookup[ID]) find(hash uint64, is func(ID) bool) (id ID, slot uint64, known bool) {
	if *l == nil {
		*l = lookup[ID]{}
	}
	for ; ; hash++ {
		if id, known = (*l)[hash]; !known || is(id) {
			return id, hash, known
		}
	}
}
