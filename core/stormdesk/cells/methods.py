"""The nowcast methods, by name. Each gives every cell of the tracker's last scan a velocity."""

from collections.abc import Callable

import numpy as np

from stormdesk.cells.tracker import State
from stormdesk.geo.projection import unproject
from stormdesk.model.basics import HOUR, Array
from stormdesk.model.track import CELLS, Forecast, forecast_points


def titan(state: State) -> list[Forecast]:
    """The measured position plus the fitted velocity."""
    return _extrapolated("titan", state, state.velocities_kmh())


def stationary(state: State) -> list[Forecast]:
    """The cell stays where it is: the baseline that any nowcast must beat."""
    return _extrapolated("stationary", state, np.zeros((len(state.alive), 2)))


def _extrapolated(method: str, state: State, velocities_kmh: Array) -> list[Forecast]:
    """Straight lines on the radar's map, for the cells seen twice or more."""
    assert state.cells is not None
    cells, issued = state.cells, state.cells.time
    xy_km = cells.xy_km.T[..., None] + velocities_kmh.T[..., None] * (CELLS.leads / HOUR)
    points = forecast_points(issued + CELLS.leads, *unproject(cells.grid.crs, *xy_km))
    return [
        Forecast(track.id, method, issued, row)
        for track, row in zip(state.alive, points, strict=True)
        if len(track.fixes) > 1
    ]


METHODS: dict[str, Callable[[State], list[Forecast]]] = {"titan": titan, "stationary": stationary}
DEFAULT_METHODS = ("titan",)
