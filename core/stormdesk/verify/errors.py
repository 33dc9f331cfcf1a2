"""The position error of each forecast at each lead."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from stormdesk.geo.sphere import distance_km
from stormdesk.model.basics import Array
from stormdesk.model.track import Forecast, Run, Scale, Track
from stormdesk.verify.truth import observed_at


def errors_km(track: Track, points: Array, scale: Scale) -> Array:
    """Great-circle km from each forecast point to the track; NaN where nothing was observed."""
    return distance_km(
        points["lat"], points["lon"], *observed_at(track.fixes, points["time"], scale)
    )


def by_track(run: Run) -> list[tuple[Track, Sequence[Forecast]]]:
    forecasts = defaultdict(list)
    for forecast in run.forecasts:
        forecasts[forecast.track_id].append(forecast)
    return [(track, forecasts[track.id]) for track in run.tracks if track.id in forecasts]


def each_point(forecasts: Sequence[Forecast], attribute: str) -> Array:
    """An attribute of the forecasts, repeated for each of their points."""
    values = np.array([getattr(forecast, attribute) for forecast in forecasts])
    return np.repeat(values, [len(forecast.points) for forecast in forecasts])
