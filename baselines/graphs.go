package baselines

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

// network is a symmetric weighted graph of the units, without self-loops.
type network struct {
	name  string
	edges matrix.Sparse
}

// onGraphs embeds the regions' one graph, or each modality's graph of circles (CureGraph's Eq. 16),
// whose vectors it joins and reduces. A unit without edges in a graph gets zeros from it.
func (r *run) onGraphs(ctx context.Context, embed func(context.Context, network) (vectors, error)) (vectors, error) {
	build := r.regionGraph
	if r.level == datasets.Circle {
		build = r.circleGraphs
	}
	graphs, err := build(ctx)
	if err != nil {
		return vectors{}, err
	}
	var trained, untrained []matrix.Dense
	for _, g := range graphs {
		alone := emptyRows(g.edges)
		if len(alone) > 0 {
			r.book.Note(ctx, "%d of %d %ss have no %s, and get zeros from that graph", len(alone), len(r.ids), r.level, g.name)
		}
		if len(alone) == len(r.ids) {
			continue
		}
		part, err := embed(ctx, g)
		if err != nil {
			return vectors{}, err
		}
		for _, i := range alone {
			clear(part.trained.Row(i))
			clear(part.untrained.Row(i))
		}
		trained, untrained = append(trained, part.trained), append(untrained, part.untrained)
	}
	switch len(trained) {
	case 0:
		return vectors{}, fmt.Errorf("no two %ss of %s are linked, so there is no graph to embed", r.level, r.city.Name)
	case 1:
		return vectors{trained[0], untrained[0]}, nil
	}
	return r.reduced(vectors{matrix.Beside(trained...), matrix.Beside(untrained...)}), nil
}

// regionGraph is what M3G's paper recipe samples from, added to its transpose.
func (r *run) regionGraph(ctx context.Context) ([]network, error) {
	g, err := r.layers(ctx)
	if err != nil {
		return nil, err
	}
	names := option.Or(r.Edges, []string{m3g.Mob})
	if _, found := flowLayer(g); !found && r.Edges == nil {
		if names = []string{m3g.Dist}; g.Centres == nil {
			return nil, fmt.Errorf("%s has neither flows nor shapes to link its regions; add one, or name a layer of links with Edges", r.city.Name)
		}
		r.book.Note(ctx, "%s has no flows, so the graph links each region to its 5 nearest", r.city.Name)
	}
	if len(names) == 0 {
		return nil, errors.New("it needs at least one edge layer")
	}
	var entries []matrix.Entry
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		contexts, err := g.Contexts(name)
		if err != nil {
			return nil, err
		}
		scale := float32(float64(contexts.Rows) / total(contexts.Values))
		for _, e := range contexts.Entries() {
			entries = append(entries, matrix.Entry{Row: e.Row, Col: e.Col, Value: scale * e.Value}, matrix.Entry{Row: e.Col, Col: e.Row, Value: scale * e.Value})
		}
	}
	return []network{{"edges", matrix.NewSparse(len(r.ids), len(r.ids), entries)}}, nil
}

func (r *run) circleGraphs(ctx context.Context) (graphs []network, err error) {
	encoded, err := r.encoded(ctx)
	if err != nil {
		return nil, err
	}
	circles, err := r.circles(ctx)
	if err != nil {
		return nil, err
	}
	for _, block := range encoded.Blocks {
		edges, err := circles.Graph(encoded.Columns(block.From, block.To))
		if err != nil {
			return nil, err
		}
		graphs = append(graphs, network{block.Name + " edges", edges})
	}
	return graphs, nil
}

// reduced keeps the leading principal components of vectors that are wider than was asked for.
func (r *run) reduced(v vectors) vectors {
	if v.trained.Cols <= r.width {
		return v
	}
	return vectors{components(v.trained, r.width), components(v.untrained, r.width)}
}

// components returns exactly k columns: zeros follow where x has lower rank.
func components(x matrix.Dense, k int) matrix.Dense {
	x = x.Clone()
	linalg.Centre(x)
	if linalg.SumSquares(x.Values) == 0 {
		return matrix.NewDense(x.Rows, k)
	}
	scores := linalg.Project(x, min(k, x.Cols))
	return matrix.Beside(scores, matrix.NewDense(x.Rows, k-scores.Cols))
}
