"""Which cell of one scan is which of the next, and which split or merged."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from stormdesk.cells.identify import Cells
from stormdesk.model.basics import HOUR, Array

LEAST_OVERLAP = 0.3  # the shared part of the old cell plus that of the new, so at most 2
KINSHIP_OVERLAP = 0.3  # of a cell that splits off, or is absorbed
FASTEST_KMH = 90.0
DEPARTURE_KMH = 45.0  # from its own motion, or that of the echo around it
CENTROID_WOBBLE_KM = 8.0

# From the old and new cells' fixes to each pair's worth as a link, where 0 is none.
Classifier = Callable[[Array, Array], Array]


@dataclass(frozen=True, eq=False)
class Links:
    """Indices into the old and the new cells, with -1 for none."""

    continues: Array  # for each new cell, the old one that it is
    split_from: Array  # for each new cell that is not linked, the old one that it was part of
    merged_into: Array  # for each old cell that is not linked, the new one that took it in
    overlaps: Array  # of each new cell with the one that it continues

    @staticmethod
    def none(old_count: int, new_count: int) -> "Links":
        continues, split_from = np.full((2, new_count), -1)
        return Links(continues, split_from, np.full(old_count, -1), np.zeros(new_count))

    @property
    def origins(self) -> Array:
        """For each new cell, the old one whose history it carries on."""
        return np.asarray(np.maximum(self.continues, self.split_from))

    def other_parents(self, new: int) -> list[int]:
        shed_by = [self.split_from[new]] if self.split_from[new] >= 0 else []
        return [*shed_by, *np.flatnonzero(self.merged_into == new)]


def link(
    old: Cells,
    new: Cells,
    moves_km: Array,
    velocities_kmh: Array,
    classifier: Classifier | None = None,
) -> Links:
    """`moves_km` is the optical flow of each new cell and of the echo around it, on the map.

    `velocities_kmh` are the old cells' own, or NaN.
    Pairs are made one to one: by the classifier, or else by overlap and then by distance.
    """
    links = Links.none(len(old.fixes), len(new.fixes))
    if not (len(old.fixes) and len(new.fixes)):
        return links
    shared = _shared_pixels(old, new, moves_km[:, 0])
    of_old, of_new = shared / np.bincount(old.owners)[:, None], shared / np.bincount(new.owners)
    overlap = of_old + of_new
    by_overlap = np.where(overlap >= LEAST_OVERLAP, shared * overlap, 0)
    rows, columns = _best_pairs(classifier(old.fixes, new.fixes) if classifier else by_overlap)
    links.continues[columns], links.overlaps[columns] = rows, overlap[rows, columns]
    ended, born = ~np.isin(np.arange(len(old.fixes)), rows), links.continues < 0
    absorbed = ended & (of_old.max(axis=1) >= KINSHIP_OVERLAP)
    detached = born & (of_new.max(axis=0) >= KINSHIP_OVERLAP)
    links.merged_into[absorbed] = of_old.argmax(axis=1)[absorbed]
    links.split_from[detached] = of_new.argmax(axis=0)[detached]
    links.overlaps[np.isin(links.continues, links.split_from[detached])] = 0
    links.overlaps[links.merged_into[absorbed]] = 0
    if classifier:
        return links

    # Small, fast cells overlap nothing.
    lost, found = np.flatnonzero(ended & ~absorbed), np.flatnonzero(born & ~detached)
    hours, nothing_known = (new.time - old.time) / HOUR, np.isnan(velocities_kmh).all()
    reach_km = CENTROID_WOBBLE_KM + hours * (FASTEST_KMH if nothing_known else DEPARTURE_KMH)
    growth_km = np.sqrt(old.fixes["area_km2"][lost, None]) - np.sqrt(new.fixes["area_km2"][found])
    by_flow = cdist(old.xy_km[lost], (new.xy_km - moves_km[:, 1])[found])
    by_track = cdist((old.xy_km + hours * velocities_kmh)[lost], new.xy_km[found])
    cost_km = np.fmin(by_flow, by_track) + np.abs(growth_km)
    rows, columns = _best_pairs((reach_km - cost_km).clip(min=0))
    links.continues[found[columns]] = lost[rows]
    return links


def _shared_pixels(old: Cells, new: Cells, moves_km: Array) -> Array:
    """(old, new) counts of the pixels in common, once the new cells are moved back."""
    width = new.grid.shape[1]
    steps = np.rint(moves_km / (new.grid.dx_km, new.grid.dy_km)).astype(int)[new.owners]
    columns = new.pixels % width - steps[:, 0]
    moved = (new.pixels // width - steps[:, 1]) * width + columns
    shared = np.zeros((len(old.fixes), len(new.fixes)))
    # Cells of a volume can stand over one another, so a pixel may have two owners.
    first, last = (
        np.searchsorted(old.pixels, moved),
        np.searchsorted(old.pixels, moved, "right") - 1,
    )
    on_grid = (columns >= 0) & (columns < width)
    for at, hit in ((first, on_grid & (last >= first)), (last, on_grid & (last > first))):
        np.add.at(shared, (old.owners[at[hit]], new.owners[hit]), 1)
    return shared


def _best_pairs(gains: Array) -> tuple[Array, Array]:
    """The one-to-one pairs with the greatest total gain. A gain of 0 is no pair."""
    rows, columns = linear_sum_assignment(gains, maximize=True)
    paired = gains[rows, columns] > 0
    return rows[paired], columns[paired]
