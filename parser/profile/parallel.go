package profile

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each runs do(0) to do(count-1) on all cores and waits for them. A panic is
// raised again on the caller, where an import job can contain it.
func Each(count int, do func(i int)) {
	var (
		next    atomic.Int64
		failure atomic.Pointer[any]
		workers sync.WaitGroup
	)
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

// Together runs the tasks at the same time and waits for them.
func Together(tasks ...func()) { Each(len(tasks), func(i int) { tasks[i]() }) }
