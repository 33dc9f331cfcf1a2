"""Storm cells: connected regions of strong echo, in a volume or on a composite."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage
from skimage.segmentation import watershed

from stormdesk.cells.flow import Picture
from stormdesk.cells.properties import Voxels, measure
from stormdesk.geo.projection import ground_axes, project
from stormdesk.model.basics import Array, Time
from stormdesk.model.errors import InputError
from stormdesk.model.radar import REFLECTIVITY, Grid, Scan

TOUCHING = np.ones((3, 3, 3), bool)
LARGE = 10  # times the least size: only such an echo is divided


@dataclass(frozen=True)
class Settings:
    threshold_dbz: float = 35.0
    min_area_km2: float = 10.0
    min_volume_km3: float = 50.0
    core_dbz: float = 45.0  # at or below the threshold, no echo is divided
    linker: str = "overlap"

    def __post_init__(self) -> None:
        if not 0 < self.threshold_dbz <= 80:
            raise InputError("the threshold must be above 0 and at most 80 dBZ")
        if not (self.min_area_km2 >= 0 and self.min_volume_km3 >= 0):
            raise InputError("the least area and volume must be 0 or more")
        if self.linker not in ("overlap", "classifier"):
            raise InputError(f"no linker is called {self.linker!r}; choose overlap or classifier")


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells of one scan. Their pixels are in row order, each with its cell's index."""

    time: Time
    grid: Grid
    fixes: Array
    xy_km: Array
    axes: Array  # for each cell, the (east, north) km in one map km along x and along y
    mass: Array  # the sum of linear Z
    at_edge: Array  # whether each cell touches the end of the radar's coverage
    pixels: Array
    owners: Array
    picture: Picture

    def on_ground(self, map_km: Array) -> Array:
        """(cell, ..., x-y) vectors as (cell, ..., east-north)."""
        return np.asarray(np.einsum("c...m,cmg->c...g", map_km, self.axes))

    def on_map(self, ground_km: Array) -> Array:
        return np.asarray(np.einsum("c...g,cgm->c...m", ground_km, np.linalg.inv(self.axes)))


def identify(scan: Scan, settings: Settings) -> Cells:
    """Single linkage: points at the threshold or above that touch, even at a corner, are one echo.

    An echo of the least size or more is a cell, unless it is large and has several cores.
    """
    grid, volume = scan.grid, scan.read_volume() if scan.read_volume else None
    dbz = volume.moments[REFLECTIVITY] if volume else scan.dbz[None]
    depths = volume.depths_km if volume else np.ones(1)
    least = settings.min_volume_km3 if volume else settings.min_area_km2

    # An echo in a volume lies within one patch of the composite, so only those boxes are searched.
    strong = scan.dbz >= settings.threshold_dbz
    _, patches, boxes, centres = cv2.connectedComponentsWithStats(strong.view(np.uint8))
    axes = ground_axes(grid.crs, *grid.xy_km(*np.nan_to_num(centres).T[::-1]))
    pixel_km2 = grid.dx_km * grid.dy_km * np.abs(np.linalg.det(axes))
    big_enough = _reaches(boxes[:, cv2.CC_STAT_AREA] * pixel_km2 * depths.sum(), least)
    found = []
    for patch in 1 + np.flatnonzero(big_enough[1:]):
        left, bottom, width, height = boxes[patch, :4]
        rows, columns = slice(bottom, bottom + height), slice(left, left + width)
        echo = np.where(patches[rows, columns] == patch, dbz[:, rows, columns], -np.inf)
        for part in _parts(echo, depths[:, None, None] * pixel_km2[patch], least, settings):
            found.append((part + np.array([0, bottom, left]), pixel_km2[patch]))

    voxels = Voxels.of([places for places, _ in found], np.array([km2 for _, km2 in found]), grid)
    fixes, mass = measure(scan, volume, voxels)
    xy_km = project(grid.crs, fixes["lat"], fixes["lon"])
    pixels, owners = voxels.footprints
    at_edge = np.bincount(owners, _beside_no_coverage(scan.dbz, pixels)) > 0
    axes = ground_axes(grid.crs, *xy_km.T)
    return Cells(
        scan.time, grid, fixes, xy_km, axes, mass, at_edge, pixels, owners, Picture.of(scan)
    )


def _parts(echo: Array, sizes: Array, least: float, settings: Settings) -> Iterator[Array]:
    """Each cell's (level, row, column) places. A large echo is divided between its cores.

    A core must itself have the least size, so every part has it too.
    """
    regions, totals = _regions(echo >= settings.threshold_dbz, sizes, least)
    for number, total in enumerate(totals, start=1):
        parts = region = regions == number
        if settings.core_dbz > settings.threshold_dbz and total >= LARGE * least:
            cores, core_totals = _regions(region & (echo >= settings.core_dbz), sizes, least)
            if len(core_totals) > 1:
                parts = watershed(np.where(region, -echo, 0), cores, TOUCHING, mask=region)
        places, owners = np.argwhere(region), parts[region]
        yield from (places[owners == owner] for owner in np.unique(owners))


def _regions(mask: Array, sizes: Array, least: float) -> tuple[Array, Array]:
    """The connected regions of the least size or more, numbered from 1, and their sizes."""
    labels, count = ndimage.label(mask, TOUCHING)
    totals = np.bincount(labels[mask], np.broadcast_to(sizes, mask.shape)[mask], count + 1)[1:]
    kept = _reaches(totals, least)
    return np.append(0, np.cumsum(kept) * kept)[labels], totals[kept]


def _reaches(size: Array, least: float) -> Array:
    """Ten pixels of nominally 1 km2 must not fall short by a map's small distortion."""
    return size >= 0.995 * least


def _beside_no_coverage(dbz: Array, pixels: Array) -> Array:
    rows, columns = np.unravel_index(pixels, dbz.shape)
    last_row, last_column = dbz.shape[0] - 1, dbz.shape[1] - 1
    beside = (rows == 0) | (rows == last_row) | (columns == 0) | (columns == last_column)
    for down, across in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        beside |= np.isnan(
            dbz[(rows + down).clip(0, last_row), (columns + across).clip(0, last_column)]
        )
    return np.asarray(beside)
