package eval

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/kmeans"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/regress"
	"github.com/cityvec/cityvec/internal/store"
)

const (
	restarts = 10
	elbowEnd = 10
)

// Cluster groups units by k-means on their unscaled vectors, with the best of 10 k-means++ starts.
// Unless [K] sets the number of clusters, it is the elbow: the k from 1 to 10 whose inertia lies
// farthest below the chord joining the ends.
func Cluster(ctx context.Context, vectors *embedding.Embedding, opts ...Option) (*Clusters, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	ids, x, err := inOrder(vectors)
	if err != nil {
		return nil, err
	}
	if s.k > len(ids) {
		return nil, fmt.Errorf("%d vectors cannot form %d clusters: ask for fewer", len(ids), s.k)
	}
	origin := originOf(vectors)
	return store.Memo(ctx, store.NewKey("cluster", origin, ids, x, s.k, s.seed), func() (*Clusters, error) {
		clusters := &Clusters{Origin: origin, IDs: ids}
		return clusters, clusters.fit(ctx, regress.NewData(x).Rows(lists.Indices(x.Rows)), s)
	})
}

func (c *Clusters) fit(ctx context.Context, x *mat.Dense, s settings) error {
	first, last := s.k, s.k
	if s.k == 0 {
		first, last = 1, min(elbowEnd, len(c.IDs))
	}
	var runs []kmeans.Clusters
	count := newCounter("Clustering", "values of k", last-first+1)
	for k := first; k <= last; k++ {
		run, err := kmeans.Fit(ctx, x, k, restarts, s.seed)
		if err != nil {
			return err
		}
		runs = append(runs, run)
		count.add(ctx, 1)
	}
	best := runs[0]
	if s.k == 0 {
		c.Inertia = lists.Map(runs, func(run kmeans.Clusters) float64 { return run.Inertia })
		best = runs[kmeans.Elbow(c.Inertia)-1]
	}
	if c.number(best.Labels); c.K < s.k {
		c.note("The vectors fall into only %d clusters, not %d.", c.K, s.k)
	}
	return nil
}

// number labels the clusters from largest to smallest, and drops empty ones.
func (c *Clusters) number(labels []int) {
	sizes := make([]int, slices.Max(labels)+1)
	for _, label := range labels {
		sizes[label]++
	}
	order := slices.DeleteFunc(lists.Indices(len(sizes)), func(label int) bool { return sizes[label] == 0 })
	slices.SortStableFunc(order, func(a, b int) int { return sizes[b] - sizes[a] })
	c.K, c.Sizes = len(order), lists.Take(sizes, order)
	c.Labels = lists.Map(labels, func(label int) int { return slices.Index(order, label) })
}

// Table returns the clusters as one class column, "cluster", to map, save or group errors by.
// Its classes are numbered from 1.
func (c *Clusters) Table() datasets.Table {
	digits := len(fmt.Sprint(c.K)) // padded, because classes sort as text
	classes := lists.Map(lists.Indices(c.K), func(label int) string { return fmt.Sprintf("cluster %0*d", digits, label+1) })
	values := lists.Map(c.Labels, func(label int) float64 { return float64(label) })
	return datasets.Table{IDs: c.IDs, Columns: []datasets.Column{{Name: "cluster", Values: values, Classes: classes}}}
}
