package main

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheFirstCollectionLiftsTheMemoryLimit(t *testing.T) {
	before := debug.SetMemoryLimit(-1)
	delayCollection()
	for deadline := time.Now().Add(time.Minute); debug.SetMemoryLimit(-1) != before; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("the limit stayed, so a large city would be collected without pause")
		}
	}
	if percent := debug.SetGCPercent(100); percent < 0 {
		t.Error("the collector stayed off")
	}
}
