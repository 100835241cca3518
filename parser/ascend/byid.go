package ascend

// byID maps ids to values. The exporter counts most ids up from zero, so those
// index a slice, which is several times faster than a map.
type byID[T any] struct {
	dense  []T
	sparse map[int64]*T
	added  int64
}

// add returns the place of an id's value, valid until the next call.
func (m *byID[T]) add(id int64) *T {
	const room = 16
	m.added++
	if known := m.sparse[id]; known != nil {
		return known
	}
	if id < 0 || id >= max(room*(m.added+1024), int64(len(m.dense))) {
		if m.sparse == nil {
			m.sparse = map[int64]*T{}
		}
		m.sparse[id] = new(T)
		return m.sparse[id]
	}
	if missing := int(id) + 1 - len(m.dense); missing > 0 {
		m.dense = append(m.dense, make([]T, missing)...)
	}
	return &m.dense[id]
}

// get returns the zero value for an unknown id.
func (m *byID[T]) get(id int64) (value T) {
	if known := m.sparse[id]; known != nil {
		return *known
	}
	if id >= 0 && id < int64(len(m.dense)) {
		return m.dense[id]
	}
	return value
}
