package encoders

import (
	"context"
	"errors"
	"slices"
	"sync"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/encoders/internal/network"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/matrix"
)

// runner applies a frozen backbone. Its inputs are the network's own and, optionally, a mask.
type runner struct {
	backend.Choice
	exec *Exec
	held []any      // the weights, where they are passed as arguments
	turn sync.Mutex // GoMLX cannot send one tensor to a device from two goroutines
}

// start prepares the backbone for encoding. The Go backend gets the weights as constants, which it
// repacks for its kernels. XLA would compile those slowly, so it keeps them on its device instead.
func (b *Backbone) start(ctx context.Context) (r *runner, err error) {
	defer backend.Recover(&err)
	r = &runner{Choice: backend.Choose(backend.Products)}
	device, err := r.Start(ctx)
	if err != nil {
		return nil, err
	}
	tensor := func(name string) *tensors.Tensor {
		return tensors.FromFlatDataAndDimensions(b.Weights[b.prefix+name].Values, b.network.Weights[name].Dims...)
	}
	var names []string
	for name := range b.network.Weights {
		if r.Name != backend.Go && name != network.TokenTable {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		r.held = append(r.held, tensor(name))
	}
	r.exec = MustNewExec(device, func(in []*Node) *Node {
		inputs := in[len(names):]
		pass := &network.Pass{Weight: func(name string) *Node {
			if i, held := slices.BinarySearch(names, name); held {
				return in[i]
			}
			return ConstDonatedTensor(in[0].Graph(), tensor(name))
		}}
		if len(inputs) > 1 {
			pass.Mask = inputs[1]
		}
		return b.network.Layers(pass, inputs[0])
	}).SetMaxCache(-1)
	return r, nil
}

// run uses up its inputs. It may be called from several goroutines.
func (r *runner) run(inputs ...*tensors.Tensor) (features matrix.Dense, err error) {
	defer backend.Recover(&err)
	if len(r.held) > 0 {
		r.turn.Lock()
		defer r.turn.Unlock()
	}
	arguments := slices.Clone(r.held)
	for _, input := range inputs {
		arguments = append(arguments, input)
		defer input.MustFinalizeAll()
	}
	output := r.exec.MustCall1(arguments...)
	defer output.MustFinalizeAll()
	if features = fit.Dense(output); !features.Finite() {
		return features, errors.New("the model gives numbers that are not finite, so its weights are damaged or have diverged")
	}
	return features, nil
}

func (r *runner) close() {
	r.exec.Finalize()
	for _, weight := range r.held {
		_ = weight.(*tensors.Tensor).FinalizeAll() // at worst, the collector frees it later
	}
}
