"""Storm-centred, equal-area patches of the fields."""

import numpy as np

from stormdesk.geo.sampling import sample
from stormdesk.geo.sphere import EARTH_RADIUS_KM, displace, position_at
from stormdesk.model.basics import Array, Time, readable
from stormdesk.model.errors import InputError
from stormdesk.typhoon.history import STEP, History

VARIABLES = ("u10", "v10", "z_500hPa")
RADIUS_KM = 1000.0
PIXELS = 16
PIXEL_KM = 2 * RADIUS_KM / PIXELS
SAMPLES_PER_PIXEL = 4
FRAMES = 4
LEAST_COVERAGE = 0.9


def equal_area_offsets(size: int, half_width_km: float) -> Array:
    """The (east, north) offsets of a square grid on Lambert's azimuthal equal-area map."""
    axis = ((np.arange(size) + 0.5) / size * 2 - 1) * half_width_km
    xy = np.stack(np.meshgrid(axis, axis), axis=-1)
    radius = np.linalg.norm(xy, axis=-1, keepdims=True)
    return np.asarray(xy / radius * 2 * EARTH_RADIUS_KM * np.arcsin(radius / 2 / EARTH_RADIUS_KM))


OFFSETS_KM = equal_area_offsets(PIXELS * SAMPLES_PER_PIXEL, RADIUS_KM)
DISC = np.linalg.norm(OFFSETS_KM, axis=-1) <= RADIUS_KM


class NotCovered(Exception):
    """The fields do not cover a fix. The message says why."""


class Patches:
    """Cuts patches for a batch of histories, each one once."""

    def __init__(self) -> None:
        self._cut: dict[tuple[str, Time, float, float], Array] = {}

    def sequence(self, history: History) -> Array:
        """(frame, variable, row, column), 6-hourly, the newest last. Raises NotCovered.

        Where the older frames are missing, the oldest one at hand stands in for them.
        """
        frames = [self._frame(history, history.track.end)]
        for back in range(1, FRAMES):
            try:
                frames.append(self._frame(history, history.track.end - back * STEP))
            except NotCovered:
                frames.append(frames[-1])
        return np.stack(frames[::-1])

    def _frame(self, history: History, time: Time) -> Array:
        if time < history.track.start:
            raise NotCovered("the storm had not formed")
        return np.stack([self._patch(history, variable, time) for variable in VARIABLES])

    def _patch(self, history: History, variable: str, time: Time) -> Array:
        regions = history.fields.current(variable, time)
        if not regions:
            raise NotCovered(f"no {variable} field for {readable(time)}")
        # Between analyses, the patch is centred where the storm was at the last one.
        analysed = regions[0].time
        centre = position_at(history.track.fixes, np.maximum(analysed, history.track.start))
        key = (variable, analysed, float(centre[0]), float(centre[1]))
        if key not in self._cut:
            try:
                values = sample((r.read() for r in regions), *displace(*centre, OFFSETS_KM))
            except InputError as error:
                raise NotCovered(str(error)) from error
            coverage = np.isfinite(values[DISC]).mean()
            if coverage < LEAST_COVERAGE:
                raise NotCovered(
                    f"{variable} covers only {np.floor(coverage * 100):.0f}% of the 1,000 km disc"
                )
            self._cut[key] = _pixels(values)
        return self._cut[key]


def _pixels(values: Array) -> Array:
    """Block means. Gaps, and all outside the disc, take the disc's mean, which tells nothing."""
    known = DISC & np.isfinite(values)
    filled = np.where(known, values, values[known].mean())
    blocks = filled.reshape(PIXELS, SAMPLES_PER_PIXEL, PIXELS, SAMPLES_PER_PIXEL)
    return np.asarray(blocks.mean(axis=(1, 3)))
