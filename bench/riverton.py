"""Writes the synthetic town of the notebook "Bring your own city", spelt as people save files.

python bench/riverton.py notebooks/riverton
"""

import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

CRS = "EPSG:32631"  # UTM zone 31N
CENTRE = np.array([500_000.0, 6_100_000.0])  # in the North Sea, where no town is
TRADES = {  # how each follows the two hidden traits: wealth and nearness to the centre
    "Café": (0.8, 1.0),
    "Florist": (1.5, 0.0),
    "Gallery": (1.5, 1.0),
    "Golf shop": (1.5, -1.5),
    "Grocer": (0.0, 0.0),
    "Launderette": (-1.2, 0.5),
    "Pawnbroker": (-1.5, 0.8),
    "Scrapyard": (-1.5, -1.5),
}


def scatter(rng: np.random.Generator, town: shapely.Polygon, count: int) -> np.ndarray:
    points = CENTRE + rng.uniform(-5000, 5000, (10 * count, 2))
    return points[shapely.contains_xy(town, *points.T)][:count]


def traits(points: np.ndarray) -> np.ndarray:
    x, y = ((points - CENTRE) / 1000).T
    return np.column_stack([np.sin(x + 0.5 * y) * np.cos(0.8 * y), 1 - np.hypot(x, y) / 2.5])


def main(folder: Path) -> None:
    rng = np.random.default_rng(1)
    angle = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    radius = 3800 + 500 * np.sin(3 * angle) + 300 * np.cos(5 * angle)
    town = shapely.Polygon(CENTRE + np.column_stack([radius * np.cos(angle), 0.8 * radius * np.sin(angle)]))
    cells = shapely.voronoi_polygons(shapely.MultiPoint(scatter(rng, town, 90)), extend_to=town)
    shapes = [cell.intersection(town) for cell in cells.geoms]
    codes = [f"{101 + i:05d}" for i in range(len(shapes))]
    gpd.GeoDataFrame({"WARD_CODE": codes}, geometry=shapes, crs=CRS).to_file(folder / "wards.shp")

    # As a spreadsheet in continental Europe saves it: a byte order mark, semicolons, decimal commas.
    points = scatter(rng, town, 1500)
    odds = traits(points) @ np.array(list(TRADES.values())).T
    trades = np.array(list(TRADES))[np.argmax(odds + rng.gumbel(size=odds.shape), axis=1)]
    places = gpd.GeoSeries(shapely.points(points), crs=CRS).to_crs(4326)
    shops = pd.DataFrame({"Trade": trades, "Latitude": places.y.round(5), "Longitude": places.x.round(5)})
    shops.to_csv(folder / "shops.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig", lineterminator="\r\n")

    # As a report exports it: a title above the header, currency, and gaps.
    points = scatter(rng, town, 1200)
    prices = np.round(300 * np.exp(traits(points) @ [0.35, 0.2] + rng.normal(0, 0.12, len(points)))) * 1000
    spelt = ["NA" if rng.random() < 0.02 else f"${price:,.0f}.00" for price in prices]
    places = gpd.GeoSeries(shapely.points(points), crs=CRS).to_crs(4326)
    sales = pd.DataFrame({"lng": places.x.round(5), "lat": places.y.round(5), "Price": spelt})
    (folder / "sales.csv").write_text("House sales in Riverton (synthetic)\n\n" + sales.to_csv(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
