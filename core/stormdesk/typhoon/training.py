"""Fitting the typhoon models on an analyst's tracks and fields."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from stormdesk.geo.sphere import offset_km
from stormdesk.model.basics import Array, Progress, reporting, silent
from stormdesk.model.errors import InputError
from stormdesk.model.fields import Fields
from stormdesk.model.track import TYPHOONS, Track
from stormdesk.typhoon import cliper
from stormdesk.typhoon.history import History, every_history
from stormdesk.typhoon.patches import VARIABLES, NotCovered, Patches
from stormdesk.typhoon.trained import Card, Model, shipped
from stormdesk.verify.truth import observed_at

FEWEST_CASES = 20  # at the longest lead


def apart_from(storms: Sequence[Track], held_out: Sequence[Track]) -> list[Track]:
    """The storms that share no date with a held-out one: storms of one day share their weather."""
    return [
        storm
        for storm in storms
        if not any(storm.start <= other.end and other.start <= storm.end for other in held_out)
    ]


def train_cliper(storms: Sequence[Track], *, progress: Progress = silent) -> Model:
    """Fit CLIPER on best tracks."""
    cases = [
        (storm, history)
        for storm in reporting(storms, progress)
        for history in every_history(storm, Fields())
    ]
    histories, outcomes = _examples(cases, "fixes")
    card = Card.of("cliper", storms, len(cases), [storm.source for storm in storms])
    return Model([card], {"cliper": cliper.fit(histories, outcomes)})


def train_convlstm(
    storms: Sequence[Track],
    fields: Fields,
    *,
    epochs: int | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = silent,
) -> Model:
    """Fit the ConvLSTM on every fix that the fields cover."""
    from stormdesk.typhoon import convlstm, fit
    from stormdesk.typhoon.device import choose_device

    processor = choose_device(device)
    cases, patches = [], []
    for storm in reporting(storms, progress):
        cutter = Patches()
        for history in every_history(storm, fields):
            with suppress(NotCovered):
                patches.append(cutter.sequence(history))
                cases.append((storm, history))
    histories, outcomes = _examples(cases, f"fixes covered by {', '.join(VARIABLES)}")
    base = shipped("cliper")
    inputs = convlstm.network_inputs(histories, patches)
    targets = convlstm.network_targets(base.weights["cliper"], histories, outcomes)
    network = fit.fit(inputs, targets, processor, epochs or fit.EPOCHS, seed, progress)

    used = list(dict.fromkeys(storm for storm, _ in cases))
    sources = [storm.source for storm in used]
    sources += [fields.current(VARIABLES[0], history.track.end)[0].source for history in histories]
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    card = Card.of("convlstm", used, len(cases), sources)
    return Model([card, *base.cards], {**weights, **base.weights})


def _examples(cases: Sequence[tuple[Track, History]], what: str) -> tuple[list[History], Array]:
    """The histories, and the (east, north) km that each storm then moved by each lead."""
    outcomes = np.full((len(cases), TYPHOONS.leads.size, 2), np.nan)
    for outcome, (storm, history) in zip(outcomes, cases, strict=True):
        then = observed_at(storm.fixes, history.track.end + TYPHOONS.leads, TYPHOONS)
        outcome[:] = offset_km(*history.place, *then)
    complete = np.isfinite(outcomes[:, -1, 0]).sum()
    if complete < FEWEST_CASES:
        raise InputError(
            f"training needs {FEWEST_CASES} {what}, each with 72 h of track after it; "
            f"these files have {complete}"
        )
    return [history for _, history in cases], outcomes
