// Package parallel spreads independent pieces of work over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work(i) for each i in [0, n). Results do not depend on the number of cores as long as
// each call writes only what belongs to its own i. A panic in work reaches the caller, who can
// turn it into an error.
func For(n int, work func(i int)) {
	var next atomic.Int64
	var failure atomic.Pointer[any]
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.CompareAndSwap(nil, &cause)
				}
			}()
			for i := int(next.Add(1)) - 1; i < n && failure.Load() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

// Chunks calls work on consecutive ranges of at most size items that together cover [0, n).
func Chunks(n, size int, work func(from, to int)) {
	For((n+size-1)/size, func(i int) { work(i*size, min(n, (i+1)*size)) })
}

// Do runs the tasks side by side.
func Do(tasks ...func()) { For(len(tasks), func(i int) { tasks[i]() }) }
