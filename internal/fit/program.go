package fit

import (
	"maps"
	"slices"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

// program is a problem's graph, on one backend.
type program struct {
	stepper
	backend   compute.Backend
	exec      *Exec
	compiling sync.WaitGroup
	err       error // of compiling ahead; GoMLX would wait for ever on a graph whose building panicked
}

func newProgram(b compute.Backend, p Problem) *program {
	p.Together = max(1, min(p.stepsACall(), p.Epochs*p.Steps))
	if p.Triplets != nil {
		p.Fixed = p.Triplets.withTable(p.Fixed)
	}
	block := blockSize(b)
	if hinges := p.Hinges; hinges != nil && block == 0 {
		p.Hinges, p.Loss = nil, func(s *Scope) *Node { return ReduceAllMean(hinges(s.Rows)) }
	}
	g := &program{backend: b, stepper: stepper{
		Problem: &p, weightNames: slices.Sorted(maps.Keys(p.Weights)), fixedNames: slices.Sorted(maps.Keys(p.Fixed)), block: block,
	}}
	g.exec = MustNewExec(b, func(in []*Node) []*Node { return g.build(in, 1+len(g.starts())) }).SetMaxCache(-1)
	return g
}

// stepsACall is Together within its limit. Each call copies the table, so triplets take more steps on a large one.
func (p *Problem) stepsACall() int {
	steps := min(p.Together, maxHeld)
	if p.Triplets != nil && len(p.Weights) == 0 {
		return max(steps, min(8*p.Table.Rows/p.Triplets.Size, 4096))
	}
	return steps
}

// Prepare begins to compile a problem of Triplets, so that other work can go on meanwhile. Until it
// is run, on the same backend, its Table needs only a size, and only Task, Seed, Checkpoint and the
// Table's values may change. Call release when the problem is done with.
func (p *Problem) Prepare(b compute.Backend) (release func()) {
	g := newProgram(b, *p)
	p.prepared = g
	if p.Epochs > 0 {
		g.compiling.Go(func() {
			defer backend.Recover(&g.err)
			_, g.err = g.exec.Compile(g.inputShapes()...)
		})
	}
	return g.release
}

func (g *program) release() {
	g.compiling.Wait()
	g.exec.Finalize()
}

// start is one matrix of the state, before the first step. Without values, it is full of fill.
type start struct {
	matrix.Dense
	fill float32
}

// starts lists each weight's value, m and v, and then the table's matrices.
func (s stepper) starts() (starts []start) {
	filled := func(rows, cols int, fill float32) start { return start{matrix.Dense{Rows: rows, Cols: cols}, fill} }
	for _, name := range s.weightNames {
		w, rows, cols := s.Weights[name], 1, 1 // SGD has no moments
		if !s.SGD {
			rows, cols = w.Rows, w.Cols
		}
		starts = append(starts, start{Dense: w}, filled(rows, cols, 0), filled(rows, cols, leastSquare))
	}
	t := s.Table
	if t.Rows > 0 {
		starts = append(starts, start{Dense: t})
	}
	if s.coasts() {
		starts = append(starts, filled(t.Rows, t.Cols, 0), filled(t.Rows, t.Cols, leastSquare), filled(t.Rows, 1, 0))
	}
	return starts
}

func (s start) shape() shapes.Shape { return shapes.Make(dtypes.Float32, s.Rows, s.Cols) }

func (s start) tensor() *tensors.Tensor {
	if s.Values == nil {
		return tensors.FromScalarAndDimensions(s.fill, s.Rows, s.Cols)
	}
	return Tensor(s.Dense)
}

// A call's inputs are the random state, the state, the fixed tensors and a chunk.
func (g *program) inputShapes() []shapes.Shape {
	others := slices.Concat(g.fixedTensors(), g.drawChunk(0, 1).tensors())
	return slices.Concat([]shapes.Shape{g.randomState(0).Shape()}, lists.Map(g.starts(), start.shape), lists.Map(others, (*tensors.Tensor).Shape))
}

func (g *program) fixedTensors() []*tensors.Tensor {
	return lists.Map(g.fixedNames, func(name string) *tensors.Tensor { return g.Fixed[name] })
}

func (g *program) randomState(step int) *tensors.Tensor {
	random, err := RNGStateFromSeedForBackend(g.backend, randomAlgorithm, int64(mix(g.Seed)^mix(uint64(step))))
	must(err)
	return random
}
