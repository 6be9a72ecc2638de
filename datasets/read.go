package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/progress"
)

// reading is one pass over a city's files. All layers are read at once; one that needs the ids or
// shapes of another waits for it.
type reading struct {
	ctx   context.Context
	root  string
	files *Files
	city  City // each layer writes only its own fields

	boundary          []string // the ids of the areas that a grid replaced
	reviews           []placedReview
	photos, photoRows []Photo
	done              map[string]chan struct{} // closed when the fixed layer of that name has been read
	regions, homes    func() *idSet
	pois              func() *idSet
	regionsOnMap      func() finder
}

func newReading(ctx context.Context, root string, files *Files) *reading {
	r := &reading{ctx: ctx, root: root, files: files, done: map[string]chan struct{}{}}
	r.regions = sync.OnceValue(func() *idSet { return newIDSet("region", r.after(layerRegions).ids(Region)) })
	r.homes = sync.OnceValue(func() *idSet {
		return newIDSet("residence", lists.Each(r.after(layerResidences).Residences, residenceID))
	})
	r.pois = sync.OnceValue(func() *idSet {
		return newIDSet("POI", lists.Each(r.after(layerPOIs).POIs, func(poi *POI) string { return poi.ID }))
	})
	r.regionsOnMap = sync.OnceValue(func() finder { return newFinder(r.after(layerRegions).Regions) })
	return r
}

// after returns the city once a layer of it may be looked at.
func (r *reading) after(layer string) *City {
	if done := r.done[layer]; done != nil {
		<-done
	}
	return &r.city
}

func readCity(ctx context.Context, root string, files *Files) (*City, error) {
	r := newReading(ctx, root, files)
	ledgers, err := r.readLayers()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(r.checkPlaces(ledgers), r.assemble(ledgers), ctx.Err()); err != nil {
		return nil, err
	}
	respelt := r.city.unifyWords()
	city, err := r.city.Tidy()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	city.Report = city.surveyWith(r.regionsOnMap()) // the regions were read in order, so their rows hold
	city.Report.account(ledgers)
	city.Report.Notes = append(city.Report.Notes, respelt...)
	return city, nil
}

func (r *reading) readLayers() ([]*ledger, error) {
	slots := slices.DeleteFunc(r.files.slots(), func(s slot) bool { return !s.used() })
	ledgers, errs, stops := make([]*ledger, len(slots)), make([]error, len(slots)), make([]context.CancelFunc, len(slots))
	contexts := make([]context.Context, len(slots))
	for i, s := range slots {
		ledgers[i], r.done[s.layer] = &ledger{LayerReport: LayerReport{Name: s.layer, File: s.File}}, make(chan struct{})
		contexts[i], stops[i] = context.WithCancel(r.ctx)
		defer stops[i]()
	}
	finished := make(chan struct{})
	for i, s := range slots {
		go func() {
			// A fault stops only the layers after this one, so the first fault is the one reported.
			if errs[i] = r.readLayer(&sheet{reading: r, ctx: contexts[i], slot: s, ledger: ledgers[i]}); errs[i] != nil {
				for _, stop := range stops[i:] {
					stop()
				}
			}
			if s.layer != layerTargets { // which nothing waits for, and of which there may be several
				close(r.done[s.layer])
			}
			finished <- struct{}{}
		}()
	}
	for done := range len(slots) + 1 {
		if done > 0 {
			<-finished
		}
		progress.Report(r.ctx, progress.Event{Task: "Reading " + r.files.Name, Done: done, Total: len(slots), Unit: "files"})
	}
	return ledgers, cmp.Or(r.ctx.Err(), cmp.Or(errs...))
}

func (r *reading) readLayer(s *sheet) error {
	defer s.close()
	switch s.layer {
	case layerRegions:
		r.city.Regions, r.boundary = s.areas()
		go r.regionsOnMap() // while larger layers are still being read
	case layerDistricts:
		r.city.Districts, _ = s.areas()
	case layerResidences:
		r.city.Residences, r.city.ResidenceValues = s.residences()
	case layerPOIs:
		r.city.POIs = s.readPOIs()
	case layerCounts:
		r.city.POICounts = s.counts()
	case layerReviews:
		r.reviews = s.readReviews()
	case layerPhotos:
		r.photos = s.readPhotos()
	case layerPhotoFeatures:
		r.photoRows = s.readPhotos()
	case layerFlows:
		r.city.Flows = s.links()
	case layerTargets:
		s.ledger.targets = s.readTargets()
	default:
		if s.Class == Points {
			s.ledger.points = &PointLayer{s.layer, s.readItems()}
		} else {
			s.ledger.pairs = &LinkLayer{s.layer, s.Class == Reciprocal, s.links()}
		}
	}
	return s.finish()
}

// assemble moves into the city what could not go there while other layers were being read.
func (r *reading) assemble(ledgers []*ledger) (err error) {
	c := &r.city
	c.Name, c.Synthetic = r.files.Name, r.files.Synthetic
	c.Photos = append(r.photoRows, r.photos...)
	c.POIs = attachReviews(c.POIs, r.reviews)
	for _, l := range ledgers {
		if l.points != nil {
			c.PointLayers = append(c.PointLayers, *l.points)
		}
		if l.pairs != nil {
			c.LinkLayers = append(c.LinkLayers, *l.pairs)
		}
	}
	c.Targets, err = beside(lists.Map(ledgers, func(l *ledger) Table { return l.targets }))
	return err
}

// account replaces the survey's counts of records by the ledgers' counts of rows.
func (r *Report) account(ledgers []*ledger) {
	surveyed := r.Layers
	r.Layers = nil
	var notes []string
	for _, l := range ledgers {
		notes = append(notes, lists.Each(l.notes, func(note *string) string { return l.File + ": " + *note })...)
		if l.Name == layerPhotoFeatures {
			l.Name = layerPhotos
		}
		if last := len(r.Layers) - 1; l.Name == layerPhotos && r.Layers[last].Name == layerPhotos {
			both := &r.Layers[last]
			both.File, both.Read, both.Dropped = both.File+", "+l.File, both.Read+l.Read, append(both.Dropped, l.Dropped...)
		} else {
			r.Layers = append(r.Layers, l.LayerReport)
		}
	}
	for i := range r.Layers {
		layer := &r.Layers[i]
		if at := slices.IndexFunc(surveyed, func(s LayerReport) bool { return s.Name == layer.Name }); at >= 0 {
			layer.Outside = surveyed[at].Outside
		}
		layer.Joined = layer.Read - layer.Outside - layer.DroppedRows()
	}
	r.Notes = append(notes, r.Notes...)
}

// announceDrops makes sure that the user hears of dropped rows without asking for the report.
func (r Report) announceDrops(ctx context.Context) {
	var dropped []string
	for _, layer := range r.Layers {
		if n := layer.DroppedRows(); n > 0 {
			dropped = append(dropped, fmt.Sprintf("%d of %d in %s", n, layer.Read, layer.File))
		}
	}
	if len(dropped) > 0 {
		progress.Report(ctx, progress.Event{Note: fmt.Sprintf("%s: rows were dropped (%s); the city's Report says why", r.City, strings.Join(dropped, ", "))})
	}
}

var errNoShapes = errors.New("it is placed by coordinates, but the regions have no shapes: give them shapes, or place it by region id")
