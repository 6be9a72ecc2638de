package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestFaultsLoseNothing(t *testing.T) {
	const flags, earlier = "--method curegraph --recipe paper --epochs 4", "an earlier result"
	_, city := smallCity(t)
	began := time.Now()
	want, whole := newJob(t, city, flags).vectors(), time.Since(began)
	for name, fault := range map[string]func(j job){
		"an interrupt": func(j job) {
			code, said := j.run(fmt.Sprintf("%s=%d", signalled, syscall.SIGINT))
			if code != 130 || j.output() != earlier || len(j.stored("*-checkpoint")) != 1 {
				j.t.Errorf("ended with %d, leaving %q: %s", code, j.stored("*"), said)
			}
		},
		"kill -9 in training": func(j job) {
			if code, said := j.run(fmt.Sprintf("%s=%d", signalled, syscall.SIGKILL)); code != -1 || j.output() != earlier {
				j.t.Errorf("ended with %d: %s", code, said)
			}
		},
		"kill -9 at any moment": func(j job) {
			for wait := whole / 32; wait < whole; wait += wait / 2 {
				cmd := j.command()
				j.check(cmd.Start())
				timer := time.AfterFunc(wait, func() { _ = cmd.Process.Kill() })
				_ = cmd.Wait() // it may end either way
				timer.Stop()
				if got := j.output(); got != earlier && got != want {
					j.t.Fatalf("killed after %v, it left %.80q", wait, got)
				}
			}
		},
		"a full disk": func(j job) {
			code, said := j.run(fmt.Sprintf("%s=%d", fileLimit, len(want)/2))
			if code != 1 || !strings.Contains(said, "vectors.csv cannot be written") || !strings.Contains(said, "cannot be stored") {
				j.t.Errorf("ended with %d: %s", code, said)
			}
			if beside, _ := os.ReadDir(filepath.Dir(j.out)); j.output() != earlier || len(beside) != 1 || len(j.stored(".*")) > 0 {
				j.t.Errorf("it left %.80q, %v and %q", j.output(), beside, j.stored(".*"))
			}
		},
		"a store that cannot be written": func(j job) {
			j.check(os.WriteFile(filepath.Join(j.home, "runs"), nil, 0o400)) // unlike a folder's permissions, this also stops root
		},
		"a damaged store": func(j job) {
			j.vectors()
			for _, path := range j.stored("*") {
				entry, err := os.ReadFile(path)
				j.check(err)
				entry[len(entry)/2]++
				j.check(os.WriteFile(path, entry, 0o600))
			}
		},
		"two at once": func(j job) {
			a, b := j.command(), j.command()
			j.check(errors.Join(a.Start(), b.Start()))
			if err := errors.Join(a.Wait(), b.Wait()); err != nil || j.output() != want {
				j.t.Errorf("they ended with %v, and wrote %.80q", err, j.output())
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, city, flags)
			j.check(os.WriteFile(j.out, []byte(earlier), 0o600))
			if fault(j); j.vectors() != want {
				t.Error("the next run differs from an unbroken one")
			}
		})
	}
}

func TestAnInterruptEndsEvenWorkThatDoesNotListen(t *testing.T) {
	cmd := program(t, "deaf")
	if said, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("%v: %s", cmd.ProcessState, said)
	}
}
