package datasets

import (
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/cityvec/cityvec/internal/testkit"
)

// respelt returns the town with one change made to every table.
func respelt(change func(string) string) contents {
	files := contents{}
	for name, content := range town {
		if strings.HasSuffix(name, ".csv") {
			files[name] = change(content)
		}
	}
	return files
}

// replaced returns one file of the town with pairs of old and new text replaced.
func replaced(name string, pairs ...string) contents {
	return contents{name: strings.NewReplacer(pairs...).Replace(town[name])}
}

func withSettings(files contents, settings string) contents {
	files[settingsFile] = settings
	return files
}

func reversedRows(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, j := 1, len(lines)-1; i < j; i, j = i+1, j-1 {
		lines[i], lines[j] = lines[j], lines[i]
	}
	return strings.Join(lines, "\n")
}

func spellings() map[string]contents {
	latin, _ := charmap.Windows1252.NewEncoder().String(town["pois.csv"])
	return map[string]contents{
		"byte order marks": respelt(func(s string) string { return "\ufeff" + s }),
		"UTF-16": respelt(func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		}),
		"CRLF":           respelt(strings.NewReplacer("\n", "\r\n").Replace),
		"decimal commas": respelt(strings.NewReplacer(", B", ", B", ",", ";", ".", ",").Replace),
		"tabs":           respelt(strings.NewReplacer(", B", ", B", ",", "\t").Replace),
		"titles":         respelt(func(s string) string { return "Survey of 2020\nExported:,today\n\n" + s }),
		"empty rows":     respelt(strings.NewReplacer("\n", "\n\n,,\n").Replace),
		"reversed rows":  respelt(reversedRows),
		"pandas index":   {"targets.csv": ",id,income,age\n0,06001000100,51200.0,30.5\n1,06001000200,,41.0\n2,06001000300,1200.0,28.25\n"},
		"usual names": {
			"regions.geojson": strings.ReplaceAll(town["regions.geojson"], `"id"`, `"GEOID"`),
			"pois.csv":        strings.Replace(town["pois.csv"], "lon,lat,name,category,rating", "lng,Latitude,NAME,Categories,Stars", 1),
			"flows.csv":       strings.Replace(town["flows.csv"], "from,to,weight", "Origin,Destination,Trips", 1),
		},
		"file names in capitals": {"pois.csv": "", "POIs.CSV": town["pois.csv"]},
		"declared names": withSettings(contents{"pois.csv": "", "data/shops.txt": strings.Replace(town["pois.csv"], "lon,lat", "e,n", 1)},
			"\ufeffpois:\r\n  file: data\\shops.txt\r\n  columns: {lon: e, lat: n}\r\ntargets: targets.csv\r\n"),
		"declared encoding":  withSettings(contents{"pois.csv": latin}, "pois: {encoding: windows-1252}"),
		"NA and currency":    replaced("targets.csv", "51200", `"$51,200"`, ",,", ",NA,", "1200", `"$1,200"`),
		"NA and 2.0 in text": replaced("pois.csv", "bar,,", "bar,NA,NA", "East,,", "East,NA,", "4.5,2", "4.5,2.0"),
		"Census download":    replaced("targets.csv", "id,income,age\n", "GEO_ID,income,age\nGeography,Income,Age\n", "0600", "1400000US0600", ",,", ",-666666666,"),
		"ids as formulas":    replaced("targets.csv", "06001000100", `"=""06001000100"""`),
		"Z coordinates":      replaced("regions.geojson", ",41.8]", ",41.8,180]", ",41.9]", ",41.9,181.5]"),
		"WKT": {"regions.geojson": "", "regions.csv": `WKT,id
"MULTIPOLYGON (((-87.3 41.8,-87.2 41.9,-87.2 41.8,-87.3 41.8)),((-87.4 41.9,-87.4 41.8,-87.5 41.8,-87.5 41.9,-87.4 41.9)))",06001000300
"POLYGON Z ((-87.6 41.8 1,-87.5 41.8 1,-87.5 41.9 1,-87.6 41.9 1,-87.6 41.8 1))",06001000200
"POLYGON ((-87.7 41.8,-87.6 41.8,-87.6 41.9,-87.7 41.9,-87.7 41.8),(-87.68 41.82,-87.69 41.82,-87.69 41.81,-87.68 41.81,-87.68 41.82))",06001000100
`, "photo_features.csv": "f1,geometry,f0\n1,POINT (-87.65 41.84),0.5\n-2,POINT (-87.55 41.84),0.25\n"},
		"categories in other case": {"poi_counts.csv": strings.Replace(town["poi_counts.csv"], "bank", "Bank.", 1), "pois.csv": strings.Replace(town["pois.csv"], ",bar,", ",BAR,", 1)},
		"wide counts":              {"poi_counts.csv": "id,school,bank\n06001000100,1,2\n06001000200,0,\n06001000300,0,1200\n"},
		"matrix":                   {"flows.csv": ",06001000300,06001000100,06001000200\n06001000100,0,0,3\n06001000200,,1,0\n06001000300,2,0,0\n"},
		"one row a trip":           {"flows.csv": "from,to\n" + strings.Repeat("06001000100,06001000200\n", 3) + "06001000200,06001000100\n" + strings.Repeat("06001000300,06001000300\n", 2)},
		"raw trips": {"flows.csv": "pickup_longitude,pickup_latitude,dropoff_longitude,dropoff_latitude,count\n" +
			"-87.65,41.85,-87.55,41.85,2\n-87.61,41.89,-87.51,41.81,1\n-87.55,41.85,-87.6,41.85,1\n-87.45,41.85,-87.21,41.81,2\n-87.65,41.85,0,0,9\n,,-87.65,41.85,9\n"},
		"LODES": {"flows.csv": "w_geocode,h_geocode,S000,SA01,createdate\n060010002001001,060010001001001,2,0,20230321\n060010002002004,060010001003001,1,1,20230321\n" +
			"060010001001001,060010002001001,1,0,20230321\n060010003001001,060010003001002,2,0,20230321\n060750101001001,060010001001001,7,0,20230321\n"},
		"two files of targets": withSettings(contents{"targets.csv": "id,income\n06001000300,1200\n06001000100,51200\n",
			"ages.csv": "id,age\n06001000100,30.5\n06001000200,41\n06001000300,28.25\n"}, "targets: [targets.csv, ages.csv]"),
		"rows that may be dropped": withSettings(contents{"flows.csv": town["flows.csv"] + "06001000100,17031010100,5\n", "pois.csv": town["pois.csv"] + ",,Nowhere,bar,,\n"},
			"flows: {drop_unknown: true}\npois: {drop_unplaced: true}"),
	}
}

