package dataset

import (
	"cmp"
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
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

// each runs do for 0 to count-1 as the budget admits them, until one fails.
func (b *budget) each(ctx context.Context, count int, cost func(i int) int64, do func(ctx context.Context, i int) error) error {
	// More ranks than cores would gain nothing and starve the pages.
	least := b.bytes / int64(max(2, runtime.GOMAXPROCS(0)))
	tasks, tasksCtx := errgroup.WithContext(ctx)
	for i := range count {
		bytes := min(b.bytes, max(cost(i), least))
		if b.free.Acquire(tasksCtx, bytes) != nil {
			break
		}
		tasks.Go(func() (err error) {
			defer b.free.Release(bytes)
			defer contain(&err)
			return do(tasksCtx, i)
		})
	}
	err := tasks.Wait()
	return cmp.Or(ctx.Err(), err)
}

func captureCost(capture source.Capture) int64 {
	var text int64
	for _, file := range capture.Files {
		text += file.Estimate()
	}
	return memoryPerRank + int64(float64(text)*memoryPerByte)
}
