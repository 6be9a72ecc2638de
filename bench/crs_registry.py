"""Writes internal/crs/registry.tsv.gz from the EPSG Dataset that pyproj carries.

A datum is kept when one Helmert shift, stated to be good to 4 m, stays within 3 m of PROJ across
its area. Run it from the root of the checkout.
"""

import gzip
import math
import re
import sqlite3
from pathlib import Path
from typing import Any

import numpy as np
import pyproj

Row = tuple[Any, ...]
DB = sqlite3.connect(Path(pyproj.datadir.get_data_dir()) / "proj.db")
METHODS = {9807, 9802, 9801, 9822, 9820, 9804, 9805, 1024, 9809, 9812, 9815}
ROLES = {
    "lat0": (8801, 8811, 8821),
    "lon0": (8802, 8812, 8822),
    "lat1": (8823,),
    "lat2": (8824,),
    "k": (8805, 8815),
    "x0": (8806, 8816, 8826),
    "y0": (8807, 8817, 8827),
    "azimuth": (8813,),
    "skew": (8814,),
}
# Frames that lie within about two metres of WGS84, whether or not EPSG lists a shift.
MODERN = re.compile(r"NAD83|[NPCM]ATRF|ETRS89|ETRF|ITRF|IG[Sb]\d|WGS 84|China Geodetic|JGD20|GDA|SIRGAS|KGD")
WITHDRAWN = set(DB.execute("select code from geodetic_crs where deprecated"))
NO_SHIFT = [0.0] * 7


def key(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.removeprefix("D_").replace("+", "plus").lower()).removesuffix("ensemble")


def centres(code: int) -> list[tuple[float, float]]:
    """The middle of the area of a geographic system, and of each system projected from it."""
    rows = DB.execute(
        """select distinct south_lat, north_lat, west_lon, east_lon from usage u join extent e
        on e.auth_name = u.extent_auth_name and e.code = u.extent_code
        where object_auth_name = 'EPSG' and south_lat is not null and object_table_name like '%_crs'
        and (object_code = ?1 or object_code in (select code from projected_crs where geodetic_crs_code = ?1))""",
        (code,),
    )
    return [((s + n) / 2, (w + ((e - w) % 360 or 360) / 2 + 180) % 360 - 180) for s, n, w, e in rows]


def helmert(code: int) -> list[float] | None:
    """The shift as TOWGS84 has it: metres, position-vector arc seconds and parts per million."""
    operation = pyproj.crs.CoordinateOperation.from_epsg(code)
    if operation.method_code not in {"9603", "9606", "9607"}:
        return None
    si = [p.value * p.unit_conversion_factor for p in operation.params] + [0.0] * 4
    sign = -1 if operation.method_code == "9607" else 1
    return si[:3] + [sign * math.degrees(r) * 3600 + 0.0 for r in si[3:6]] + [si[6] * 1e6]


def shift_of(code: int, name: str) -> list[float] | None:
    """The listed shift that is closest to what PROJ does, which may vary from place to place."""
    modern = bool(MODERN.match(name))
    listed = DB.execute(
        """select code from helmert_transformation where auth_name = 'EPSG' and not deprecated
        and source_crs_code = ? and target_crs_code = 4326 and accuracy <= 4 order by accuracy, code""",
        (code,),
    ).fetchall()
    shifts = {operation: shift for (operation,) in listed if (shift := helmert(operation))}
    if not shifts:
        return NO_SHIFT if modern else None
    lat, lon = np.transpose(centres(code))
    wanted_lat, wanted_lon = pyproj.Transformer.from_crs(code, 4326).transform(lat, lon)

    def misses(operation: int | None) -> Any:
        moved = pyproj.Transformer.from_pipeline(f"EPSG:{operation}").transform(lat, lon) if operation else (lat, lon)
        return pyproj.Geod(ellps="WGS84").inv(moved[1], moved[0], wanted_lon, wanted_lat)[2]

    best = min([None, *shifts] if modern else list(shifts), key=lambda operation: float(misses(operation).mean()))
    if best is None:
        return NO_SHIFT
    return shifts[best] if modern or misses(best).max() <= 3 else None


def digits(value: float) -> str:
    return f"{value:.14g}"


def datums() -> tuple[list[str], set[str]]:
    lines: dict[str, str] = {}
    for code, name, datum in DB.execute(
        """select code, name, datum_code from geodetic_crs
        where auth_name = 'EPSG' and type = 'geographic 2D' and not deprecated order by code"""
    ).fetchall():
        crs = pyproj.CRS.from_epsg(code)
        shift = shift_of(code, name)
        if shift is None or crs.datum is None or crs.ellipsoid is None or not is_plain(crs):
            continue
        aliases = DB.execute("select alt_name from alias_name where table_name = 'geodetic_datum' and code = ?", (datum,))
        values = [crs.ellipsoid.semi_major_metre, crs.ellipsoid.inverse_flattening, *shift]
        for alias in [crs.datum.name, *(row[0] for row in aliases)]:
            lines.setdefault(key(alias), "\t".join([crs.datum.name, *map(digits, values)]))
    lines.pop("", None)
    return [f"datum:{k}\t{line}" for k, line in sorted(lines.items())], set(lines)


def is_plain(crs: pyproj.CRS) -> bool:
    """Degrees from Greenwich, and axes that point east and north."""
    base = crs.geodetic_crs
    if base is None or base.prime_meridian is None or base.prime_meridian.longitude != 0:
        return False
    directions = {axis.direction for axis in crs.axis_info[:2]}
    return base.axis_info[0].unit_name.lower().startswith("degree") and directions == {"east", "north"}


def describe(crs: pyproj.CRS, known: set[str]) -> list[str]:
    if crs.datum is None or key(crs.datum.name) not in known or not is_plain(crs):
        return []
    if crs.geodetic_crs is None or (crs.geodetic_crs.to_json_dict().get("id", {}).get("code"),) in WITHDRAWN:
        return []  # its datum may share only its name with the one that is known
    conversion = crs.coordinate_operation
    if conversion is None:
        return [key(crs.datum.name), "", "1"]
    if not conversion.method_code.isdigit() or int(conversion.method_code) not in METHODS:
        return []
    fields = [key(crs.datum.name), conversion.method_name, digits(crs.axis_info[0].unit_conversion_factor)]
    for parameter in conversion.params:
        (role,) = [role for role, codes in ROLES.items() if int(parameter.code) in codes]
        value = parameter.value * parameter.unit_conversion_factor
        fields.append(f"{role}={digits(math.degrees(value) if parameter.unit_category == 'angular' else value)}")
    return fields


def systems(known: set[str]) -> list[str]:
    rows: list[Row] = DB.execute(
        """select auth_name, code, name from projected_crs
        where auth_name = 'EPSG' or auth_name = 'ESRI' and code between 102000 and 102799
        union select auth_name, code, name from geodetic_crs where auth_name = 'EPSG' and type like 'geographic%'
        order by code"""
    ).fetchall()
    return ["\t".join([str(code), name, *describe(pyproj.CRS(f"{authority}:{code}"), known)]) for authority, code, name in rows]


if __name__ == "__main__":
    datum_lines, keys = datums()
    (version,) = DB.execute("select value from metadata where key = 'EPSG.VERSION'").fetchone()
    text = "\n".join([f"# Derived from the EPSG Dataset {version}, owned by IOGP", *datum_lines, *systems(keys), ""])
    Path("internal/crs/registry.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
