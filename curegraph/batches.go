package curegraph

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/matrix"
)

// A batch's streets are laid end to end and cut into tiles of circles. Each tile gets as many
// blocks as it needs to list the circles that it is linked to, and each modality a copy of them. So
// streets of any size pack without gaps, and the work is linear in the links.
const tileCircles, blockCircles = 16, 32

type block struct {
	tile    int
	sources []int // positions in the batch, ascending
}

// batcher deals streets into batches that all have one shape, and so share one compiled graph.
type batcher struct {
	streets [][]int
	links   matrix.Sparse
	present matrix.Dense // circles × modalities
	size    int          // streets per batch
	seed    uint64

	rows, blocks, most int // the padded circles and blocks of a batch, and the most real circles
}

func newBatcher(c *Circles, present matrix.Dense, size, epochs int, seed uint64) *batcher {
	b := &batcher{links: c.links(), present: present, size: size, seed: seed, blocks: 1}
	positions := c.positions()
	for _, street := range c.streets {
		b.streets = append(b.streets, compact(slices.Clone(street), positions))
	}
	if len(b.streets) <= size {
		epochs = 1 // every batch is the same
	}
	for epoch := range max(1, epochs) {
		for _, circles := range b.deal(epoch) {
			b.most, b.blocks = max(b.most, len(circles)), max(b.blocks, len(b.cut(circles, b.places(circles))))
		}
	}
	b.rows = ceilDiv(b.most, tileCircles) * tileCircles
	return b
}

// positions returns the centres in kilometres from the first, which float32 holds well.
func (c *Circles) positions() matrix.Dense {
	positions, origin := matrix.NewDense(len(c.Centres), 3), spatial.ToXYZ(c.Centres[0])
	for i, centre := range c.Centres {
		for axis, km := range spatial.ToXYZ(centre) {
			positions.Row(i)[axis] = float32(km - origin[axis])
		}
	}
	return positions
}

// compact orders circles so that each run of them covers little ground, and so shares its links.
func compact(circles []int, positions matrix.Dense) []int {
	if len(circles) <= tileCircles {
		return circles
	}
	along := func(axis int) func(i, j int) int {
		return func(i, j int) int { return cmp.Compare(positions.Row(i)[axis], positions.Row(j)[axis]) }
	}
	extent := func(axis int) float32 {
		return positions.Row(slices.MaxFunc(circles, along(axis)))[axis] - positions.Row(slices.MinFunc(circles, along(axis)))[axis]
	}
	widest := slices.MaxFunc(lists.Indices(3), func(a, b int) int { return cmp.Compare(extent(a), extent(b)) })
	slices.SortStableFunc(circles, along(widest))
	half := ceilDiv(len(circles)/2, tileCircles) * tileCircles
	compact(circles[:half], positions)
	compact(circles[half:], positions)
	return circles
}

func (b *batcher) steps() int { return ceilDiv(len(b.streets), b.size) }

// deal returns the circles of each batch of an epoch. Streets come in random order but roughly the
// largest first, and each joins the lightest batch that has room, so that little is padding.
func (b *batcher) deal(epoch int) [][]int {
	if b.steps() == 1 {
		return [][]int{slices.Concat(b.streets...)}
	}
	streets := lists.Take(b.streets, fit.Random(b.seed, fmt.Sprint("streets of epoch ", epoch)).Perm(len(b.streets)))
	slices.SortStableFunc(streets, func(x, y []int) int { return bits.Len(uint(len(y))) - bits.Len(uint(len(x))) })
	batches, counts, open := make([][]int, b.steps()), make([]int, b.steps()), lists.Indices(b.steps())
	for _, street := range streets {
		k := slices.MinFunc(open, func(x, y int) int { return len(batches[x]) - len(batches[y]) })
		batches[k] = append(batches[k], street...)
		if counts[k]++; counts[k] == b.size {
			open = slices.DeleteFunc(open, func(x int) bool { return x == k })
		}
	}
	return batches
}

// places gives each of a batch's circles its position in the batch.
func (b *batcher) places(circles []int) []int32 {
	places := make([]int32, b.links.Rows)
	for at, circle := range circles {
		places[circle] = int32(at)
	}
	return places
}

func (b *batcher) cut(circles []int, places []int32) (blocks []block) {
	listedBy := make([]int, len(circles))
	for tile := range ceilDiv(len(circles), tileCircles) {
		var sources []int
		for _, circle := range circles[tile*tileCircles : min(len(circles), (tile+1)*tileCircles)] {
			linked, _ := b.links.Row(circle)
			for _, other := range linked {
				if at := int(places[other]); listedBy[at] != tile+1 {
					listedBy[at], sources = tile+1, append(sources, at)
				}
			}
		}
		slices.Sort(sources)
		for part := range slices.Chunk(sources, blockCircles) {
			blocks = append(blocks, block{tile, part})
		}
	}
	return blocks
}

// The tensors of a batch. A circle's nodes are consecutive.
const (
	circlesInput = iota
	presentInput
	targetsInput
	sourcesInput
	factorsInput
	graphInputs
)

func (b *batcher) tensors(circles []int) []*tensors.Tensor {
	m, places := b.present.Cols, b.places(circles)
	targets, sources := make([]int32, m*b.blocks*tileCircles), make([]int32, m*b.blocks*blockCircles)
	factors := make([]float32, len(targets)*blockCircles)
	slots := make([]int, len(circles)) // for the block at hand, each source's place in it, plus 1
	for k, block := range b.cut(circles, places) {
		first := block.tile * tileCircles
		for s, at := range block.sources {
			slots[at] = s + 1
			for a := range m {
				sources[(k*m+a)*blockCircles+s] = int32(at*m + a)
			}
		}
		for t, circle := range circles[first:min(len(circles), first+tileCircles)] {
			linked, closeness := b.links.Row(circle)
			for a, here := range b.present.Row(circle) {
				row := (k*m+a)*tileCircles + t
				targets[row] = int32((first+t)*m + a)
				for l, other := range linked {
					if slot := slots[places[other]]; slot > 0 {
						factors[row*blockCircles+slot-1] = here * b.present.Row(int(other))[a] * closeness[l]
					}
				}
			}
		}
		for _, at := range block.sources {
			slots[at] = 0
		}
	}
	return []*tensors.Tensor{
		circlesInput: indices(circles, b.rows),
		presentInput: fit.Tensor(padded(b.present.Take(circles), b.rows)),
		targetsInput: tensors.FromFlatDataAndDimensions(targets, m*b.blocks, tileCircles, 1),
		sourcesInput: tensors.FromFlatDataAndDimensions(sources, m*b.blocks, blockCircles, 1),
		factorsInput: tensors.FromFlatDataAndDimensions(factors, m*b.blocks, tileCircles, blockCircles),
	}
}

// indices returns rows, padded with zeros to length n, as Gather takes them.
func indices(rows []int, n int) *tensors.Tensor {
	all := make([]int32, n)
	for k, row := range rows {
		all[k] = int32(row)
	}
	return fit.Indices(all)
}

func padded(x matrix.Dense, rows int) matrix.Dense { return spread(x, lists.Indices(x.Rows), rows) }
