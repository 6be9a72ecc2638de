package eval

import (
	"slices"

	"github.com/cityvec/cityvec/embedding"
)

// Save writes [Predictions.Table] in the format of the path's extension, with the vectors' provenance.
// Formats with geometry need embedding.Shapes.
func (p *Predictions) Save(path string, opts ...embedding.SaveOption) error {
	return embedding.SaveTable(path, p.Table(), p.Level, p.provenance("predicted by "+p.Description), opts...)
}

// Save writes [Clusters.Table] as [Predictions.Save] does its own.
func (c *Clusters) Save(path string, opts ...embedding.SaveOption) error {
	return embedding.SaveTable(path, c.Table(), c.Level, c.provenance("clustered by k-means"), opts...)
}

func (o Origin) provenance(step string) (p embedding.Provenance) {
	if len(o.Provenance) > 0 {
		p = o.Provenance[0]
	}
	p.City, p.Synthetic, p.Notes = o.City, o.Synthetic, slices.Concat(p.Notes, o.Notes, []string{step})
	return p
}
