"""The `convlstm` method: a network corrects CLIPER from the flow around the storm."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from stormdesk.model.basics import SECOND, Array
from stormdesk.typhoon import cliper, network
from stormdesk.typhoon.history import LEAD_STEPS, STEP, History
from stormdesk.typhoon.patches import PIXEL_KM

EARTH_ROTATION_PER_S = 7.292e-5
LOWEST_GEOSTROPHIC_LAT = 15.0  # the balance fails towards the equator
WIND_SCALE_MS = 10.0
GEOPOTENTIAL_SCALE = 400.0
ERROR_SCALE_KM = (40 * LEAD_STEPS**1.2)[:, None]  # about CLIPER's error, so all leads count alike


def predict(
    weights: Mapping[str, Array],
    histories: Sequence[History],
    patches: Sequence[Array],
    device: torch.device,
) -> Array:
    """(history, lead, east-north) km."""
    trained = network.TrackNetwork()
    trained.load_state_dict({name: torch.tensor(weights[name]) for name in trained.state_dict()})
    corrections = network.predict(trained, network_inputs(histories, patches), device)
    corrections_km = corrections * ERROR_SCALE_KM * cliper.mirror(histories)
    return np.asarray(cliper.predict(weights["cliper"], histories) + corrections_km)


def network_inputs(histories: Sequence[History], patches: Sequence[Array]) -> Array:
    return np.stack([_channels(*case) for case in zip(histories, patches, strict=True)])


def network_targets(
    cliper_weights: Array, histories: Sequence[History], outcomes_km: Array
) -> Array:
    misses_km = outcomes_km - cliper.predict(cliper_weights, histories)
    return np.asarray(misses_km * cliper.mirror(histories) / ERROR_SCALE_KM)


def _channels(history: History, patches: Array) -> Array:
    lat = history.place[0]
    north = -1 if lat < 0 else 1  # a southern storm is mirrored into the north
    u, v, geopotential = patches[:, :, ::north].swapaxes(0, 1)
    coriolis = 2 * EARTH_ROTATION_PER_S * np.sin(np.radians(max(abs(lat), LOWEST_GEOSTROPHIC_LAT)))
    slope_y, slope_x = np.gradient(geopotential, PIXEL_KM * 1000, axis=(1, 2))
    motion_ms = history.past_motion_km()[::-1, :, None, None] * 1000 / (STEP / SECOND)
    winds = [u, north * v, -slope_y / coriolis, slope_x / coriolis]
    winds += [motion_ms[:, 0], north * motion_ms[:, 1]]
    anomaly = geopotential - geopotential.mean(axis=(1, 2), keepdims=True)
    channels = [*(wind / WIND_SCALE_MS for wind in winds), anomaly / GEOPOTENTIAL_SCALE]
    return np.stack(np.broadcast_arrays(*channels), axis=1).astype(np.float32)
