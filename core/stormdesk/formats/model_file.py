"""A trained model's file: arrays and JSON cards in safetensors, so loading one runs no code."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from stormdesk.formats.atomic import replacing
from stormdesk.model.basics import Array
from stormdesk.model.errors import InputError, blaming

FORMAT_VERSION = 1


def write_model(
    path: Path, cards: Sequence[Mapping[str, Any]], weights: Mapping[str, Array], text: str
) -> None:
    """`text` is the card for reading, which goes beside it as NAME.card.md."""
    metadata = {"stormdesk_model": str(FORMAT_VERSION), "cards": json.dumps(cards)}
    arrays = {name: np.ascontiguousarray(array) for name, array in weights.items()}
    with replacing(path) as scratch, replacing(path.with_suffix(".card.md")) as card:
        scratch.write_bytes(safetensors.numpy.save(arrays, metadata))
        card.write_text(text, "utf-8")


def read_model(path: Path) -> tuple[list[dict[str, Any]], dict[str, Array]]:
    with blaming(path):
        path.stat()  # safetensors words a missing file badly
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
        if "stormdesk_model" not in metadata:
            raise InputError("not a Stormdesk model")
        if int(metadata["stormdesk_model"]) > FORMAT_VERSION:
            raise InputError("this model needs a newer Stormdesk")
        return json.loads(metadata["cards"]), safetensors.numpy.load(path.read_bytes())


def card_text(method: str, facts: Mapping[str, str], scores: Mapping[str, Any]) -> str:
    """As Markdown."""
    listed, scored = (
        [f"- {name}: {value}" for name, value in items.items()] for items in (facts, scores)
    )
    return "\n".join(
        [f"# {method}", "", *listed, "", "## Scores on dates held out of the fit", "", *scored, ""]
    )
