"""The sixth-degree polynomial that fuses each variable's move into one.

Fitted to positions as the paper has it, it extrapolates wildly. So it corrects the mean move,
under a ridge penalty, from inputs that cannot leave -1 to 1.
"""

from itertools import combinations_with_replacement

import numpy as np

from stormdesk.model.basics import Array

DEGREE = 6
SCALE_KM = 400.0
RIDGE = 0.3
MOST_VARIABLES = 8  # 3,003 terms


def fit(moves_km: Array, true_km: Array) -> Array:
    """`moves_km` is (case, variable, east-north), NaN where no marker was found."""
    mean, terms = _terms(moves_km)
    found = np.isfinite(mean[:, 0])
    x, y = terms[found].transpose(1, 0, 2), (true_km - mean)[found].T[..., None]
    return np.asarray(np.linalg.solve(x.mT @ x + RIDGE * np.eye(x.shape[-1]), x.mT @ y)[..., 0])


def fuse(weights: Array, moves_km: Array) -> Array:
    """(..., east-north); NaN where no variable's marker was found."""
    mean, terms = _terms(moves_km)
    return np.asarray(mean + (terms * weights).sum(axis=-1))


def _terms(moves_km: Array) -> tuple[Array, Array]:
    mean = np.ma.masked_invalid(moves_km).mean(axis=-2).filled(np.nan)
    inputs = (np.where(np.isnan(moves_km), mean[..., None, :], moves_km) / SCALE_KM).clip(-1, 1)
    inputs = inputs.swapaxes(-1, -2)
    terms = [
        inputs[..., list(factors)].prod(axis=-1)
        for degree in range(DEGREE + 1)
        for factors in combinations_with_replacement(range(inputs.shape[-1]), degree)
    ]
    return mean, np.stack(terms, axis=-1)
