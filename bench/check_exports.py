"""Opens the exports of package embedding's tests as their users would, and checks what is in them.

check_exports.py FOLDER
"""

import json
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import shapely

IDS = ["01", "02", "03"]
VECTORS = np.array([[0.1, -2.5e-9, 3], [1 / 3, 3.4e38, 0], [7, 8, 9]], dtype=np.float32)


def check_shapes(folder: Path) -> None:
    for extension, read in (("geojson", gpd.read_file), ("geoparquet", gpd.read_parquet), ("parquet", gpd.read_parquet)):
        vectors, results, circles = (read(folder / f"{name}.{extension}") for name in "vtc")
        assert list(vectors.columns) == ["id", "e0", "e1", "e2", "geometry"]
        assert list(vectors["id"]) == IDS and vectors.crs.equals("EPSG:4326", ignore_axis_order=True)
        assert (vectors[["e0", "e1", "e2"]].to_numpy(np.float32) == VECTORS).all()
        assert vectors.geometry[1].equals(shapely.box(1, 0, 2, 1)) and results.geometry[1].equals(shapely.box(2, 0, 3, 1))
        assert list(results["cluster"]) == ["parks, lakes", "@home"] and list(results["=risk"].isna()) == [True, False]
        assert circles.geometry[0] == shapely.Point(0.8, 0.5)
    assert json.loads(pq.read_metadata(folder / "v.parquet").metadata[b"cityvec"])["provenance"]["method"] == "M3G"


def check_tables(folder: Path) -> None:
    for name in ("v.csv", "v.csv.gz"):
        table = pd.read_csv(folder / name, dtype={"id": str}).set_index("id")
        assert list(table.index) == IDS and (table.to_numpy(np.float32) == VECTORS).all()
    sheet = openpyxl.load_workbook(folder / "t.xlsx").worksheets[0]
    assert [(sheet[cell].value, sheet[cell].data_type) for cell in ("B1", "A2")] == [("=risk", "s"), ("01", "s")]
    assert (np.load(folder / "v.npy") == VECTORS).all() and np.load(folder / "t.npy")[1].tolist() == [-0.1, 0]
    model = np.load(folder / "v.cityvec")
    assert (model["vectors"] == VECTORS).all() and json.loads(model["cityvec.json"])["embedding"]["ids"] == IDS


if __name__ == "__main__":
    check_shapes(Path(sys.argv[1]))
    check_tables(Path(sys.argv[1]))
