"""Polar sweeps as a 3-D grid: each voxel takes the gate over it in the tilt that passes nearest."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from stormdesk.formats.radar.composite import (
    EFFECTIVE_RADIUS_KM,
    RINGS_PER_KM,
    polar_bins,
    rays_and_gates,
)
from stormdesk.formats.radar.sweeps import Sweep
from stormdesk.model.basics import Array
from stormdesk.model.radar import NO_COVERAGE, Grid

LEVELS_KM = np.arange(0.25, 20, 0.5)  # above sea level
FEWEST_TILTS = 3
HALF_BEAM = 0.5  # degrees below the lowest tilt and above the highest
WIDEST_REACH = 3.5  # degrees from a tilt, so that a missing one leaves a gap


def gridded(
    sweeps: Sequence[Sweep], grid: Grid, site_km: float, columns: Array, elsewhere: Array
) -> Array:
    """(level, row, column). Only the pixels in the mask `columns` are worked out."""
    bearing_of, ring_of = (bins[columns] for bins in polar_bins(grid))
    elevations = tuple(round(sweep.elevation, 1) for sweep in sweeps)
    tilt_of = _nearest_tilts(elevations, round(site_km, 3), int(polar_bins(grid)[1].max()))[
        :, ring_of
    ]
    # The last row, which -1 picks, is for voxels that no beam passes.
    over = np.full((len(sweeps) + 1, ring_of.size), NO_COVERAGE, np.float32)
    for values, sweep in zip(over, sweeps, strict=False):
        padded, rays, gates = rays_and_gates(sweep, grid)
        values[:] = padded[rays[bearing_of], gates[ring_of]]
    volume = np.repeat(elsewhere.astype(np.float32)[None], LEVELS_KM.size, axis=0)
    volume[:, columns] = np.take_along_axis(over, tilt_of, axis=0)
    return volume


@lru_cache(maxsize=16)
def _nearest_tilts(elevations: tuple[float, ...], site_km: float, rings: int) -> Array:
    """(level, ring): which tilt passes nearest, or -1. Scans of one geometry share it."""
    arc = np.arange(rings + 1) / RINGS_PER_KM / EFFECTIVE_RADIUS_KM
    radius = EFFECTIVE_RADIUS_KM + LEVELS_KM[:, None] - site_km
    seen_at = np.degrees(
        np.arctan2(radius * np.cos(arc) - EFFECTIVE_RADIUS_KM, radius * np.sin(arc))
    )
    order, tilts = np.argsort(elevations), np.sort(elevations)
    nearest = np.searchsorted((tilts[1:] + tilts[:-1]) / 2, seen_at)
    within = (tilts[0] - HALF_BEAM <= seen_at) & (seen_at <= tilts[-1] + HALF_BEAM)
    return np.where(
        within & (np.abs(tilts[nearest] - seen_at) <= WIDEST_REACH), order[nearest], -1
    ).astype(np.int8)
