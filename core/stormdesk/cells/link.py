"""Which cell of one scan is which of the next: by overlap first and then by distance, as TITAN."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from stormdesk.cells.identify import Cells
from stormdesk.model.basics import HOUR, Array

NEIGHBOURS = 7
LEAST_OVERLAP = 0.3  # the shared part of the old cell plus that of the new, so at most 2
KINSHIP_OVERLAP = 0.3  # of a cell that splits off, or is absorbed
FASTEST_KMH = 110.0
DEPARTURE_KMH = 40.0  # from the motion that was expected
CENTROID_WOBBLE_KM = 3.0


@dataclass(frozen=True, eq=False)
class Links:
    """Indices into the old and the new cells, with -1 for none."""

    continues: Array  # for each new cell, the old one that it is
    split_from: Array  # for each new cell that is not linked, the old one that it was part of
    merged_into: Array  # for each old cell that is not linked, the new one that took it in

    @staticmethod
    def none(old_count: int, new_count: int) -> "Links":
        return Links(np.full(new_count, -1), np.full(new_count, -1), np.full(old_count, -1))

    @property
    def origins(self) -> Array:
        """For each new cell, the old one whose history it carries on."""
        return np.asarray(np.maximum(self.continues, self.split_from))

    def other_parents(self, new: int) -> list[int]:
        shed_by = [self.split_from[new]] if self.split_from[new] >= 0 else []
        return [*shed_by, *np.flatnonzero(self.merged_into == new)]


def link(old: Cells, velocities_kmh: Array, new: Cells) -> Links:
    """`velocities_kmh` are the old cells' own, on the map, and NaN where not yet known."""
    links = Links.none(len(old.fixes), len(new.fixes))
    if not (len(old.fixes) and len(new.fixes)):
        return links
    hours = float((new.time - old.time) / HOUR)
    moving = np.isfinite(velocities_kmh[:, 0])
    shifts_km = hours * _motion_around(old.xy_km, velocities_kmh, moving)

    shared = _shared_pixels(old, shifts_km, new)
    of_old, of_new = shared / np.bincount(old.owners)[:, None], shared / np.bincount(new.owners)
    overlap = of_old + of_new
    rows, columns = _best_pairs(np.where(overlap >= LEAST_OVERLAP, shared * overlap, 0))
    links.continues[columns] = rows
    ended, born = ~np.isin(np.arange(len(old.fixes)), rows), links.continues < 0
    absorbed = ended & (of_old.max(axis=1) >= KINSHIP_OVERLAP)
    detached = born & (of_new.max(axis=0) >= KINSHIP_OVERLAP)
    links.merged_into[absorbed] = of_old.argmax(axis=1)[absorbed]
    links.split_from[detached] = of_new.argmax(axis=0)[detached]

    # Small, fast cells overlap nothing.
    lost, found = np.flatnonzero(ended & ~absorbed), np.flatnonzero(born & ~detached)
    reach_km = CENTROID_WOBBLE_KM + hours * (DEPARTURE_KMH if moving.any() else FASTEST_KMH)
    growth_km = np.sqrt(old.fixes["area_km2"][lost, None]) - np.sqrt(new.fixes["area_km2"][found])
    cost_km = cdist((old.xy_km + shifts_km)[lost], new.xy_km[found]) + np.abs(growth_km)
    rows, columns = _best_pairs((reach_km - cost_km).clip(min=0))
    links.continues[found[columns]] = lost[rows]
    return links


def _motion_around(xy_km: Array, velocities_kmh: Array, moving: Array) -> Array:
    """The median velocity of the nearest cells: one cell's own is noisy."""
    if not moving.any():
        return np.zeros_like(xy_km)
    ranks = range(1, min(NEIGHBOURS, moving.sum()) + 1)
    nearest = KDTree(xy_km[moving]).query(xy_km, k=list(ranks))[1]
    return np.asarray(np.median(velocities_kmh[moving][nearest], axis=1))


def _shared_pixels(old: Cells, shifts_km: Array, new: Cells) -> Array:
    """(old, new) counts of the pixels in common, once the old cells have moved."""
    height, width = old.grid.shape
    steps = np.rint(shifts_km / (old.grid.dx_km, old.grid.dy_km)).astype(int)[old.owners]
    rows, columns = old.pixels // width + steps[:, 1], old.pixels % width + steps[:, 0]
    moved = rows * width + columns
    at = np.searchsorted(new.pixels, moved).clip(max=new.pixels.size - 1)
    hit = (new.pixels[at] == moved) & (columns >= 0) & (columns < width) & (rows < height)
    shared = np.zeros((len(old.fixes), len(new.fixes)))
    np.add.at(shared, (old.owners[hit], new.owners[at[hit]]), 1)
    return shared


def _best_pairs(gains: Array) -> tuple[Array, Array]:
    """The one-to-one pairs with the greatest total gain. A gain of 0 is no pair."""
    rows, columns = linear_sum_assignment(gains, maximize=True)
    paired = gains[rows, columns] > 0
    return rows[paired], columns[paired]
