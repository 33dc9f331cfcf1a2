"""Trained models: weights and a model card, in one safetensors file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from stormdesk.formats.atomic import replacing
from stormdesk.model.basics import Array
from stormdesk.model.errors import InputError, blaming
from stormdesk.model.track import SIMULATED, Track
from stormdesk.typhoon.basins import basin_of
from stormdesk_resources import FOLDER

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Fitted:
    """What a fit returns: weights, each storm's count of cases, and scores out of sample."""

    weights: Mapping[str, Array]
    cases: Sequence[int]
    scores: Mapping[str, Any]


@dataclass(frozen=True)
class Card:
    """What a model was trained on, and how it scored on dates that were held out."""

    method: str
    sources: list[str]
    variables: list[str]
    seasons: list[int]
    storms: int
    cases: int
    settings: dict[str, Any]
    scores: dict[str, Any]
    periods: dict[str, list[list[str]]]  # by basin, the first and last time of each run of storms

    def knows_basin(self, storm: Track) -> bool:
        return basin_of(storm) in self.periods

    def saw(self, history: Track) -> bool:
        """Judged by time and basin, so it holds for any agency's track of a training storm."""
        if (history.source == SIMULATED) != (SIMULATED in self.sources) or not self.knows_basin(
            history
        ):
            return False
        starts, ends = self._periods[basin_of(history)]
        return bool(((starts <= history.end) & (history.end <= ends)).any())

    @cached_property
    def _periods(self) -> dict[str, Array]:
        return {basin: np.array(runs, "M8[s]").T for basin, runs in self.periods.items()}

    def text(self) -> str:
        """As Markdown."""
        facts = {
            "Data": ", ".join(self.sources),
            "Variables": ", ".join(self.variables) or "none",
            "Seasons": "-".join(dict.fromkeys(map(str, (self.seasons[0], self.seasons[-1])))),
            "Basins": ", ".join(self.periods),
            "Size": f"{self.cases:,} cases of {self.storms:,} storms",
            "Settings": ", ".join(f"{name} {value}" for name, value in self.settings.items())
            or "none",
        }
        lines = [f"# {self.method}", "", *(f"- {name}: {fact}" for name, fact in facts.items())]
        lines += ["", "## Scores on dates held out of the fit", ""]
        return "\n".join(
            [*lines, *(f"- {name}: {score}" for name, score in self.scores.items()), ""]
        )


def periods_of(storms: Sequence[Track]) -> dict[str, list[list[str]]]:
    periods: dict[str, list[list[str]]] = {}
    for storm in sorted(storms, key=lambda storm: storm.start):
        runs = periods.setdefault(basin_of(storm), [])
        if runs and str(storm.start) <= runs[-1][1]:
            runs[-1][1] = max(runs[-1][1], str(storm.end))
        else:
            runs.append([str(storm.start), str(storm.end)])
    return periods


@dataclass(frozen=True, eq=False)
class Model:
    """A network keeps the CLIPER that it corrects, whose card then follows its own."""

    cards: Sequence[Card]
    weights: Mapping[str, Array]

    @property
    def method(self) -> str:
        return self.cards[0].method

    def save(self, path: str | Path) -> None:
        """The card is also written for reading, beside it, as NAME.card.md."""
        metadata = {
            "stormdesk_model": str(FORMAT_VERSION),
            "cards": json.dumps([asdict(card) for card in self.cards]),
        }
        weights = {name: np.ascontiguousarray(array) for name, array in self.weights.items()}
        with (
            replacing(Path(path)) as scratch,
            replacing(Path(path).with_suffix(".card.md")) as card,
        ):
            scratch.write_bytes(safetensors.numpy.save(weights, metadata))
            card.write_text(self.cards[0].text(), "utf-8")


def load_model(path: str | Path) -> Model:
    """Read a file that `stormdesk train` wrote. Nothing in it is run as code."""
    with blaming(path):
        Path(path).stat()  # safetensors words a missing file badly
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
        if "stormdesk_model" not in metadata:
            raise InputError("not a Stormdesk model")
        if int(metadata["stormdesk_model"]) > FORMAT_VERSION:
            raise InputError("this model needs a newer Stormdesk")
        cards = [Card(**card) for card in json.loads(metadata["cards"])]
        return Model(cards, safetensors.numpy.load(Path(path).read_bytes()))


@cache
def shipped(method: str) -> Model:
    return load_model(FOLDER / "models" / f"{method}.safetensors")
