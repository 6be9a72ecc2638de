package datasets

// SettingsTemplate is a city.yaml for a new project. As it stands it changes nothing; each
// setting works once the # before it is removed.
const SettingsTemplate = `## Files named after their layers need no entry here: regions.geojson, districts.geojson,
## residences.csv, pois.csv, poi_counts.csv, reviews.csv, photos.csv, photo_features.csv,
## flows.csv and targets.csv, in any supported format. Run "cityvec check ." after each change.

#name: my-city

## Polygons: GeoJSON, Shapefile (zipped too), GeoPackage, GeoParquet, or a table with WKT.
#regions:
#  file: tracts.geojson
#  columns: {id: tract_code}
## To cover them with cells 500 m across, add "tiles: 500" or "hexagons: 500".

## Tables: CSV, TSV (gzipped too), xlsx, Parquet or npy.
#pois:
#  file: shops.csv
#  columns: {lon: east, lat: north, category: trade}
#  crs: EPSG:4326          # or a projected system, GCJ-02 or BD-09
#  encoding: windows-1252
#  decimal: ","
#  drop_unplaced: true     # drop and count rows with no position

## Pairs of ids, a matrix, raw trips with two positions, or a LODES file.
#flows:
#  file: commutes.csv
#  columns: {from: lives_in, to: works_in, weight: people}
#  drop_unknown: true      # drop and count rows that name other regions

## Labels to score against. Training never sees them.
#targets:
#  - file: census.csv
#    values: [income]
#    classes: [zoning]
#  - file: incidents.csv   # points, pooled by mean, median, sum or count
#    pool: count

## Further data, of class point, reciprocal or directed.
#layers:
#  - name: trees
#    class: point
#    file: trees.csv
#    columns: {word: species}
#  - name: friendships
#    class: reciprocal
#    file: friends.csv
`
