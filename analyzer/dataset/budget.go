package dataset

import (
	"cmp"
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"

	"stepscope/parser/source"
)

// DefaultMemory is the budget for the ranks in flight.
const DefaultMemory = 1 << 30

// A rank in flight takes up to this share of its text, and some buffers.
const (
	memoryPerByte = 0.3
	memoryPerRank = 8 << 20
)

// budget admits ranks in order of arrival while their estimates fit. One that
// is larger than the whole budget runs alone.
type budget struct {
	bytes int64
	free  *semaphore.Weighted
}

func newBudget(bytes int64) *budget {
	bytes = cmp.Or(bytes, DefaultMemory)
	return &budget{bytes, semaphore.NewWeighted(bytes)}
}

func (b *budget) take(ctx context.Context, cost int64) (release func(), err error) {
	// More ranks than cores would gain nothing and starve the pages.
	cost = min(b.bytes, max(cost, b.bytes/int64(max(2, runtime.GOMAXPROCS(0)))))
	return func() { b.free.Release(cost) }, b.free.Acquire(ctx, cost)
}

func captureCost(capture source.Capture) int64 {
	var text int64
	for _, file := range capture.Files {
		text += file.Estimate()
	}
	return memoryPerRank + int64(float64(text)*memoryPerByte)
}
