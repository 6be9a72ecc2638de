package datasets

import (
	"errors"
	"strings"
	"testing"
)

func TestAmbiguousFilesStopWithTheirCause(t *testing.T) {
	const lodes = "w_geocode,h_geocode,S000\n"
	for name, c := range map[string]struct {
		files contents
		want  string // parts of the message, joined by " … "
	}{
		"swapped":             {replaced("pois.csv", "lon,lat", "lat,lon"), `pois.csv, line 2, column "lon", value "41.85" … look swapped`},
		"swapped past 90":     {contents{"pois.csv": "lon,lat\n31.2,121.5\n"}, `pois.csv, line 2, column "lat", value "121.5" … look swapped`},
		"swapped trips":       {contents{"flows.csv": "o_lat,o_lon,d_lat,d_lon\n-87.65,41.85,-87.55,41.85\n"}, "flows.csv, line 2 … look swapped"},
		"swapped targets":     {contents{"targets.csv": "lat,lon,v\n-87.65,41.85,1\n"}, "targets.csv, line 2 … look swapped"},
		"projected":           {contents{"pois.csv": "x,y\n446000,4633000\n"}, `line 2, column "x", value "446000" … projected … crs:`},
		"unknown system":      {contents{settingsFile: "pois: {crs: Mars2000}"}, "pois.csv … Mars2000"},
		"duplicate region":    {replaced("regions.geojson", "000300", "000100"), `regions.geojson, line 4 … column "id", value "06001000100" … duplicate … line 2`},
		"duplicate target":    {replaced("targets.csv", "000300", "000100"), "targets.csv, line 4 … duplicate … line 2"},
		"duplicate home":      {replaced("residences.csv", "h2", "h1"), `residences.csv, line 3, column "id", value "h1" … duplicate`},
		"lost zero":           {replaced("targets.csv", "06001000200", "6001000200"), `targets.csv, line 3, column "id", value "6001000200" … leading zero`},
		"regions lost zero":   {replaced("regions.geojson", `"06001000100"`, "6001000100"), "line 2 … leading zero"},
		"lost zero, dropping": {withSettings(replaced("flows.csv", "06001000300", "6001000300"), "flows: {drop_unknown: true}"), "flows.csv, line 4 … leading zero"},
		"lost zero in LODES":  {contents{"flows.csv": lodes + "60010002001001,60010001001001,2\n"}, "line 2 … leading zero"},
		"rounded id":          {replaced("flows.csv", "06001000300", "1.7E+10"), `flows.csv, line 4, column "from", value "1.7E+10" … ids as text`},
		"null geometry":       {replaced("regions.geojson", `{"type":"Polygon","coordinates":[[[-87.6,41.8],[-87.5,41.8],[-87.5,41.9],[-87.6,41.9],[-87.6,41.8]]]}`, "null"), "regions.geojson, line 3 … null"},
		"null vertex":         {replaced("regions.geojson", "[-87.2,41.9]", "[null,41.9]"), "regions.geojson, line 4 … null"},
		"points as regions":   {contents{"regions.geojson": "", "regions.csv": "id,wkt\na,POINT (1 2)\n"}, "line 2 … needs polygons"},
		"no position":         {replaced("pois.csv", "41.82", ""), `pois.csv, line 4, column "lat" … drop_unplaced: true`},
		"negative flow":       {replaced("flows.csv", ",3\n", ",-3\n"), `flows.csv, line 2, column "weight", value "-3" … negative`},
		"negative count":      {replaced("poi_counts.csv", ",2\n", ",-2\n"), "poi_counts.csv, line 2 … negative"},
		"unknown in flows":    {replaced("flows.csv", "200,3", "900,3"), `flows.csv, line 2, column "to" … unknown id "06001000900" … drop_unknown: true`},
		"unknown in counts":   {replaced("poi_counts.csv", "06001000300", "x"), `poi_counts.csv, line 4 … unknown id "x"`},
		"unknown in matrix":   {contents{"flows.csv": "id,06001000100,x\n06001000100,1,2\n"}, `line 2, column "x" … unknown id "x"`},
		"totals row":          {contents{"targets.csv": town["targets.csv"] + "Total,1,2\n"}, `line 5 … unknown id "Total"`},
		"unknown POI":         {contents{"reviews.csv": "poi,rating,text\np9,4,Fine\n"}, `reviews.csv, line 2 … unknown id "p9"`},
		"unknown residence":   {contents{"photo_features.csv": "residence,f0\nh9,1\n"}, `line 2 … unknown id "h9"`},
		"another city":        {contents{"pois.csv": "lon,lat\n2.35,48.85\n"}, "pois.csv, line 2 … joins to nothing"},
		"far districts":       {contents{"districts.csv": "id,wkt\nd,\"POLYGON ((0 0,1 0,1 1,0 0))\"\n"}, "districts.csv … joins to nothing"},
		"another state":       {contents{"flows.csv": lodes + "170310101001001,170310101001001,2\n"}, "flows.csv … joins to nothing"},
		"no rows":             {contents{"pois.csv": "lon,lat\n"}, "pois.csv: it has no rows"},
		"missing file":        {contents{settingsFile: "pois: shops.csv"}, "shops.csv: file does not exist"},
		"missing photo":       {contents{"photos.csv": "lon,lat,path\n-87.65,41.85,a.jpg\n"}, "photos.csv, line 2 … a.jpg"},
		"missing column":      {replaced("pois.csv", "lon,", "east,"), `no column for lon among "east", "lat" … columns: {lon: NAME}`},
		"two id columns":      {replaced("targets.csv", "id,income", "GEOID10,GEOID20"), "could each be id"},
		"unusual weight":      {replaced("flows.csv", "weight", "commuters"), `is the column "commuters" its weight`},
		"slip in a label":     {replaced("targets.csv", "30.5", "3O.5"), `line 2, column "age", value "3O.5": it is not a number`},
		"either mark":         {contents{"targets.csv": "id;income\n06001000100;1,200\n"}, `line 2, column "income", value "1,200" … decimal:`},
		"undeclared text":     {replaced("pois.csv", "é", "\xe9"), `pois.csv, line 2, column "name" … declare its encoding`},
		"ten stars":           {contents{"reviews.csv": "lon,lat,rating,text\n-87.65,41.85,9,Fine\n"}, `column "rating", value "9" … 1 to 5`},
		"missing feature":     {replaced("photo_features.csv", "0.25", "NA"), `line 3, column "f0" … missing`},
		"two files":           {contents{"flows.tsv": "x"}, "flows.csv and flows.tsv"},
		"unknown key":         {contents{settingsFile: "pois:\n  file: pois.csv\n  csr: BD-09\n"}, `city.yaml: line 3: unknown field "csr" … crs`},
		"unknown layer":       {contents{settingsFile: "poi: pois.csv\n"}, `line 1: unknown field "poi"`},
		"unknown key in list": {contents{settingsFile: "targets:\n- file: targets.csv\n  pol: sum\n"}, `line 3: unknown field "pol"`},
		"unknown role":        {contents{settingsFile: "pois: {columns: {kind: category}}"}, `declares "kind" … category`},
		"misplaced setting":   {contents{settingsFile: "pois: {tiles: 500}"}, "pois: tiles and hexagons are for regions"},
		"no class":            {contents{settingsFile: "layers: [{name: x, file: pois.csv}]"}, "must be point, reciprocal or directed"},
		"settings, no file":   {contents{settingsFile: "reviews: {crs: BD-09}"}, "reviews: it has settings but no file"},
		"too many tiles":      {contents{settingsFile: "regions: {tiles: 1}"}, "past the limit"},
		"deep brackets":       {contents{settingsFile: "pois: " + strings.Repeat("[", 60_000)}, "nested deeper"},
		"deep lists":          {contents{settingsFile: "layers:\n" + strings.Repeat("- ", 30_000)}, "nested deeper"},
		"huge settings":       {contents{settingsFile: strings.Repeat("[", maxSettingsBytes+1)}, "larger than the limit"},
		"nothing to embed":    {contents{"regions.geojson": "", "residences.csv": ""}, "neither regions nor residences"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Load(t.Context(), folderOf(t, town, c.files))
			assertError(t, err, strings.Split(c.want, " … ")...)
			if strings.Contains(c.want, "unknown id") && !errors.Is(err, ErrUnknownID) {
				t.Errorf("%v does not wrap ErrUnknownID", err)
			}
		})
	}
}

