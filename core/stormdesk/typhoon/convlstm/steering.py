"""The steering term: a ridge regression from the flow in rings about the storm to CLIPER's miss.

Vectors are complex numbers, east + i north, so each weight scales and turns its vector. The turn
matters: an analysed vortex a little off the fix shows in the inner ring as wind across that offset.
"""

import numpy as np

from stormdesk.model.basics import Array
from stormdesk.typhoon.convlstm.inputs import PIXELS
from stormdesk.typhoon.history import LEAD_STEPS
from stormdesk.typhoon.patches import DISC_KM

_AXIS_KM = ((np.arange(PIXELS) + 0.5) / PIXELS * 2 - 1) * DISC_KM
PLACES_KM = _AXIS_KM + 1j * _AXIS_KM[:, None]
KM_PER_STEP_AT_UNIT_SPEED = 216.0  # 10 m/s for 6 h
RIDGES = 0.1 * LEAD_STEPS**2  # long leads shrink towards CLIPER
REWEIGHTINGS = 3
SMALLEST_MISS = 0.3


def _ring(inner_km: float, outer_km: float) -> Array:
    inside = (inner_km <= np.abs(PLACES_KM)) & (np.abs(PLACES_KM) < outer_km)
    return np.asarray(inside / inside.sum())


RINGS = np.array([_ring(inner, inner + 250) for inner in (0, 250, 500, 750)])
OUTER = _ring(400, 950)


def features(patches: Array, vectors: int, cliper_km: Array, lat: Array) -> Array:
    """(case, feature). The last twelve are CLIPER's mean velocity to each lead."""
    flow = patches[:, :, 0 : 2 * vectors : 2] + 1j * patches[:, :, 1 : 2 * vectors : 2]
    motion, winds = flow[:, :, 0, 0, 0], flow[:, :, 1:]
    cliper = cliper_km @ (1, 1j) / LEAD_STEPS / KM_PER_STEP_AT_UNIT_SPEED
    rings = np.einsum("ntvyx,ryx->ntvr", winds, RINGS).reshape(len(flow), -1)
    outer = np.einsum("nvyx,yx->nv", winds[:, -1], OUTER)
    # How the flow changes along the way: its strain, applied to CLIPER's first day.
    strain = np.einsum("nvyx,yx->nv", winds[:, -1], OUTER * PLACES_KM / np.abs(PLACES_KM))
    poleward = (np.abs(lat)[:, None].clip(max=50) - 22) / 10
    by_lat = poleward * np.column_stack([outer, motion[:, -1]])
    constant = np.full(len(flow), 0.3)
    return np.column_stack(
        [rings, motion, 2 * strain * cliper[:, 3:4].conj(), by_lat, constant, cliper]
    )


def fit(x: Array, targets: Array) -> Array:
    """Weights by (lead, feature, real-imaginary), reweighted towards the least mean distance."""
    weights = []
    for lead, target in enumerate((targets @ (1, 1j)).T):
        own, y = _for_lead(x, lead)[np.isfinite(target)], target[np.isfinite(target)]
        emphasis = np.ones(len(y))
        for _ in range(REWEIGHTINGS):
            weighted = own.conj().T * emphasis
            fitted = np.linalg.solve(
                weighted @ own + RIDGES[lead] * np.eye(own.shape[1]), weighted @ y
            )
            emphasis = 1 / np.abs(own @ fitted - y).clip(min=SMALLEST_MISS)
            emphasis /= emphasis.mean()
        weights.append(fitted)
    return _pairs(np.array(weights))


def predict(weights: Array, x: Array) -> Array:
    """(case, lead, east-north)."""
    return _pairs(
        np.column_stack([_for_lead(x, lead) @ w for lead, w in enumerate(weights @ (1, 1j))])
    )


def _for_lead(x: Array, lead: int) -> Array:
    return np.column_stack([x[:, : -LEAD_STEPS.size], x[:, lead - LEAD_STEPS.size]])


def _pairs(numbers: Array) -> Array:
    return np.stack([numbers.real, numbers.imag], axis=-1)
