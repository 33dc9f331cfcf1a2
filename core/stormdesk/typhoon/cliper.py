"""CLIPER, climatology and persistence: a ridge regression on motion, position and season."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from stormdesk.geo.sphere import wrap
from stormdesk.model.basics import Array
from stormdesk.typhoon.history import History

BASIN_LON = 135.0
BASIN_HALF_WIDTH = 55.0
HIGHEST_LAT = 50.0  # the squared terms would run away beyond the data
RIDGE = 1.0


def predict(weights: Array, histories: Sequence[History]) -> Array:
    """(history, lead, east-north) km."""
    offsets = np.einsum("np,pld->nld", _predictors(histories), weights)
    return np.asarray(offsets * mirror(histories))


def fit(histories: Sequence[History], outcomes_km: Array) -> Array:
    """Weights by (predictor, lead, east-north). An outcome is NaN where the storm had ended."""
    predictors, targets = _predictors(histories), outcomes_km * mirror(histories)
    penalty = RIDGE * np.eye(predictors.shape[1])
    weights = []
    for target in targets.swapaxes(0, 1):
        seen = np.isfinite(target[:, 0])
        x = predictors[seen]
        weights.append(np.linalg.solve(x.T @ x + penalty, x.T @ target[seen]))
    return np.stack(weights, axis=1)


def mirror(histories: Sequence[History]) -> Array:
    """A southern storm is treated as its mirror image in the north."""
    return np.array([[[1.0, -1.0 if history.place[0] < 0 else 1.0]] for history in histories])


def _predictors(histories: Sequence[History]) -> Array:
    motion = np.stack([history.past_motion_km() for history in histories]) * mirror(histories)
    lat, lon = np.array([history.place for history in histories]).T
    issued = np.array([history.track.end for history in histories])
    year_fraction = (issued - issued.astype("M8[Y]")) / np.timedelta64(365, "D")
    season = 2 * np.pi * (year_fraction + 0.5 * (lat < 0))
    east = wrap(lon - BASIN_LON)
    east[np.abs(east) > BASIN_HALF_WIDTH] = 0  # longitude says nothing in another basin
    poleward = np.abs(lat).clip(max=HIGHEST_LAT)
    climate = [(poleward - 20) / 10, east / 20, np.sin(season), np.cos(season)]
    climate += [a * b for a, b in combinations_with_replacement(climate, 2)]
    return np.column_stack([motion.reshape(len(lat), -1) / 100, *climate, np.ones(len(lat))])
