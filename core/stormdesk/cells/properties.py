"""Each cell's centroids, size, ellipse, outline and statistics."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import contourpy
import numpy as np

from stormdesk.cells.statistics import nine_statistics
from stormdesk.geo.projection import ground_axes, unproject
from stormdesk.model.basics import Array
from stormdesk.model.cell import CELL_FIX, QUANTITIES
from stormdesk.model.radar import REFLECTIVITY, Grid, Scan, Volume

HAIL_CAP_DBZ = 56.0
# The width of a histogram's bins, for the mode and the entropy.
BINS = {"CZ": 0.5, "DR": 0.125, "RH": 0.005, "VIL": 0.5, "clus_VIL": 0.5}


@dataclass(frozen=True, eq=False)
class Voxels:
    """Every cell's points, one cell after another. A composite has one level."""

    places: Array  # (level, row, column)
    owners: Array
    pixel_km2: Array  # for each cell
    grid: Grid

    @staticmethod
    def of(cells: Sequence[Array], pixel_km2: Array, grid: Grid) -> "Voxels":
        owners = np.repeat(np.arange(len(cells)), [len(places) for places in cells])
        return Voxels(np.concatenate([np.empty((0, 3), int), *cells]), owners, pixel_km2, grid)

    @cached_property
    def _columns(self) -> tuple[Array, Array]:
        pixels = np.ravel_multi_index(tuple(self.places[:, 1:].T), self.grid.shape)
        return np.unique(pixels * len(self.pixel_km2) + self.owners, return_inverse=True)

    @property
    def footprints(self) -> tuple[Array, Array]:
        """The pixels beneath the cells, in row order, and whose they are."""
        return np.divmod(self._columns[0], max(len(self.pixel_km2), 1))

    def down_columns(self, values: Array) -> Array:
        """The sum of each cell's own voxels over each pixel of its footprint."""
        return np.bincount(self._columns[1], values)


def measure(scan: Scan, volume: Volume | None, voxels: Voxels) -> tuple[Array, Array]:
    """A table of the cells, and each one's sum of linear Z. What the data cannot give is NaN."""
    count, grid, owners = len(voxels.pixel_km2), scan.grid, voxels.owners
    fixes = np.empty(count, CELL_FIX)
    for name in CELL_FIX.names or ():
        fixes[name] = scan.time if name == "time" else np.nan
    if not count:
        return fixes, np.empty(0)
    level, row, column = voxels.places.T
    dbz = (
        volume.moments[REFLECTIVITY][level, row, column] if volume else scan.dbz[row, column]
    ).astype(float)
    depths = volume.depths_km[level] if volume else np.ones(level.size)
    points = np.column_stack(
        [*grid.xy_km(row, column), volume.z_km[level] if volume else 0 * depths]
    )
    pixels, beneath = voxels.footprints
    footprint = np.column_stack(
        [*grid.xy_km(*np.unravel_index(pixels, grid.shape)), np.zeros(pixels.size)]
    )

    np.fmax.at(fixes["max_dbz"], owners, dbz)
    linear = depths * 10 ** (dbz / 10)
    # Of the voxels that share the peak, the middle stands for them.
    centroids = np.stack(
        [
            *(_mean(points, owners, w) for w in (depths, linear, dbz == fixes["max_dbz"][owners])),
            _mean(footprint, beneath, np.ones(pixels.size)),
        ],
        axis=1,
    )
    lat, lon = unproject(grid.crs, centroids[..., 0], centroids[..., 1])
    fixes["centroids"] = np.stack(
        [lat, lon, centroids[..., 2] if volume else np.nan * lat], axis=-1
    )
    fixes["lat"], fixes["lon"] = lat[:, 1], lon[:, 1]
    fixes["area_km2"] = np.bincount(beneath) * voxels.pixel_km2
    fixes["ellipse"] = _ellipses(footprint[:, :2], beneath, centroids[:, 3, :2], grid)
    _add_outlines(fixes, pixels, beneath, grid)

    samples = {"CZ": (dbz, owners)}
    if volume:
        fixes["volume_km3"] = np.bincount(owners, depths) * voxels.pixel_km2
        np.fmax.at(fixes["top_km"], owners, points[:, 2] + depths / 2)
        for quantity, moment in (("DR", "ZDR"), ("RH", "RHOHV")):
            if moment in volume.moments:
                samples[quantity] = (volume.moments[moment][level, row, column], owners)
        columns = volume.moments[REFLECTIVITY][:, pixels // grid.shape[1], pixels % grid.shape[1]]
        samples["VIL"] = (volume.depths_km @ _liquid_per_km(columns), beneath)
        samples["clus_VIL"] = (voxels.down_columns(depths * _liquid_per_km(dbz)), beneath)
    for quantity, (values, whose) in samples.items():
        fixes["statistics"][:, QUANTITIES.index(quantity)] = nine_statistics(
            values, whose, count, BINS[quantity]
        )
    return fixes, np.bincount(owners, linear)


def _liquid_per_km(dbz: Array) -> Array:
    """kg/m2 in a layer 1 km deep: 3.44e-6 Z^(4/7) a metre, with Z capped against hail."""
    capped = np.minimum(np.where(np.isnan(dbz), -np.inf, dbz), HAIL_CAP_DBZ)
    return np.asarray(3.44e-3 * 10 ** (capped / 10 * 4 / 7))


def _mean(points: Array, owners: Array, weights: Array) -> Array:
    sums = np.column_stack([np.bincount(owners, weights * values) for values in points.T])
    return np.asarray(sums / np.bincount(owners, weights)[:, None])


def _ellipses(xy_km: Array, owners: Array, centres_km: Array, grid: Grid) -> Array:
    """The semi-axes in km and the long one's bearing, from the footprint's second moments."""
    away = xy_km - centres_km[owners]
    products = (away[:, :, None] * away[:, None]).reshape(-1, 4)
    within_pixel = np.diag([grid.dx_km, grid.dy_km]) ** 2 / 12
    on_map = _mean(products, owners, np.ones(len(away))).reshape(-1, 2, 2) + within_pixel
    axes = ground_axes(grid.crs, *centres_km.T)
    variances, directions = np.linalg.eigh(axes.mT @ on_map @ axes)
    bearings = np.degrees(np.arctan2(directions[:, 0, 1], directions[:, 1, 1])) % 180
    return np.column_stack([2 * np.sqrt(variances[:, ::-1]), bearings])


def _add_outlines(fixes: Array, pixels: Array, owners: Array, grid: Grid) -> None:
    """The outer boundaries, anticlockwise and closed, as (lon, lat) rows."""
    places = np.column_stack(np.unravel_index(pixels[np.argsort(owners)], grid.shape))
    rings = []
    for own in np.split(places, np.cumsum(np.bincount(owners))[:-1]):
        corner = own.min(axis=0) - 1
        mask = np.zeros(own.max(axis=0) - corner + 2)
        mask[tuple((own - corner).T)] = 1
        # Just under a half, so that pixels meeting at a corner stay inside one ring.
        lines = contourpy.contour_generator(z=mask).lines(0.49)
        rings.append(np.asarray(min(lines, key=lambda line: np.min(line[:, 0])))[:, ::-1] + corner)
    lat, lon = unproject(grid.crs, *grid.xy_km(*np.concatenate(rings).T))
    ends = np.cumsum([len(ring) for ring in rings])[:-1]
    for cell, outline in enumerate(np.split(np.column_stack([lon, lat]).astype(np.float32), ends)):
        fixes["outline"][cell] = outline
