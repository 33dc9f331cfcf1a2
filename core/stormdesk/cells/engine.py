"""Cells, tracks and nowcasts from every scan."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stormdesk.cells.identify import Settings, identify
from stormdesk.cells.methods import DEFAULT_METHODS, METHODS
from stormdesk.cells.tracker import State, advance
from stormdesk.model.basics import Progress, readable, reporting, silent
from stormdesk.model.choices import chosen
from stormdesk.model.errors import InputError
from stormdesk.model.radar import REFLECTIVITY, Radar
from stormdesk.model.track import CELLS, Forecast, Run, Track


def nowcast(
    radar: Radar,
    methods: Sequence[str] = (),
    *,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Run:
    """Identify and track the cells of each scan, and nowcast those seen twice or more to 60 min.

    A scan that is damaged or has no coverage counts as missing, and is named in `Run.notes`.
    """
    names = chosen("nowcast method", methods or DEFAULT_METHODS, METHODS)
    if radar.moment != REFLECTIVITY:
        raise InputError(f"{radar.title}: cells need reflectivity, and it has only {radar.moment}")
    state = State(radar.source)
    tracks: list[Track] = []
    forecasts: list[Forecast] = []
    notes = []
    for stored in reporting(radar.scans, progress):
        try:
            scan = stored.read()
        except InputError as error:
            notes.append(str(error))
            continue
        notes += scan.problems
        if np.isnan(scan.dbz).all():
            notes.append(f"{radar.title}: the scan of {readable(scan.time)} holds no data")
            continue
        state = advance(state, identify(scan, settings or Settings()))
        tracks += state.ended
        forecasts += [made for name in names for made in METHODS[name](state)]
    if state.cells is None:
        raise InputError("\n".join(notes))
    tracks += [replace(track, fate="ongoing") for track in state.alive]
    tracks.sort(key=lambda track: (len(track.id), track.id))
    return Run(CELLS, tracks, forecasts, notes)
