"""Observed tracks and forecasts, drawn the same way at both scales."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from stormdesk.geo.projection import project
from stormdesk.geo.sphere import displace
from stormdesk.model.basics import Array, Time
from stormdesk.model.track import Forecast, Scale, Track
from stormdesk.scene.look import Theme
from stormdesk.scene.parts import Labels, Layer, Style, drawn, joined, lon_lat
from stormdesk.verify.errors import errors_km
from stormdesk.verify.truth import observed_at

FUTURE = "What happened next"
CONE = "70% circles and cone"


def between(track: Track, start: Time, end: Time) -> Array:
    times = track.fixes["time"]
    return lon_lat(track.fixes[(start <= times) & (times <= end)])


def forecast_layers(
    crs: str, forecasts: Sequence[Forecast], tracks: Mapping[str, Track], theme: Theme
) -> list[Layer]:
    """A layer for each method, the first on top."""
    lines: dict[str, list[Array]] = {}
    for forecast in forecasts:
        start = between(tracks[forecast.track_id], forecast.issue_time, forecast.issue_time)
        lines.setdefault(forecast.method, []).append(np.vstack([start, lon_lat(forecast.points)]))
    return [drawn(crs, lines[method], theme.method(method)) for method in reversed(lines)]


def cone_layers(
    crs: str, track: Track, forecast: Forecast, scale: Scale, theme: Theme
) -> list[Layer]:
    """The area that the circles sweep, and the circles at the main leads. None without radii."""
    points = forecast.points[:, None]
    if np.isnan(points["radius_km"]).any():
        return []
    turn = np.linspace(0, 2 * np.pi, 73)
    offsets = points["radius_km"][..., None] * np.column_stack([np.cos(turn), np.sin(turn)])
    lat, lon = displace(points["lat"], points["lon"], offsets)
    circles = project(crs, lat.clip(-85, 85), lon)
    start = track.fix_at(forecast.issue_time)
    stages = [project(crs, [start["lat"]], [start["lon"]]), *circles]
    swept = shapely.union_all(
        [shapely.multipoints(np.vstack(pair)).convex_hull for pair in pairwise(stages)]
    )
    edges = [np.array(ring.coords) for ring in shapely.get_rings(shapely.get_parts(swept))]
    main = np.isin(forecast.points["time"] - forecast.issue_time, scale.main_leads)
    colour = theme.method(forecast.method).colour
    return [
        Layer(joined(edges), Style(colour, opacity=0.55, fill=0.1)),
        Layer(joined(list(circles[main])), Style(colour, opacity=0.35)),
    ]


def verification(
    crs: str, track: Track, forecast: Forecast, scale: Scale, theme: Theme, with_truth: bool
) -> tuple[Layer, Labels]:
    """Ties from a forecast's points to where the storm then was, and their leads and errors."""
    # The main leads are labelled first, and others as room allows.
    leads = forecast.points["time"] - forecast.issue_time
    main = np.isin(leads, scale.main_leads)
    points = np.concatenate([forecast.points[main][::-1], forecast.points[1::2][~main[1::2]]])
    errors = errors_km(track, points, scale) if with_truth else np.full(points.size, np.nan)
    lat, lon = observed_at(track.fixes, points["time"], scale)
    ties = np.stack([lon_lat(points), np.column_stack([lon, lat])], axis=1)
    ties = ties[np.isfinite(errors) & (np.arange(points.size) < main.sum())]
    texts = [
        f"+{lead:g} {scale.lead_unit}" + (f": {km_text(error)} km" if error >= 0 else "")
        for lead, error in zip(
            scale.lead_number(points["time"] - forecast.issue_time), errors, strict=True
        )
    ]
    xy = project(crs, points["lat"], points["lon"])
    return drawn(crs, list(ties), theme.tie), Labels(xy, texts, theme.ink, limit=6)


def error_legend(
    forecasts: Sequence[Forecast],
    tracks: Mapping[str, Track],
    scale: Scale,
    theme: Theme,
    with_truth: bool,
) -> list[tuple[str, Style | None]]:
    """An entry for each method, with its mean error at the main leads over the tracks of all."""
    counts = Counter(forecast.track_id for forecast in forecasts)
    most = max(counts.values(), default=0)
    forecasts = [made for made in forecasts if counts[made.track_id] == most]
    errors: dict[str, list[Array]] = {}
    for forecast in forecasts:
        points = forecast.points[
            np.isin(forecast.points["time"] - forecast.issue_time, scale.main_leads)
        ]
        errors.setdefault(forecast.method, []).append(
            errors_km(tracks[forecast.track_id], points, scale)
        )
    if not (errors and with_truth):
        return [(method, theme.method(method)) for method in errors]
    entries: list[tuple[str, Style | None]] = []
    for method, rows in errors.items():
        means = np.ma.masked_invalid(np.array(rows)).mean(axis=0).filled(np.nan)
        entries.append((f"{method}  {' / '.join(map(km_text, means))}", theme.method(method)))
    kind = "Mean error" if len(forecasts) > len(errors) else "Error"
    when = " / ".join(f"{lead:g}" for lead in scale.lead_number(scale.main_leads))
    return [(f"{kind} in km at {when} {scale.lead_unit}", None), *entries]


def km_text(km: float) -> str:
    return "n/a" if np.isnan(km) else f"{km:.{int(km < 20)}f}"


def plain(style: Style) -> Style:
    return replace(style, marker="")
