"""Cells, tracks and nowcasts from every scan."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from stormdesk.cells.classifier import link_chances
from stormdesk.cells.estimators import under
from stormdesk.cells.identify import Settings, identify
from stormdesk.cells.link import Classifier
from stormdesk.cells.methods import DEFAULT_METHODS, METHODS
from stormdesk.cells.tracker import State, advance
from stormdesk.cells.trained import CellModel, shipped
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
    model: CellModel | None = None,
    progress: Progress = silent,
) -> Run:
    """Identify and track the cells of each scan, and nowcast them to 60 minutes.

    A scan that is damaged or has no coverage counts as missing, and is named in `Run.notes`.
    """
    names = chosen("nowcast method", methods or DEFAULT_METHODS, METHODS)
    settings, trained = settings or Settings(), model or shipped()
    classifier = partial(link_chances, under("links.", trained.weights))
    forecasts: list[Forecast] = []
    run = track(
        radar,
        settings,
        lambda state: forecasts.extend(
            made for name in names for made in METHODS[name](state, trained)
        ),
        classifier if settings.linker == "classifier" else None,
        progress,
    )
    return replace(run, forecasts=forecasts)


def track(
    radar: Radar,
    settings: Settings,
    visit: Callable[[State], object],
    classifier: Classifier | None = None,
    progress: Progress = silent,
) -> Run:
    """`visit` is given the state after each scan that has cells, and a scan before it."""
    if radar.moment != REFLECTIVITY:
        raise InputError(f"{radar.title}: cells need reflectivity, and it has only {radar.moment}")
    state = State(radar.source)
    tracks: list[Track] = []
    notes: list[str] = []
    for stored in reporting(radar.scans, progress):
        try:
            scan = stored.read()
            notes += scan.problems
            if np.isnan(scan.dbz).all():
                raise InputError(f"{radar.title}: the scan of {readable(scan.time)} holds no data")
            cells = identify(scan, settings)
        except InputError as error:
            notes.append(str(error))
            continue
        state = advance(state, cells, classifier)
        tracks += state.ended
        if state.alive and state.interval_h > 0:
            visit(state)
    if state.cells is None:
        raise InputError("\n".join(notes))
    tracks += [replace(each, fate="ongoing") for each in state.alive]
    tracks.sort(key=lambda each: (len(each.id), each.id))
    return Run(CELLS, tracks, (), notes)
