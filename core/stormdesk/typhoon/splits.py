"""Storms divided by date, because storms of one day share their weather."""

from collections.abc import Sequence

import numpy as np

from stormdesk.model.basics import Array
from stormdesk.model.track import Track


def apart_from(storms: Sequence[Track], held_out: Sequence[Track]) -> list[Track]:
    """The storms that share no date with a held-out one."""
    return [
        storm
        for storm in storms
        if not any(storm.start <= other.end and other.start <= storm.end for other in held_out)
    ]


def date_folds(storms: Sequence[Track], cases: Sequence[int], most: int) -> Array:
    """Each storm's fold, or -1 if it has no cases. Folds are about even, and share no date."""
    runs: list[list[int]] = []
    for index in sorted(np.flatnonzero(cases).tolist(), key=lambda index: storms[index].start):
        if not runs or storms[index].start > max(storms[other].end for other in runs[-1]):
            runs.append([])
        runs[-1].append(index)
    sizes, folds = np.zeros(most), np.full(len(storms), -1)
    for run in sorted(runs, key=lambda run: -sum(cases[index] for index in run)):
        folds[run] = smallest = sizes.argmin()
        sizes[smallest] += sum(cases[index] for index in run)
    return folds
