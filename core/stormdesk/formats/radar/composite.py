"""Polar sweeps on a map grid: at each place, the strongest echo of the tilts above it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from stormdesk.formats.radar.sweeps import Sweep
from stormdesk.geo.projection import centred_on
from stormdesk.geo.sphere import EARTH_RADIUS_KM, wrap
from stormdesk.model.basics import Array
from stormdesk.model.radar import NO_COVERAGE, Grid

# A beam bends in a standard atmosphere as if it were straight over an Earth this large.
EFFECTIVE_RADIUS_KM = 4 / 3 * EARTH_RADIUS_KM
BEARINGS = 7200
RINGS_PER_KM = 100


def grid_around(lat: float, lon: float, reach_km: float) -> Grid:
    step_km = 1.0 if reach_km > 160 else 0.5 if reach_km > 60 else 0.25
    half = int(np.ceil(reach_km / step_km))
    corner_km = -half * step_km
    return Grid(centred_on(lat, lon), corner_km, corner_km, step_km, step_km, (2 * half + 1,) * 2)


def ground_range_km(slant_km: Array, elevation: float) -> Array:
    angle = np.radians(elevation)
    arc = np.arctan2(slant_km * np.cos(angle), EFFECTIVE_RADIUS_KM + slant_km * np.sin(angle))
    return np.asarray(EFFECTIVE_RADIUS_KM * arc)


def column_maximum(sweeps: Sequence[Sweep], grid: Grid) -> Array:
    """Each pixel takes the gate that lies over its centre."""
    bearing_of, ring_of = polar_bins(grid)
    strongest = np.full(grid.shape, NO_COVERAGE, np.float32)
    for sweep in sweeps:
        padded, rays, gates = rays_and_gates(sweep, grid)
        np.fmax(strongest, padded[rays[bearing_of], gates[ring_of]], out=strongest)
    return strongest


def rays_and_gates(sweep: Sweep, grid: Grid) -> tuple[Array, Array, Array]:
    """The values, each bearing's ray and each ring's gate. -1 is none, and picks padding."""
    azimuths = wrap(sweep.azimuths, 180)
    turns = np.concatenate([azimuths - 360, azimuths, azimuths + 360])
    rays = _nearest(turns, np.arange(BEARINGS) * 360 / BEARINGS, slack=1.0)
    rings_km = np.arange(polar_bins(grid)[1][0, 0] + 1) / RINGS_PER_KM
    gates = _nearest(ground_range_km(sweep.ranges_km, sweep.elevation), rings_km, slack=0.55)
    padded = np.pad(sweep.values, ((0, 1), (0, 1)), constant_values=NO_COVERAGE)
    return padded, np.where(rays < 0, -1, rays % azimuths.size), gates


def _nearest(centres: Array, wanted: Array, slack: float) -> Array:
    """The index of the nearest centre, or -1 if it is more than `slack` usual spacings away."""
    order = np.argsort(centres)
    ordered = centres[order]
    nearest = np.searchsorted((ordered[1:] + ordered[:-1]) / 2, wanted)
    spacing = np.percentile(np.diff(ordered), 90)
    return np.where(np.abs(ordered[nearest] - wanted) <= slack * spacing, order[nearest], -1)


@lru_cache(maxsize=8)
def polar_bins(grid: Grid) -> tuple[Array, Array]:
    x, y = grid.xy_km(np.arange(grid.shape[0])[:, None], np.arange(grid.shape[1]))
    bearings = np.rint(np.arctan2(x, y) / (2 * np.pi) * BEARINGS).astype(np.int32) % BEARINGS
    return bearings, np.rint(np.hypot(x, y) * RINGS_PER_KM).astype(np.int32)
