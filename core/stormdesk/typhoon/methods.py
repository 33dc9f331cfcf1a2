"""The typhoon methods, by name. Each is `method(histories, context) -> forecasts`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from stormdesk.model.basics import Array
from stormdesk.model.track import Forecast
from stormdesk.typhoon import cliper
from stormdesk.typhoon.history import LEAD_STEPS, History
from stormdesk.typhoon.patches import VARIABLES, NotCovered, Patches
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
    return [
        history.forecast("persistence", LEAD_STEPS[:, None] * history.past_motion_km()[0])
        for history in histories
    ]


def climatology_and_persistence(
    histories: Sequence[History], context: Context, notes: Sequence[str] = ()
) -> list[Forecast]:
    model = context.model("cliper")
    offsets = cliper.predict(model.weights["cliper"], histories)
    return _issue(model, histories, offsets, notes or [""] * len(histories))


def network(histories: Sequence[History], context: Context) -> list[Forecast]:
    """The ConvLSTM where the fields cover the storm, and CLIPER, saying why, where they do not."""
    cutter = Patches()
    covered, patches, uncovered, reasons = [], [], [], []
    for history in histories:
        try:
            patches.append(cutter.sequence(history))
            covered.append(history)
        except NotCovered as reason:
            uncovered.append(history)
            reasons.append(f"in place of convlstm: {reason}")
    forecasts = climatology_and_persistence(uncovered, context, reasons) if uncovered else []
    if covered:
        # Importing torch takes a second, which a run with no fields is spared.
        from stormdesk.typhoon import convlstm
        from stormdesk.typhoon.device import choose_device, describe

        model, device = context.model("convlstm"), choose_device(context.device)
        context.device_used = describe(device)
        offsets = convlstm.predict(model.weights, covered, patches, device)
        forecasts += _issue(model, covered, offsets, [_hindcast_note(h) for h in covered])
    return forecasts


def _hindcast_note(history: History) -> str:
    frames = history.fields.current(VARIABLES[0], history.track.end)
    return "hindcast on reanalysis" if "ERA5" in frames[0].source else ""


def _issue(
    model: Model, histories: Sequence[History], offsets_km: Array, notes: Sequence[str]
) -> list[Forecast]:
    forecasts = []
    for history, offsets, note in zip(histories, offsets_km, notes, strict=True):
        foreign = "" if model.cards[0].in_region(history.track) else "outside its training region"
        seen = any(card.saw(history.track) for card in model.cards)
        remarks = "; ".join(filter(None, [note, foreign]))
        forecasts.append(history.forecast(model.method, offsets, remarks, seen))
    return forecasts


METHODS: dict[str, Callable[[Sequence[History], Context], list[Forecast]]] = {
    "convlstm": network,
    "cliper": climatology_and_persistence,
    "persistence": persistence,
}
DEFAULT_METHODS = ("convlstm", "cliper", "persistence")
