package folds

import (
	"context"
	"math"

	"github.com/paulmach/orb"
	"github.com/wroge/wgs84"
	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/internal/kmeans"
	"github.com/cityvec/cityvec/internal/spatial"
)

// Blocks divides a map into at most count compact blocks by k-means, and returns each point's block.
func Blocks(ctx context.Context, points []orb.Point, count int, seed uint64) ([]int, error) {
	clusters, err := kmeans.Fit(ctx, kilometres(points), min(count, len(points)), 3, seed)
	return clusters.Labels, err
}

// kilometres places a city in its UTM zone, where k-means finds the same blocks as it does from
// GeoPandas. Anything wider than a zone goes on the sphere.
func kilometres(points []orb.Point) *mat.Dense {
	bound := orb.MultiPoint(points).Bound()
	zone := math.Floor((bound.Center().Lon()+180)/6) + 1
	toUTM := wgs84.LonLat().To(wgs84.UTM(zone, true))
	km := mat.NewDense(len(points), 3, nil)
	for i, point := range points {
		at := spatial.ToXYZ(point)
		if bound.Right()-bound.Left() <= 6 {
			east, north, _ := toUTM(point.Lon(), point.Lat(), 0)
			at = spatial.XYZ{east / 1000, north / 1000}
		}
		km.SetRow(i, at[:])
	}
	return km
}
