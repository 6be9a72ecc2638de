"""Reads a folder's regions and POIs and joins them with GeoPandas: a speed peer for datasets.Load.

join_geopandas.py CITY

It prints its time last, which leaves out imports.
"""
import sys
import time
from pathlib import Path

import geopandas as gpd
import pandas as pd

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    began = time.perf_counter()
    regions = gpd.read_file(folder / "regions.geojson", use_arrow=True)
    pois = pd.read_csv(folder / "pois.csv", engine="pyarrow")
    joined = gpd.GeoDataFrame(pois, geometry=gpd.points_from_xy(pois.lon, pois.lat), crs=4326).sjoin(regions)
    print(f"{len(joined)} points joined\n{time.perf_counter() - began:.3f}")
