package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/internal/download"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/progress"
)

// Entry is a city that Load knows by name.
type Entry struct {
	Name, Summary string
}

const countyPrefix = "us-county:"

// Catalogue lists the cities that Load downloads by name. Each city's Report credits its sources.
func Catalogue() []Entry {
	return []Entry{
		{"chicago", "Cook County's tracts and Chicago's community areas, with POIs, street views as features, commuting links and nine targets"},
		{"nyc", "New York City's tracts, with POIs, street photos, flows and six targets"},
		{"shanghai", "housing estates with their names and prices, and street districts"},
		{"benchmark:nyc", "the region-embedding benchmark's Manhattan"},
		{"benchmark:chicago", "the benchmark's Chicago, by community area"},
		{"benchmark:sf", "the benchmark's San Francisco, which has no shapes"},
		{countyPrefix + "FIPS", "the tracts of a US county, such as us-county:11001, with POI counts, commuting flows and four targets"},
	}
}

func recipeFor(name string) (recipe, error) {
	switch name {
	case "chicago":
		return chicagoRecipe, nil
	case "nyc":
		return newYorkRecipe, nil
	case "shanghai":
		return shanghaiRecipe, nil
	case "benchmark:nyc", "benchmark:chicago", "benchmark:sf":
		return benchmarkRecipe(strings.TrimPrefix(name, "benchmark:")), nil
	}
	code, isCounty := strings.CutPrefix(name, countyPrefix)
	if isCounty && (len(code) != 5 || strings.Trim(code, "0123456789") != "") {
		return nil, fmt.Errorf("%q is not a county's FIPS code, which has five digits, leading zero included, as in us-county:06075", code)
	} else if isCounty {
		return countyRecipe(code), nil
	}
	return nil, fmt.Errorf("there is no folder named %q, and the catalogue has only demo, %s", name, some(lists.Each(Catalogue(), func(e *Entry) string { return e.Name })))
}

// Fetch downloads and checks the files of a catalogue city, so that Load later needs no network.
func Fetch(ctx context.Context, name string) error {
	cook, err := recipeFor(name)
	if err == nil {
		_, _, err = gather(ctx, name, cook)
	}
	return err
}

// loadNamed returns a city that is not a folder on this machine.
func loadNamed(ctx context.Context, name string, options []Option) (*City, error) {
	cook, err := recipeFor(name)
	if err != nil {
		return nil, err
	}
	key := store.NewKey("catalogue", name, download.Dir())
	city := getCity(key)
	if city == nil || city.checkPhotosExist() != nil {
		var whole bool
		if city, whole, err = buildNamed(ctx, name, cook); err != nil {
			return nil, err
		} else if whole {
			putCity(ctx, key, city)
		}
	}
	if len(options) > 0 {
		return city.reread(ctx, options)
	}
	return city, ctx.Err()
}

// gather fetches a recipe's files, and returns the step that reads them.
func gather(ctx context.Context, name string, cook recipe) (*upstream, func(*City), error) {
	u := &upstream{ctx: ctx}
	build := cook(u)
	err := download.Get(ctx, name, u.files...)
	if errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(name, countyPrefix) {
		err = fmt.Errorf("the source has about 2,260 counties, and this may not be one of them: %w", err)
	}
	return u, build, err
}

// buildNamed also reports whether the city is whole. One that lacks an optional file is not
// stored, since the file may turn up.
func buildNamed(ctx context.Context, name string, cook recipe) (city *City, whole bool, err error) {
	u, build, err := gather(ctx, name, cook)
	if err != nil {
		return nil, false, err
	}
	city = &City{Name: name}
	if build(city); u.err == nil {
		u.notes = append(city.unifyWords(), u.notes...)
		city, u.err = city.Tidy()
	}
	if err := cmp.Or(ctx.Err(), u.err); err != nil {
		return nil, false, fmt.Errorf("%s: %w", name, err)
	}
	city.Report = city.survey()
	u.account(&city.Report)
	return city, !u.lacking, nil
}

// reread applies options to a catalogue city, by way of a folder that lasts only for the call.
// Relative paths in them start at the working directory.
func (c *City) reread(ctx context.Context, options []Option) (*City, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	changes := Files{}.with(options)
	for _, slot := range changes.slots() {
		for _, path := range []*string{&slot.File, &slot.IDs} {
			if *path != "" {
				*path = within(here, *path)
			}
		}
	}
	used, err := takeStock(ctx, here, &changes)
	if err != nil {
		return nil, err
	}
	content, err := used.digests(ctx)
	if err != nil {
		return nil, err
	}
	city, err := store.Memo(ctx, store.NewKey("catalogue-changed", c, changes, content), func() (*City, error) {
		scratch, err := os.MkdirTemp("", "cityvec-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		folder := filepath.Join(scratch, "city")
		if err := c.Save(folder); err != nil {
			return nil, err
		}
		city, err := loadFolder(progress.WithHook(ctx, nil), folder, []Option{With(changes)})
		if err != nil {
			return nil, err
		}
		for _, note := range c.Report.Notes {
			if !slices.Contains(city.Report.Notes, note) {
				city.Report.Notes = append(city.Report.Notes, note)
			}
		}
		return city, used.checkUnchanged()
	})
	if err != nil {
		return nil, err
	}
	city.Report.announceDrops(ctx)
	return city, city.checkPhotosExist()
}
