package profile

import "math"

// SliceSet holds one bit for each slice of a rank.
type SliceSet []uint64

// NewSet returns an empty set with room for all the slices.
func (s *Slices) NewSet() SliceSet { return make(SliceSet, s.Len()/64+1) }

// Has reports whether a slice is in the set. NoSlice never is.
func (s SliceSet) Has(id SliceID) bool { return id >= 0 && s[id>>6]>>(id&63)&1 != 0 }

// Add adds one slice.
func (s SliceSet) Add(id SliceID) { s[id>>6] |= 1 << (id & 63) }

// AddRange adds the slices from first up to end.
func (s SliceSet) AddRange(first, end SliceID) {
	for id := first; id < end; id++ {
		if id&63 == 0 && end-id >= 64 {
			s[id>>6], id = math.MaxUint64, id+63
		} else {
			s.Add(id)
		}
	}
}