// FuzzFolder replaces one file of the town: the result is an error or a city whose rows add up.
func FuzzFolder(f *testing.F) {
	names := []string{settingsFile, "pois.csv", "poi_counts.csv", "flows.csv", "residences.csv", "photo_features.csv", "targets.csv", "reviews.csv", "districts.csv"}
	for i, name := range names {
		f.Add(uint8(i), town[name])
		for _, files := range spellings() {
			if files[name] != "" {
				f.Add(uint8(i), files[name])
			}
		}
	}
	f.Add(uint8(0), "regions: {hexagons: 9000}\nlayers: [{name: a, class: point, file: pois.csv}]")
	f.Add(uint8(7), "lon,lat,rating,text\n-87.65,41.85,4,Fine\n")
	f.Add(uint8(8), "id,wkt\nd,\"POLYGON ((-87.7 41.8,-87.6 41.8,-87.6 41.9,-87.7 41.8))\"\n")
	f.Fuzz(func(t *testing.T, file uint8, content string) {
		name := names[int(file)%len(names)]
		if name == settingsFile { // which must not name files outside the folder
			content = strings.NewReplacer("/", "_", `\`, "_").Replace(content)
		}
		city, err := Load(t.Context(), folderOf(t, town, contents{name: content}))
		if err != nil {
			return
		}
		for _, layer := range city.Report.Layers {
			if layer.Joined < 0 {
				t.Fatalf("the rows do not add up:\n%v", city.Report)
			}
		}
	})
}
