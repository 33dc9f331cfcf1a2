"""The selected storm or cell, in words and numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stormdesk.geo.sphere import offset_km
from stormdesk.model.basics import SECOND, Array, readable
from stormdesk.model.track import CELLS, TYPHOONS, Forecast, Track
from stormdesk.review.case import Case, Pane
from stormdesk.verify.errors import errors_km

TRAINED_ON = "trained on this storm"


@dataclass(frozen=True)
class Details:
    title: str
    values: Mapping[str, str] = field(default_factory=dict)
    leads: Sequence[str] = ()
    errors_km: Mapping[str, Array] = field(default_factory=dict)
    notes: Sequence[str] = ()


def details(case: Case, with_truth: bool = True) -> Details:
    """What to say of the active pane's selection. `with_truth` adds what is known only later."""
    if case.active is Pane.MAP:
        track, scale = case.storm, TYPHOONS
    else:
        track, scale = next((c for c in case.cells() if c.id == case.cell_id), None), CELLS
    if track is None:
        kind = "storm" if case.active is Pane.MAP else "cell"
        return Details(f"No {kind} selected", notes=[f"Click a {kind} in the pane or in the list."])
    known = track.until(case.issue_time(case.active))
    forecasts = [f for f in case.forecasts(case.active) if f.track_id == track.id]
    values = {
        "Time": readable(known.end),
        "Position": place_text(known.fixes["lat"][-1], known.fixes["lon"][-1]),
        "Motion": _motion(known.fixes),
        **(_storm_values(known) if scale is TYPHOONS else _cell_values(known)),
        "Fate": f"{track.fate}, {readable(track.end)[11:]}" if track.fate and with_truth else "",
        "In 30 min": _trend(forecasts) if scale is CELLS else "",
        "Source": track.source,
    }
    waiting = (
        ["A forecast needs two fixes: step forward."]
        if len(known.fixes) < 2 and not forecasts
        else []
    )
    return Details(
        track.title if scale is TYPHOONS else f"Cell {track.id}",
        {name: value for name, value in values.items() if value},
        [f"{lead:g} {scale.lead_unit}" for lead in scale.lead_number(scale.leads)],
        {made.method: errors_km(track, made.points, scale) for made in forecasts if with_truth},
        waiting + remarks(forecasts),
    )


def remarks(forecasts: Sequence[Forecast]) -> list[str]:
    """What a reader must know before trusting these forecasts' errors."""
    lines = []
    for forecast in forecasts:
        if said := "; ".join(filter(None, [TRAINED_ON * forecast.trained_on, forecast.note])):
            lines.append(f"{forecast.method}: {said}")
    return lines


def place_text(lat: float, lon: float) -> str:
    return f"{abs(lat):.2f}°{'NS'[int(lat < 0)]} {abs(lon):.2f}°{'EW'[int(lon < 0)]}"


def quantity_text(value: float, units: str) -> str:
    return f"{value:.0f} {units}" if np.isfinite(value) else ""


def _motion(fixes: Array) -> str:
    if len(fixes) < 2:
        return ""
    before, now = fixes[-2:]
    east, north = offset_km(before["lat"], before["lon"], now["lat"], now["lon"])
    speed_ms = 1000 * np.hypot(east, north) / ((now["time"] - before["time"]) / SECOND)
    if speed_ms < 0.05:
        return "at rest"
    return f"{speed_ms:.1f} m/s towards {np.degrees(np.arctan2(east, north)) % 360:.0f}°"


def _trend(forecasts: Sequence[Forecast]) -> str:
    points = [made.points[2] for made in forecasts if made.method == "learned"]
    return f"{points[0]['area_km2']:.0f} km², {points[0]['max_dbz']:.0f} dBZ" if points else ""


def _storm_values(known: Track) -> dict[str, str]:
    fix = known.fixes[-1]
    period = f" ({known.wind_averaging_min}-min)" if known.wind_averaging_min else ""
    return {
        "Wind": quantity_text(fix["wind_ms"], f"m/s{period}"),
        "Pressure": quantity_text(fix["pressure_hpa"], "hPa"),
        "Id": known.id,
    }


def _cell_values(known: Track) -> dict[str, str]:
    fix = known.fixes[-1]
    return {
        "Area": quantity_text(fix["area_km2"], "km²"),
        "Volume": quantity_text(fix["volume_km3"], "km³"),
        "Top": quantity_text(fix["top_km"], "km"),
        "Peak": quantity_text(fix["max_dbz"], "dBZ"),
        "Age": quantity_text((known.end - known.start) / SECOND / 60, "min"),
    }
