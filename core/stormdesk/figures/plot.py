"""A track plot, straight from data."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stormdesk.figures.sheet import check_ending, save_figure
from stormdesk.model.basics import Progress, Time, silent
from stormdesk.model.data import Data
from stormdesk.review.case import Case, Pane
from stormdesk.review.engines import Engines
from stormdesk.scene.look import LIGHT
from stormdesk.scene.panes import scene_of


def plot(
    data: Data,
    path: str | Path,
    storms: Sequence[str] = (),
    time: "Time | str | None" = None,
    *,
    engines: Engines | None = None,
    progress: Progress = silent,
) -> None:
    """Forecast, nowcast and draw: a panel for each named storm, and one for the radar.

    With no storm or time named, the figure shows what the window would open on.
    """
    check_ending(Path(path))
    data.protect(Path(path))
    cases = [Case.of(data, name) for name in storms or [""]]
    if time is not None:
        cases = [case.visiting(np.datetime64(str(time), "s")) for case in cases]
    scenes = []
    for case, pane in [*((case, Pane.MAP) for case in cases), (cases[0], Pane.RADAR)]:
        if (subject := case.subject(pane)) and case.needs_run(pane):
            case = case.with_run(subject, (engines or Engines()).run(subject, data, progress))
        if pane in case.clocks:
            scenes.append(scene_of(case, pane, LIGHT))
    save_figure(scenes, Path(path))
