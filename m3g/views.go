package m3g

import (
	"context"
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/matrix"
)

// How many principal components a view keeps.
const (
	fineComponents    = 128 // of where trips go; the later ones are noise until they are averaged
	profileComponents = 32
	amountComponents  = 16
)

// view is one way to describe every region, a row each.
type view struct {
	matrix.Dense
	weight float64
}

// views is all that the layers say about each region on its own.
type views struct {
	local   matrix.Sparse // the mean over the closest regions
	centres []spatial.XYZ // nil when distances are not used

	profiles  []view         // of edges and words
	features  []view         // of photos and other vectors
	going     []matrix.Dense // per flow layer, where a region's edges lead
	detail    []matrix.Dense // the same, less the mean of its surroundings
	mixes     []matrix.Dense // per word layer, TF-IDF
	sizes     []matrix.Dense // single columns, in logarithms
	size      matrix.Dense   // those, standardised
	exposures []matrix.Dense // single columns: the area, and each layer's total
	amounts   []matrix.Dense // counts on their own scale, for targets that are counts too
	known     []bool         // whether any layer has anything on the region
}

// all returns the views that are pooled, and that the heads learn from.
func (v *views) all() []view {
	all := slices.Concat(v.profiles, v.features)
	if v.size.Cols > 0 {
		all = append(all, view{v.size, 0.65})
	}
	return all
}

