package fit

import (
	"hash/fnv"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/matrix"
)

// Random returns the generator of one named use of a seed. Different names give unrelated streams.
func Random(seed uint64, use string) *rand.Rand {
	name := fnv.New64a()
	name.Write([]byte(use))
	return rand.New(rand.NewPCG(mix(seed), mix(name.Sum64())))
}

// mix is SplitMix64's finaliser, which keeps streams with neighbouring seeds apart.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Normal returns a matrix drawn from N(0, deviation²).
func Normal(rng *rand.Rand, rows, cols int, deviation float64) matrix.Dense {
	m := matrix.NewDense(rows, cols)
	for i := range m.Values {
		m.Values[i] = float32(deviation * rng.NormFloat64())
	}
	return m
}

// Linear returns the inputs × outputs matrix of a linear layer, drawn as PyTorch draws it.
func Linear(rng *rand.Rand, inputs, outputs int) matrix.Dense {
	m := matrix.NewDense(inputs, outputs)
	for i := range m.Values {
		m.Values[i] = float32((2*rng.Float64() - 1) / math.Sqrt(float64(inputs)))
	}
	return m
}

// Tensor copies a matrix into a tensor.
func Tensor(m matrix.Dense) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(m.Values, m.Rows, m.Cols)
}

// Indices copies row numbers into the n × 1 tensor that Gather takes.
func Indices(rows []int32) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(rows, len(rows), 1)
}

// Dense copies a float32 tensor into a matrix whose columns are its last axis.
func Dense(t *tensors.Tensor) matrix.Dense {
	cols := 1
	if t.Rank() > 0 {
		cols = t.Shape().Dim(-1)
	}
	return matrix.Dense{Rows: t.Size() / cols, Cols: cols, Values: tensors.MustCopyFlatData[float32](t)}
}

// Model runs a graph without training it, so with dropout off.
type Model struct {
	exec *Exec
	held []any
	busy sync.Mutex // two calls must not send one tensor to a device at once
}

// NewModel prepares forward to be applied to any number of inputs. Each new shape compiles once.
func NewModel(b compute.Backend, weights map[string]matrix.Dense, fixed map[string]*tensors.Tensor, forward func(s *Scope) []*Node) *Model {
	weightNames, fixedNames := slices.Sorted(maps.Keys(weights)), slices.Sorted(maps.Keys(fixed))
	m := &Model{}
	for _, name := range weightNames {
		m.held = append(m.held, Tensor(weights[name]))
	}
	for _, name := range fixedNames {
		m.held = append(m.held, fixed[name])
	}
	m.exec = MustNewExec(b, func(in []*Node) []*Node {
		return forward(&Scope{
			Graph: in[0].Graph(), Weights: named(weightNames, in), Fixed: named(fixedNames, in[len(weightNames):]), Inputs: in[len(m.held):],
		})
	}).SetMaxCache(-1)
	return m
}

// Apply returns the model's outputs for the inputs.
func (m *Model) Apply(inputs ...*tensors.Tensor) (outputs []matrix.Dense, err error) {
	defer backend.Recover(&err)
	m.busy.Lock()
	defer m.busy.Unlock()
	for _, t := range m.exec.MustCall(append(slices.Clone(m.held), arguments(inputs)...)...) {
		outputs = append(outputs, Dense(t))
		t.MustFinalizeAll()
	}
	return outputs, nil
}

// Close frees the compiled graphs.
func (m *Model) Close() { m.exec.Finalize() }

func named(names []string, nodes []*Node) map[string]*Node {
	byName := make(map[string]*Node, len(names))
	for i, name := range names {
		byName[name] = nodes[i]
	}
	return byName
}

func arguments(values []*tensors.Tensor) []any {
	args := make([]any, len(values))
	for i, t := range values {
		args[i] = t
	}
	return args
}
