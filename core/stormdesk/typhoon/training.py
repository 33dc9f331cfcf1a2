"""Training the typhoon models on an analyst's tracks and fields."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from stormdesk.model.basics import Progress, silent
from stormdesk.model.choices import chosen
from stormdesk.model.fields import Fields
from stormdesk.model.track import Track
from stormdesk.typhoon import cliper
from stormdesk.typhoon.patches import DEFAULT_VARIABLES
from stormdesk.typhoon.trained import Card, Model, periods_of, shipped
from stormdesk.typhoon.workspace import workspace

TRAINABLE = ("convlstm", "convlstm-marker", "cliper")


def train(
    storms: Sequence[Track],
    fields: Fields | None = None,
    method: str = "convlstm",
    variables: Sequence[str] | None = None,
    *,
    epochs: int | None = None,
    convolutions: int = 2,
    seed: int = 0,
    device: str = "auto",
    work_folder: Path | None = None,
    progress: Progress = silent,
) -> Model:
    """Fit a model on every fix that the fields cover.

    With a `work_folder`, the same call goes on from where an interrupted one stopped.
    """
    [method], fields = chosen("trainable method", [method], TRAINABLE), fields or Fields()
    names = (
        []
        if method == "cliper"
        else list(dict.fromkeys(DEFAULT_VARIABLES if variables is None else variables))
    )
    fields.require(names)
    settings: dict[str, Any] = {}
    if method == "cliper":
        fitted = cliper.train(storms, progress)
    else:
        from stormdesk.typhoon.convlstm import training as default
        from stormdesk.typhoon.device import choose_device
        from stormdesk.typhoon.marker import training as marker

        plan = default.PLAN if method == "convlstm" else marker.PLAN
        plan = replace(plan, seed=seed, epochs=plan.epochs if epochs is None else epochs)
        settings = {"epochs": plan.epochs, "seed": seed}
        settings |= {} if method == "convlstm" else {"convolutions": convolutions}
        with workspace(work_folder, storms, fields, (method, names, plan, settings)) as space:
            job = (plan, choose_device(device), space, progress)
            if method == "convlstm":
                fitted = default.train(storms, fields, names, *job)
            else:
                fitted = marker.train(storms, fields, names, convolutions, *job)

    used = [storm for storm, cases in zip(storms, fitted.cases, strict=True) if cases]
    sources = {storm.source for storm in used}
    times = {time for storm in used for time in storm.fixes["time"]}
    sources |= {
        frame.source for name in names for time in times for frame in fields.current(name, time)
    }
    seasons = sorted({storm.start.item().year for storm in used})
    card = Card(
        method,
        sorted(sources - {""}),
        names,
        seasons,
        len(used),
        sum(fitted.cases),
        settings,
        dict(fitted.scores),
        periods_of(used),
    )
    return Model([card, *(shipped("cliper").cards if method == "convlstm" else ())], fitted.weights)