func (t *training) ownViews(ctx context.Context, near nearby) (*views, error) {
	g := t.graph
	v := &views{local: near.within(closeReach), known: make([]bool, len(g.IDs))}
	if g.hasDistances() {
		for _, centre := range g.Centres {
			v.centres = append(v.centres, spatial.ToXYZ(centre))
		}
		v.sizes = append(v.sizes, column(g.AreasKm2, func(km2 float64) float64 { return math.Log(km2 + 1e-6) }))
		v.exposures = append(v.exposures, column(g.AreasKm2, math.Abs))
	}
	for _, layer := range g.flowLayers() {
		v.going = append(v.going, v.addEdges(layer.Weights, layer.Within, fineComponents, 1))
		if !layer.Reciprocal && ctx.Err() == nil {
			v.addEdges(layer.Weights.Transposed(), nil, profileComponents, 0.75)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	for _, layer := range g.Points {
		if layer.isWords() {
			v.addWords(layer.Bags)
			continue
		}
		layer, features, err := t.encodePhotos(ctx, layer)
		if err != nil {
			return nil, err
		}
		v.addFeatures(layer.Bags, features)
	}
	if t.HasStart {
		owners, err := t.startingRows(ctx)
		if err != nil {
			return nil, err
		}
		v.addFeatures(owners, t.Start.Dense)
	}
	if t.uses(Detail) {
		v.addDetail(near.evenly().within(districtReach))
	}
	if !t.uses(Totals) {
		v.exposures, v.amounts = nil, nil
	} else if len(v.sizes) > 0 {
		v.size = linalg.Standardised(matrix.Beside(v.sizes...))
	}
	return v, nil
}

// addTotals records each row's sum, and returns the sums.
func (v *views) addTotals(m matrix.Sparse) []float64 {
	sums, unit := m.RowSums(), typical(m.Values)
	for i, sum := range sums {
		v.known[i] = v.known[i] || sum > 0
	}
	v.sizes = append(v.sizes, column(sums, func(sum float64) float64 { return math.Log1p(sum / unit) }))
	total := column(sums, func(sum float64) float64 { return sum / unit })
	v.exposures, v.amounts = append(v.exposures, total), append(v.amounts, linalg.Balanced(total, 0.3))
	return sums
}

// addEdges describes each region by where its edges lead, and returns so many components of that.
// Cube roots of shares even out the noise of large and small counts.
func (v *views) addEdges(edges matrix.Sparse, within []float32, keep int, weight float64) matrix.Dense {
	sums, shares := v.addTotals(edges), edges.Shares()
	profile := components(linalg.UnitSparseRows(shares.Map(cubeRoot)), keep)
	amounts := first(profile, amountComponents)
	for i, sum := range sums {
		linalg.Scale(amounts.Row(i), math.Sqrt(sum))
	}
	v.amounts = append(v.amounts, linalg.Balanced(amounts, 0.5))
	profile = leading(v.filled(profile, sums), keep)
	v.profiles = append(v.profiles, view{first(profile, profileComponents), weight})

	degrees, entropies, kms, stays := make([]float64, edges.Rows), make([]float64, edges.Rows), make([]float64, edges.Rows), make([]float64, edges.Rows)
	unit := typical(edges.Values)
	for i := range edges.Rows {
		partners, row := shares.Row(i)
		degrees[i] = float64(len(row))
		for k, share := range row {
			entropies[i] -= float64(share) * math.Log(float64(share))
			if v.centres != nil {
				kms[i] += float64(share) * v.centres[i].Km(v.centres[partners[k]])
			}
		}
		if within != nil {
			stays[i] = (float64(within[i]) + unit) / (sums[i] + 10*unit)
		}
	}
	v.sizes = append(v.sizes, column(degrees, math.Log1p), v.filled(column(kms, math.Log1p), sums), v.filled(column(entropies, math.Abs), sums))
	if within != nil && slices.Max(within) > 0 {
		v.sizes = append(v.sizes, v.filled(column(stays, math.Log), sums))
	}
	return profile
}

// addDetail takes away what a whole district shares. Where trips go is mostly a matter of where
// they start, and what is left of it says more about who makes them.
func (v *views) addDetail(district matrix.Sparse) {
	for _, going := range v.going {
		detail := district.Times(district.Times(going))
		for i, own := range going.Values {
			detail.Values[i] = own - detail.Values[i]
		}
		v.detail = append(v.detail, detail)
	}
}

func (v *views) addWords(bags matrix.Sparse) {
	v.addTotals(bags)
	unit := typical(bags.Values)
	logs := bags.Map(func(_, _ int, count float32) float32 { return float32(math.Log1p(float64(count) / unit)) })
	idf := words.IDF(bags)
	for j := range idf {
		idf[j] -= 0.99 // a word that every region has should count for next to nothing
	}
	mix := components(words.TFIDF(logs, idf), profileComponents)
	v.mixes = append(v.mixes, mix)
	v.profiles = append(v.profiles, view{matrix.Beside(linalg.Balanced(mix, 1), linalg.Balanced(components(logs, profileComponents), 1)), 0.6})
	v.amounts = append(v.amounts, linalg.Balanced(components(bags.Map(root), amountComponents), 1))
}

// addFeatures describes a region by the mean of its items. A layer counts for less when it covers few regions.
func (v *views) addFeatures(bags matrix.Sparse, features matrix.Dense) {
	covered := 0.0
	for i, items := range bags.RowSums() {
		if items > 0 {
			v.known[i] = true
			covered++
		}
	}
	if covered > 0 {
		means := linalg.Project(bags.Shares().Times(linalg.Balanced(features, 1)), profileComponents)
		share := covered / float64(bags.Rows)
		v.features = append(v.features, view{means, share * share})
	}
}

// filled gives each row whose total is zero the mean of the other rows close by, or else of all
// other rows, because no data is not an extreme value.
func (v *views) filled(x matrix.Dense, totals []float64) matrix.Dense {
	if !slices.Contains(totals, 0) {
		return x
	}
	var others []matrix.Entry
	for i, total := range totals {
		if total > 0 {
			others = append(others, matrix.Entry{Col: int32(i), Value: 1})
		}
	}
	overall := matrix.NewSparse(1, x.Rows, others).Shares().Times(x)
	donors := v.local.Map(func(from, to int, weight float32) float32 {
		if totals[from] > 0 || totals[to] == 0 {
			return 0
		}
		return weight
	}).Shares()
	means := donors.Times(x)
	for i, total := range totals {
		if near, _ := donors.Row(i); len(near) > 0 {
			copy(x.Row(i), means.Row(i))
		} else if total == 0 {
			copy(x.Row(i), overall.Values)
		}
	}
	return x
}
