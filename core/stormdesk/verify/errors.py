"""The position error of each forecast at each lead."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from stormdesk.geo.sphere import distance_km, offset_km, position_at, wrap
from stormdesk.model.basics import Array
from stormdesk.model.track import Forecast, Run, Scale, Track
from stormdesk.verify.truth import observed_at


def errors_km(track: Track, points: Array, scale: Scale) -> Array:
    """Great-circle km from each forecast point to the track; NaN where nothing was observed."""
    return distance_km(
        points["lat"], points["lon"], *observed_at(track.fixes, points["time"], scale)
    )


def misses(track: Track, points: Array, scale: Scale) -> dict[str, Array]:
    """Each point's error, and its parts: ahead of and to the right of the observed motion."""
    lat, lon = observed_at(track.fixes, points["time"], scale)
    east, north = offset_km(lat, lon, points["lat"], points["lon"]).T
    before = position_at(track.fixes, points["time"] - scale.leads[0])
    heading = np.arctan2(*-offset_km(lat, lon, *before).T)
    error_km = np.hypot(east, north)
    return {
        "error_km": error_km,
        "along_km": east * np.sin(heading) + north * np.cos(heading),
        "cross_km": east * np.cos(heading) - north * np.sin(heading),
        "lat_deg": points["lat"] - lat,
        "lon_deg": wrap(points["lon"] - lon),
        "in_circle": np.where(
            np.isnan(points["radius_km"]), np.nan, error_km <= points["radius_km"]
        ),
    }


def by_track(run: Run) -> list[tuple[Track, Sequence[Forecast]]]:
    forecasts = defaultdict(list)
    for forecast in run.forecasts:
        forecasts[forecast.track_id].append(forecast)
    return [(track, forecasts[track.id]) for track in run.tracks if track.id in forecasts]


def each_point(forecasts: Sequence[Forecast], attribute: str) -> Array:
    """An attribute of the forecasts, repeated for each of their points."""
    values = np.array([getattr(forecast, attribute) for forecast in forecasts])
    return np.repeat(values, [len(forecast.points) for forecast in forecasts])
