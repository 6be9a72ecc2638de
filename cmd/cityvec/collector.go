package main

import (
	"runtime"
	"runtime/debug"
)

// firstCollection is the memory that a command may fill before any garbage is collected.
const firstCollection = 512 << 20

// delayCollection skips the collections of a small, growing heap, which find little to free and
// take a quarter of the time of loading a large city. After the first, the usual settings return.
func delayCollection() {
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, firstCollection))
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}
