"""The 52 temporal features of the paper's Table 2."""

import numpy as np

from stormdesk.geo.sphere import distance_km
from stormdesk.model.basics import Array
from stormdesk.model.cell import STATISTIC_NAMES

DISTANCES = slice(0, 4)


def temporal_features(earlier: Array, later: Array) -> Array:
    """(pair, feature) for pairs of cell fixes. On a composite the distances are level ones."""
    (lat0, lon0, z0), (lat, lon, z) = (np.moveaxis(f["centroids"], -1, 0) for f in (earlier, later))
    distances = np.hypot(distance_km(lat0, lon0, lat, lon), np.nan_to_num(z - z0))
    return np.column_stack([distances, _measures(later) - _measures(earlier)]).astype(np.float32)


def _measures(fixes: Array) -> Array:
    major, minor, _ = fixes["ellipse"].T
    eccentricity = np.sqrt((1 - (minor / major) ** 2).clip(min=0))
    statistics = fixes["statistics"].reshape(len(fixes), len(STATISTIC_NAMES))
    return np.column_stack([fixes["volume_km3"], np.pi * major * minor, eccentricity, statistics])
