"""Has GeoPandas write one made-up layer in many formats and coordinate systems.

geofile_cases.py OUT   fills the folder OUT, for the tests of internal/geofile
"""

import sys
import warnings
import zipfile
from pathlib import Path

import geopandas as gpd
import shapely
from shapely import MultiPolygon, Polygon


def box(west: float, south: float, side: float) -> Polygon:
    return shapely.box(-87.7 + west / 100, 41.8 + south / 100, -87.7 + (west + side) / 100, 41.8 + (south + side) / 100)


def layer() -> gpd.GeoDataFrame:
    lake = box(2, 0, 5).difference(box(3, 1, 3))
    island_with_pond = box(3.5, 1.5, 2).difference(box(4, 2, 1))
    return gpd.GeoDataFrame(
        {"id": ["007", "010", "011"], "name": ["徐汇", "Zoë's, \"x\"", None], "geoid": [17031010100.0, 0.25, None]},
        geometry=[box(0, 0, 1), MultiPolygon([lake, island_with_pond]), None],
        crs=4326,
    )


def write(out: Path) -> None:
    for code in (4326, 3857, 32616, 3435, 26971):
        projected = layer().to_crs(code)
        for extension in ("geojson", "shp", "gpkg"):
            projected.to_file(out / f"{code}.{extension}")
        projected.to_parquet(out / f"{code}.parquet", write_covering_bbox=code == 3857)
    tall = layer().set_geometry(layer().force_3d(180))
    for extension in ("geojson", "shp", "gpkg"):
        tall.to_file(out / f"heights.{extension}")
    tall.to_parquet(out / "heights.parquet")
    layer().to_file(out / "gbk.shp", encoding="gb18030")
    with zipfile.ZipFile(out / "packed.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for part in out.glob("3435.*"):
            packed.write(part, f"folder/{part.name.upper()}")
        packed.writestr("__MACOSX/folder/._3435.SHP", "a resource fork")
    other = out / "other"
    other.mkdir()
    for name in ("first", "second"):
        layer().assign(id=name).to_file(other / "layers.gpkg", layer=name)
    layer().to_crs(26716).to_file(other / "nad27.shp")
    layer().to_parquet(other / "arrow.parquet", geometry_encoding="geoarrow")
    points = gpd.GeoDataFrame({"id": ["a"]}, geometry=gpd.points_from_xy([-87.7], [41.8], [5]), crs=4326).to_crs(3435)
    for extension in ("shp", "gpkg"):
        points.to_file(other / f"points.{extension}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    write(Path(sys.argv[1]))
