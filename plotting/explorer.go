package plotting

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
)

//go:embed explorer.js
var explorerScript string

// Explorer is an interactive map that needs no network.
type Explorer struct {
	still   *Figure
	picture []byte // of still; nil when a notebook shows that separately
	scene   []byte
}

// Explore makes a map to pan, zoom and hover over, from anything that [Map] takes. Given vectors,
// a click colours every unit by its cosine with the one clicked, and a menu offers the city's
// labels. Where scripts do not run, it shows the picture that Map draws.
func Explore(city *datasets.City, what any, options ...Option) (*Explorer, error) {
	if city == nil {
		return nil, errNoCity
	}
	s := settings{notes: caveats(city.Synthetic)}.with(options)
	var scene scene
	var err error
	vectors, ofVectors := what.(*embedding.Embedding)
	if ofVectors {
		scene, err = s.vectorScene(city, vectors)
	} else {
		scene, err = s.tableScene(city, what)
	}
	if err != nil {
		return nil, err
	}
	if !ofVectors {
		options = append(slices.Clip(options), Only(scene.Layers[0].Name))
	}
	still, err := Map(city, what, options...)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(scene) // escapes <, > and &, so no text can close the script
	if err != nil {
		return nil, err
	}
	e := &Explorer{still: still, scene: data}
	if e.picture, err = still.PNG(); err != nil {
		return nil, err
	}
	return e, nil
}

// HTML returns the map as a fragment of a page.
func (e *Explorer) HTML() string {
	fallback := ""
	if e.picture != nil {
		fallback = fmt.Sprintf(`<img src="data:image/png;base64,%s" width="%d" alt="%s">`,
			base64.StdEncoding.EncodeToString(e.picture), e.still.Width(), html.EscapeString(e.String()))
	}
	return fmt.Sprintf(`<div class="cityvec-map-%s tex2jax_ignore mathjax_ignore">%s</div>
<script>(() => {
%s
const scene = %s;
for (const root of document.querySelectorAll(".cityvec-map-%[1]s")) explore(root, scene);
})();</script>`, fmt.Sprintf("%.6x", sha256.Sum256(e.scene)), fallback, explorerScript, e.scene)
}

// inNotebook returns the picture as an output of its own, since JupyterLab strips images from the
// HTML of a notebook that is not yet trusted. The script, where it runs, hides that output.
func (e *Explorer) inNotebook() []Display {
	if e == nil || e.picture == nil {
		return []Display{cmp.Or(e, &Explorer{})}
	}
	return []Display{e.still, &Explorer{still: e.still, scene: e.scene}}
}

// String describes the map, for readers who cannot see it.
func (e *Explorer) String() string { return cmp.Or(e.still, &Figure{}).String() }

// Save writes the map as one .html file.
func (e *Explorer) Save(path string) error {
	return save(path, "an interactive map", formats{".html": textual(func() string { return htmlPage(e.String(), e.HTML()) })})
}