func TestEverySpellingGivesTheSameCity(t *testing.T) {
	want := loaded(t, folderOf(t, town))
	for name, files := range spellings() {
		t.Run(name, func(t *testing.T) { assertSame(t, loaded(t, folderOf(t, town, files)), want) })
	}
}

// rewrite has other tools save the town in the first folder again, in each of the others.
const rewrite = `
import sys
from pathlib import Path
import geopandas as gpd, numpy as np, pandas as pd

town = Path(sys.argv[1])
regions = gpd.read_file(town / "regions.geojson")
tables = {p.stem: pd.read_csv(p, dtype={"id": str, "from": str, "to": str}) for p in town.glob("*.csv")}
def points(name):
    t = tables[name]
    return gpd.GeoDataFrame(t.drop(columns=["lon", "lat"]), geometry=gpd.points_from_xy(t.lon, t.lat), crs=4326)

for name, out in zip(sys.argv[2::2], map(Path, sys.argv[3::2])):
    def fresh(stem, ending):
        for old in out.glob(stem + ".*"):
            old.unlink()
        return out / (stem + ending)
    if name in (".shp", ".gpkg", ".geojson"):
        for stem, frame in ("regions", regions), ("pois", points("pois")), ("residences", points("residences")):
            frame.to_file(fresh(stem, name))
    elif name == ".zip":
        regions.to_file(fresh("regions", ".shp.zip"))
        (out / "regions.shp.zip").rename(out / "regions.zip")
    elif name == "GeoParquet":
        regions.to_parquet(fresh("regions", ".parquet"))
        points("pois").to_parquet(fresh("pois", ".parquet"))
    elif name == "WKT":
        regions.to_csv(fresh("regions", ".csv"))
        points("pois").to_csv(fresh("pois", ".csv"))
    elif name == "lists":
        photos, pois = tables["photo_features"], tables["pois"]
        photos[["lon", "lat"]].assign(features=photos[["f0", "f1"]].values.tolist()).to_parquet(fresh("photo_features", ".parquet"))
        pois.assign(category=pois.category.str.split("|")).to_parquet(fresh("pois", ".parquet"))
    elif name == ".npy":
        ids = regions.id[::-1]
        ids.to_csv(out / "order.csv", index=False)
        matrix = tables["flows"].pivot(index="from", columns="to", values="weight").reindex(index=ids, columns=ids)
        np.save(fresh("flows", name), matrix.fillna(0).to_numpy(int))
        np.save(fresh("targets", name), tables["targets"].set_index("id").loc[ids].to_numpy())
        (out / "city.yaml").write_text("flows: {ids: order.csv}\ntargets: {ids: order.csv, names: [income, age]}")
    else:
        for stem, table in tables.items():
            {".xlsx": table.to_excel, ".parquet": table.iloc[[1, 0, *range(2, len(table))]].to_parquet, ".csv.gz": table.to_csv}[name](fresh(stem, name))
`

func TestEveryFormatGivesTheSameCity(t *testing.T) {
	python := testkit.Python(t, "geopandas", "pyarrow", "openpyxl")
	original, folders := folderOf(t, town), map[string]string{}
	arguments := []string{"-c", rewrite, original}
	for _, format := range []string{".geojson", ".shp", ".zip", ".gpkg", "GeoParquet", "WKT", "lists", ".npy", ".xlsx", ".parquet", ".csv.gz"} {
		folders[format] = folderOf(t, town)
		arguments = append(arguments, format, folders[format])
	}
	if output, err := exec.CommandContext(t.Context(), python, arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	want := loaded(t, original)
	for format, folder := range folders {
		t.Run(format, func(t *testing.T) { assertSame(t, loaded(t, folder), want) })
	}
}
