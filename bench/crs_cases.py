"""Prints PROJ's answers for internal/crs to be tested against, one JSON object a line.

crs_cases.py CODE...   those systems, in every notation
crs_cases.py every N   one in N of the systems that the registry supports, by code and as a .prj file
"""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
import pyproj


def case(code: str, every_notation: bool) -> dict[str, object] | None:
    name = f"{'ESRI' if int(code) > 100000 else 'EPSG'}:{code}"
    crs = pyproj.CRS(name)
    if crs.area_of_use is None or crs.geodetic_crs is None:
        return None
    west, south, east, north = crs.area_of_use.bounds
    shares = np.array([0.5, 0.2, 0.75])
    lon = (west + shares * ((east - west) % 360 or 360) + 180) % 360 - 180
    lat = south + shares[[0, 2, 1]] * (north - south)
    x, y = pyproj.Transformer.from_crs(crs.geodetic_crs, crs, always_xy=True).transform(lon, lat)
    wgs84 = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(x, y)
    notations = [name]
    for version in ["WKT1_ESRI", "WKT1_GDAL", "WKT2_2019"] if every_notation else ["WKT1_ESRI"]:
        try:
            notations.append(crs.to_wkt(version))
        except pyproj.exceptions.CRSError:
            continue  # the notation cannot express this system
    if every_notation:
        notations.append(crs.to_json())
    return {"notations": notations, "from": np.c_[x, y].tolist(), "to": np.transpose(wgs84).tolist()}


if __name__ == "__main__":
    codes = sys.argv[1:]
    if everything := codes[0] == "every":
        lines = gzip.decompress(Path("internal/crs/registry.tsv.gz").read_bytes()).decode().splitlines()
        codes = [line.split("\t")[0] for line in lines if line[0].isdigit() and line.count("\t") > 1][:: int(codes[1])]
    for code in codes:
        if found := case(code, not everything):
            print(json.dumps(found))
