package fit

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

// checkpointEvery bounds the work that a crash can cost. An interrupt costs none.
const checkpointEvery = 20 * time.Second

// snapshot is a run between two chunks.
type snapshot struct {
	Done     int
	Losses   []float64      // summed over the steps of each epoch begun
	Matrices []matrix.Dense // in the order of stepper.starts
}

type run struct {
	*program
	done   int
	losses []float64
	state  []*tensors.Tensor
}

// Run trains the problem's weights and table.
func Run(ctx context.Context, b compute.Backend, p Problem) (result Result, err error) {
	defer backend.Recover(&err)
	total := p.Epochs * p.Steps
	if total <= 0 {
		return Result{Weights: p.Weights, Table: p.Table}, ctx.Err()
	}
	r := &run{program: p.prepared}
	if r.program == nil {
		r.program = newProgram(b, p)
		defer r.release()
	}
	if r.compiling.Wait(); r.err != nil {
		return Result{}, r.err
	}
	r.Task, r.Seed, r.Checkpoint, r.Table = p.Task, p.Seed, p.Checkpoint, p.Table
	r.start()
	defer func() { free(r.state) }()

	drawing, stop := context.WithCancel(context.Background())
	defer stop()
	chunks := r.drawAhead(drawing, r.done, total)
	r.report(ctx)
	for saved := time.Now(); r.done < total; {
		if ctx.Err() != nil {
			r.checkpoint(ctx)
			return Result{}, ctx.Err()
		}
		if time.Since(saved) > checkpointEvery {
			r.checkpoint(ctx)
			saved = time.Now()
		}
		next := <-chunks
		if next.err != nil {
			return Result{}, next.err
		}
		if err := r.take(ctx, next.chunk); err != nil {
			return Result{}, err
		}
	}
	if p.Checkpoint != "" {
		store.Delete(r.checkpointKey())
	}
	return r.result()
}

func (r *run) checkpointKey() store.Key { return r.Checkpoint + "-checkpoint" }

// start loads the checkpoint, or else the starting values.
func (r *run) start() {
	if r.Checkpoint != "" {
		if saved, found := store.Get[snapshot](r.checkpointKey()); found {
			r.done, r.losses = saved.Done, saved.Losses
			for _, m := range saved.Matrices {
				r.state = append(r.state, Tensor(m))
			}
			return
		}
	}
	r.state = lists.Map(r.starts(), start.tensor)
}

func (r *run) checkpoint(ctx context.Context) {
	if r.Checkpoint == "" || r.done == 0 {
		return
	}
	saved := snapshot{Done: r.done, Losses: r.losses}
	for _, t := range r.state {
		saved.Matrices = append(saved.Matrices, Dense(t))
	}
	store.Put(ctx, r.checkpointKey(), saved)
}

type drawn struct {
	chunk
	err error
}

// drawAhead prepares each chunk while the device works on the one before.
func (r *run) drawAhead(ctx context.Context, first, total int) <-chan drawn {
	chunks := make(chan drawn)
	draw := func(first int) (d drawn) {
		defer backend.Recover(&d.err)
		return drawn{chunk: r.drawChunk(first, min(r.Together, total-first))}
	}
	go func() {
		for ; first < total; first += r.Together {
			select {
			case chunks <- draw(first):
			case <-ctx.Done():
				return
			}
		}
	}()
	return chunks
}

// take runs one chunk and records its losses.
func (r *run) take(ctx context.Context, c chunk) error {
	r.groups = c.groups
	random, data := r.randomState(r.done), c.tensors()
	args := []any{random}
	for _, t := range r.state {
		donated, err := DonateTensorBuffer(t, r.backend, 0)
		must(err)
		args = append(args, donated)
	}
	out := r.exec.MustCall(slices.Concat(args, arguments(r.fixedTensors()), arguments(data))...)
	r.state = out[1 : len(out)-1]
	losses := Dense(out[len(out)-1]).Values[:c.steps]
	free(append(data, random, out[0], out[len(out)-1]))

	epochsBefore := r.done / r.Steps
	for _, loss := range losses {
		epoch := r.done / r.Steps
		if math.IsNaN(float64(loss - loss)) {
			return fmt.Errorf("%s: the loss became %v in epoch %d; lower the learning rate, or look for extreme values in the input", r.Task, loss, epoch+1)
		}
		if epoch == len(r.losses) {
			r.losses = append(r.losses, 0)
		}
		r.losses[epoch] += float64(loss)
		r.done++
	}
	if r.done/r.Steps > epochsBefore {
		r.report(ctx)
	}
	return nil
}

func (r *run) epochLosses() []float64 {
	means := make([]float64, r.done/r.Steps)
	for epoch := range means {
		means[epoch] = r.losses[epoch] / float64(r.Steps)
	}
	return means
}

func (r *run) report(ctx context.Context) {
	progress.Report(ctx, progress.Event{Task: r.Task, Done: r.done / r.Steps, Total: r.Epochs, Unit: "epochs", Losses: r.epochLosses()})
}

func (r *run) result() (Result, error) {
	result := Result{Weights: map[string]matrix.Dense{}, Losses: r.epochLosses()}
	for i := 0; i < len(r.state) && i <= 3*len(r.weightNames); i += 3 {
		value := Dense(r.state[i])
		if !value.Finite() {
			return Result{}, fmt.Errorf("%s: the weights became NaN or infinite; lower the learning rate", r.Task)
		}
		if i/3 < len(r.weightNames) {
			result.Weights[r.weightNames[i/3]] = value
		} else {
			result.Table = value
		}
	}
	return result, nil
}

// free releases device memory now, since Go's collector does not feel its weight.
func free(values []*tensors.Tensor) {
	for _, t := range values {
		_ = t.FinalizeAll() // a donated tensor has nothing left to free
	}
}
