"""Storm cells: connected areas of strong echo."""

from dataclasses import dataclass

import contourpy
import cv2
import numpy as np

from stormdesk.geo.projection import ground_axes, unproject
from stormdesk.model.basics import Array, Time
from stormdesk.model.errors import InputError
from stormdesk.model.radar import Grid, Scan
from stormdesk.model.track import CELL_FIX


@dataclass(frozen=True)
class Settings:
    threshold_dbz: float = 35.0
    min_area_km2: float = 10.0

    def __post_init__(self) -> None:
        if not 0 < self.threshold_dbz <= 80:
            raise InputError("the threshold must be above 0 and at most 80 dBZ")
        if not self.min_area_km2 >= 0:
            raise InputError("the least area must be 0 km2 or more")


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells of one scan. Their pixels are listed in row order, each with its cell's index."""

    time: Time
    grid: Grid
    fixes: Array
    xy_km: Array
    mass: Array  # the sum of linear Z
    at_edge: Array  # whether each cell touches the end of the radar's coverage
    pixels: Array
    owners: Array


def identify(scan: Scan, settings: Settings) -> Cells:
    """Pixels at the threshold or above that touch, even at a corner, are one echo.

    An echo of the least area or more is a cell, placed at its centroid weighted by linear Z.
    """
    grid = scan.grid
    strong = scan.dbz >= settings.threshold_dbz
    count, labels, stats, centres = cv2.connectedComponentsWithStats(strong.view(np.uint8))
    km2_per_map_km2 = np.abs(
        np.linalg.det(ground_axes(grid.crs, *grid.xy_km(*np.nan_to_num(centres).T[::-1])))
    )
    # Rounded, so that ten pixels of nominally 1 km2 do not fall short by a map's small distortion.
    areas_km2 = stats[:, cv2.CC_STAT_AREA] * grid.dx_km * grid.dy_km * km2_per_map_km2
    kept = 1 + np.flatnonzero(areas_km2[1:].round(1) >= settings.min_area_km2)
    cell_of_label = np.full(count, -1)
    cell_of_label[kept] = np.arange(kept.size)

    pixels = np.flatnonzero(strong)
    owners = cell_of_label[labels.ravel()[pixels].astype(int)]
    pixels, owners = pixels[owners >= 0], owners[owners >= 0]
    dbz = scan.dbz.ravel()[pixels].astype(float)
    weights = 10 ** (dbz / 10)
    rows, columns = np.unravel_index(pixels, grid.shape)

    mass = np.bincount(owners, weights)

    def centroid(index: Array) -> Array:
        return np.bincount(owners, weights * index) / mass

    xy_km = np.column_stack(grid.xy_km(centroid(rows), centroid(columns)))
    fixes = np.empty(kept.size, CELL_FIX)
    fixes["time"], fixes["area_km2"], fixes["max_dbz"] = scan.time, areas_km2[kept], -np.inf
    fixes["lat"], fixes["lon"] = unproject(grid.crs, *xy_km.T)
    np.maximum.at(fixes["max_dbz"], owners, dbz)
    for cell, label in enumerate(kept):
        fixes["outline"][cell] = _outline(labels, int(label), stats[label], grid)
    at_edge = np.bincount(owners, _beside_no_coverage(scan.dbz, rows, columns)) > 0
    return Cells(scan.time, grid, fixes, xy_km, mass, at_edge, pixels, owners)


def _outline(labels: Array, label: int, box: Array, grid: Grid) -> Array:
    """The outer boundary, anticlockwise and closed, as (lon, lat) rows."""
    left, bottom, width, height = box[:4]
    mask = np.zeros((height + 2, width + 2))
    mask[1:-1, 1:-1] = labels[bottom : bottom + height, left : left + width] == label
    # Just under a half, so that pixels meeting at a corner stay inside one ring.
    rings = contourpy.contour_generator(z=mask).lines(0.49)
    column, row = np.asarray(min(rings, key=lambda ring: np.min(ring[:, 0]))).T
    lat, lon = unproject(grid.crs, *grid.xy_km(row + bottom - 1, column + left - 1))
    return np.column_stack([lon, lat]).astype(np.float32)


def _beside_no_coverage(dbz: Array, rows: Array, columns: Array) -> Array:
    last_row, last_column = dbz.shape[0] - 1, dbz.shape[1] - 1
    beside = (rows == 0) | (rows == last_row) | (columns == 0) | (columns == last_column)
    for down, across in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        beside |= np.isnan(
            dbz[(rows + down).clip(0, last_row), (columns + across).clip(0, last_column)]
        )
    return np.asarray(beside)
