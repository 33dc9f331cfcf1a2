"""The default nowcast: a small network weighs several estimates of a cell's motion.

It sees only sizes and speeds, never a direction, so it holds for any wind and either hemisphere.
It also gives the cell's change in area and peak, and its 70% circle.
"""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from stormdesk.cells.estimators import Weights
from stormdesk.cells.tracker import State
from stormdesk.geo.sphere import offset_km
from stormdesk.model.basics import HOUR, Array
from stormdesk.model.track import CELLS

NEIGHBOURS = (6, 24)
OFFSETS = 3  # the last vectors are places relative to the centroid, not velocities
TRENDS = 3  # the circle, the area and the peak
LEAD_HOURS = CELLS.leads / HOUR


def inputs(state: State) -> dict[str, Array]:
    """Each cell's `vectors`, (east, north) on the ground, and its `scalars`. Needs a past scan."""
    cells, hours = state.cells, state.trails[..., 0]
    assert cells is not None
    fixes, seen = cells.fixes, np.isfinite(hours).sum(axis=1)
    flows, lasting = state.flows[:, 0], np.nanmean(state.flows, axis=1)
    oldest = state.trails[np.arange(len(seen)), np.maximum(seen - 1, 1)]
    own = [
        state.velocities_kmh(),
        *(point[:, 1:] / point[:, :1] for point in (state.trails[:, 1], oldest)),
    ]
    # A newborn cell borrows the flow.
    own = [np.where(np.isnan(velocity), flows[:, 0], velocity) for velocity in own]
    tree = KDTree(cells.xy_km)
    gaps_km, nearest = tree.query(cells.xy_km, list(range(1, min(max(NEIGHBOURS), len(seen)) + 1)))
    around = [
        np.median(v[nearest[:, :count]], axis=1)
        for count in NEIGHBOURS
        for v in (own[2], lasting[:, 0])
    ]
    velocities = cells.on_ground(
        np.stack([*lasting.swapaxes(0, 1), *flows.swapaxes(0, 1), *own, *around], axis=1)
    )
    places = offset_km(
        fixes["lat"][:, None],
        fixes["lon"][:, None],
        *fixes["centroids"][:, [0, 2]].T[:2].swapaxes(1, 2),
    )
    pull = np.exp(-gaps_km / 15) * np.sqrt(fixes["area_km2"][nearest])
    towards = np.einsum(
        "cn,cnd->cd",
        pull / pull.sum(axis=1, keepdims=True),
        cells.xy_km[nearest] - cells.xy_km[:, None],
    )
    vectors = np.concatenate([velocities, places, cells.on_ground(towards)[:, None]], axis=1)

    before = np.array([track.fixes[max(len(track.fixes) - 3, 0)] for track in state.alive])
    ages_h = np.array([(cells.time - track.start) / HOUR for track in state.alive])
    departures = np.linalg.norm(velocities - velocities[:, 1:2], axis=-1)
    scalars = [
        np.log(fixes["area_km2"]) - 4,
        (fixes["max_dbz"] - 45) / 6,
        (fixes["max_dbz"] - fixes["statistics"][:, 0, 0]) / 5,
        np.log(fixes["ellipse"][:, 0] / fixes["ellipse"][:, 1]),
        np.log(fixes["area_km2"] / before["area_km2"]),
        (fixes["max_dbz"] - before["max_dbz"]) / 4,
        np.minimum(ages_h, 2),
        -np.nan_to_num(oldest[:, 0]) * 2,
        seen == 1,
        np.nan_to_num([track.fixes["overlap"][-1] for track in state.alive]),
        np.log1p(pull[:, 1:].sum(axis=1) / pull[:, 0]),
        np.full(len(seen), np.log(6 * state.interval_h).clip(-1, 0.7)),
        np.log1p(np.linalg.norm(velocities[:, 1], axis=-1) / 20),
        *np.log1p(departures[:, [0, 2, 3, 6, 8, 9, 12]] / 10).T,
    ]
    return {
        "vectors": vectors.astype(np.float32),
        "scalars": np.column_stack(scalars).astype(np.float32),
    }


def predict(weights: Weights, vectors: Array, scalars: Array) -> tuple[Array, Array, Array, Array]:
    """By (cell, lead): the (east, north) km, the circle's km, the area's ratio, the peak's gain."""
    moved_km, radii_km, growth, change_dbz = forward(
        np, weights, LEAD_HOURS, vectors, standardised(weights, scalars)
    )
    return moved_km, radii_km, np.exp(growth), change_dbz


def standardised(weights: Weights, scalars: Array) -> Array:
    return np.asarray(((scalars - weights["centre"]) / weights["spread"]).clip(-3, 3))


def forward(maths: Any, layers: Any, hours: Any, vectors: Any, scalars: Any) -> tuple[Any, ...]:
    """Written once for NumPy, which nowcasts, and torch, which trains."""
    lines = maths.tanh(scalars @ layers["hidden"]) @ layers["output"] + layers["bias"]
    lines = lines.reshape(len(scalars), 2, -1)
    outputs = lines[:, :1] + lines[:, 1:] * (hours[:, None] - 0.5)  # each is linear in the lead
    shares, velocities, places = (
        outputs[..., :-TRENDS],
        vectors[:, :-OFFSETS],
        vectors[:, -OFFSETS:],
    )
    # Corrections to the lasting flow around the cell: where all estimates agree, it is the answer.
    base = velocities[:, 1:2]
    velocity = base + shares[..., :-OFFSETS] @ (velocities - base)
    moved_km = hours[:, None] * velocity + shares[..., -OFFSETS:] @ places
    radii_km = maths.exp(outputs[..., -3]) * (1 + 15 * hours)
    return moved_km, radii_km, outputs[..., -2], 3 * outputs[..., -1]
