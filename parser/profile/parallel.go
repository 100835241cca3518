package profile

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each runs do(0) to do(count-1) on all cores and waits for them. A panic is
// raised again on the caller, where an import job can contain it.
func Each(count int, do func(i int)) {
	var (
		next    atomic.Int64
		failure atomic.Pointer[Panic]
		workers sync.WaitGroup
	)
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(Recovered(cause))
				}
			}()
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(cause)
	}
}

// Together runs the tasks at the same time and waits for them.
func Together(tasks ...func()) { Each(len(tasks), func(i int) { tasks[i]() }) }

// Panic is the cause of a panic and the stack on which it began, which raising
// it again on another goroutine would lose.
type Panic struct {
	Cause any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n%s", p.Cause, p.Stack) }

// Recovered describes what recover returned. Call it in the same deferred function.
func Recovered(cause any) *Panic {
	if passedOn, ok := cause.(*Panic); ok {
		return passedOn
	}
	return &Panic{cause, debug.Stack()}
}

// Stretches shares the positions from 0 up to count among the cores.
func Stretches(count int, do func(first, end int)) {
	const length = 1 << 14
	Each((count+length-1)/length, func(i int) { do(i*length, min((i+1)*length, count)) })
}
