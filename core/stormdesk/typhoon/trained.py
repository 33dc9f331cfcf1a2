"""Trained models: weights and a model card, in one safetensors file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import safetensors.numpy

from stormdesk.formats.atomic import replacing
from stormdesk.geo.sphere import wrap
from stormdesk.model.basics import Array
from stormdesk.model.errors import InputError, blaming
from stormdesk.model.track import SIMULATED, Track
from stormdesk_resources import FOLDER

FORMAT_VERSION = 1
REGION_MARGIN_DEGREES = 8.0


@dataclass(frozen=True)
class Card:
    """What a model was trained on."""

    method: str
    sources: list[str]
    storms: int
    cases: int
    periods: list[list[str]]  # the first and last time of each run of storms
    region: list[float]  # south, north, west and east of where they formed

    @staticmethod
    def of(method: str, storms: Sequence[Track], cases: int, sources: Sequence[str]) -> "Card":
        periods: list[list[str]] = []
        for start, end in sorted((str(storm.start), str(storm.end)) for storm in storms):
            if periods and start <= periods[-1][1]:
                periods[-1][1] = max(periods[-1][1], end)
            else:
                periods.append([start, end])
        births = np.array([storm.fixes[0] for storm in storms])
        lat, lon = births["lat"], wrap(births["lon"], births["lon"][0])
        margin = REGION_MARGIN_DEGREES * np.array([-1, 1, -1, 1])
        region = np.round(np.add([lat.min(), lat.max(), lon.min(), lon.max()], margin)).tolist()
        return Card(method, sorted(set(sources)), len(storms), cases, periods, region)

    def in_region(self, storm: Track) -> bool:
        south, north, west, east = self.region
        birth = storm.fixes[0]
        return bool(south <= birth["lat"] <= north and (birth["lon"] - west) % 360 <= east - west)

    def saw(self, history: Track) -> bool:
        """Judged by time and region, so it holds for any agency's track of a training storm."""
        during = (self._periods[:, 0] <= history.end) & (history.end <= self._periods[:, 1])
        comparable = (history.source == SIMULATED) == (SIMULATED in self.sources)
        return comparable and bool(during.any()) and self.in_region(history)

    @cached_property
    def _periods(self) -> Array:
        return np.array(self.periods, "M8[s]")


@dataclass(frozen=True, eq=False)
class Model:
    """A network keeps the CLIPER that it corrects, whose card then follows its own."""

    cards: Sequence[Card]
    weights: Mapping[str, Array]

    @property
    def method(self) -> str:
        return self.cards[0].method

    def save(self, path: str | Path) -> None:
        metadata = {
            "stormdesk_model": str(FORMAT_VERSION),
            "cards": json.dumps([asdict(card) for card in self.cards]),
        }
        weights = {name: np.ascontiguousarray(array) for name, array in self.weights.items()}
        with replacing(Path(path)) as scratch:
            scratch.write_bytes(safetensors.numpy.save(weights, metadata))


def load_model(path: str | Path) -> Model:
    """Read a file that `stormdesk train` wrote. Nothing in it is run as code."""
    with blaming(path):
        weights = safetensors.numpy.load(Path(path).read_bytes())
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
        if "stormdesk_model" not in metadata:
            raise InputError("not a Stormdesk model")
        if int(metadata["stormdesk_model"]) > FORMAT_VERSION:
            raise InputError("this model needs a newer Stormdesk")
        return Model([Card(**card) for card in json.loads(metadata["cards"])], weights)


@cache
def shipped(method: str) -> Model:
    return load_model(FOLDER / "models" / f"{method}.safetensors")
