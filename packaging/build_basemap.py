"""Pack Natural Earth shapefiles into the shipped basemap.

    python packaging/build_basemap.py FOLDER...

The folders are searched for the files named below. conda-forge's cartopy_offlinedata and Debian's
libmagics++-data hold them all between them.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import shapefile
import shapely

from stormdesk.geo.basemap import ARCHIVE, STEPS_PER_DEGREE
from stormdesk.model.basics import Array

LAYERS = {
    "fine.land": "ne_10m_land",
    "fine.coasts": "ne_10m_coastline",
    "fine.lakes": "ne_10m_lakes",
    "fine.borders": "ne_10m_admin_0_boundary_lines_land",
    "fine.states": "ne_10m_admin_1_states_provinces_lines",
    "coarse.land": "ne_50m_land",
    "coarse.coasts": "ne_50m_coastline",
    "coarse.lakes": "ne_50m_lakes",
    "coarse.borders": "ne_50m_admin_0_boundary_lines_land",
}
TOLERANCE_DEGREES = 0.003


def find(stem: str, folders: list[Path]) -> Path:
    for folder in folders:
        for path in folder.rglob(f"{stem}.shp"):
            return path
    sys.exit(f"{stem}.shp is in none of these folders")


def pack_shapes(layer: str, path: Path) -> dict[str, Array]:
    with shapefile.Reader(path) as reader:
        shapes = [shapely.geometry.shape(shape) for shape in reader.shapes() if shape.points]
    valid = shapely.make_valid(shapely.get_parts(shapes), method="structure", keep_collapsed=False)
    simple = shapely.simplify(valid, TOLERANCE_DEGREES)
    parts = shapely.get_parts(shapely.set_precision(simple, 1 / STEPS_PER_DEGREE))
    _, points, offsets = shapely.to_ragged_array(parts[~shapely.is_empty(parts)])
    # Differences between neighbours are small, so they compress well.
    steps = np.diff(np.round(points.T * STEPS_PER_DEGREE), prepend=0).astype(np.int32)
    return {
        f"{layer}.steps": np.ascontiguousarray(steps),
        **{f"{layer}.offsets{depth}": offset for depth, offset in enumerate(offsets)},
    }


def pack_towns(path: Path) -> dict[str, Array]:
    with shapefile.Reader(path, encoding="cp1252", encodingErrors="replace") as reader:
        towns = [
            ({key.lower(): value for key, value in record.as_dict().items()}, shape.points[0])
            for record, shape in zip(reader.records(), reader.shapes(), strict=True)
        ]
    towns.sort(key=lambda town: -town[0]["pop_max"])
    # cp1252 lacks some letters, which the file holds as question marks.
    names = [town["nameascii" if "?" in town["name"] else "name"] for town, _ in towns]
    places = np.round(np.array([place for _, place in towns]) * STEPS_PER_DEGREE)
    return {"towns.names": np.array(names), "towns.places": places.astype(np.int32)}


def main(folders: list[Path]) -> None:
    arrays: dict[str, Any] = pack_towns(find("ne_10m_populated_places_simple", folders))
    for layer, stem in LAYERS.items():
        arrays |= pack_shapes(layer, find(stem, folders))
    np.savez_compressed(ARCHIVE, allow_pickle=False, **arrays)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
