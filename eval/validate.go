package eval

import (
	"cmp"
	"context"
	"sync"

	"github.com/cityvec/cityvec/internal/folds"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/progress"
)

// heldOut holds one target's predictions for the test units of one fold.
type heldOut struct {
	folds.Fold
	predicted []float64
}

// validate runs a learner on every fold of a plan, and returns its predictions by target, then fold.
func (st *study) validate(ctx context.Context, p plan, learn learner, count *counter) ([][]heldOut, error) {
	results := make([][]heldOut, len(st.targets))
	var jobs []func() error
	for _, g := range p.groups {
		var labels [][]float64
		for _, t := range g.targets {
			labels, results[t] = append(labels, st.targets[t].encode()...), make([]heldOut, len(g.folds))
		}
		for f, fold := range g.folds {
			jobs = append(jobs, func() error {
				outputs, err := learn(ctx, fold, labels)
				if err != nil {
					return err
				}
				for _, t := range g.targets {
					width := max(1, len(st.targets[t].Classes))
					results[t][f], outputs = heldOut{fold, st.targets[t].decode(outputs[:width], p.clip)}, outputs[width:]
				}
				count.add(ctx, 1)
				return nil
			})
		}
	}
	return interruptible(ctx, func() ([][]heldOut, error) {
		errs := make([]error, len(jobs))
		parallel.For(len(jobs), func(i int) {
			if ctx.Err() == nil {
				errs[i] = jobs[i]()
			}
		})
		return results, cmp.Or(errs...)
	})
}

// interruptible returns as soon as ctx ends, which a decomposition cannot. The work in hand then
// finishes unheeded.
func interruptible[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, nothing T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, cmp.Or(ctx.Err(), err)
	case <-ctx.Done():
		return nothing, ctx.Err()
	}
}

// counter reports progress from several goroutines, in order.
type counter struct {
	lock  sync.Mutex
	event progress.Event
}

func newCounter(task, unit string, total int) *counter {
	return &counter{event: progress.Event{Task: task, Unit: unit, Total: total}}
}

func (c *counter) add(ctx context.Context, done int) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.event.Done += done; ctx.Err() == nil {
		progress.Report(ctx, c.event)
	}
}
