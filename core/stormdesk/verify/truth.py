"""Where a storm or cell really was."""

import numpy as np

from stormdesk.geo.sphere import position_at
from stormdesk.model.basics import Array
from stormdesk.model.track import Scale


def observed_at(fixes: Array, times: Array, scale: Scale) -> tuple[Array, Array]:
    """(lat, lon), interpolated between fixes; NaN outside the track and in its long gaps."""
    known = fixes["time"]
    before = np.searchsorted(known, times, side="right") - 1
    after = np.searchsorted(known, times).clip(max=known.size - 1)
    in_gap = known[after] - known[before] > scale.longest_gap
    lat, lon = position_at(fixes, times)
    return np.where(in_gap, np.nan, lat), np.where(in_gap, np.nan, lon)
