"""What a storm went on to do, and what a model's misses say of its next ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from stormdesk.geo.sphere import offset_km
from stormdesk.model.basics import Array
from stormdesk.model.errors import InputError
from stormdesk.model.track import TYPHOONS, Track
from stormdesk.typhoon.history import History
from stormdesk.verify.truth import observed_at

FOLDS = 4
CIRCLE_PERCENT = 70
FEWEST_CASES = 10


def outcome_km(storm: Track, history: History) -> Array:
    """(lead, east-north) from the issue position; NaN once the storm had ended."""
    then = observed_at(storm.fixes, history.track.end + TYPHOONS.leads, TYPHOONS)
    return offset_km(*history.place, *then)


def check_enough(outcomes_km: Array, folds: Array, what: str) -> None:
    lasting = folds[np.isfinite(outcomes_km[:, -1, 0])]
    if lasting.size < FEWEST_CASES or np.unique(lasting).size < 2:
        raise InputError(
            f"training needs {FEWEST_CASES} {what} with 72 h of track after them, from two storms "
            f"that share no date; these files have {lasting.size}"
        )


def radii_km(misses_km: Array) -> Array:
    """The circle at each lead that holds 70% of (case, lead, east-north) misses."""
    return np.asarray(np.nanpercentile(np.linalg.norm(misses_km, axis=-1), CIRCLE_PERCENT, axis=0))


def summary(misses_km: Mapping[str, Array]) -> dict[str, Any]:
    """Each method's mean error at 6, 12, 24, 48 and 72 h, for a model card."""
    errors = {
        name: np.linalg.norm(m[:, [0, 1, 3, 7, 11]], axis=-1) for name, m in misses_km.items()
    }
    cases = np.isfinite(next(iter(errors.values()))).sum(axis=0)
    means = {
        f"{name}, mean km": np.nanmean(e, axis=0).round(1).tolist() for name, e in errors.items()
    }
    return {"lead, hours": [6, 12, 24, 48, 72], "cases": cases.tolist(), **means}
