"""Which variables go with a storm's next move: CCA, then grey relational analysis."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from stormdesk.model.basics import Array, Progress, reporting, silent
from stormdesk.model.errors import InputError
from stormdesk.model.fields import Fields
from stormdesk.model.track import Track
from stormdesk.typhoon.history import History
from stormdesk.typhoon.outcomes import FOLDS, outcome_km
from stormdesk.typhoon.patches import DISC_KM, NotCovered, Square
from stormdesk.typhoon.splits import date_folds

SQUARE = Square(16, 2 * DISC_KM)
MOST_VARIABLES = 14
FEWEST_FIXES = 30
DISTINGUISHING = 0.5  # the grey relational coefficient's rho
RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Ranking:
    """`groups` has variables, grade and correlation, the best first."""

    groups: pd.DataFrame
    choice: tuple[str, ...]  # the smallest group within one standard error of the best
    fixes: int


def rank_variables(
    storms: Sequence[Track],
    fields: Fields,
    variables: Sequence[str] = (),
    *,
    progress: Progress = silent,
) -> Ranking:
    """Rank every group of the variables, by default all that the fields hold."""
    names = list(dict.fromkeys(variables or fields.variables))
    fields.require(names)
    if not names:
        raise InputError("ranking needs fields, and these files hold none")
    if len(names) > MOST_VARIABLES:
        raise InputError(
            f"ranking takes up to {MOST_VARIABLES} variables, not {len(names)}; "
            "`stormdesk rank --field` picks some"
        )
    rows: list[list[list[float]]] = []
    moves, cases = [], []
    for storm in reporting(storms, progress):
        before = len(rows)
        for time in storm.fixes["time"]:
            history = History.at(time, storm, fields)
            move = outcome_km(storm, history)[0]
            with suppress(NotCovered):
                if np.isfinite(move).all():
                    rows.append([_describe(history, name) for name in names])
                    moves.append(move)
        cases.append(len(rows) - before)
    folds = np.repeat(date_folds(storms, cases, FOLDS), cases)
    if len(rows) < FEWEST_FIXES or np.unique(folds).size < 2:
        raise InputError(
            f"ranking needs {FEWEST_FIXES} fixes covered by all of {', '.join(names)}, from two "
            f"storms that share no date; these files have {len(rows)}"
        )
    return rank_groups(names, np.array(rows), angle_and_distance(np.array(moves)), folds)


def angle_and_distance(moves_km: Array) -> Array:
    """The bearing's sine and cosine, because it wraps at north, and the distance."""
    bearing = np.arctan2(*moves_km.T)
    return np.column_stack([np.sin(bearing), np.cos(bearing), np.hypot(*moves_km.T)])


def rank_groups(names: Sequence[str], values: Array, motion: Array, folds: Array) -> Ranking:
    """`values` is (fix, variable, descriptor).

    Each fold's canonical variates are fitted on the others, or the largest group would always win.
    """
    groups = [g for size in range(1, len(names) + 1) for g in combinations(range(len(names)), size)]
    x, y = _standard(values.reshape(len(values), -1)), _standard(motion)
    columns = np.arange(x.shape[1]).reshape(len(names), -1)
    comparison, reference = np.empty((2, len(x), len(groups)), np.float32)
    for fold in np.unique(folds):
        held = folds == fold
        centre_x, centre_y = x[~held].mean(axis=0), y[~held].mean(axis=0)
        weights_x, weights_y = _canonical(
            x[~held], y[~held], [columns[list(g)].ravel() for g in groups]
        )
        comparison[held], reference[held] = (
            (x[held] - centre_x) @ weights_x,
            (y[held] - centre_y) @ weights_y,
        )
    comparison, reference = _standard(comparison), _standard(reference)
    gaps = np.abs(comparison - reference)
    spread = DISTINGUISHING * gaps.max()
    coefficients = (gaps.min() + spread) / (gaps + spread)
    grades = coefficients.mean(axis=0)
    error = coefficients[:, grades.argmax()].std() / np.sqrt(len(x))
    table = pd.DataFrame(
        {
            "variables": [tuple(names[index] for index in group) for group in groups],
            "grade": grades,
            "correlation": (comparison * reference).mean(axis=0),
        }
    ).sort_values("grade", ascending=False, ignore_index=True)
    return Ranking(
        table, min(table.variables[table.grade >= grades.max() - error], key=len), len(x)
    )


def _canonical(x: Array, y: Array, groups: Sequence[Array]) -> tuple[Array, Array]:
    """The first pair of canonical weights for each group of x's columns, from one covariance."""
    size = x.shape[1]
    covariance = np.cov(np.hstack([x, y]).T) + RIDGE * np.eye(size + y.shape[1])
    whiten = np.linalg.inv(np.linalg.cholesky(covariance[size:, size:])).T
    cross = covariance[:size, size:] @ whiten
    weights_x, weights_y = np.zeros((size, len(groups))), np.zeros((y.shape[1], len(groups)))
    for index, group in enumerate(groups):
        regression = np.linalg.solve(covariance[np.ix_(group, group)], cross[group])
        squares, directions = np.linalg.eigh(cross[group].T @ regression)
        weights_x[group, index] = regression @ directions[:, -1] / np.sqrt(max(squares[-1], RIDGE))
        weights_y[:, index] = whiten @ directions[:, -1]
    return weights_x, weights_y


def _describe(history: History, variable: str) -> list[float]:
    """Its mean over the disc and its slope east and north: pressure steers by its slope."""
    values = SQUARE.cut(history, variable, history.track.end)
    known = SQUARE.disc & np.isfinite(values)
    values, (east, north) = values[known].astype(float), SQUARE.offsets_km[known].T
    if variable == "mwd":
        return [np.sin(np.radians(values)).mean(), np.cos(np.radians(values)).mean(), 0]
    anomalies = values - values.mean()
    return [values.mean(), (anomalies * east).mean(), (anomalies * north).mean()]


def _standard(columns: Array) -> Array:
    spread = columns.std(axis=0)
    return np.asarray((columns - columns.mean(axis=0)) / np.where(spread > 0, spread, 1))
