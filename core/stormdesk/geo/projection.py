"""Map projections, with map coordinates in km."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyproj
from numpy.typing import ArrayLike

from stormdesk.model.basics import Array
from stormdesk.model.radar import Grid

WGS84 = pyproj.Geod(ellps="WGS84")


class Extent(NamedTuple):
    """A rectangle in map coordinates."""

    left: float
    right: float
    bottom: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def grown(self, margin_x: float, margin_y: float) -> "Extent":
        return Extent(
            self.left - margin_x, self.right + margin_x, self.bottom - margin_y, self.top + margin_y
        )

    def joined(self, other: "Extent") -> "Extent":
        return Extent.around(np.array([self[::2], self[1::2], other[::2], other[1::2]]))

    def overlap(self, other: "Extent") -> "Extent | None":
        low, high = np.maximum(self[::2], other[::2]), np.minimum(self[1::2], other[1::2])
        return Extent.around(np.array([low, high])) if (low < high).all() else None

    def corners(self) -> Array:
        """A closed ring, anticlockwise."""
        left, right, bottom, top = self
        return np.array(
            [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
        )

    def holds(self, x: ArrayLike, y: ArrayLike) -> Array:
        x, y = np.asarray(x), np.asarray(y)
        return (self.left <= x) & (x <= self.right) & (self.bottom <= y) & (y <= self.top)

    @staticmethod
    def around(xy: Array) -> "Extent":
        (left, bottom), (right, top) = np.nanmin(xy, axis=0), np.nanmax(xy, axis=0)
        return Extent(float(left), float(right), float(bottom), float(top))

    @staticmethod
    def of(grid: Grid) -> "Extent":
        corners = grid.xy_km(*(np.array([-0.5, size - 0.5]) for size in grid.shape))
        return Extent.around(np.column_stack(corners))


@lru_cache(maxsize=64)
def _transformer(crs: str) -> tuple[pyproj.Transformer, float]:
    km_per_unit = pyproj.CRS(crs).axis_info[0].unit_conversion_factor / 1000
    return pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True), km_per_unit


def project(crs: str, lat: ArrayLike, lon: ArrayLike) -> Array:
    """(x, y) on a last axis; NaN for a point that the map cannot show."""
    transformer, km_per_unit = _transformer(crs)
    xy = np.stack(transformer.transform(np.asarray(lon), np.asarray(lat)), axis=-1) * km_per_unit
    return np.where(np.isfinite(xy), xy, np.nan)


def unproject(crs: str, x_km: ArrayLike, y_km: ArrayLike) -> tuple[Array, Array]:
    """(lat, lon); NaN for a point off the globe."""
    transformer, km_per_unit = _transformer(crs)
    lon, lat = transformer.transform(
        np.divide(x_km, km_per_unit), np.divide(y_km, km_per_unit), direction="INVERSE"
    )
    on_globe = np.abs(lat) <= 90
    return np.where(on_globe, lat, np.nan), np.where(on_globe, lon, np.nan)


def ground_axes(crs: str, x_km: ArrayLike, y_km: ArrayLike) -> Array:
    """The true (east, north) km that one map km spans along x and along y: shape (..., 2, 2)."""
    lat, lon = unproject(crs, x_km, y_km)
    axes = []
    for dx, dy in ((1, 0), (0, 1)):
        next_lat, next_lon = unproject(crs, np.add(x_km, dx), np.add(y_km, dy))
        bearing, _, metres = WGS84.inv(lon, lat, next_lon, next_lat)
        direction = np.stack([np.sin(np.radians(bearing)), np.cos(np.radians(bearing))], axis=-1)
        axes.append(direction * np.expand_dims(metres, -1) / 1000)
    return np.stack(axes, axis=-2)


@lru_cache(maxsize=64)
def central_meridian(crs: str) -> float:
    """The longitude opposite the map's seam."""
    system = pyproj.CRS(crs)
    projected = system.source_crs if system.is_bound and system.source_crs else system
    parameters = projected.coordinate_operation.params if projected.coordinate_operation else []
    return next((float(p.value) for p in parameters if p.name.startswith("Longitude of")), 0.0)


def mercator(lon: float) -> str:
    return f"+proj=merc +lon_0={lon:g} +datum=WGS84"


def centred_on(lat: float, lon: float) -> str:
    return f"+proj=aeqd +lat_0={lat:.5f} +lon_0={lon:.5f} +datum=WGS84"
