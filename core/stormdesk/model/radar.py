"""Radar reflectivity on regular map grids, read one scan at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from stormdesk.model.basics import Array, Time

NO_ECHO = -np.inf
NO_COVERAGE = np.nan
REFLECTIVITY = "DBZH"
DUAL_POLARISATION = ("ZDR", "RHOHV")


@dataclass(frozen=True)
class Grid:
    """Pixel centres in a projected coordinate system. Rows run up the map, columns across it."""

    crs: str
    x0_km: float
    y0_km: float
    dx_km: float
    dy_km: float
    shape: tuple[int, int]

    def xy_km(self, row: Array, column: Array) -> tuple[Array, Array]:
        return self.x0_km + column * self.dx_km, self.y0_km + row * self.dy_km


@dataclass(frozen=True, eq=False)
class Volume:
    """DBZH, and ZDR and RHOHV where measured, by (level, row, column). Heights ascend."""

    z_km: Array
    moments: Mapping[str, Array]

    @property
    def depths_km(self) -> Array:
        return np.asarray(np.gradient(self.z_km))


@dataclass(frozen=True, eq=False)
class Scan:
    """Reflectivity as float32 dBZ: -inf is no echo, and NaN is no coverage.

    For 3-D data it is the column maximum, and `read_volume` gives the rest.
    """

    time: Time
    grid: Grid
    dbz: Array
    moments: Mapping[str, Array] = field(default_factory=dict)  # only where there is no dBZ
    problems: Sequence[str] = ()  # files of this scan that could not be used
    read_volume: Callable[[], Volume] | None = None


@dataclass(frozen=True, eq=False)
class StoredScan:
    """A scan that is not yet read."""

    time: Time
    read: Callable[[], Scan]


@dataclass(frozen=True, eq=False)
class Radar:
    """The scans of one radar or composite, in time order and on one grid."""

    name: str
    source: str
    grid: Grid
    scans: Sequence[StoredScan]
    product: str = ""  # keeps apart several products on one grid
    moment: str = REFLECTIVITY

    @cached_property
    def times(self) -> Array:
        return np.array([scan.time for scan in self.scans], "M8[s]")

    @property
    def title(self) -> str:
        return self.name or self.source or "Radar"

    @property
    def description(self) -> str:
        return f"{self.title} ({self.product})" if self.product else self.title
