"""The typhoon methods, by name. Each is `method(histories, context)`, for one storm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from stormdesk.model.basics import Array
from stormdesk.model.track import FALLBACK, HINDCAST, OUTSIDE_BASIN, Forecast
from stormdesk.typhoon import cliper
from stormdesk.typhoon.history import LEAD_STEPS, History
from stormdesk.typhoon.patches import NotCovered, regions_at
from stormdesk.typhoon.trained import Model, shipped


@dataclass
class Context:
    models: Sequence[Model] = ()  # in place of the shipped ones
    device: str = "auto"
    device_used: str = "CPU"

    def model(self, method: str) -> Model:
        return next((m for m in self.models if m.method == method), None) or shipped(method)


def persistence(histories: Sequence[History], context: Context) -> list[Forecast]:
    """The last 6 h of motion, continued along its great circle."""
    radii = context.model("cliper").weights["persistence.radii"][cliper.basin_numbers(histories)]
    return [
        history.forecast("persistence", LEAD_STEPS[:, None] * history.past_motion_km()[0], own)
        for history, own in zip(histories, radii, strict=True)
    ]


def climatology_and_persistence(
    histories: Sequence[History], context: Context, notes: Sequence[str] = ()
) -> list[Forecast]:
    model = context.model("cliper")
    radii = model.weights["cliper.radii"][cliper.basin_numbers(histories)]
    offsets = cliper.predict(model.weights, histories)
    return _issue(model, histories, offsets, radii, notes or [""] * len(histories))


def network(
    name: str, module: str, histories: Sequence[History], context: Context
) -> list[Forecast]:
    """A network where the data covers the storm, and CLIPER, saying why, where it does not."""
    model, method = context.model(name), None
    covered, inputs, uncovered, reasons = [], [], [], []
    for history in histories:
        try:
            for variable in model.cards[0].variables:
                regions_at(history, variable, history.track.end)
            # Importing torch takes a second, which a run with no fields is spared.
            method = method or import_module(f"stormdesk.typhoon.{module}.method").Method(model)
            inputs.append(method.prepare(history))
            covered.append(history)
        except NotCovered as reason:
            uncovered.append(history)
            reasons.append(f"{FALLBACK} {name}: {reason}")
    forecasts = climatology_and_persistence(uncovered, context, reasons) if uncovered else []
    if method and covered:
        from stormdesk.typhoon.device import choose_device, describe

        device = choose_device(context.device)
        context.device_used = describe(device)
        offsets, radii, notes = method.predict(covered, inputs, device)
        forecasts += _issue(model, covered, offsets, radii, notes)
    return forecasts


def _issue(
    model: Model,
    histories: Sequence[History],
    offsets_km: Array,
    radii_km: Array,
    notes: Sequence[str],
) -> list[Forecast]:
    card, forecasts = model.cards[0], []
    for history, offsets, radii, note in zip(histories, offsets_km, radii_km, notes, strict=True):
        frames = [regions_at(history, name, history.track.end)[0] for name in card.variables]
        remarks = [
            note,
            HINDCAST * any(frame.is_reanalysis for frame in frames),
            OUTSIDE_BASIN * (not card.knows_basin(history.track)),
        ]
        seen = any(each.saw(history.track) for each in model.cards)
        forecasts.append(
            history.forecast(model.method, offsets, radii, "; ".join(filter(None, remarks)), seen)
        )
    return forecasts


METHODS: dict[str, Callable[[Sequence[History], Context], list[Forecast]]] = {
    "convlstm": partial(network, "convlstm", "convlstm"),
    "cliper": climatology_and_persistence,
    "persistence": persistence,
    "convlstm-marker": partial(network, "convlstm-marker", "marker"),
}
DEFAULT_METHODS = ("convlstm", "cliper", "persistence")
