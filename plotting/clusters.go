package plotting

import (
	"errors"
	"fmt"

	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/paint"
)

// Elbow draws the inertia of k-means against k, and rings the k that lies farthest below the chord.
func Elbow(clusters *eval.Clusters, options ...Option) (*Figure, error) {
	if clusters == nil {
		return nil, errNoResult("clusters", "eval.Cluster")
	}
	inertia, k := clusters.Inertia, clusters.K
	if k < 1 || k > len(inertia) {
		return nil, errors.New("there is no elbow, because k was given: let eval.Cluster choose it")
	}
	s := from(clusters.Origin).headed("%s: the elbow is at k = %d", clusters.City, k)
	s.xLabel, s.yLabel = "number of clusters, k", "inertia"
	s = s.with(options)
	s.logX, s.logY = false, false // the chord is straight only on plain axes
	c, err := s.lines(ordinals(len(inertia)), []Series{{Values: inertia}})
	if err != nil {
		return nil, err
	}
	return s.figure(280, 180, c.over(func(f frame) {
		f.Line(guidePen, f.at(1, inertia[0]), f.at(float64(len(inertia)), inertia[len(inertia)-1]))
		f.Disc(paint.None, paint.Pen{Colour: vermilion, Width: 1.3}, f.at(float64(k), inertia[k-1]), 5)
	}).draw)
}

func clusterTable(clusters *eval.Clusters) (*Table, error) {
	if clusters == nil {
		return nil, errNoResult("clusters", "eval.Cluster")
	}
	t := Table{Corner: "cluster", Columns: []string{string(clusters.Level) + "s", "share"}, Provenance: provenanceOf(clusters.Origin)}
	for label, size := range clusters.Sizes {
		t.Rows = append(t.Rows, Row{Label: fmt.Sprint(label + 1), Cells: []Cell{whole(size), Number(float64(size)/float64(len(clusters.IDs)), 3)}})
	}
	return from(clusters.Origin).headed("%s: %s", clusters.City, count(clusters.K, "cluster")).table(t), nil
}
