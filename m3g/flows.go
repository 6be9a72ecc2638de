package m3g

import (
	"math"
	"slices"

	"github.com/cityvec/cityvec/matrix"
)

func (g *Multigraph) hasDistances() bool {
	return g.Centres != nil && slices.ContainsFunc(g.Edges, func(l EdgeLayer) bool { return l.Name == Dist })
}

// flowLayers returns the edge layers that come from data, not from geometry.
func (g *Multigraph) flowLayers() []EdgeLayer {
	return slices.DeleteFunc(slices.Clone(g.Edges), func(l EdgeLayer) bool { return l.Name == Dist && g.Centres != nil })
}

// excess weights each edge by how far it exceeds what the totals of its two ends predict, and
// gives every flow layer an equal say in each row.
func (g *Multigraph) excess() matrix.Sparse {
	var layers []matrix.Sparse
	for _, layer := range g.flowLayers() {
		out, in := layer.Weights.RowSums(), make([]float64, len(g.IDs))
		for k, to := range layer.Weights.Columns {
			in[to] += float64(layer.Weights.Values[k])
		}
		unit, totals := typical(layer.Weights.Values), map[string]float64{}
		for i, sum := range out {
			totals[g.Cities[i]] += sum
		}
		for i := range out {
			out[i] /= totals[g.Cities[i]]
		}
		layers = append(layers, layer.Weights.Map(func(from, to int, weight float32) float32 {
			ratio := float64(weight) / (out[from]*in[to] + unit)
			return float32(ratio * ratio)
		}).Shares())
	}
	if len(layers) == 0 {
		return matrix.NewSparse(len(g.IDs), len(g.IDs), nil)
	}
	return sum(layers...)
}

// logTrust says how far each region's data can be relied on, from its edges beside those of the
// median region. A park with three commuters should say little about itself or its neighbours.
func (g *Multigraph) logTrust() []float64 {
	logs, layers := make([]float64, len(g.IDs)), g.flowLayers()
	for _, layer := range layers {
		sums, unit := layer.Weights.RowSums(), typical(layer.Weights.Values)
		median := slices.Sorted(slices.Values(sums))[len(sums)/2]
		for i, sum := range sums {
			logs[i] += 2 * math.Log((sum+unit)/(sum+unit+median)) / float64(len(layers))
		}
	}
	return logs
}

// typical returns a small but usual value, which is 1 for most counts. Dividing by it frees the
// recipe from the data's units.
func typical(values []float32) float64 {
	var sample []float32
	for i := 0; i < len(values); i += 1 + len(values)/4096 {
		sample = append(sample, values[i])
	}
	slices.Sort(sample)
	return float64(sample[len(sample)/10])
}
