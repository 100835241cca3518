package dataset

import (
	"sync"

	"stepscope/parser/source"
)

// Stage is what an import is doing. Its catalog id is "stage." and the value.
type Stage string

// The stages, in order.
const (
	StageQueued    Stage = "queued"
	StageUnpacking Stage = "unpacking"
	StageReading   Stage = "reading"
	StageAnalysing Stage = "analysing"
	StageSaving    Stage = "saving"
)

// Progress counts the bytes of a stage. Total is zero while it is unknown.
type Progress struct {
	Stage Stage `json:"stage"`
	Done  int64 `json:"done_bytes"`
	Total int64 `json:"total_bytes"`
}

// Meter lets another goroutine follow a reading. The zero value is ready.
type Meter struct {
	lock  sync.Mutex
	last  Progress
	count func() (done, total int64)
}

// Progress returns the state at this moment.
func (m *Meter) Progress() Progress {
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.count != nil {
		m.last.Done, m.last.Total = m.count()
	}
	if m.last.Stage == "" {
		m.last.Stage = StageQueued
	}
	return m.last
}

// follow enters a stage. Without count it keeps the last figures.
func (m *Meter) follow(stage Stage, count func() (done, total int64)) {
	m.Progress()
	m.lock.Lock()
	defer m.lock.Unlock()
	m.last.Stage, m.count = stage, count
}

// settle lets go of the files that were being counted.
func (m *Meter) settle() { m.follow(m.Progress().Stage, nil) }

func (m *Meter) followCaptures(captures []source.Capture) {
	m.follow(StageReading, func() (done, total int64) {
		for _, capture := range captures {
			for _, file := range capture.Files {
				done, total = done+file.Progress(), total+file.Size
			}
		}
		return done, total
	})
}
